//! Turns 32-bit words into values of any kind, and back.
//!
//! Every float in a variable is a whole number within [`float_bound`]. A few sums and products of such numbers are exact
//! in any order, so no device may give another result.

use crate::program::{Expr, Kind};
use crate::test::Scalar;

/// One less than a power of two. Vulkan lets doubles be as inexact as floats.
pub fn float_bound(kind: Kind) -> i32 {
    if kind == Scalar::F16.into() { 15 } else { 255 }
}

pub fn from_word(word: &Expr, kind: Kind) -> Expr {
    match kind {
        Kind::Bool => word.greater(1u32 << 31),
        Kind::Number(Scalar::I64 | Scalar::U64) => word.to(Scalar::I32).to(kind),
        _ if kind.is_float() => (word & float_bound(kind) as u32).to(kind),
        _ => word.to(kind),
    }
}

fn to_word(scalar: &Expr) -> Expr {
    match scalar.ty.kind() {
        Kind::Number(Scalar::I64 | Scalar::U64) => {
            let bits = scalar.to(Scalar::U64);
            (bits % Expr::constant(Scalar::U64, 0xffff_fffb_u32)).to(Scalar::U32)
        }
        kind if kind.is_float() => scalar.to(Scalar::I32).to(Scalar::U32),
        _ => scalar.to(Scalar::U32),
    }
}

/// A word that changes when any of the scalars does.
pub fn digest(scalars: &[Expr]) -> Expr {
    scalars[1..].iter().zip((3u32..).step_by(2)).fold(to_word(&scalars[0]), |sum, (it, odd)| sum + to_word(it) * odd)
}
