//! Intrinsics that reinterpret, count or pack bits.
//!
//! Vulkan's bit instructions take only 32-bit operands, so other widths are split or widened.

use spirv::{GlslStd450Op as Glsl, Op};

use super::table::Domain::{Bits, Integer};
use super::table::Operation::{Components, Rows, Whole};
use super::table::Slot;
use super::table::Slot::{Elements, Fixed, Out, Shaped};
use super::table::{BOOL, Form, INT, Intrinsic, NUMBER, T, UINT, UINT4, VOID, row};
use super::{Builder, Values, math};
use crate::hir::BinaryOp;
use crate::hlsl::check::{Ty, Value};
use crate::hlsl::numeric::Base;

const UINTS: Slot = Shaped(Base::U32);
const INT4: Slot = Fixed(Base::I32, 4);

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("asfloat", &[T], Shaped(Base::F32), Rows(|c, x| reinterpret(c, x[0], Base::F32))).over(Bits(32)),
    row("asint", &[T], Shaped(Base::I32), Rows(|c, x| reinterpret(c, x[0], Base::I32))).over(Bits(32)),
    row("asuint", &[T], UINTS, Rows(|c, x| reinterpret(c, x[0], Base::U32))).over(Bits(32)),
    row("asuint", &[Shaped(Base::F64), Out(&UINTS), Out(&UINTS)], VOID, Whole(split_double)).elementwise(),
    row("asfloat16", &[T], Shaped(Base::F16), Rows(|c, x| reinterpret(c, x[0], Base::F16))).over(Bits(16)).since(2),
    row("asint16", &[T], Shaped(Base::I16), Rows(|c, x| reinterpret(c, x[0], Base::I16))).over(Bits(16)).since(2),
    row("asuint16", &[T], Shaped(Base::U16), Rows(|c, x| reinterpret(c, x[0], Base::U16))).over(Bits(16)).since(2),
    row("asdouble", &[UINTS, UINTS], Shaped(Base::F64), Components(join_double)),
    row("countbits", &[T], UINTS, Rows(count_bits)).over(Integer),
    row("reversebits", &[T], T, Rows(reverse_bits)).over(Integer),
    row("firstbithigh", &[T], NUMBER, Rows(first_bit_high)).over(Integer),
    row("firstbitlow", &[T], NUMBER, Rows(first_bit_low)).over(Integer),
    row("f16tof32", &[UINTS], Shaped(Base::F32), Components(unpack_half)),
    row("f32tof16", &[Shaped(Base::F32)], UINTS, Components(pack_half)),
    row("D3DCOLORtoUBYTE4", &[Fixed(Base::F32, 4)], INT4, Whole(color_bytes)),
    row("pack_u8", &[Elements(4)], UINT, Whole(|c, x| pack_bytes(c, x[0]))).over(Integer).since(6),
    row("pack_s8", &[Elements(4)], UINT, Whole(|c, x| pack_bytes(c, x[0]))).over(Integer).since(6),
    row("pack_clamp_u8", &[INT4], UINT, Whole(|c, x| pack_clamped(c, x[0], 0.0))).since(6),
    row("pack_clamp_s8", &[INT4], UINT, Whole(|c, x| pack_clamped(c, x[0], -128.0))).since(6),
    row("unpack_u8u32", &[UINT], UINT4, Whole(|c, x| unpack_bytes(c, x[0], Base::U32))).since(6),
    row("unpack_s8s32", &[UINT], INT4, Whole(|c, x| unpack_bytes(c, x[0], Base::I32))).since(6),
    row("unpack_u8u16", &[UINT], Fixed(Base::U16, 4), Whole(|c, x| unpack_bytes(c, x[0], Base::U32))).since(6),
    row("unpack_s8s16", &[UINT], Fixed(Base::I16, 4), Whole(|c, x| unpack_bytes(c, x[0], Base::I32))).since(6),
    row("dot4add_u8packed", &[UINT, UINT, UINT], UINT, Whole(dot_of_bytes)).since(4),
    row("dot4add_i8packed", &[UINT, UINT, INT], INT, Whole(dot_of_bytes)).since(4),
    row("msad4", &[UINT, Fixed(Base::U32, 2), UINT4], UINT4, Whole(|c, x| masked_differences(c, x[0], x[1], x[2]))),
    row("AddUint64", &[UINTS, UINTS], UINTS, Whole(add_pairs)).of(Form::Vector),
    row("CheckAccessFullyMapped", &[UINT], BOOL, Whole(|c, x| c.core(Op::ImageSparseTexelsResident, x, Ty::BOOL))),
];

