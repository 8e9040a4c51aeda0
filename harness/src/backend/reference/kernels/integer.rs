//! Kernels for integers, Booleans and bits.

use spirv::{GlslStd450Op as Extended, Op};

use super::{Alu, Kernel};
use crate::backend::reference::diagnosis::Cause;
use crate::backend::reference::number::{Width, ones, signed};

pub const ADD: Kernel = |alu| alu.map(|[a, b]: [u64; 2]| a.wrapping_add(b));
pub const SUBTRACT: Kernel = |alu| alu.map(|[a, b]: [u64; 2]| a.wrapping_sub(b));
pub const MULTIPLY: Kernel = |alu| alu.map(|[a, b]: [u64; 2]| a.wrapping_mul(b));
pub const SIGNED_DIVIDE: Kernel = |alu| divide(alu, |a, b| Ok(a / b));
pub const EQUAL: Kernel = |alu| alu.map(|[a, b]: [u64; 2]| a == b);
pub const LESS: Kernel = |alu| alu.map(|[a, b]: [u64; 2]| a < b);
pub const AND: Kernel = |alu| alu.bitwise(2, |[a, b]| a & b);
pub const OR: Kernel = |alu| alu.bitwise(2, |[a, b]| a | b);
pub const SELECT: Kernel = |alu| alu.bitwise(3, |[condition, a, b]| if condition != 0 { a } else { b });
pub const ZERO_EXTEND: Kernel = |alu| alu.bitwise(1, |[a]| a);
pub const SIGN_EXTEND: Kernel = |alu| {
    let width = alu.op.widths[0];
    alu.bitwise(1, |[a]| signed(a, width));
};

/// The bits of a word from a constant position on, as many as the result has.
pub const PART: Kernel = |alu| alu.bitwise(1, |[word, position]| word >> position);
/// Adds a part to a word at a constant position.
pub const WITH_PART: Kernel = |alu| alu.bitwise(2, |[word, part, position]| word | part << position);

/// The bits of the first operand where a mask has ones, and of the second elsewhere.
pub const BLEND: Kernel = |alu| alu.map(|[a, b, mask]: [u64; 3]| a & mask | b & !mask);

/// An index, which is undefined unless it is below a length.
pub const CHECK_INDEX: Kernel = |alu| {
    alu.map(|[index, length]: [i64; 2]| match (0..length).contains(&index) {
        true => Ok(index),
        false => Err(Cause::Index { index, length: length.cast_unsigned() }),
    });
};

pub const UNSIGNED_HIGH_PRODUCT: Kernel = |alu| {
    let width = alu.op.width;
    alu.map(|[a, b]: [u64; 2]| ((u128::from(a) * u128::from(b)) >> width) as u64);
};
pub const SIGNED_HIGH_PRODUCT: Kernel = |alu| {
    let width = alu.op.width;
    alu.map(|[a, b]: [i64; 2]| ((i128::from(a) * i128::from(b)) >> width) as i64);
};
pub const UNSIGNED_SATURATING_ADD: Kernel = |alu| {
    let greatest = ones(alu.op.width);
    alu.map(|[a, b]: [u64; 2]| a.saturating_add(b).min(greatest));
};
pub const SIGNED_SATURATING_ADD: Kernel = |alu| {
    let greatest = (ones(alu.op.width) >> 1).cast_signed();
    alu.map(|[a, b]: [i64; 2]| a.saturating_add(b).clamp(-greatest - 1, greatest));
};

/// Vulkan defines the remainders of negative numbers only with the feature `maintenance8`.
pub fn core(op: Op, has_negative_remainders: bool) -> Option<Kernel> {
    Some(match op {
        Op::IAdd => ADD,
        Op::ISub => SUBTRACT,
        Op::IMul => MULTIPLY,
        Op::SNegate => |alu| alu.map(|[a]: [u64; 1]| a.wrapping_neg()),
        Op::UDiv => |alu| alu.map(|[a, b]: [u64; 2]| a.checked_div(b).ok_or(Cause::DivisionByZero)),
        Op::UMod => |alu| alu.map(|[a, b]: [u64; 2]| a.checked_rem(b).ok_or(Cause::DivisionByZero)),
        Op::SDiv => SIGNED_DIVIDE,
        Op::SRem if has_negative_remainders => |alu| divide(alu, |a, b| Ok(a % b)),
        Op::SMod if has_negative_remainders => {
            |alu| divide(alu, |a, b| Ok(if a % b != 0 && (a < 0) != (b < 0) { a % b + b } else { a % b }))
        }
        Op::SRem | Op::SMod => {
            |alu| divide(alu, |a, b| if a < 0 || b < 0 { Err(Cause::NegativeRemainder(a, b)) } else { Ok(a % b) })
        }
        Op::ShiftLeftLogical => |alu| shift(alu, |a, count, _| a << count),
        Op::ShiftRightLogical => |alu| shift(alu, |a, count, _| a >> count),
        Op::ShiftRightArithmetic => |alu| shift(alu, |a, count, width| (signed(a, width) >> count).cast_unsigned()),
        Op::BitwiseAnd | Op::LogicalAnd => AND,
        Op::BitwiseOr | Op::LogicalOr => OR,
        Op::BitwiseXor | Op::LogicalNotEqual => |alu| alu.bitwise(2, |[a, b]| a ^ b),
        Op::Not | Op::LogicalNot => |alu| alu.bitwise(1, |[a]: [u64; 1]| !a),
        Op::Select => SELECT,
        Op::UConvert | Op::ConvertPtrToU => ZERO_EXTEND,
        Op::SConvert => SIGN_EXTEND,
        Op::BitCount => |alu| alu.map(|[a]: [u64; 1]| u64::from(a.count_ones())),
        Op::BitReverse => |alu| {
            let unused = 64 - alu.op.width;
            alu.bitwise(1, |[a]: [u64; 1]| a.reverse_bits() >> unused);
        },
        Op::BitFieldInsert => insert_field,
        Op::BitFieldUExtract => |alu| extract_field(alu, |field, _| field),
        Op::BitFieldSExtract => |alu| extract_field(alu, |field, count| signed(field, count).cast_unsigned()),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => EQUAL,
        Op::INotEqual | Op::PtrNotEqual => |alu| alu.map(|[a, b]: [u64; 2]| a != b),
        Op::ULessThan => LESS,
        Op::ULessThanEqual => |alu| alu.map(|[a, b]: [u64; 2]| a <= b),
        Op::UGreaterThan => |alu| alu.map(|[a, b]: [u64; 2]| a > b),
        Op::UGreaterThanEqual => |alu| alu.map(|[a, b]: [u64; 2]| a >= b),
        Op::SLessThan => |alu| alu.map(|[a, b]: [i64; 2]| a < b),
        Op::SLessThanEqual => |alu| alu.map(|[a, b]: [i64; 2]| a <= b),
        Op::SGreaterThan => |alu| alu.map(|[a, b]: [i64; 2]| a > b),
        Op::SGreaterThanEqual => |alu| alu.map(|[a, b]: [i64; 2]| a >= b),
        _ => return None,
    })
}

