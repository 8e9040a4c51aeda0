//! Bit fields, saturating arithmetic and dot products, on integer constants.

use spirv::Op;

use super::arithmetic::widen;
use super::{Argument, Value, each_component, from_bits, to_bits};
use crate::types::Scalar;

fn saturate(number: i128, scalar: Scalar) -> i128 {
    let largest = (1 << (scalar.bits() - u32::from(scalar.is_signed_integer()))) - 1;
    number.clamp(if scalar.is_signed_integer() { -largest - 1 } else { 0 }, largest)
}

/// The offset and the count of a field, cut off at the end of a `scalar`.
fn field(offset: Value, count: Value, scalar: Scalar) -> (u32, u32) {
    let offset = offset.as_u64().min(scalar.bits().into()) as u32;
    (offset, count.as_u64().min((scalar.bits() - offset).into()) as u32)
}

/// `None` for any other instruction.
pub(super) fn bit_field(op: Op, arguments: &[Argument], scalar: Scalar) -> Option<Vec<Value>> {
    let bits = |value| u128::from(to_bits(value, scalar));
    match op {
        Op::BitFieldSExtract | Op::BitFieldUExtract => each_component(arguments, |[base, offset, count]| {
            let (offset, count) = field(offset, count, scalar);
            let field = bits(base) >> offset & ((1 << count) - 1);
            let is_negative = op == Op::BitFieldSExtract && count > 0 && field >> (count - 1) != 0;
            Some(Value::Uint((if is_negative { field | u128::MAX << count } else { field }) as u64))
        }),
        Op::BitFieldInsert => each_component(arguments, |[base, insert, offset, count]| {
            let (offset, count) = field(offset, count, scalar);
            let mask = ((1 << count) - 1) << offset;
            Some(Value::Uint((bits(base) & !mask | bits(insert) << offset & mask) as u64))
        }),
        _ => None,
    }
}

/// The instructions of `SPV_INTEL_shader_integer_functions2`. `None` for any other.
pub(super) fn intel_function(op: Op, arguments: &[Argument], scalar: Scalar) -> Option<Vec<Value>> {
    let count = |zeros: &dyn Fn(u64) -> u32| {
        each_component(arguments, |[x]| Some(Value::Uint(zeros(to_bits(x, scalar)).min(scalar.bits()).into())))
    };
    let combine = |signed: Op, operation: fn(i128, i128, Scalar) -> i128| {
        let scalar = scalar.to_integer(op == signed);
        each_component(arguments, |[a, b]| {
            Some(Value::Uint(operation(widen(a, scalar), widen(b, scalar), scalar) as u64))
        })
    };
    match op {
        Op::UCountLeadingZerosINTEL => count(&|bits| bits.leading_zeros() - (64 - scalar.bits())),
        Op::UCountTrailingZerosINTEL => count(&u64::trailing_zeros),
        Op::AbsISubINTEL | Op::AbsUSubINTEL => combine(Op::AbsISubINTEL, |a, b, _| (a - b).abs()),
        Op::IAddSatINTEL | Op::UAddSatINTEL => combine(Op::IAddSatINTEL, |a, b, scalar| saturate(a + b, scalar)),
        Op::ISubSatINTEL | Op::USubSatINTEL => combine(Op::ISubSatINTEL, |a, b, scalar| saturate(a - b, scalar)),
        Op::IAverageINTEL | Op::UAverageINTEL => combine(Op::IAverageINTEL, |a, b, _| (a + b) >> 1),
        Op::IAverageRoundedINTEL | Op::UAverageRoundedINTEL => {
            combine(Op::IAverageRoundedINTEL, |a, b, _| (a + b + 1) >> 1)
        }
        Op::IMul32x16INTEL => combine(Op::IMul32x16INTEL, |a, b, _| a * i128::from(b as i16)),
        Op::UMul32x16INTEL => combine(Op::IMul32x16INTEL, |a, b, _| a * i128::from(b as u16)),
        _ => None,
    }
}

/// The dot product of two vectors, each signed as its type is, and added with saturation to any third argument.
/// A scalar stands for the four bytes that are packed in it.
pub fn integer_dot(arguments: &[Argument], result: Scalar) -> Option<Value> {
    let factors = |argument: &Argument| -> Vec<i128> {
        let byte = Scalar::U8.to_integer(argument.scalar.is_signed_integer());
        match *argument.values {
            [packed] => (0..4).map(|at| widen(from_bits(packed.as_u64() >> (8 * at), byte), byte)).collect(),
            ref values => values.iter().map(|&value| widen(value, argument.scalar)).collect(),
        }
    };
    let [left, right, rest @ ..] = arguments else { return None };
    let products = factors(left).into_iter().zip(factors(right)).map(|(a, b)| a.wrapping_mul(b));
    let sum = products.fold(0, i128::wrapping_add);
    let sum = match rest {
        [accumulator] => saturate(sum.saturating_add(widen(*accumulator.values.first()?, result)), result),
        _ => sum,
    };
    Some(from_bits(sum as u64, result))
}