/// A value of another width is first converted to the result's.
fn reinterpret(code: &Builder, x: Value, base: Base) -> Value {
    let kinds = match base.scalar().bits() {
        16 => [Base::F16, Base::I16, Base::U16],
        _ => [Base::F32, Base::I32, Base::U32],
    };
    code.bitcast(code.to(x, math::for_kind(code.base(x), kinds)), base)
}

fn width(code: &Builder, x: Value) -> u32 {
    code.base(x).scalar().bits()
}

/// The bits of an integer of up to 32, with zeros above them.
fn widened(code: &Builder, x: Value) -> Value {
    code.to(if width(code, x) == 16 { code.to(x, Base::U16) } else { x }, Base::U32)
}

/// The low and the high 32 bits.
fn halves(code: &Builder, x: Value) -> (Value, Value) {
    let x = code.once(code.to(x, Base::U64));
    (code.to(x, Base::U32), code.to(code.with(BinaryOp::ShiftRight, x, 32.0), Base::U32))
}

fn count_bits(code: &Builder, x: &[Value]) -> Value {
    let count = |word: Value| code.core(Op::BitCount, &[word], word.ty);
    if width(code, x[0]) < 64 {
        return count(widened(code, x[0]));
    }
    let (low, high) = halves(code, x[0]);
    code.add(count(low), count(high))
}

fn reverse_bits(code: &Builder, x: &[Value]) -> Value {
    let reverse = |word: Value| code.core(Op::BitReverse, &[word], word.ty);
    let reversed = match width(code, x[0]) {
        16 => code.with(BinaryOp::ShiftRight, reverse(widened(code, x[0])), 16.0),
        32 => reverse(x[0]),
        _ => {
            let (low, high) = halves(code, x[0]);
            let wide = |half| code.to(reverse(half), Base::U64);
            code.or(code.with(BinaryOp::ShiftLeft, wide(low), 32.0), wide(high))
        }
    };
    code.to(reversed, code.base(x[0]))
}

/// The base of a bit's position in `x`, which is all ones where there is no such bit.
fn position_base(code: &Builder, x: Value) -> Base {
    let signed = code.base(x).scalar().is_signed_integer() && !code.tree().is_dxc();
    if signed { Base::I32 } else { Base::U32 }
}

/// In a negative number, finds the highest zero.
fn first_bit_high(code: &Builder, x: &[Value]) -> Value {
    let signed = code.base(x[0]).scalar().is_signed_integer();
    let position = if width(code, x[0]) < 64 {
        let (op, base) = if signed { (Glsl::FindSMsb, Base::I32) } else { (Glsl::FindUMsb, Base::U32) };
        let word = code.to(x[0], base);
        code.glsl(op, &[word], word.ty)
    } else {
        let x = code.once(x[0]);
        let bits = if signed { code.binary(BinaryOp::BitXor, x, code.with(BinaryOp::ShiftRight, x, 63.0)) } else { x };
        let [low, high] = positions_in_halves(code, bits, Glsl::FindUMsb, Base::I32);
        code.glsl(Glsl::SMax, &[low, high], low.ty)
    };
    code.to(position, position_base(code, x[0]))
}

fn first_bit_low(code: &Builder, x: &[Value]) -> Value {
    let position = if width(code, x[0]) < 64 {
        let word = widened(code, x[0]);
        code.glsl(Glsl::FindILsb, &[word], word.ty)
    } else {
        let [low, high] = positions_in_halves(code, x[0], Glsl::FindILsb, Base::U32);
        code.glsl(Glsl::UMin, &[low, high], low.ty)
    };
    code.to(position, position_base(code, x[0]))
}

/// What `op` finds in each half of a 64-bit integer, counted from its lowest bit. All ones stays all ones.
fn positions_in_halves(code: &Builder, x: Value, op: Glsl, base: Base) -> [Value; 2] {
    let (low, high) = halves(code, x);
    let find = |half: Value| code.to(code.glsl(op, &[half], half.ty), base);
    [find(low), code.with(BinaryOp::BitOr, find(high), 32.0)]
}

