//! Kernels for floats. Where a function has no real result, it gives the NaN or infinity of IEEE 754.

use spirv::{FPRoundingMode as Rounding, GlslStd450Op as Extended, Op};

use super::{Alu, Kernel, Quotient};
use crate::backend::reference::diagnosis::Cause;
use crate::backend::reference::number::{directed_bits, float, float_bits, signed};

/// A kernel whose operands are all floats.
macro_rules! floats {
    (|$($name:ident),*| $result:expr) => {
        |alu| alu.map(|[$($name),*]: [f64; [$(stringify!($name)),*].len()]| $result)
    };
}

pub const ADD: Kernel = floats!(|a, b| a + b);
pub const SUBTRACT: Kernel = floats!(|a, b| a - b);
pub const MULTIPLY: Kernel = floats!(|a, b| a * b);
pub const DIVIDE: Kernel = floats!(|a, b| Quotient { number: a / b, divisor: b });
pub const NEGATE: Kernel = floats!(|a| -a);
pub const ABS: Kernel = floats!(|a| a.abs());
pub const SQRT: Kernel = floats!(|a| a.sqrt());
pub const TRUNCATE: Kernel = floats!(|a| a.trunc());
pub const LESS: Kernel = floats!(|a, b| a < b);
pub const EQUAL: Kernel = floats!(|a, b| a == b);
pub const CONVERT: Kernel = floats!(|a| a);
pub const FRACTION: Kernel = floats!(|a| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a));
pub const SIGNIFICAND: Kernel = floats!(|a| split(a).0);
pub const EXPONENT: Kernel = floats!(|a| split(a).1);

pub const PACK_UNORM: Kernel = floats!(|a, unit| (a.clamp(0.0, 1.0) * unit).round_ties_even() as i64);
pub const PACK_SNORM: Kernel = floats!(|a, unit| (a.clamp(-1.0, 1.0) * unit).round_ties_even() as i64);
pub const UNPACK_UNORM: Kernel = |alu| alu.map(|[a, unit]: [u64; 2]| a as f64 / unit as f64);
pub const UNPACK_SNORM: Kernel = |alu| alu.map(|[a, unit]: [i64; 2]| (a as f64 / unit as f64).max(-1.0));

pub fn core(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::FAdd => ADD,
        Op::FSub => SUBTRACT,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => MULTIPLY,
        Op::FDiv => DIVIDE,
        Op::FNegate => NEGATE,
        Op::FRem => floats!(|a, b| if b == 0.0 { Err(Cause::DivisionByZero) } else { Ok(a % b) }),
        Op::FMod => floats!(|a, b| match a % b {
            _ if b == 0.0 => Err(Cause::DivisionByZero),
            rest => Ok(if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest.copysign(b) }),
        }),
        Op::FmaKHR => floats!(|a, b, c| a.mul_add(b, c)),
        Op::FConvert => CONVERT,
        Op::QuantizeToF16 => floats!(|a| match float(float_bits(a, 16), 16) {
            half if half.abs() < half::f16::MIN_POSITIVE.to_f64() => 0f64.copysign(a),
            half => half,
        }),
        Op::ConvertFToS => |alu| to_integer(alu, true),
        Op::ConvertFToU => |alu| to_integer(alu, false),
        // A 64-bit integer would be rounded twice on its way through a double.
        Op::ConvertSToF => |alu| match alu.op.width {
            32 => alu.map(|[a]: [i64; 1]| f64::from(a as f32)),
            _ => alu.map(|[a]: [i64; 1]| a as f64),
        },
        Op::ConvertUToF => |alu| match alu.op.width {
            32 => alu.map(|[a]: [u64; 1]| f64::from(a as f32)),
            _ => alu.map(|[a]: [u64; 1]| a as f64),
        },
        Op::IsNan => floats!(|a| a.is_nan()),
        Op::IsInf => floats!(|a| a.is_infinite()),
        Op::FOrdEqual => EQUAL,
        Op::FOrdNotEqual => floats!(|a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
        Op::FOrdLessThan => LESS,
        Op::FOrdLessThanEqual => floats!(|a, b| a <= b),
        Op::FOrdGreaterThan => floats!(|a, b| a > b),
        Op::FOrdGreaterThanEqual => floats!(|a, b| a >= b),
        Op::FUnordEqual => floats!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_eq())),
        Op::FUnordNotEqual => floats!(|a, b| a != b),
        Op::FUnordLessThan => floats!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_lt())),
        Op::FUnordLessThanEqual => floats!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_le())),
        Op::FUnordGreaterThan => floats!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_gt())),
        Op::FUnordGreaterThanEqual => floats!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_ge())),
        _ => return None,
    })
}

/// `OpFConvert` with the decoration `FPRoundingMode`.
pub fn rounded(mode: Rounding) -> Kernel {
    fn directed(alu: &mut Alu, is_away: fn(f64) -> bool) {
        let width = alu.op.width;
        alu.map(|[a]: [f64; 1]| directed_bits(a, width, is_away(a)));
    }
    match mode {
        Rounding::RTE => CONVERT,
        Rounding::RTZ => |alu| directed(alu, |_| false),
        Rounding::RTP => |alu| directed(alu, |a| a > 0.0),
        Rounding::RTN => |alu| directed(alu, |a| a < 0.0),
    }
}

