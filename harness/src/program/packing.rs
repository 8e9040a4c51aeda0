//! The functions that put several numbers into one word, the first into its lowest bits, and take them out again.

use super::Model::{Each, Whole};
use super::{Builtin, Expr, Inexact, Kind, Returns, Tolerance};
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, U8, U16, U32, U64};
use crate::test::Value;

type Model = fn(&Expr, &[Vec<Value>]) -> Option<Vec<Value>>;

const fn row(glsl: &'static str, hlsl: &'static str, scalar: Scalar, size: usize, model: Model) -> Builtin {
    Builtin::new(glsl, hlsl, Returns::Vector(Kind::Number(scalar), size), Whole(model))
}

const fn divided(glsl: &'static str, size: usize, model: Model) -> Inexact {
    Inexact(row(glsl, "", F32, size, model), Tolerance::QUOTIENT)
}

const fn each(glsl: &'static str, hlsl: &'static str, scalar: Scalar, model: fn(&[Value]) -> Option<Value>) -> Builtin {
    Builtin::new(glsl, hlsl, Returns::Each(Kind::Number(scalar)), Each(model))
}

pub const PACK_UNORM_4X8: Builtin = row("packUnorm4x8($0)", "", U32, 1, |_, x| pack_normalized(&x[0], U8));
pub const PACK_SNORM_4X8: Builtin = row("packSnorm4x8($0)", "", U32, 1, |_, x| pack_normalized(&x[0], I8));
pub const PACK_UNORM_2X16: Builtin = row("packUnorm2x16($0)", "", U32, 1, |_, x| pack_normalized(&x[0], U16));
pub const PACK_SNORM_2X16: Builtin = row("packSnorm2x16($0)", "", U32, 1, |_, x| pack_normalized(&x[0], I16));
pub const UNPACK_UNORM_4X8: Inexact = divided("unpackUnorm4x8($0)", 4, |_, x| unpack_normalized(x[0][0], U8));
pub const UNPACK_SNORM_4X8: Inexact = divided("unpackSnorm4x8($0)", 4, |_, x| unpack_normalized(x[0][0], I8));
pub const UNPACK_UNORM_2X16: Inexact = divided("unpackUnorm2x16($0)", 2, |_, x| unpack_normalized(x[0][0], U16));
pub const UNPACK_SNORM_2X16: Inexact = divided("unpackSnorm2x16($0)", 2, |_, x| unpack_normalized(x[0][0], I16));

pub const PACK_HALF_2X16: Builtin = row("packHalf2x16($0)", "", U32, 1, |_, x| Some(vec![join(&x[0], F16)?]));
pub const UNPACK_HALF_2X16: Builtin = row("unpackHalf2x16($0)", "", F32, 2, |_, x| cut(x[0][0], U32, F16));
pub const HALF_TO_BITS: Builtin = each("", "f32tof16($0)", U32, |x| join(x, F16));
/// It ignores the upper half of each word.
pub const HALF_FROM_LOW_BITS: Builtin = each("", "f16tof32($0)", F32, |x| Some(cut(x[0], U16, F16)?[0]));
pub const HALF_FROM_BITS: Builtin =
    each("uint16BitsToFloat16($0)", "asfloat16($0)", F16, |x| Some(cut(x[0], U16, F16)?[0]));
pub const DOUBLE_FROM_BITS: Builtin =
    each("uint64BitsToDouble($0)", "asdouble(uint($0), uint($0 >> 32))", F64, |x| Some(cut(x[0], U64, F64)?[0]));

pub const PACK_DOUBLE: Builtin =
    row("packDouble2x32($0)", "asdouble($0.x, $0.y)", F64, 1, |_, x| cut(join(&x[0], U32)?, U64, F64));
pub const UNPACK_DOUBLE: Builtin = row("unpackDouble2x32($0)", "", U32, 2, |_, x| cut(join(&x[0], F64)?, U64, U32));
pub const PACK_2X32: Builtin = row("pack64($0)", "", U64, 1, |_, x| Some(vec![join(&x[0], U32)?]));
pub const UNPACK_2X32: Builtin = row("unpack32($0)", "", U32, 2, |_, x| cut(x[0][0], U64, U32));
pub const PACK_2X16: Builtin = row("pack32($0)", "", U32, 1, |_, x| Some(vec![join(&x[0], U16)?]));
pub const UNPACK_2X16: Builtin = row("unpack16($0)", "", I16, 2, |_, x| cut(x[0][0], I32, I16));

