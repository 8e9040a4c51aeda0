//! The instructions of `GLSL.std.450`, on constants.

use std::cmp::Ordering;

use spirv::GlslStd450Op as Op;

use super::arithmetic::compare;
use super::instructions::bitcast;
use super::{Argument, Value, convert, each_component, from_bits, round, to_bits};
use crate::types::Scalar;

/// The components of the result, or `None` for an instruction that is not folded or arguments that do not fit it.
pub fn glsl_function(op: Op, arguments: &[Argument], result: Scalar) -> Option<Vec<Value>> {
    let values = on_components(op, arguments, result)
        .or_else(|| packing(op, arguments))
        .or_else(|| Some(geometry(op, arguments)?.into_iter().map(Value::Float).collect()))?;
    Some(values.into_iter().map(|value| round(value, result)).collect())
}

fn on_components(op: Op, arguments: &[Argument], result: Scalar) -> Option<Vec<Value>> {
    let source = arguments.first()?.scalar;
    let scalar = match op {
        Op::SMin | Op::SMax | Op::SClamp | Op::SAbs | Op::SSign | Op::FindSMsb => source.to_integer(true),
        Op::UMin | Op::UMax | Op::UClamp | Op::FindUMsb => source.to_integer(false),
        _ => source,
    };
    // A NaN loses to a number.
    let pick = |wanted: Ordering, first: Value, second: Value| {
        if compare(scalar, second, first) == Some(wanted) || first.as_f64().is_nan() { second } else { first }
    };
    let signed = |value| convert(value, scalar).as_i64();
    let highest_bit = |bits: u64| Some(Value::Int(bits.checked_ilog2().map_or(-1, i64::from)));
    match op {
        Op::FMin | Op::NMin | Op::SMin | Op::UMin => {
            each_component(arguments, |[a, b]| Some(pick(Ordering::Less, a, b)))
        }
        Op::FMax | Op::NMax | Op::SMax | Op::UMax => {
            each_component(arguments, |[a, b]| Some(pick(Ordering::Greater, a, b)))
        }
        Op::FClamp | Op::NClamp | Op::SClamp | Op::UClamp => each_component(arguments, |[x, low, high]| {
            Some(pick(Ordering::Less, pick(Ordering::Greater, x, low), high))
        }),
        Op::SAbs => each_component(arguments, |[x]| Some(Value::Int(signed(x).wrapping_abs()))),
        Op::SSign => each_component(arguments, |[x]| Some(Value::Int(signed(x).signum()))),
        Op::FindILsb => each_component(arguments, |[x]| highest_bit(x.as_u64() & x.as_u64().wrapping_neg())),
        Op::FindSMsb => each_component(arguments, |[x]| highest_bit(signed(x).max(!signed(x)) as u64)),
        Op::FindUMsb => each_component(arguments, |[x]| highest_bit(to_bits(x, scalar))),
        _ if !result.is_float() => None,
        _ => match arguments.len() {
            1 => each_component(arguments, |[x]| of_one(op, x.as_f64(), convert(x, scalar).as_f64()).map(Value::Float)),
            2 => each_component(arguments, |[a, b]| of_two(op, scalar, a, b).map(Value::Float)),
            _ => each_component(arguments, |values| of_three(op, values.map(Value::as_f64)).map(Value::Float)),
        },
    }
}

/// `stored` is `x` rounded to its type: a function with steps must see what the device would.
fn of_one(op: Op, x: f64, stored: f64) -> Option<f64> {
    Some(match op {
        Op::Round => stored.round(),
        Op::RoundEven => stored.round_ties_even(),
        Op::Trunc => stored.trunc(),
        Op::Floor => stored.floor(),
        Op::Ceil => stored.ceil(),
        Op::Fract => stored - stored.floor(),
        Op::FAbs => x.abs(),
        Op::FSign if stored == 0.0 => 0.0,
        Op::FSign => x.signum(),
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Tan => libm::tan(x),
        Op::Asin => libm::asin(x),
        Op::Acos => libm::acos(x),
        Op::Atan => libm::atan(x),
        Op::Sinh => libm::sinh(x),
        Op::Cosh => libm::cosh(x),
        Op::Tanh => libm::tanh(x),
        Op::Asinh => libm::asinh(x),
        Op::Acosh => libm::acosh(x),
        Op::Atanh => libm::atanh(x),
        Op::Exp => libm::exp(x),
        Op::Log => libm::log(x),
        Op::Exp2 => libm::exp2(x),
        Op::Log2 => libm::log2(x),
        Op::Sqrt => x.sqrt(),
        Op::InverseSqrt => x.sqrt().recip(),
        _ => return None,
    })
}

fn of_two(op: Op, scalar: Scalar, first: Value, second: Value) -> Option<f64> {
    let (a, b) = (first.as_f64(), second.as_f64());
    Some(match op {
        Op::Atan2 => libm::atan2(a, b),
        Op::Pow => libm::pow(a, b),
        Op::Step => (compare(scalar, second, first) != Some(Ordering::Less)).into(),
        Op::Ldexp => libm::scalbn(a, b as i32),
        _ => return None,
    })
}