fn byte_shifts(code: &Builder, shifts: [u32; 4]) -> Value {
    code.join(&shifts.map(|shift| code.uint(shift)))
}

fn pack_bytes(code: &Builder, x: Value) -> Value {
    let bytes = code.with(BinaryOp::BitAnd, code.to(x, Base::U32), 255.0);
    let placed = code.binary(BinaryOp::ShiftLeft, bytes, byte_shifts(code, [0, 8, 16, 24]));
    code.reduce(BinaryOp::BitOr, &code.components(placed))
}

fn pack_clamped(code: &Builder, x: Value, least: f64) -> Value {
    pack_bytes(code, code.glsl(Glsl::SClamp, &[x, code.like(x, least), code.like(x, least + 255.0)], x.ty))
}

/// The four bytes of `word`, extended as `base` asks.
fn unpack_bytes(code: &Builder, word: Value, base: Base) -> Value {
    let words = code.cast(word, code.vector_type(Base::U32, 4));
    let on_top = code.binary(BinaryOp::ShiftLeft, words, byte_shifts(code, [24, 16, 8, 0]));
    code.with(BinaryOp::ShiftRight, code.to(on_top, base), 24.0)
}

/// Adds 64-bit numbers that are held as pairs of words, low word first.
fn add_pairs(code: &Builder, x: &[Value]) -> Value {
    let mut words = Values::new();
    let mut carry = code.uint(0);
    for (left, right) in code.components(x[0]).into_iter().zip(code.components(x[1])) {
        let sum = code.once(code.add(left, right));
        words.push(if words.len().is_multiple_of(2) { sum } else { code.add(sum, carry) });
        carry = code.to(code.binary(BinaryOp::Less, sum, left), Base::U32);
    }
    code.join(&words)
}

/// For each of four alignments, adds the absolute differences of the bytes whose reference is not zero.
fn masked_differences(code: &Builder, reference: Value, source: Value, sums: Value) -> Value {
    let byte =
        |word, at: u8| code.core(Op::BitFieldUExtract, &[word, code.uint(u32::from(at) * 8), code.uint(8)], Ty::UINT);
    let (reference, source) = (code.once(reference), code.once(source));
    let bytes: Vec<_> = (0..7).map(|at| code.once(byte(code.element(source, at / 4), at % 4))).collect();
    (0..4).zip(bytes.windows(4)).fold(sums, |sums, (at, window)| {
        let wanted = code.once(byte(reference, at));
        let difference = code.to(code.subtract(code.join(window), wanted), Base::I32);
        let distance = code.to(code.glsl(Glsl::SAbs, &[difference], difference.ty), Base::U32);
        code.add(sums, code.multiply(distance, code.to(code.to(wanted, Base::Bool), Base::U32)))
    })
}

fn join_double(code: &Builder, x: &[Value]) -> Value {
    code.bitcast_to(code.join(x), code.vector_type(Base::F64, 1))
}

fn split_double(code: &Builder, x: &[Value]) -> Value {
    let value = code.once(x[0]);
    let word = |x, at| code.element(code.bitcast_to(x, code.vector_type(Base::U32, 2)), at);
    let store = |target, at| code.assign(target, code.by_components(&[value], &|x| word(x[0], at)));
    code.sequence(&[store(x[1], 0), store(x[2], 1), code.sequence(&[])])
}

fn unpack_half(code: &Builder, x: &[Value]) -> Value {
    code.element(code.glsl(Glsl::UnpackHalf2x16, x, code.vector_type(Base::F32, 2)), 0)
}

fn pack_half(code: &Builder, x: &[Value]) -> Value {
    code.glsl(Glsl::PackHalf2x16, &[code.join(&[x[0], code.like(x[0], 0.0)])], Ty::UINT)
}

fn color_bytes(code: &Builder, x: &[Value]) -> Value {
    let reordered = code.tree().swizzle(x[0], &[2, 1, 0, 3], code.span);
    code.to(code.with(BinaryOp::Multiply, reordered, 255.001953), Base::I32)
}

/// The sum says whether the bytes are signed.
fn dot_of_bytes(code: &Builder, x: &[Value]) -> Value {
    let bytes = |word| unpack_bytes(code, word, code.base(x[2]));
    code.add(math::dot(code, bytes(x[0]), bytes(x[1])), x[2])
}
