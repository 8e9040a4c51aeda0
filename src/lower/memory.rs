//! Reading and writing places.

use spirv::{MemoryAccess, Op, StorageClass};

use super::{Form, Lowerer, Place};
use crate::hir::{ExprId, Swizzle};
use crate::ir::{InstFlags, Operands, Value, Values};
use crate::types::{Flags, Type, TypeId};

/// A pointer for an instruction or call, and what must be copied back after it.
pub(super) struct Lent {
    pub pointer: Value,
    pub write_back: Option<Place>,
}

impl Lowerer<'_> {
    /// The pointer to a place, without its swizzle. Later uses of the place share it.
    pub(super) fn pointer(&mut self, place: &mut Place) -> Value {
        if let Some(view) = place.heap_view {
            self.follow_heap_indices(place, view);
            return place.base;
        }
        if place.indices.is_empty() {
            return place.base;
        }
        // A buffer's handle is a value of its own, which the passes may replace.
        let flags = std::mem::take(&mut self.ir.flags);
        let pointer = self.ir.access(place.base, &place.indices);
        self.ir.flags = flags;
        (place.base, place.indices) = (pointer, Values::new());
        pointer
    }

    pub(super) fn load(&mut self, place: &mut Place) -> Value {
        if self.is_stateful(place.ty) {
            self.unsupported("a ray query or hit object cannot be copied");
        }
        match (place.heap_view, self.cx.types[place.ty]) {
            (_, Type::Vector(_, size)) if place.column.is_some() => return self.load_column(place, size),
            (Some(_), Type::Handle { block, storage }) => return self.heap_buffer(place, block, storage),
            (Some(_), Type::Struct(_) | Type::Array { .. }) if self.cx.types.contains(place.ty, &Type::is_opaque) => {
                self.unsupported("descriptors can be taken from a heap only one at a time");
            }
            _ => {}
        }
        let pointer = self.pointer(place);
        let memory_operands = self.alignment_operands(place);
        let ty = place.heap_view.unwrap_or_else(|| self.ir.pointee(pointer));
        if self.ir.op_of(ty) == Op::TypeRuntimeArray && !self.ir.has(ty, InstFlags::RESOURCE) {
            self.unsupported("an array without a size cannot be copied");
        }
        let flags = self.ir.flags;
        self.ir.flags.set(InstFlags::VOLATILE, place.flags.contains(Flags::VOLATILE));
        let stored = match *memory_operands {
            [] => self.ir.unary(Op::Load, ty, pointer),
            ref more => self.ir.op(Op::Load, ty, &[&[pointer.into()], more].concat()),
        };
        self.ir.flags = flags;
        let value = self.convert_form(stored, place.ty, place.form, Form::default());
        let value = self.invert_if(place, value);
        let value = if place.flags.contains(Flags::NONUNIFORM) { self.ir.nonuniform(value) } else { value };
        place.swizzle.map_or(value, |swizzle| self.swizzle_value(value, place.ty, swizzle))
    }

    fn load_column(&mut self, place: &Place, size: u8) -> Value {
        let components = place.swizzle.unwrap_or_else(|| Swizzle::new(0..size));
        let load = |&component: &u8| {
            let mut scalar = self.component(Place { swizzle: None, ..place.clone() }, component);
            self.load(&mut scalar)
        };
        let parts: Values = components.as_slice().iter().map(load).collect();
        let scalar = self.ir.type_of(parts[0]);
        let ty = self.ir.vector_type(scalar, parts.len() as u32);
        self.ir.construct(ty, &parts)
    }

    pub(super) fn store(&mut self, place: &mut Place, value: Value) {
        let whole_column = || place.column.map(|_| Swizzle::new(0..self.cx.types.vector_size(place.ty)));
        if let Some(swizzle) = place.swizzle.or_else(whole_column) {
            // One store for each component, since another invocation may own the others.
            for (index, &component) in swizzle.as_slice().iter().enumerate() {
                let part = self.ir.extract(value, index as u32);
                let mut target = self.component(Place { swizzle: None, ..place.clone() }, component);
                self.store(&mut target, part);
            }
            return;
        }
        // The caller of a function reads its `out` parameter without the qualifier.
        let is_stated =
            place.flags.contains(Flags::NONUNIFORM) && self.ir.op_of(self.ir.root(place.base)) == Op::FunctionParameter;
        let value = if is_stated { self.ir.nonuniform(value) } else { value };
        let value = self.invert_if(place, value);
        let stored = self.convert_form(value, place.ty, Form::default(), place.form);
        let pointer = self.pointer(place);
        let memory_operands = self.alignment_operands(place);
        self.ir.effect_op(Op::Store, &[&[pointer.into(), stored.into()], &memory_operands[..]].concat());
    }

    fn invert_if(&mut self, place: &Place, value: Value) -> Value {
        match self.cx.types[place.ty] {
            Type::Scalar(_) if place.inverted => self.ir.unary(Op::FNegate, Value::F32, value),
            Type::Vector(..) if place.inverted => {
                let y = self.ir.extract(value, 1);
                let y = self.ir.unary(Op::FNegate, Value::F32, y);
                self.ir.insert(value, 1, y)
            }
            _ => value,
        }
    }

    /// The memory operands of an access behind a device address. The passes add those of the memory qualifiers.
    pub(super) fn alignment_operands(&self, place: &Place) -> Operands {
        let Some(alignment) = place.alignment else { return Operands::new() };
        let bytes = (1u32 << alignment.trailing_zeros().min(31)).max(self.widest_scalar(place.ty));
        Operands::from_slice(&[MemoryAccess::ALIGNED.bits().into(), bytes.into()])
    }

    fn widest_scalar(&self, ty: TypeId) -> u32 {
        let holds = |bytes: u32| {
            self.cx.types.contains(ty, &|ty| match ty {
                Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => {
                    scalar.bits() == bytes * 8
                }
                Type::LongVector { scalar, .. } => scalar.bits() == bytes * 8,
                Type::Reference(_) => bytes == 8,
                _ => false,
            })
        };
        [8, 4, 2].into_iter().find(|&bytes| holds(bytes)).unwrap_or(1)
    }

    /// A pointer to a place for an instruction that takes one. Pass the result to [`Self::give_back`] after it.
    pub(super) fn lend(&mut self, expr: ExprId) -> Lent {
        let mut place = self.place(expr);
        if place.has_pointer() {
            Lent { pointer: self.pointer(&mut place), write_back: None }
        } else {
            self.lend_copy(place, self.cx.ty(expr), true)
        }
    }

    pub(super) fn lend_copy(&mut self, mut place: Place, ty: TypeId, copy_in: bool) -> Lent {
        let pointer = self.temporary(ty);
        if copy_in {
            let value = self.load(&mut place);
            self.ir.store(pointer, value);
        }
        let is_constant = self.ir.has(self.ir.root(place.base), InstFlags::READ_ONLY)
            || self.ir.storage_class(place.base) == Some(StorageClass::Input)
            || place.flags.contains(Flags::READONLY);
        Lent { pointer, write_back: (!is_constant).then_some(place) }
    }

    pub(super) fn give_back(&mut self, lent: Lent) {
        if let Some(mut place) = lent.write_back {
            let value = self.ir.load(lent.pointer);
            self.store(&mut place, value);
        }
    }
}
