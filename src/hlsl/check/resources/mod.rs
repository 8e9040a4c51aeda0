//! Resources and other built-in objects: their types, declarations and methods.
//!
//! A texture or sampler is a plain value. A buffer is a handle to its block, paired with a second one where it may
//! need a counter or a view of 64-bit words. The passes later resolve each such value to one variable.

mod attributes;
mod blocks;
mod buffers;
mod bytes;
mod formats;
mod gather;
pub mod globals;
mod object;
mod registers;
mod sampling;
mod textures;
mod types;
mod views;

pub use object::{Object, ObjectKind, Topology, Usage};
pub use sampling::Legacy;
pub use textures::Texel;
pub use types::State as TypeState;
pub use views::State as ViewState;

use super::{Access, Checker, Tree, Ty, Value};
use crate::hir::{ExprKind, Operand};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::sema;
use crate::source::Span;
use crate::types::ArrayLength;

/// Whether `name`, without its namespace, is a type that this module defines.
pub fn is_object_name(name: &str) -> bool {
    let unqualified = ObjectKind::from_name(name).is_some() || types::is_predefined_name(name);
    unqualified || name == "BufferPointer" || name.strip_prefix("Sampled").and_then(ObjectKind::from_name).is_some()
}

/// Declares what an application binds: resources, buffers and loose uniforms.
pub struct Globals<'c, 'a> {
    checker: &'c mut Checker<'a>,
}

/// Makes the types of built-in objects, and the blocks behind buffers.
pub struct ObjectTypes<'c, 'a> {
    tree: &'c mut Tree<'a>,
}

/// Leads from the resources that HLSL sees to the variables that Vulkan binds.
pub struct Views<'c, 'a> {
    tree: &'c mut Tree<'a>,
}

/// The methods of textures.
pub struct Textures<'c, 'a> {
    tree: &'c mut Tree<'a>,
}

/// The methods of structured and byte-address buffers.
pub struct Buffers<'c, 'a> {
    tree: &'c mut Tree<'a>,
}

impl<'a> Tree<'a> {
    pub fn buffers(&mut self) -> Buffers<'_, 'a> {
        Buffers { tree: self }
    }
}

impl<'a> Tree<'a> {
    pub fn textures(&mut self) -> Textures<'_, 'a> {
        Textures { tree: self }
    }
}

impl<'a> Tree<'a> {
    pub fn views(&mut self) -> Views<'_, 'a> {
        Views { tree: self }
    }
}

impl<'a> Tree<'a> {
    pub fn object_types(&mut self) -> ObjectTypes<'_, 'a> {
        ObjectTypes { tree: self }
    }
}

impl<'a> Checker<'a> {
    pub fn globals(&mut self) -> Globals<'_, 'a> {
        Globals { checker: self }
    }
}

impl Views<'_, '_> {
    /// A patch as the array of its control points.
    pub fn patch_points(&mut self, patch: Value, object: Object) -> Value {
        Value { ty: self.tree.array(self.tree.plain(object.element), ArrayLength::fixed(object.number)), ..patch }
    }

    /// The `T` in a `ConstantBuffer<T>` or `TextureBuffer<T>`.
    pub fn object_contents(&mut self, value: Value) -> Option<Value> {
        let object = self.tree.object(value.ty)?;
        matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer).then(|| {
            let block = self.block_of(value, 0);
            self.contents(block, self.tree.plain(object.element))
        })
    }

    /// The conversions that have an object on either side. Reports nothing.
    pub fn convert_object(&mut self, value: Value, to: Ty) -> Option<Value> {
        let span = self.tree.span_of(value);
        let (source, target) = (self.tree.object(value.ty), self.tree.object(to));
        let kind = |object: Option<Object>| object.map(|object| object.kind);
        match (kind(source), kind(target)) {
            (Some(ObjectKind::HeapEntry { samplers }), Some(kind))
                if kind.is_resource() && samplers == matches!(kind, ObjectKind::Sampler { .. }) =>
            {
                Some(self.heap_resource(Value::computed(value.expr, Ty::UINT), to, samplers))
            }
            (Some(ObjectKind::BufferPointer), None) => {
                let Numeric { base, shape: Shape::Scalar } = self.tree.numeric(to)? else { return None };
                let address = self.tree.scalar(Base::U64);
                let address = self.tree.node(ExprKind::Convert(value.expr), address, span);
                Some(self.tree.with_base(address, base))
            }
            (None, Some(ObjectKind::BufferPointer)) => {
                self.tree
                    .numeric(value.ty)
                    .filter(|numeric| numeric.base.is_integer() && numeric.shape.count() == 1)?;
                let address = self.tree.with_base(value, Base::U64);
                Some(self.tree.node(ExprKind::Convert(address.expr), to, span))
            }
            (None, Some(ObjectKind::ConstantBuffer)) if value.ty == self.tree.plain(target?.element) => {
                self.special_block_as_buffer(value, to)
            }
            (Some(ObjectKind::InputPatch | ObjectKind::OutputPatch), None) => {
                Some(self.patch_points(value, source?)).filter(|points| points.ty == to)
            }
            (Some(from), Some(kind))
                if from == kind && self.tree.plain(source?.element) == self.tree.plain(target?.element) =>
            {
                if kind == ObjectKind::BufferPointer {
                    return Some(self.tree.node(ExprKind::Convert(value.expr), to, span));
                }
                (self.tree.shared(value.ty) == self.tree.shared(to)).then_some(Value { ty: to, ..value })
            }
            _ if self.tree.is_dxc() => None,
            // glslang does not tell these apart.
            (Some(ObjectKind::Texture(from)), Some(ObjectKind::Texture(shape))) if from == shape => {
                (self.tree.shared(value.ty) == self.tree.shared(to)).then_some(Value::computed(value.expr, to))
            }
            (Some(ObjectKind::Sampler { .. }), Some(ObjectKind::Sampler { .. })) => {
                Some(self.tree.node(ExprKind::Convert(value.expr), to, span))
            }
            (Some(ObjectKind::StructuredBuffer(_)), Some(ObjectKind::StructuredBuffer(Usage::Read)))
            | (Some(ObjectKind::ByteAddressBuffer(_)), Some(ObjectKind::ByteAddressBuffer(Usage::Read)))
                if source?.element == target?.element =>
            {
                // The passes give the copy its original's type.
                let handle = vec![Operand::Value(self.handle_of(value, 0))];
                Some(self.tree.code(span).instruction(spirv::Op::CopyObject, handle, to))
            }
            _ => None,
        }
    }

    /// What a `vk::BufferPointer<T>` points to.
    pub fn pointee(&mut self, pointer: Value, ty: Ty, span: Span) -> Value {
        let block = self.dereference(pointer.expr, span);
        let expr = sema::member(self.tree.cx, block, 0, span);
        Value { expr, ty: self.tree.plain(ty), access: Access::Writable }
    }
}