/// Of the low bytes of four integers.
pub const PACK_U8: Builtin = row("pack32($0)", "uint(pack_u8($0))", U32, 1, |_, x| Some(vec![join(&x[0], U8)?]));
pub const PACK_S8: Builtin = row("", "uint(pack_s8($0))", U32, 1, |_, x| Some(vec![join(&x[0], I8)?]));
pub const PACK_CLAMP_U8: Builtin = row("", "uint(pack_clamp_u8($0))", U32, 1, |_, x| pack_clamped(&x[0], 0));
pub const PACK_CLAMP_S8: Builtin = row("", "uint(pack_clamp_s8($0))", U32, 1, |_, x| pack_clamped(&x[0], -128));
pub const UNPACK_4X8: Builtin = row("unpack8($0)", "", U8, 4, |_, x| cut(x[0][0], U32, U8));
pub const UNPACK_U8_U32: Builtin = row("", "unpack_u8u32($0)", U32, 4, |_, x| cut(x[0][0], U32, U8));
pub const UNPACK_S8_S32: Builtin = row("", "unpack_s8s32($0)", I32, 4, |_, x| cut(x[0][0], U32, I8));
pub const UNPACK_U8_U16: Builtin = row("", "unpack_u8u16($0)", U16, 4, |_, x| cut(x[0][0], U32, U8));
pub const UNPACK_S8_S16: Builtin = row("", "unpack_s8s16($0)", I16, 4, |_, x| cut(x[0][0], U32, I8));

/// Of two words of bytes, and a number to add.
pub const DOT_4_ADD_U8: Builtin = row("", "dot4add_u8packed($0, $1, $2)", U32, 1, |_, x| dot_of_bytes(x, U8));
pub const DOT_4_ADD_I8: Builtin = row("", "dot4add_i8packed($0, $1, $2)", I32, 1, |_, x| dot_of_bytes(x, I8));
pub const MASKED_DIFFERENCES: Builtin = row("", "msad4($0, $1, $2)", U32, 4, masked_differences);

/// A float has certain bits only if it is normal. A device may flush a smaller one, or lose the sign of a zero.
fn is_certain(scalar: Scalar, value: Value) -> bool {
    let least = match scalar {
        F16 => half::f16::MIN_POSITIVE.to_f64(),
        F32 => f32::MIN_POSITIVE.into(),
        F64 => f64::MIN_POSITIVE,
        _ => return true,
    };
    scalar.round(value) == value && (least..f64::INFINITY).contains(&value.to_f64().abs())
}

fn join(parts: &[Value], part: Scalar) -> Option<Value> {
    let word = parts.iter().rev().fold(0, |word, &value| word << (8 * part.size()) | i128::from(part.to_bits(value)));
    parts.iter().all(|&value| is_certain(part, value)).then_some(Value::Int(word))
}

fn cut(word: Value, whole: Scalar, part: Scalar) -> Option<Vec<Value>> {
    let parts = (0..8 * whole.size()).step_by(8 * part.size()).map(|shift| part.decode(whole.to_bits(word) >> shift));
    parts.map(|value| is_certain(part, value).then_some(value)).collect()
}

/// The number that stands for 1.
fn unit(part: Scalar) -> f64 {
    f64::from((1 << (8 * part.size() - usize::from(part.is_signed()))) - 1)
}

/// A tie may be rounded either way.
fn pack_normalized(numbers: &[Value], part: Scalar) -> Option<Vec<Value>> {
    let least = if part.is_signed() { -1.0 } else { 0.0 };
    let scaled = numbers.iter().map(|number| number.to_f64().clamp(least, 1.0) * unit(part));
    let parts = scaled.map(|number| (number.fract().abs() != 0.5).then(|| Value::Float(number.round())));
    Some(vec![join(&parts.collect::<Option<Vec<_>>>()?, part)?])
}

fn unpack_normalized(word: Value, part: Scalar) -> Option<Vec<Value>> {
    Some(cut(word, U32, part)?.into_iter().map(|value| (value.to_f64() / unit(part)).max(-1.0).into()).collect())
}

fn pack_clamped(numbers: &[Value], least: i128) -> Option<Vec<Value>> {
    let parts: Vec<_> = numbers.iter().map(|number| Value::Int(number.to_int().clamp(least, least + 255))).collect();
    Some(vec![join(&parts, U8)?])
}

fn dot_of_bytes(x: &[Vec<Value>], part: Scalar) -> Option<Vec<Value>> {
    let pairs = cut(x[0][0], U32, part)?.into_iter().zip(cut(x[1][0], U32, part)?);
    Some(vec![Value::Int(pairs.map(|(a, b)| a.to_int() * b.to_int()).sum::<i128>() + x[2][0].to_int())])
}

/// Compares four bytes with eight, at each of four positions. A byte of 0 among the four is left out.
fn masked_differences(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let (reference, source) = (cut(x[0][0], U32, U8)?, cut(join(&x[1], U32)?, U64, U8)?);
    let sum = |(start, earlier): (usize, &Value)| {
        let pairs = reference.iter().zip(&source[start..]).filter(|(mask, _)| mask.to_int() != 0);
        Value::Int(earlier.to_int() + pairs.map(|(a, b)| (a.to_int() - b.to_int()).abs()).sum::<i128>())
    };
    Some(x[2].iter().enumerate().map(sum).collect())
}
