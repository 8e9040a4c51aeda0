//! Reading and writing places.

use spirv::{MemoryAccess, Op, Scope, StorageClass};

use super::{Form, Lowerer, Place};
use crate::hir::{ExprId, Swizzle};
use crate::ir::{InstFlags, Operands, Value, Values};
use crate::target::Stage;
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
        let memory_operands = self.memory_operands(place, false);
        let ty = place.heap_view.unwrap_or_else(|| self.ir.pointee(pointer));
        if self.ir.op_of(ty) == Op::TypeRuntimeArray && !self.ir.has(ty, InstFlags::RESOURCE) {
            self.unsupported("an array without a size cannot be copied");
        }
        let flags = self.ir.flags;
        self.ir.flags.set(InstFlags::VOLATILE, place.flags.contains(Flags::VOLATILE));
        if place.flags.contains(Flags::NONUNIFORM) {
            self.ir.flags |= InstFlags::NONUNIFORM;
        }
        let stored = match *memory_operands {
            [] => self.ir.unary(Op::Load, ty, pointer),
            ref more => self.ir.op(Op::Load, ty, &[&[pointer.into()], more].concat()),
        };
        self.ir.flags = flags;
        let value = self.reform(stored, place.ty, place.form, Form::default());
        let value = self.invert_if(place, value);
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
        self.note_nonuniform_store(place.base, value);
        let value = self.invert_if(place, value);
        let stored = self.reform(value, place.ty, Form::default(), place.form);
        let pointer = self.pointer(place);
        let memory_operands = self.memory_operands(place, true);
        self.note_nonuniform_store(pointer, stored);
        let store = self.ir.effect_op(Op::Store, &[pointer.into(), stored.into()]);
        self.ir[store].flags.set(InstFlags::PRECISE, place.flags.contains(Flags::PRECISE));
        if !memory_operands.is_empty() {
            self.ir.set_operands(store, &[&[pointer.into(), stored.into()], &memory_operands[..]].concat());
        }
    }

    #[inline]
    fn note_nonuniform_store(&mut self, pointer: Value, value: Value) {
        if self.unit.requirements.legalize
            && self.ir.has(value, InstFlags::NONUNIFORM)
            && !self.ir.holds_resource(value)
        {
            self.body.nonuniform_locals.insert(self.ir.root(pointer));
        }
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

    /// The memory operands of a load or store: a mask and its parameters, or nothing.
    #[inline]
    pub(super) fn memory_operands(&mut self, place: &Place, writes: bool) -> Operands {
        let is_plain = place.alignment.is_none() && !place.flags.intersects(Flags::MEMORY);
        if is_plain { Operands::new() } else { self.qualified_memory_operands(place, writes) }
    }

    fn qualified_memory_operands(&mut self, place: &Place, writes: bool) -> Operands {
        use StorageClass::*;
        let mut mask = MemoryAccess::NONE;
        let mut parameters = Operands::new();
        mask.set(MemoryAccess::NONTEMPORAL, place.flags.contains(Flags::NONTEMPORAL));
        if let Some(alignment) = place.alignment {
            mask |= MemoryAccess::ALIGNED;
            parameters.push((1u32 << alignment.trailing_zeros().min(31)).max(self.widest_scalar(place.ty)).into());
        }
        let class = self.ir.storage_class(place.base);
        if self.ir.vulkan_memory_model && class != Some(UniformConstant) {
            mask.set(MemoryAccess::VOLATILE, place.flags.contains(Flags::VOLATILE));
            if matches!(class, Some(Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup)) {
                if let Some(scope) = self.coherence_scope(place.flags) {
                    mask |=
                        if writes { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
                    parameters.push(self.ir.uint(scope as u32).into());
                }
                let is_shared = place.flags.intersects(Flags::ANY_COHERENT | Flags::VOLATILE | Flags::NONPRIVATE);
                mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_shared);
            }
        }
        if mask != MemoryAccess::NONE {
            parameters.insert(0, mask.bits().into());
        }
        parameters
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

    /// The scope at which the Vulkan memory model makes accesses with these qualifiers coherent.
    pub(super) fn coherence_scope(&mut self, flags: Flags) -> Option<Scope> {
        if flags.contains(Flags::DEVICE_COHERENT) {
            self.ir.require(spirv::Capability::VulkanMemoryModelDeviceScope);
        }
        let scopes = [
            (Flags::COHERENT | Flags::VOLATILE | Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
            (Flags::DEVICE_COHERENT, Scope::Device),
            (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
            (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
            (Flags::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
        ];
        Some(match scopes.into_iter().find(|&(any, _)| flags.intersects(any))?.1 {
            // Where the stage lacks the scope, a wider one gives all that was asked for.
            Scope::Workgroup if !self.stage.has_workgroups() && self.stage != Stage::TessControl => Scope::QueueFamily,
            Scope::ShaderCallKHR if !self.stage.is_ray_tracing() => Scope::QueueFamily,
            scope => scope,
        })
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

    /// A pointer to one texel, for an atomic operation. The emitter replaces the image with its variable.
    pub(super) fn texel_pointer(&mut self, image: Value, coordinate: Value, sample: Option<Value>) -> Value {
        let texel = self.ir.part_type(self.ir.type_of(image), 0);
        let ty = self.ir.pointer_type(StorageClass::Image as u32, texel);
        let sample = sample.unwrap_or_else(|| self.ir.uint(0));
        self.ir.op(Op::ImageTexelPointer, ty, &[image.into(), coordinate.into(), sample.into()])
    }
}