/// Those of `GLSL.std.450` that work on each component alone.
pub fn extended(op: Extended) -> Option<Kernel> {
    Some(match op {
        Extended::Round | Extended::RoundEven => floats!(|a| a.round_ties_even()),
        Extended::Trunc => TRUNCATE,
        Extended::FAbs => ABS,
        Extended::FSign => floats!(|a| if a == 0.0 || a.is_nan() { 0.0 } else { a.signum() }),
        Extended::Floor => floats!(|a| a.floor()),
        Extended::Ceil => floats!(|a| a.ceil()),
        Extended::Fract => floats!(|a| a - a.floor()),
        Extended::Radians => floats!(|a| a.to_radians()),
        Extended::Degrees => floats!(|a| a.to_degrees()),
        Extended::Sin => floats!(|a| a.sin()),
        Extended::Cos => floats!(|a| a.cos()),
        Extended::Tan => floats!(|a| a.tan()),
        Extended::Asin => floats!(|a| a.asin()),
        Extended::Acos => floats!(|a| a.acos()),
        Extended::Atan => floats!(|a| a.atan()),
        Extended::Sinh => floats!(|a| a.sinh()),
        Extended::Cosh => floats!(|a| a.cosh()),
        Extended::Tanh => floats!(|a| a.tanh()),
        Extended::Asinh => floats!(|a| a.asinh()),
        Extended::Acosh => floats!(|a| a.acosh()),
        Extended::Atanh => floats!(|a| a.atanh()),
        Extended::Atan2 => floats!(|y, x| within(x != 0.0 || y != 0.0, "the arc tangent of", [y, x], y.atan2(x))),
        Extended::Pow => floats!(|x, y| within(!(x < 0.0 || x == 0.0 && y <= 0.0), "the power of", [x, y], x.powf(y))),
        Extended::Exp => floats!(|a| a.exp()),
        Extended::Log => floats!(|a| a.ln()),
        Extended::Exp2 => floats!(|a| a.exp2()),
        Extended::Log2 => floats!(|a| a.log2()),
        Extended::Sqrt => SQRT,
        Extended::InverseSqrt => floats!(|a| a.sqrt().recip()),
        Extended::FMin | Extended::NMin => floats!(|a, b| min(a, b)),
        Extended::FMax | Extended::NMax => floats!(|a, b| max(a, b)),
        Extended::FClamp | Extended::NClamp => floats!(|a, low, high| match low > high {
            true => Err(Cause::Domain("a clamp between", low, high)),
            false => Ok(min(max(a, low), high)),
        }),
        Extended::FMix => floats!(|a, b, t| a * (1.0 - t) + b * t),
        Extended::Step => floats!(|edge, a| if a < edge { 0.0 } else { 1.0 }),
        Extended::SmoothStep => floats!(|low, high, a| match min(max((a - low) / (high - low), 0.0), 1.0) {
            _ if low >= high => Err(Cause::Domain("a smooth step between", low, high)),
            t => Ok(t * t * (3.0 - 2.0 * t)),
        }),
        Extended::Fma => floats!(|a, b, c| a.mul_add(b, c)),
        Extended::Ldexp => |alu| {
            let [width, exponent_width, ..] = alu.op.widths;
            alu.map(|[a, exponent]: [u64; 2]| scale(float(a, width), signed(exponent, exponent_width)));
        },
        _ => return None,
    })
}

fn within(is_valid: bool, function: &'static str, [a, b]: [f64; 2], result: f64) -> Result<f64, Cause> {
    if is_valid { Ok(result) } else { Err(Cause::Domain(function, a, b)) }
}

/// A NaN loses, and -0 is below +0.
pub fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || b < a || (b == a && b.is_sign_negative()) { b } else { a }
}

pub fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

fn to_integer(alu: &mut Alu, is_signed: bool) {
    let width = alu.op.width;
    let end = 2f64.powi(i32::from(width) - i32::from(is_signed));
    let range = if is_signed { -end..end } else { 0.0..end };
    alu.map(|[number]: [f64; 1]| match range.contains(&number.trunc()) {
        true if is_signed => Ok((number as i64).cast_unsigned()),
        true => Ok(number as u64),
        false => Err(Cause::Conversion { number, width, is_signed }),
    });
}

/// Multiplies by a power of two, in steps that are each a finite double.
fn scale(number: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2200, 2200) as i32;
    let third = exponent / 3;
    number * 2f64.powi(third) * 2f64.powi(third) * 2f64.powi(exponent - 2 * third)
}

/// A significand from 0.5 to below 1, and its power of two.
fn split(number: f64) -> (f64, i64) {
    if number == 0.0 || !number.is_finite() {
        return (number, 0);
    }
    let shift = if number.is_normal() { 0 } else { 64 };
    let exponent = (scale(number, shift).to_bits() >> 52 & 0x7ff).cast_signed() - 1022 - shift;
    (scale(number, -exponent), exponent)
}
