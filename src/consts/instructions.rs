//! SPIR-V's core instructions, on constants.

use spirv::Op;

use super::integers::{bit_field, intel_function};
use super::{Argument, BinaryOp, UnaryOp, Value};
use super::{binary, convert, each_component, from_bits, matrix_product, round, to_bits, unary};
use crate::types::Scalar;

/// The components of the result, or `None` for an instruction that is not folded or arguments that do not fit it.
/// An instruction reads its operands with its own signedness, whatever their types say.
pub fn core_operation(op: Op, arguments: &[Argument], result: Scalar) -> Option<Vec<Value>> {
    let first = *arguments.first()?;
    let scalar = signedness(op).map_or(first.scalar, |signed| first.scalar.to_integer(signed));
    let stored = |value| convert(value, scalar);
    let test = |test: fn(f64) -> bool| each_component(arguments, |[x]| Some(Value::Bool(test(stored(x).as_f64()))));
    let prefix = |op| each_component(arguments, |[x]| unary(op, scalar, x));
    let values = match op {
        Op::SNegate | Op::FNegate => prefix(UnaryOp::Negate),
        Op::Not => prefix(UnaryOp::BitNot),
        Op::LogicalNot => prefix(UnaryOp::Not),
        Op::IsNan => test(f64::is_nan),
        Op::IsInf => test(f64::is_infinite),
        Op::Any => Some(vec![Value::Bool(first.values.iter().any(|value| value.as_bool()))]),
        Op::All => Some(vec![Value::Bool(first.values.iter().all(|value| value.as_bool()))]),
        Op::Select => each_component(arguments, |[choice, a, b]| Some(if choice.as_bool() { a } else { b })),
        Op::FOrdNotEqual => each_component(arguments, |[a, b]| {
            Some(Value::Bool(super::arithmetic::compare(scalar, a, b).is_some_and(|order| order.is_ne())))
        }),
        Op::ConvertFToS
        | Op::ConvertFToU
        | Op::ConvertSToF
        | Op::ConvertUToF
        | Op::SConvert
        | Op::UConvert
        | Op::FConvert => each_component(arguments, |[x]| Some(convert(stored(x), result))),
        Op::Bitcast => Some(bitcast(first, result)),
        Op::BitCount => each_component(arguments, |[x]| Some(Value::Uint(to_bits(x, scalar).count_ones().into()))),
        Op::BitReverse => {
            each_component(arguments, |[x]| Some(Value::Uint(x.as_u64().reverse_bits() >> (64 - scalar.bits()))))
        }
        Op::Dot | Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::OuterProduct if scalar.is_float() => {
            let right = arguments.get(1)?.values;
            let inner = match op {
                Op::OuterProduct => 1,
                Op::MatrixTimesVector => right.len(),
                _ => first.values.len(),
            };
            matrix_product(scalar, first.values, right, inner)
        }
        _ => match operator(op) {
            Some(op) => each_component(arguments, |[a, b]| binary(op, scalar, a, b)),
            None => bit_field(op, arguments, scalar).or_else(|| intel_function(op, arguments, scalar)),
        },
    }?;
    Some(values.into_iter().map(|value| round(value, result)).collect())
}

fn signedness(op: Op) -> Option<bool> {
    use Op::*;
    match op {
        SDiv | SRem | SMod | ShiftRightArithmetic | ConvertSToF | SConvert | SLessThan | SLessThanEqual
        | SGreaterThan | SGreaterThanEqual => Some(true),
        UDiv | UMod | ShiftRightLogical | ConvertUToF | UConvert | ULessThan | ULessThanEqual | UGreaterThan
        | UGreaterThanEqual => Some(false),
        _ => None,
    }
}

fn operator(op: Op) -> Option<BinaryOp> {
    use Op::*;
    Some(match op {
        IAdd | FAdd => BinaryOp::Add,
        ISub | FSub => BinaryOp::Subtract,
        IMul | FMul | VectorTimesScalar | MatrixTimesScalar => BinaryOp::Multiply,
        SDiv | UDiv | FDiv => BinaryOp::Divide,
        SMod | UMod | FMod => BinaryOp::Modulo,
        SRem | FRem => BinaryOp::Remainder,
        ShiftLeftLogical => BinaryOp::ShiftLeft,
        ShiftRightLogical | ShiftRightArithmetic => BinaryOp::ShiftRight,
        BitwiseAnd | LogicalAnd => BinaryOp::BitAnd,
        BitwiseOr | LogicalOr => BinaryOp::BitOr,
        BitwiseXor => BinaryOp::BitXor,
        IEqual | LogicalEqual | FOrdEqual => BinaryOp::Equal,
        INotEqual | LogicalNotEqual | FUnordNotEqual => BinaryOp::NotEqual,
        SLessThan | ULessThan | FOrdLessThan => BinaryOp::Less,
        SLessThanEqual | ULessThanEqual | FOrdLessThanEqual => BinaryOp::LessEqual,
        SGreaterThan | UGreaterThan | FOrdGreaterThan => BinaryOp::Greater,
        SGreaterThanEqual | UGreaterThanEqual | FOrdGreaterThanEqual => BinaryOp::GreaterEqual,
        _ => return None,
    })
}

/// Low components take the low bits.
pub(super) fn bitcast(source: Argument, result: Scalar) -> Vec<Value> {
    let (mut values, mut pending, mut count) = (Vec::new(), 0u128, 0);
    for &value in source.values {
        pending |= u128::from(to_bits(value, source.scalar)) << count;
        count += source.scalar.bits();
        while count >= result.bits() {
            values.push(from_bits(pending as u64 & u64::MAX >> (64 - result.bits()), result));
            (pending, count) = (pending >> result.bits(), count - result.bits());
        }
    }
    values
}
