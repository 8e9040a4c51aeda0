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
    /// Its seed advances.
    noise: Option<Noise>,
    pub has_non_finite: bool,
}

impl Rounding {
    pub fn new(noise: Option<Noise>) -> Rounding {
        Rounding { noise, has_non_finite: false }
    }

    /// The result of an operation, before it is rounded to `width`.
    #[inline]
    pub fn result(&mut self, number: f64, width: Width) -> f64 {
        let rounded = float(float_bits(number, width), width);
        self.has_non_finite |= !rounded.is_finite();
        let Some(noise) = &mut self.noise else { return number };
        // Doubles are computed as themselves, so only their last digits tell that they were rounded.
        let (is_exact, ulp) = match width {
            16 => (rounded == number, 2f64.powi(-10)),
            32 => (rounded == number, f64::from(f32::EPSILON)),
            _ => (number.to_bits().trailing_zeros() >= 16, f64::EPSILON),
        };
        match (rounded.is_finite(), noise.roughness) {
            (false, _) if noise.doubts_non_finite => 2.0 * noise.next(),
            (true, Some(error)) => number * (1.0 + error.max(2.0 * ulp) * noise.next()),
            (true, None) if !is_exact => number * (1.0 + 2.0 * ulp * noise.next()),
            _ => number,
        }
    }

    /// At most `greatest` either way in a rough run, and otherwise 0.
    pub fn error(&mut self, greatest: f64) -> f64 {
        self.noise.as_mut().filter(|noise| noise.roughness.is_some()).map_or(0.0, |noise| greatest * noise.next())
    }
}

impl Noise {
    /// From -1 to 1.
    fn next(&mut self) -> f64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        f64::from((self.seed >> 32) as i32) / f64::from(i32::MAX)
    }
}
