//! The functions of each component that Vulkan gives a precision. The tolerances are for 32-bit operands from -8 to 8.

use super::Model::Float;
use super::Returns::Like;
use super::Tolerance::{self, Absolute, Inherited, Relative, Ulps};
use super::{Builtin, Inexact};

const fn row(
    glsl: &'static str,
    hlsl: &'static str,
    model: fn(&[f64]) -> Option<f64>,
    tolerance: Tolerance,
) -> Inexact {
    Inexact(Builtin::new(glsl, hlsl, Like(0), Float(model)), tolerance)
}

const fn alike(pattern: &'static str, model: fn(&[f64]) -> Option<f64>, tolerance: Tolerance) -> Inexact {
    row(pattern, pattern, model, tolerance)
}

/// The error of a sine from -π to π. As a share, it also bounds the 4,096 ULP of an arc tangent.
const TRIGONOMETRIC: f64 = 1.0 / 2048.0;
const LOGARITHMIC: Tolerance = Inherited(5e-7);
/// For a formula with an exponential or a logarithm in it.
const FORMULA: Tolerance = Inherited(4e-6);

pub const RECIPROCAL: Inexact = row("", "rcp($0)", |x| Some(1.0 / x[0]), Tolerance::QUOTIENT);
pub const SQRT: Inexact = alike("sqrt($0)", |x| Some(x[0].sqrt()), Ulps(7));
pub const INVERSE_SQRT: Inexact = row("inversesqrt($0)", "rsqrt($0)", |x| Some(1.0 / x[0].sqrt()), Ulps(2));
pub const EXP: Inexact = alike("exp($0)", |x| Some(x[0].exp()), Ulps(19));
pub const EXP2: Inexact = alike("exp2($0)", |x| Some(x[0].exp2()), Ulps(19));
pub const LOG: Inexact = alike("log($0)", |x| Some(x[0].ln()), LOGARITHMIC);
pub const LOG2: Inexact = alike("log2($0)", |x| Some(x[0].log2()), LOGARITHMIC);
pub const LOG10: Inexact = row("", "log10($0)", |x| Some(x[0].log10()), LOGARITHMIC);
/// For exponents from -2 to 2.
pub const POW: Inexact = alike("pow($0, $1)", |x| (x[0] > 0.0).then(|| x[0].powf(x[1])), FORMULA);
/// HLSL's multiplies by `exp2` of a float, here from -4 to 4.
pub const SCALE_BY_EXP2: Inexact = row("", "ldexp($0, $1)", |x| Some(x[0] * x[1].exp2()), Ulps(12));
pub const RADIANS: Inexact = alike("radians($0)", |x| Some(x[0].to_radians()), Ulps(3));
pub const DEGREES: Inexact = alike("degrees($0)", |x| Some(x[0].to_degrees()), Ulps(3));
pub const SIN: Inexact = alike("sin($0)", |x| Some(x[0].sin()), Absolute(TRIGONOMETRIC));
pub const COS: Inexact = alike("cos($0)", |x| Some(x[0].cos()), Absolute(TRIGONOMETRIC));
/// From -1 to 1.
pub const TAN: Inexact = alike("tan($0)", |x| Some(x[0].tan()), Inherited(4.0 * TRIGONOMETRIC));
pub const ASIN: Inexact = alike("asin($0)", |x| Some(x[0].asin()), Inherited(TRIGONOMETRIC));
pub const ACOS: Inexact = alike("acos($0)", |x| Some(x[0].acos()), Inherited(TRIGONOMETRIC));
pub const ATAN: Inexact = alike("atan($0)", |x| Some(x[0].atan()), Relative(TRIGONOMETRIC));
pub const ATAN2: Inexact = row("atan($0, $1)", "atan2($0, $1)", |x| Some(x[0].atan2(x[1])), Relative(TRIGONOMETRIC));
/// From -π to π, as are the next two.
pub const SINH: Inexact = alike("sinh($0)", |x| Some(x[0].sinh()), FORMULA);
pub const COSH: Inexact = alike("cosh($0)", |x| Some(x[0].cosh()), FORMULA);
pub const TANH: Inexact = alike("tanh($0)", |x| Some(x[0].tanh()), Inherited(8e-6));
/// Of a positive number.
pub const ASINH: Inexact = row("asinh($0)", "", |x| Some(x[0].asinh()), FORMULA);
pub const ACOSH: Inexact = row("acosh($0)", "", |x| Some(x[0].acosh()), FORMULA);
pub const ATANH: Inexact = row("atanh($0)", "", |x| Some(x[0].atanh()), FORMULA);
pub const SMOOTH_STEP: Inexact = alike("smoothstep($0, $1, $2)", smooth_step, FORMULA);

