//! Several numbers in one word, and the bits of floats.

use super::domain::Domain::{self, Bits, Fraction, Real, Whole};
use super::{BOTH, GLSL, HLSL, Languages, Variant, case, evaluation};
use crate::Case;
use crate::program::builtins::{FLOAT_BITS, FLOAT_FROM_BITS};
use crate::program::hlsl::intrinsics::COLOR_TO_BYTES;
use crate::program::packing::*;
use crate::program::{Expr, Type};
use crate::test::Scalar::{self, F32, F64, I32, U8, U16, U32, U64};

/// Each operand is a vector of some size.
type Row = (&'static str, Languages, &'static [(Scalar, usize, Domain)], fn(&[Expr]) -> Expr);

const ROUNDS: usize = 8;
const WORD: (Scalar, usize, Domain) = (U32, 1, Bits);
/// A quarter of them must be clamped from above.
const OVER_ONE: Domain = Fraction(2);
const AROUND_A_BYTE: Domain = Whole(-300, 400);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("pack_unorm_4x8", GLSL, &[(F32, 4, OVER_ONE)], |x| PACK_UNORM_4X8.of(x)),
    ("pack_snorm_4x8", GLSL, &[(F32, 4, OVER_ONE)], |x| PACK_SNORM_4X8.of(x)),
    ("pack_unorm_2x16", GLSL, &[(F32, 2, OVER_ONE)], |x| PACK_UNORM_2X16.of(x)),
    ("pack_snorm_2x16", GLSL, &[(F32, 2, OVER_ONE)], |x| PACK_SNORM_2X16.of(x)),
    ("unpack_unorm_4x8", GLSL, &[WORD], |x| UNPACK_UNORM_4X8.of(x)),
    ("unpack_snorm_4x8", GLSL, &[WORD], |x| UNPACK_SNORM_4X8.of(x)),
    ("unpack_unorm_2x16", GLSL, &[WORD], |x| UNPACK_UNORM_2X16.of(x)),
    ("unpack_snorm_2x16", GLSL, &[WORD], |x| UNPACK_SNORM_2X16.of(x)),
    ("pack_half_2x16", GLSL, &[(F32, 2, Fraction(64))], |x| PACK_HALF_2X16.of(x)),
    ("unpack_half_2x16", GLSL, &[WORD], |x| UNPACK_HALF_2X16.of(x)),
    ("half_to_bits", HLSL, &[(F32, 3, Fraction(64))], |x| HALF_TO_BITS.of(x)),
    ("half_from_low_bits", HLSL, &[(U32, 3, Bits)], |x| HALF_FROM_LOW_BITS.of(x)),
    ("half_from_bits", BOTH, &[(U16, 2, Bits)], |x| HALF_FROM_BITS.of(x)),
    ("float_to_bits", BOTH, &[(F32, 3, Fraction(4096))], |x| FLOAT_BITS.of(x)),
    ("float_from_bits", BOTH, &[(U32, 2, Bits)], |x| FLOAT_FROM_BITS.of(x)),
    ("pack_double", BOTH, &[(U32, 2, Bits)], |x| PACK_DOUBLE.of(x)),
    ("unpack_double", GLSL, &[(F64, 1, Fraction(1 << 26))], |x| UNPACK_DOUBLE.of(x)),
    ("pack_2x32", GLSL, &[(U32, 2, Bits)], |x| PACK_2X32.of(x)),
    ("unpack_2x32", GLSL, &[(U64, 1, Bits)], |x| UNPACK_2X32.of(x)),
    ("pack_2x16", GLSL, &[(U16, 2, Bits)], |x| PACK_2X16.of(x)),
    ("unpack_2x16", GLSL, &[(I32, 1, Bits)], |x| UNPACK_2X16.of(x)),
    ("pack_u8", GLSL, &[(U8, 4, Bits)], |x| PACK_U8.of(x)),
    ("pack_u8", HLSL, &[(U32, 4, Bits)], |x| PACK_U8.of(x)),
    ("pack_s8", HLSL, &[(I32, 4, AROUND_A_BYTE)], |x| PACK_S8.of(x)),
    ("pack_clamp_u8", HLSL, &[(I32, 4, AROUND_A_BYTE)], |x| PACK_CLAMP_U8.of(x)),
    ("pack_clamp_s8", HLSL, &[(I32, 4, AROUND_A_BYTE)], |x| PACK_CLAMP_S8.of(x)),
    ("unpack_4x8", GLSL, &[WORD], |x| UNPACK_4X8.of(x)),
    ("unpack_u8_u32", HLSL, &[WORD], |x| UNPACK_U8_U32.of(x)),
    ("unpack_s8_s32", HLSL, &[WORD], |x| UNPACK_S8_S32.of(x)),
    ("unpack_u8_u16", HLSL, &[WORD], |x| UNPACK_U8_U16.of(x)),
    ("unpack_s8_s16", HLSL, &[WORD], |x| UNPACK_S8_S16.of(x)),
    ("dot4add_u8", HLSL, &[WORD, WORD, WORD], |x| DOT_4_ADD_U8.of(x)),
    ("dot4add_i8", HLSL, &[WORD, WORD, (I32, 1, Bits)], |x| DOT_4_ADD_I8.of(x)),
    ("masked_differences", HLSL, &[WORD, (U32, 2, Bits), (U32, 4, Whole(0, 1000))], |x| MASKED_DIFFERENCES.of(x)),
    ("color_to_bytes", HLSL, &[(F32, 4, Real(0.0, 1.0))], |x| COLOR_TO_BYTES.of(x)),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |&(name, _, operands, result): &'static Row| {
        case(variant, "packing", name, move |variant, random| {
            let operands = operands.iter().map(|&(scalar, size, domain)| (Type::vector(scalar, size), domain));
            evaluation::test(variant, random, vec![operands.collect(); ROUNDS], &|_, x| vec![result(x)])
        })
    };
    ROWS.iter().filter(|row| row.1.contains(&variant.language)).map(case).collect()
}
