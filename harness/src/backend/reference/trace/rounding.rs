//! Stochastic arithmetic. Runs that round differently show how many digits of a result mean anything.

use crate::backend::reference::number::{Width, float, float_bits};

/// How the floats of a run are disturbed.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    pub seed: u64,
    /// To compute as a GPU may, the relative error of every result, exact ones too. Textures are then sampled roughly.
    pub roughness: Option<f64>,
    /// NaNs and infinities become any number, since Vulkan lets a compiler assume that there are none.
    pub doubts_non_finite: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rounding {
    noise: Option<Noise>,
    draws: u64,
    pub has_non_finite: bool,
}

impl Rounding {
    pub fn new(noise: Option<Noise>) -> Rounding {
        Rounding { noise, draws: 0, has_non_finite: false }
    }

    /// The result of an operation, before it is rounded to `width`.
    #[inline]
    pub fn result(&mut self, number: f64, width: Width) -> f64 {
        self.disturb(number, width, true)
    }

    /// A compiler or a device may multiply by the divisor's reciprocal, which is exact only for a power of two.
    #[inline]
    pub fn quotient(&mut self, number: f64, divisor: f64, width: Width) -> f64 {
        self.disturb(number, width, divisor.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1)
    }

    #[inline]
    fn disturb(&mut self, number: f64, width: Width, may_be_exact: bool) -> f64 {
        let rounded = float(float_bits(number, width), width);
        self.has_non_finite |= !rounded.is_finite();
        let Some(noise) = self.noise else { return number };
        // Doubles are computed as themselves, so only their last digits tell that they were rounded.
        let (is_exact, ulp) = match width {
            16 => (rounded == number, 2f64.powi(-10)),
            32 => (rounded == number, f64::from(f32::EPSILON)),
            _ => (number.to_bits().trailing_zeros() >= 16, f64::EPSILON),
        };
        // Real rounding treats equal results alike, and a folded constant errs one way, so errors add up in a long sum.
        let error = noise.of(number.abs().to_bits()) + noise.of(1) / 2.0;
        match (rounded.is_finite(), noise.roughness) {
            (false, _) if noise.doubts_non_finite => self.next(2.0),
            (true, Some(roughness)) => number * (1.0 + self.next(roughness) + 2.0 * ulp * error),
            (true, None) if !(is_exact && may_be_exact) => number * (1.0 + 2.0 * ulp * error),
            _ => number,
        }
    }

    /// At most `greatest` either way in a rough run, and otherwise 0.
    pub fn error(&mut self, greatest: f64) -> f64 {
        if self.noise.is_some_and(|noise| noise.roughness.is_some()) { self.next(greatest) } else { 0.0 }
    }

    fn next(&mut self, greatest: f64) -> f64 {
        self.draws += 1;
        self.noise.map_or(0.0, |noise| greatest * noise.of(!self.draws))
    }
}

impl Noise {
    /// From -1 to 1.
    fn of(self, key: u64) -> f64 {
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        f64::from((mix(mix(mix(self.seed + 1) ^ key)) >> 32) as i32) / f64::from(i32::MAX)
    }
}