/// These three are exact where the divisor is a power of two. A quotient may be a little off, so they have no certain
/// result at its multiples.
pub const MODULO: Inexact = row("mod($0, $1)", "", |x| remainder(x, f64::floor), Absolute(0.0));
pub const REMAINDER: Inexact = row("", "($0 % $1)", |x| remainder(x, f64::trunc), Absolute(0.0));
pub const FMOD: Inexact = row("", "fmod($0, $1)", |x| remainder(x, f64::trunc), Absolute(0.0));

fn smooth_step(x: &[f64]) -> Option<f64> {
    let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
    (x[0] < x[1]).then_some(t * t * (3.0 - 2.0 * t))
}

fn remainder(x: &[f64], whole: fn(f64) -> f64) -> Option<f64> {
    let quotient = x[0] / x[1];
    (quotient.fract() != 0.0).then(|| x[0] - x[1] * whole(quotient))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::{Block, Expr};
    use crate::test::Rule;

    /// The floats that are at most `ulps` from a number.
    fn around(exact: f64, ulps: f64) -> Vec<f64> {
        let (nearest, unit) = (exact as f32, (exact.abs().log2().floor() - 23.0).exp2());
        let near = (-8..=8).map(|step| f64::from(f32::from_bits(nearest.to_bits().wrapping_add_signed(step))));
        near.filter(|value| (value - exact).abs() <= ulps * unit).collect()
    }

    fn rounded(exact: f64) -> Vec<f64> {
        around(exact, 0.999_999)
    }

    /// `results` gives all that Vulkan's formula for the function may compute of its first operand.
    #[track_caller]
    fn assert_allows(function: Inexact, others: &[f32], results: impl Fn(f64) -> Vec<f64>) {
        let mut checked = 0;
        for operand in (-128i8..=127).filter(|&it| it != 0).map(|sixteenths| f32::from(sixteenths) / 16.0) {
            let call = function.of([operand].iter().chain(others).map(|&number| Expr::from(number)));
            let Ok(rules) = Block::default().allowed(&call) else { continue };
            for result in results(operand.into()) {
                let is_allowed = match rules[0] {
                    Rule::Ulps { value, ulps } => {
                        (result as f32).to_bits().abs_diff((value as f32).to_bits()) <= ulps as u32
                    }
                    Rule::Near { value, tolerance } => (result - value).abs() <= tolerance,
                    _ => false,
                };
                assert!(is_allowed, "for {operand} the result may be {result}, and not only {:?}", rules[0]);
                checked += 1;
            }
        }
        assert!(checked > 100);
    }

    #[test]
    fn tolerances_allow_the_worst_device() {
        let then = |values: Vec<f64>, step: &dyn Fn(f64) -> Vec<f64>| values.into_iter().flat_map(step).collect();
        assert_allows(SQRT, &[], |x| then(around(1.0 / x.sqrt(), 2.0), &|inverse| around(1.0 / inverse, 2.5)));
        assert_allows(RADIANS, &[], |x| then(rounded(1f64.to_radians()), &|factor| rounded(x * factor)));
        assert_allows(DEGREES, &[], |x| then(rounded(1f64.to_degrees()), &|factor| rounded(x * factor)));
        assert_allows(MODULO, &[4.0], |x| then(around(x / 4.0, 2.5), &|quotient| vec![x - 4.0 * quotient.floor()]));
        assert_allows(REMAINDER, &[4.0], |x| then(around(x / 4.0, 2.5), &|quotient| vec![x - 4.0 * quotient.trunc()]));
        assert_allows(FMOD, &[-2.0], |x| then(around(x / -2.0, 2.5), &|quotient| vec![x + 2.0 * quotient.trunc()]));
    }
}
