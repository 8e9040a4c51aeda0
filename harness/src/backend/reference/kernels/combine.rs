//! The steps of atomic operations and of reductions over a subgroup.

use spirv::Op;

use super::{Combine, float};
use crate::backend::reference::number::{Width, float as to_float, float_bits, ones, signed};

pub const ADD: Combine = |a, b, width| a.wrapping_add(b) & ones(width);
pub const SUBTRACT: Combine = |a, b, width| a.wrapping_sub(b) & ones(width);
pub const REPLACE: Combine = |_, b, _| b;
pub const AND: Combine = |a, b, _| a & b;
pub const OR: Combine = |a, b, _| a | b;

/// The step of an opcode, and the value that changes nothing.
pub fn of(op: Op, width: Width) -> Option<(Combine, u64)> {
    let number = |value| float_bits(value, width);
    Some(match op {
        Op::AtomicIAdd | Op::GroupNonUniformIAdd => (ADD, 0),
        Op::AtomicISub => (SUBTRACT, 0),
        Op::GroupNonUniformIMul => (|a, b, width| a.wrapping_mul(b) & ones(width), 1),
        Op::AtomicUMin | Op::GroupNonUniformUMin => (|a, b, _| a.min(b), ones(width)),
        Op::AtomicUMax | Op::GroupNonUniformUMax => (|a, b, _| a.max(b), 0),
        Op::AtomicSMin | Op::GroupNonUniformSMin => {
            (|a, b, width| if signed(b, width) < signed(a, width) { b } else { a }, ones(width) >> 1)
        }
        Op::AtomicSMax | Op::GroupNonUniformSMax => {
            (|a, b, width| if signed(b, width) > signed(a, width) { b } else { a }, 1 << (width - 1))
        }
        Op::AtomicAnd | Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (AND, ones(width)),
        Op::AtomicOr | Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (OR, 0),
        Op::AtomicXor | Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (|a, b, _| a ^ b, 0),
        Op::AtomicFAddEXT | Op::GroupNonUniformFAdd => (|a, b, width| floats(a, b, width, |a, b| a + b), 0),
        Op::GroupNonUniformFMul => (|a, b, width| floats(a, b, width, |a, b| a * b), number(1.0)),
        Op::AtomicFMinEXT | Op::GroupNonUniformFMin => {
            (|a, b, width| floats(a, b, width, float::min), number(f64::INFINITY))
        }
        Op::AtomicFMaxEXT | Op::GroupNonUniformFMax => {
            (|a, b, width| floats(a, b, width, float::max), number(f64::NEG_INFINITY))
        }
        _ => return None,
    })
}

fn floats(a: u64, b: u64, width: Width, function: fn(f64, f64) -> f64) -> u64 {
    float_bits(function(to_float(a, width), to_float(b, width)), width)
}