fn of_three(op: Op, [a, b, c]: [f64; 3]) -> Option<f64> {
    Some(match op {
        Op::FMix => a * (1.0 - c) + b * c,
        Op::Fma => libm::fma(a, b, c),
        Op::SmoothStep => {
            let t = ((c - a) / (b - a)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

fn packing(op: Op, arguments: &[Argument]) -> Option<Vec<Value>> {
    let [argument @ Argument { values, .. }] = arguments else { return None };
    let (field, packs) = match op {
        Op::PackDouble2x32 => return Some(bitcast(*argument, Scalar::F64)),
        Op::UnpackDouble2x32 => return Some(bitcast(*argument, Scalar::U32)),
        Op::PackSnorm4x8 | Op::UnpackSnorm4x8 => (Scalar::I8, op == Op::PackSnorm4x8),
        Op::PackUnorm4x8 | Op::UnpackUnorm4x8 => (Scalar::U8, op == Op::PackUnorm4x8),
        Op::PackSnorm2x16 | Op::UnpackSnorm2x16 => (Scalar::I16, op == Op::PackSnorm2x16),
        Op::PackUnorm2x16 | Op::UnpackUnorm2x16 => (Scalar::U16, op == Op::PackUnorm2x16),
        Op::PackHalf2x16 | Op::UnpackHalf2x16 => (Scalar::F16, op == Op::PackHalf2x16),
        _ => return None,
    };
    let shifts = (0..32).step_by(field.bits() as usize);
    let scale = f64::from((1u32 << (field.bits() - u32::from(field.is_signed_integer()))) - 1);
    let lowest = if field.is_signed_integer() { -1.0 } else { 0.0 };
    if packs {
        let encode = |x: f64| if field.is_float() { x } else { (x.clamp(lowest, 1.0) * scale).round() };
        let bits = |value: &Value| to_bits(Value::Float(encode(convert(*value, Scalar::F32).as_f64())), field);
        return Some(vec![Value::Uint(values.iter().zip(shifts).map(|(value, shift)| bits(value) << shift).sum())]);
    }
    let word = values.first()?.as_u64();
    let decode = |x: f64| if field.is_float() { x } else { (x / scale).max(lowest) };
    Some(shifts.map(|shift| Value::Float(decode(from_bits(word >> shift, field).as_f64()))).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

/// `a * x + b * y`.
fn combine(a: f64, x: &[f64], b: f64, y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| a * x + b * y).collect()
}

fn geometry(op: Op, arguments: &[Argument]) -> Option<Vec<f64>> {
    let floats = |argument: &Argument| argument.values.iter().map(|value| value.as_f64()).collect::<Vec<_>>();
    let arguments: Vec<_> = arguments.iter().map(floats).collect();
    let length = |x: &[f64]| dot(x, x).sqrt();
    Some(match (op, arguments.as_slice()) {
        (Op::Length, [x]) => vec![length(x)],
        (Op::Distance, [x, y]) => vec![length(&combine(1.0, x, -1.0, y))],
        (Op::Normalize, [x]) => {
            let length = length(x);
            x.iter().map(|component| component / length).collect()
        }
        (Op::Cross, [x, y]) if x.len() == 3 && y.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| x[i] * y[j] - x[j] * y[i]).to_vec()
        }
        (Op::FaceForward, [normal, incident, reference]) if dot(reference, incident) < 0.0 => normal.clone(),
        (Op::FaceForward, [normal, _, _]) => normal.iter().map(|component| -component).collect(),
        (Op::Reflect, [incident, normal]) => combine(1.0, incident, -2.0 * dot(normal, incident), normal),
        (Op::Refract, [incident, normal, ratio]) => {
            let (ratio, cosine) = (*ratio.first()?, dot(normal, incident));
            match 1.0 - ratio * ratio * (1.0 - cosine * cosine) {
                k if k < 0.0 => vec![0.0; incident.len()],
                k => combine(ratio, incident, -(ratio * cosine + k.sqrt()), normal),
            }
        }
        (Op::Determinant, [matrix]) if matches!(matrix.len(), 4 | 9 | 16) => vec![determinant(matrix)],
        (Op::MatrixInverse, [matrix]) if matches!(matrix.len(), 4 | 9 | 16) => {
            let (size, whole) = (matrix.len().isqrt(), determinant(matrix));
            (0..matrix.len()).map(|at| cofactor(matrix, at % size, at / size) / whole).collect()
        }
        _ => return None,
    })
}

fn determinant(matrix: &[f64]) -> f64 {
    match matrix {
        [only] => *only,
        _ => (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum(),
    }
}

fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(&kept.map(|at| matrix[at]).collect::<Vec<_>>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(op: Op, arguments: &[&[f64]], result: Scalar) -> Vec<f64> {
        let values: Vec<Vec<Value>> = arguments.iter().map(|x| x.iter().copied().map(Value::Float).collect()).collect();
        let arguments: Vec<_> = values.iter().map(|values| Argument { scalar: Scalar::F32, values }).collect();
        glsl_function(op, &arguments, result).unwrap().into_iter().map(Value::as_f64).collect()
    }

    #[test]
    fn a_scalar_argument_stands_for_every_component() {
        assert_eq!(floats(Op::FClamp, &[&[-1.0, 0.5, 3.0], &[0.0], &[1.0]], Scalar::F32), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn inverse_is_column_major() {
        assert_eq!(floats(Op::MatrixInverse, &[&[1.0, 2.0, 3.0, 4.0]], Scalar::F32), [-2.0, 1.0, 1.5, -0.5]);
    }

    #[test]
    fn the_first_component_is_packed_lowest() {
        assert_eq!(floats(Op::PackSnorm2x16, &[&[-1.0, 0.5]], Scalar::U32), [f64::from(0x4000_8001)]);
        assert_eq!(floats(Op::PackHalf2x16, &[&[1.0, 2.0]], Scalar::U32), [f64::from(0x4000_3c00)]);
    }
}