/// Those of `GLSL.std.450`.
pub fn extended(op: Extended) -> Option<Kernel> {
    Some(match op {
        Extended::SAbs => |alu| alu.map(|[a]: [i64; 1]| a.wrapping_abs()),
        Extended::SSign => |alu| alu.map(|[a]: [i64; 1]| a.signum()),
        Extended::UMin => |alu| alu.map(|[a, b]: [u64; 2]| a.min(b)),
        Extended::UMax => |alu| alu.map(|[a, b]: [u64; 2]| a.max(b)),
        Extended::SMin => |alu| alu.map(|[a, b]: [i64; 2]| a.min(b)),
        Extended::SMax => |alu| alu.map(|[a, b]: [i64; 2]| a.max(b)),
        Extended::UClamp => |alu| alu.map(|[a, low, high]: [u64; 3]| clamp(a, low, high, |it| it as f64)),
        Extended::SClamp => |alu| alu.map(|[a, low, high]: [i64; 3]| clamp(a, low, high, |it| it as f64)),
        Extended::FindILsb => |alu| alu.map(|[a]: [u64; 1]| if a == 0 { -1 } else { i64::from(a.trailing_zeros()) }),
        Extended::FindUMsb => |alu| alu.map(|[a]: [u64; 1]| 63 - i64::from(a.leading_zeros())),
        Extended::FindSMsb => |alu| alu.map(|[a]: [i64; 1]| 63 - i64::from((a ^ a >> 63).leading_zeros())),
        _ => return None,
    })
}

fn clamp<T: Ord>(number: T, low: T, high: T, show: fn(T) -> f64) -> Result<T, Cause> {
    if low > high { Err(Cause::Domain("a clamp between", show(low), show(high))) } else { Ok(number.clamp(low, high)) }
}

#[inline]
fn divide(alu: &mut Alu, function: impl Fn(i64, i64) -> Result<i64, Cause>) {
    let least = i64::MIN >> (64 - alu.op.width);
    alu.map(|[a, b]: [i64; 2]| match b {
        0 => Err(Cause::DivisionByZero),
        -1 if a <= least => Err(Cause::DivisionOverflow(a)),
        _ => function(a, b),
    });
}

#[inline]
fn shift(alu: &mut Alu, function: impl Fn(u64, u64, Width) -> u64) {
    let width = alu.op.width;
    alu.bitwise(1, |[a, count]| match count < width.into() {
        true => Ok(function(a, count, width)),
        false => Err(Cause::Shift { count, width }),
    });
}

/// The bits of a field, in their place.
fn field_mask(offset: u64, count: u64, width: Width) -> Result<u64, Cause> {
    match count {
        _ if offset.saturating_add(count) > width.into() => Err(Cause::BitField { offset, count, width }),
        0 => Ok(0),
        _ => Ok(ones(count as Width) << offset),
    }
}

fn insert_field(alu: &mut Alu) {
    let width = alu.op.width;
    alu.bitwise(2, |[base, field, offset, count]: [u64; 4]| {
        field_mask(offset, count, width).map(|mask| base & !mask | field.wrapping_shl(offset as u32) & mask)
    });
}

fn extract_field(alu: &mut Alu, extend: impl Fn(u64, Width) -> u64) {
    let width = alu.op.width;
    alu.bitwise(1, |[base, offset, count]: [u64; 3]| {
        let field = |mask| if mask == 0 { 0 } else { extend((base & mask) >> offset, count as Width) };
        field_mask(offset, count, width).map(field)
    });
}
