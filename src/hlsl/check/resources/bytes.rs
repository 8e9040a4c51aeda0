//! The methods of byte-address buffers, which Vulkan sees as arrays of 32-bit words.

use super::{Buffers, Usage};
use crate::diag::Code;
use crate::hir::{AtomicOp, AtomicTarget, BinaryOp, UnaryOp};
use crate::hlsl::check::intrinsics::{Atomic, Builder, store_original};
use crate::hlsl::check::{Access, Call, Checked, Ty, TyKind, Value};
use crate::hlsl::numeric::{Base, Shape};
use crate::sema;
use crate::types::layout::{Layouts, Rules};
use crate::types::{ArrayLength, MatrixOrder, Packing, Type};

/// The scalars, vectors and matrices that one `Load<T>` or `Store<T>` may move.
const MOVED_PARTS: usize = 1 << 14;
const RULES: Rules = Rules { packing: Packing::DirectXStructured, order: MatrixOrder::ColumnMajor };

/// The words of a buffer, from a byte address on.
struct Words<'w, 'c, 'a> {
    code: &'w Builder<'c, 'a>,
    words: Value,
    address: Value,
    layouts: Layouts,
}

impl Words<'_, '_, '_> {
    fn byte(&self, offset: u32) -> Value {
        if offset == 0 { self.address } else { self.code.add(self.address, self.code.uint(offset)) }
    }

    fn word(&self, offset: u32) -> Value {
        self.code.index(self.words, self.code.with(BinaryOp::ShiftRight, self.byte(offset), 2.0))
    }

    /// Where in its word the 16-bit value at `offset` starts.
    fn half_shift(&self, offset: u32) -> Value {
        self.code.with(BinaryOp::ShiftLeft, self.code.with(BinaryOp::BitAnd, self.byte(offset), 2.0), 3.0)
    }

    /// The members, elements or scalars of a `ty`, with their offsets. Matrices lie column by column.
    fn parts(&mut self, ty: Ty) -> Vec<(Ty, u32)> {
        let mut tree = self.code.tree();
        match (tree.kind(ty), tree.numeric(ty)) {
            (_, Some(numeric)) => {
                let (scalar, bytes) = (tree.scalar(numeric.base), numeric.base.scalar().bits() / 8);
                let position = |at: u8| match numeric.shape {
                    Shape::Matrix { rows, columns } if !tree.settings.hlsl.legacy_buffer_matrix_order => {
                        at % columns * rows + at / columns
                    }
                    _ => at,
                };
                (0..numeric.shape.count()).map(|at| (scalar, u32::from(position(at)) * bytes)).collect()
            }
            (TyKind::Array { element, length }, _) => {
                let stride = self.layouts.of_type(&tree.cx.types, tree.shared(ty), RULES).stride as u32;
                (0..tree.cx.types.length(length).unwrap_or(0)).map(|at| (tree.plain(element), at * stride)).collect()
            }
            (TyKind::LongVector { base, length }, _) => {
                let (scalar, bytes) = (tree.scalar(base), base.scalar().bits() / 8);
                (0..u32::from(length)).map(|at| (scalar, at * bytes)).collect()
            }
            (TyKind::Record(id), _) => {
                let layout = self.layouts.of_struct(&tree.cx.types, tree.records[id].shared, RULES);
                let types = tree.member_types(id);
                types.into_iter().zip(&layout.offsets).map(|(ty, &offset)| (tree.plain(ty), offset as u32)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn scalar_base(&self, ty: Ty) -> Option<Base> {
        self.code.tree().numeric(ty).filter(|numeric| numeric.shape == Shape::Scalar).map(|numeric| numeric.base)
    }

    fn load(&mut self, ty: Ty, offset: u32) -> Value {
        let code = self.code;
        let Some(base) = self.scalar_base(ty) else {
            let parts: Vec<_> = self.parts(ty).into_iter().map(|(ty, at)| self.load(ty, offset + at)).collect();
            return code.construct(ty, &parts);
        };
        let word = self.word(offset);
        match base.scalar().bits() {
            _ if base == Base::Bool => code.to(word, base),
            16 => code
                .bitcast_to(code.to(code.binary(BinaryOp::ShiftRight, word, self.half_shift(offset)), Base::U16), ty),
            32 => code.bitcast_to(word, ty),
            _ => code.bitcast_to(code.join(&[word, self.word(offset + 4)]), ty),
        }
    }

    fn store(&mut self, value: Value, offset: u32, steps: &mut Vec<Value>) {
        let code = self.code;
        let Some(base) = self.scalar_base(value.ty) else {
            let value = code.once(value);
            let components = code.tree().numeric(value.ty).is_some();
            let components = components.then(|| code.components(value));
            for (at, (ty, part_offset)) in self.parts(value.ty).into_iter().enumerate() {
                let is_record = code.tree().record_of(value.ty).is_some();
                let part = match &components {
                    Some(components) => components[at],
                    None if is_record => code.tree().member(value, at as u32, ty, code.span),
                    None => code.tree().element(value, at as u32, code.span),
                };
                self.store(part, offset + part_offset, steps);
            }
            return;
        };
        match base.scalar().bits() {
            _ if base == Base::Bool => steps.push(code.assign(self.word(offset), value)),
            16 => self.store_half(code.bitcast(value, Base::U16), offset, steps),
            32 => steps.push(code.assign(self.word(offset), code.bitcast_to(value, Ty::UINT))),
            _ => self.store(code.bitcast_to(value, code.vector_type(Base::U32, 2)), offset, steps),
        }
    }

    /// Atomic, since another invocation may be writing the word's other half.
    fn store_half(&self, bits: Value, offset: u32, steps: &mut Vec<Value>) {
        let (code, shift) = (self.code, self.code.once(self.half_shift(offset)));
        let mask = code.unary(UnaryOp::BitNot, code.binary(BinaryOp::ShiftLeft, code.uint(0xffff), shift));
        let bits = code.binary(BinaryOp::ShiftLeft, code.to(bits, Base::U32), shift);
        let change = |(op, operand)| code.atomic(op, self.target(offset), Base::U32, operand, None);
        steps.extend([(AtomicOp::And, mask), (AtomicOp::Or, bits)].map(change));
    }

    fn target(&self, offset: u32) -> AtomicTarget {
        AtomicTarget::Place(self.word(offset).expr)
    }
}

impl Buffers<'_, '_> {
    pub fn byte_address_method(
        &mut self,
        buffer: Value,
        usage: Usage,
        name: &str,
        call: &Call,
    ) -> Checked<Option<Value>> {
        let words = |suffix: &str| ["", "2", "3", "4"].iter().position(|known| *known == suffix).map(|at| at as u8 + 1);
        if name == "GetDimensions" {
            let [size] = self.tree.arguments(call)?;
            let data = self.buffer_data(buffer, call.span);
            let length = self.data_length(data, call.span);
            let code = self.tree.code(call.span);
            return Ok(Some(
                code.sequence(&[code.assign(size, code.with(BinaryOp::Multiply, length, 4.0)), code.sequence(&[])]),
            ));
        }
        if let Some(size) = name.strip_prefix("Load").and_then(words) {
            self.buffer_load_argument(call)?;
            let words = self.tree.vector(Base::U32, size);
            let ty = self.moved_type(call, self.tree.type_argument(call).unwrap_or(words))?;
            return self.with_words(buffer, call, |words| words.load(ty, 0)).map(Some);
        }
        if usage == Usage::Read {
            return Ok(None);
        }
        if let Some(size) = name.strip_prefix("Store").and_then(words) {
            let [_, value] = self.tree.arguments(call)?;
            // A plain `Store` is a template too, so a float keeps its bits. glslang converts it.
            let deduces = size == 1 && self.tree.is_dxc();
            let implied = if deduces { self.tree.concrete(value).ty } else { self.tree.vector(Base::U32, size) };
            let ty = self.moved_type(call, self.tree.type_argument(call).unwrap_or(implied))?;
            let value = self.tree.convert(value, ty)?;
            let store = |words: &mut Words| {
                let value = words.code.once(value);
                let mut steps = vec![value];
                words.store(value, 0, &mut steps);
                steps.push(words.code.sequence(&[]));
                words.code.sequence(&steps)
            };
            return self.with_words(buffer, call, store).map(Some);
        }
        self.byte_address_atomic(buffer, name, call)
    }

    fn byte_address_atomic(&mut self, buffer: Value, name: &str, call: &Call) -> Checked<Option<Value>> {
        if let Some(atomic) = name.strip_suffix("64").and_then(Atomic::from_name) {
            return self.wide_atomic(buffer, atomic, call).map(Some);
        }
        let float_form = name.strip_suffix("FloatBitwise").or_else(|| name.strip_suffix("Float"));
        let Some(atomic) = Atomic::from_name(float_form.unwrap_or(name)) else { return Ok(None) };
        // A word is an integer, so it can only be exchanged as a float.
        if float_form.is_some() && !atomic.only_moves() {
            return Ok(None);
        }
        let bases = if float_form.is_some() { [Base::F32; 2] } else { [Base::I32, Base::U32] };
        let (base, inputs) = self.atomic_inputs(atomic, bases, call)?;
        let apply = |words: &mut Words| {
            let code = words.code;
            let inputs: Vec<_> = inputs.iter().map(|&input| code.bitcast(input, Base::U32)).collect();
            let old = atomic.apply(code, words.target(0), if base == Base::I32 { base } else { Base::U32 }, &inputs);
            store_original(code, code.bitcast(old, base), call.arguments.get(atomic.inputs + 1).copied())
        };
        self.with_words(buffer, call, apply).map(Some)
    }

    /// The values after the address, in the first of the two bases if they are signed and otherwise in the second.
    fn atomic_inputs(
        &mut self,
        atomic: Atomic,
        [signed, unsigned]: [Base; 2],
        call: &Call,
    ) -> Checked<(Base, Vec<Value>)> {
        self.tree.expect_arguments(call, atomic.arity(self.tree.is_dxc()))?;
        let base = match self.tree.numeric_argument(call, call.arguments[1])?.base {
            Base::LiteralInt if self.tree.integer_of(call.arguments[1]).is_some_and(|value| value >= 0) => unsigned,
            base if base.scalar().is_signed_integer() => signed,
            _ => unsigned,
        };
        let ty = self.tree.scalar(base);
        let inputs = call.arguments[1..=atomic.inputs].iter().map(|&input| self.tree.convert_argument(input, ty));
        Ok((base, inputs.collect::<Checked<_>>()?))
    }

    /// A pointer has one type, so this works on a second variable with the buffer's binding.
    fn wide_atomic(&mut self, buffer: Value, atomic: Atomic, call: &Call) -> Checked<Value> {
        let (base, inputs) = self.atomic_inputs(atomic, [Base::I64, Base::U64], call)?;
        let (address, buffer) =
            (self.tree.convert_argument(call.arguments[0], Ty::UINT)?, self.tree.views().buffer_once(buffer));
        let (block, word) = (self.tree.views().block_of(buffer, 1), self.tree.scalar(Base::U64));
        let ty = self.tree.array(word, ArrayLength::Runtime);
        let words = Value { expr: sema::member(self.tree.cx, block, 0, call.span), ty, access: Access::Writable };
        let code = self.tree.code(call.span);
        let target = AtomicTarget::Place(code.index(words, code.with(BinaryOp::ShiftRight, address, 3.0)).expr);
        let inputs: Vec<_> = inputs.iter().map(|&input| code.to(input, Base::U64)).collect();
        let old = atomic.apply(&code, target, base, &inputs);
        // Naming the whole buffer lets reflection and automatic bindings see that it is used.
        let change = store_original(&code, code.to(old, base), call.arguments.get(atomic.inputs + 1).copied());
        Ok(code.sequence(&[buffer, change]))
    }

    fn moved_type(&mut self, call: &Call, ty: Ty) -> Checked<Ty> {
        let is_foreign = |ty: Type| ty.is_opaque() || matches!(ty, Type::Reference(_) | Type::String);
        if self.tree.cx.types.contains(self.tree.shared(ty), &is_foreign)
            || self.tree.leaf_count(ty) == 0
            || self.tree.part_count(ty) > MOVED_PARTS
        {
            let message = format!(
                "a byte-address buffer moves 1 to {MOVED_PARTS} plain values at once, not a `{}`",
                self.tree.type_name(ty)
            );
            return self.tree.fail(call.span, Code::BadArgument, message);
        }
        Ok(self.tree.plain(ty))
    }

    /// Runs `build` on the words from the address that is the call's first argument.
    fn with_words(&mut self, buffer: Value, call: &Call, build: impl FnOnce(&mut Words) -> Value) -> Checked<Value> {
        let address = self.tree.convert_argument(call.arguments[0], Ty::UINT)?;
        let data = self.buffer_data(buffer, call.span);
        let ty = self.tree.array(Ty::UINT, ArrayLength::Runtime);
        let words = Value { expr: self.tree.cx.once_place(data), ty, access: Access::Writable };
        let code = self.tree.code(call.span);
        Ok(build(&mut Words { code: &code, words, address: code.once(address), layouts: Layouts::default() }))
    }
}
