//! The operators, on scalars.

use std::cmp::Ordering;

use super::{BinaryOp, UnaryOp, Value, convert, round, to_bits};
use crate::types::Scalar;

/// `None` for an operator that changes its operand or does not apply to `scalar`.
pub fn unary(op: UnaryOp, scalar: Scalar, value: Value) -> Option<Value> {
    let result = match op {
        UnaryOp::Negate if scalar.is_float() => Value::Float(-value.as_f64()),
        UnaryOp::Negate if scalar.is_integer() => Value::Int(value.as_i64().wrapping_neg()),
        UnaryOp::BitNot if scalar.is_integer() => Value::Int(!value.as_i64()),
        UnaryOp::Not => return Some(Value::Bool(!value.as_bool())),
        _ => return None,
    };
    Some(round(result, scalar))
}

/// `scalar` is the left operand's. `None` for an operator that does not apply to it.
pub fn binary(op: BinaryOp, scalar: Scalar, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let order = || compare(scalar, left, right);
    Some(Value::Bool(match op {
        Less => order().is_some_and(Ordering::is_lt),
        LessEqual => order().is_some_and(Ordering::is_le),
        Greater => order().is_some_and(Ordering::is_gt),
        GreaterEqual => order().is_some_and(Ordering::is_ge),
        Equal | AllEqual => order() == Some(Ordering::Equal),
        NotEqual | AnyNotEqual => order() != Some(Ordering::Equal),
        LogicalAnd => left.as_bool() && right.as_bool(),
        LogicalOr => left.as_bool() || right.as_bool(),
        LogicalXor => left.as_bool() != right.as_bool(),
        // Step by step, as a device does it. The exact remainder can differ from that by the whole divisor.
        Remainder if scalar.is_float() => {
            let step = |op, left, right| Some(convert(binary(op, scalar, left, right)?, scalar));
            let quotient = Value::Float(step(Divide, left, right)?.as_f64().trunc());
            return step(Subtract, left, step(Multiply, right, quotient)?);
        }
        _ if scalar.is_float() => return Some(round(Value::Float(float(op, left.as_f64(), right.as_f64())?), scalar)),
        _ => return Some(convert(Value::Int(integer(op, scalar, left, right)? as i64), scalar)),
    }))
}

pub(super) fn compare(scalar: Scalar, left: Value, right: Value) -> Option<Ordering> {
    if scalar.is_float() {
        convert(left, scalar).as_f64().partial_cmp(&convert(right, scalar).as_f64())
    } else {
        Some(widen(left, scalar).cmp(&widen(right, scalar)))
    }
}

pub(super) fn widen(value: Value, scalar: Scalar) -> i128 {
    if scalar.is_signed_integer() { convert(value, scalar).as_i64().into() } else { to_bits(value, scalar).into() }
}

fn float(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Modulo => left - right * (left / right).floor(),
        _ => return None,
    })
}

fn integer(op: BinaryOp, scalar: Scalar, left: Value, right: Value) -> Option<i128> {
    let shift = right.as_u64() % u64::from(scalar.bits());
    let (left, right) = (widen(left, scalar), widen(right, scalar));
    let largest = (1 << (scalar.bits() - u32::from(scalar.is_signed_integer()))) - 1;
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide if right == 0 && left < 0 => -largest - 1,
        BinaryOp::Divide => left.checked_div(right).unwrap_or(largest),
        BinaryOp::Remainder => left.checked_rem(right).unwrap_or(left),
        BinaryOp::Modulo => match left.checked_rem(right) {
            Some(rest) if rest != 0 && (rest < 0) != (right < 0) => rest + right,
            rest => rest.unwrap_or(left),
        },
        BinaryOp::ShiftLeft => left << shift,
        BinaryOp::ShiftRight => left >> shift,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        _ => return None,
    })
}

/// The product of two column-major matrices, where `inner` counts the left's columns and the right's rows.
/// A vector is one row on the left, and one column on the right.
pub fn matrix_product(scalar: Scalar, left: &[Value], right: &[Value], inner: usize) -> Option<Vec<Value>> {
    let rows = left.len().checked_div(inner)?;
    let cell = |column: &[Value], row: usize| {
        let terms = column.iter().enumerate().map(|(at, value)| left[at * rows + row].as_f64() * value.as_f64());
        round(Value::Float(terms.fold(0.0, |sum, term| sum + term)), scalar)
    };
    Some(right.chunks_exact(inner).flat_map(|column| (0..rows).map(move |row| cell(column, row))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn int(op: BinaryOp, left: i64, right: i64) -> i64 {
        binary(op, Scalar::I32, Value::Int(left), Value::Int(right)).unwrap().as_i64()
    }

    #[test]
    fn modulo_follows_the_divisor_and_remainder_the_dividend() {
        assert_eq!([int(BinaryOp::Modulo, -7, 3), int(BinaryOp::Modulo, 7, -3)], [2, -2]);
        assert_eq!([int(BinaryOp::Remainder, -7, 3), int(BinaryOp::Remainder, 7, -3)], [-1, 1]);
    }

    #[test]
    fn undefined_integer_results_are_in_range() {
        let lowest = i64::from(i32::MIN);
        assert_eq!(int(BinaryOp::Divide, lowest, -1), lowest);
        assert_eq!(int(BinaryOp::Divide, 1, 0), i64::from(i32::MAX));
        assert_eq!(int(BinaryOp::Modulo, lowest, -1), 0);
        assert_eq!(int(BinaryOp::ShiftLeft, 1, 31), lowest);
        assert_eq!(int(BinaryOp::ShiftRight, -8, 33), -4);
    }
}
