//! Intrinsics that reinterpret, count or pack bits.
//!
//! Vulkan's bit instructions take only 32-bit operands, so other widths are split or widened.

use spirv::{GlslStd450Op as Glsl, Op};

use super::{Builder, Domain, Form, Formula, Intrinsics, Uniform, Values, math};
use crate::hir::BinaryOp;
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;

pub(super) fn lookup(name: &str) -> Option<Uniform> {
    use Domain::*;
    use Form::*;
    let (arity, domain, form, formula): (usize, Domain, Form, Formula) = match name {
        "asfloat" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::F32)),
        "asint" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::I32)),
        "asuint" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::U32)),
        "asfloat16" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::F16)),
        "asint16" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::I16)),
        "asuint16" => (1, Number, Rows, |c, x| reinterpret(c, x[0], Base::U16)),
        "asdouble" => (2, Only(Base::U32), Components, |c, x| c.bitcast_to(c.join(x), c.vector_type(Base::F64, 1))),
        "countbits" => (1, Integer, Rows, count_bits),
        "reversebits" => (1, Integer, Rows, reverse_bits),
        "firstbithigh" => (1, Integer, Rows, first_bit_high),
        "firstbitlow" => (1, Integer, Rows, first_bit_low),
        "f16tof32" => (1, Only(Base::U32), Components, |c, x| {
            c.element(c.glsl(Glsl::UnpackHalf2x16, x, c.vector_type(Base::F32, 2)), 0)
        }),
        "f32tof16" => (1, Only(Base::F32), Components, |c, x| {
            c.glsl(Glsl::PackHalf2x16, &[c.join(&[x[0], c.like(x[0], 0.0)])], Ty::UINT)
        }),
        "D3DCOLORtoUBYTE4" => (1, Only(Base::F32), Sized(4), |c, x| {
            let reordered = c.tree().swizzle(x[0], &[2, 1, 0, 3], c.span);
            c.to(c.with(BinaryOp::Multiply, reordered, 255.001953), Base::I32)
        }),
        "pack_u8" | "pack_s8" => (1, Integer, Sized(4), |c, x| pack_bytes(c, x[0])),
        "pack_clamp_u8" => (1, Only(Base::I32), Sized(4), |c, x| pack_clamped(c, x[0], 0.0)),
        "pack_clamp_s8" => (1, Only(Base::I32), Sized(4), |c, x| pack_clamped(c, x[0], -128.0)),
        "unpack_u8u32" => (1, Only(Base::U32), Sized(1), |c, x| unpack_bytes(c, x[0], Base::U32)),
        "unpack_s8s32" => (1, Only(Base::U32), Sized(1), |c, x| unpack_bytes(c, x[0], Base::I32)),
        "unpack_u8u16" => (1, Only(Base::U32), Sized(1), |c, x| c.to(unpack_bytes(c, x[0], Base::U32), Base::U16)),
        "unpack_s8s16" => (1, Only(Base::U32), Sized(1), |c, x| c.to(unpack_bytes(c, x[0], Base::I32), Base::I16)),
        "AddUint64" => (2, Only(Base::U32), Vector, add_pairs),
        _ => return None,
    };
    Some(Uniform { arity, domain, form, formula })
}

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

impl Intrinsics<'_, '_> {
    pub(super) fn bit_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "asuint" => {
                let [value, low, high] = self.tree.arguments(call)?;
                let value = self.input_of_split(call, value, Domain::Only(Base::F64))?;
                let code = self.tree.code(call.span);
                let word = |x, at| code.element(code.bitcast_to(x, code.vector_type(Base::U32, 2)), at);
                let store = |target, at| code.assign(target, code.by_components(&[value], &|x| word(x[0], at)));
                code.sequence(&[store(low, 0), store(high, 1), code.sequence(&[])])
            }
            "dot4add_u8packed" | "dot4add_i8packed" => {
                let (base, ty) = if name == "dot4add_u8packed" { (Base::U32, Ty::UINT) } else { (Base::I32, Ty::INT) };
                let [left, right, sum] = self.tree.typed_arguments(call, [Ty::UINT, Ty::UINT, ty])?;
                let code = self.tree.code(call.span);
                code.add(math::dot(&code, unpack_bytes(&code, left, base), unpack_bytes(&code, right, base)), sum)
            }
            "msad4" => {
                let types = [Ty::UINT, self.tree.vector(Base::U32, 2), self.tree.vector(Base::U32, 4)];
                let [reference, source, sums] = self.tree.typed_arguments(call, types)?;
                masked_differences(&self.tree.code(call.span), reference, source, sums)
            }
            "CheckAccessFullyMapped" => {
                let [status] = self.tree.typed_arguments(call, [Ty::UINT])?;
                self.tree.code(call.span).core(Op::ImageSparseTexelsResident, &[status], Ty::BOOL)
            }
            _ => return Ok(None),
        }))
    }
}
