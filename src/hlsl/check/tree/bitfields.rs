//! Reads and writes the bit-fields of a structure.

use super::types::BitRange;
use crate::consts::{self, BinaryOp};
use crate::hlsl::check::{Access, Base, Checked, Proxy, Tree, Ty, TyKind, Value};
use crate::source::Span;

impl Tree<'_> {
    fn base_of(&self, ty: Ty) -> Base {
        self.numeric(ty).map_or(Base::U32, |numeric| numeric.base)
    }

    /// Vulkan's bit-field instructions take only 32 bits. Shifts do the rest, and fold.
    fn has_bit_instructions(&self, storage: Value) -> bool {
        self.base_of(storage.ty).scalar().bits() == 32 && self.constant_of(storage).is_none()
    }

    /// The field of type `ty` that lies in the member `storage`.
    pub(super) fn bit_field(&mut self, storage: Value, range: BitRange, ty: Ty, span: Span) -> Value {
        let storage = self.once_place(storage);
        let read = self.extract_bits(storage, range, ty, span);
        match storage.access {
            Access::Writable => self.proxy(read, Proxy::BitField { storage, range }),
            access => Value { access, ..read },
        }
    }

    /// What a field of this width holds once it has been given `value`.
    pub(super) fn cut_to_width(&mut self, value: Value, width: u32, span: Span) -> Value {
        match self.base_of(value.ty) {
            Base::Bool => value,
            _ => self.extract_bits(value, BitRange { offset: 0, width }, value.ty, span),
        }
    }

    fn extract_bits(&mut self, storage: Value, range: BitRange, ty: Ty, span: Span) -> Value {
        let base = match self.kind(ty) {
            TyKind::Enum(id) if self.enums[id].is_natural => Base::U32,
            _ => self.base_of(ty),
        };
        let word = if base == Base::Bool { storage } else { self.with_base(storage, base) };
        let bits = if self.has_bit_instructions(storage) {
            let is_signed = base.scalar().is_signed_integer();
            let op = if is_signed { spirv::Op::BitFieldSExtract } else { spirv::Op::BitFieldUExtract };
            let operands = [word, self.uint(range.offset, span), self.uint(range.width, span)];
            self.core(op, &operands, word.ty, span)
        } else {
            let spare = base.scalar().bits() - range.width;
            let raised = self.with_number(BinaryOp::ShiftLeft, word, (spare - range.offset).into(), span);
            self.with_number(BinaryOp::ShiftRight, raised, spare.into(), span)
        };
        let read = self.with_base(bits, self.base_of(ty));
        self.retyped(read, ty)
    }

    /// `storage` with `value` in the bits of `range`.
    pub(super) fn insert_bits(&mut self, storage: Value, value: Value, range: BitRange, span: Span) -> Checked<Value> {
        let value = self.with_base(value, self.base_of(storage.ty));
        if self.has_bit_instructions(storage) {
            let operands = [storage, value, self.uint(range.offset, span), self.uint(range.width, span)];
            return Ok(self.core(spirv::Op::BitFieldInsert, &operands, storage.ty, span));
        }
        let mask = (u64::MAX >> (64 - range.width)) << range.offset;
        let kept = self.with_number(BinaryOp::BitAnd, storage, !mask, span);
        let moved = self.with_number(BinaryOp::ShiftLeft, value, range.offset.into(), span);
        let moved = self.with_number(BinaryOp::BitAnd, moved, mask, span);
        self.binary(BinaryOp::BitOr, kept, moved, span)
    }

    fn with_number(&mut self, op: BinaryOp, value: Value, number: u64, span: Span) -> Value {
        let number = self.filled(value.ty, consts::Value::Uint(number), span);
        self.apply(op, value, number, value.ty, span)
    }
}
