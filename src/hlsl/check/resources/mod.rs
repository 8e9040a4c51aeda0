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
mod globals;
mod object;
mod registers;
mod sampling;
mod textures;
mod types;
mod views;

pub use object::{Object, ObjectKind, Topology, Usage};
pub use textures::Texel;

use super::intrinsics::RayState;
use super::{Access, Call, Checked, Checker, Ty, Value};
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::hir::{ExprKind, FunctionId, Operand, VariableId};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::hlsl::syntax::ast::Ident;
use crate::sema;
use crate::source::Span;
use crate::types::ArrayLength;

#[derive(Default)]
pub struct State {
    /// The functions that stand for intrinsics, by the intrinsic's name.
    pub generated: HashMap<Name, FunctionId>,
    pub rays: RayState,
    /// The parameters that are the destinations of atomic operations.
    pub atomic_parameters: Vec<VariableId>,
    /// The functions that use a rasterizer-ordered view; `None` for a global's initializer.
    pub ordered_accesses: HashSet<Option<FunctionId>>,
    types: types::Made,
    globals: globals::Globals,
    views: views::Views,
}

/// Whether `name`, without its namespace, is a type that this module defines.
pub fn is_object_name(name: &str) -> bool {
    let unqualified = ObjectKind::from_name(name).is_some() || types::is_predefined_name(name);
    unqualified || name == "BufferPointer" || name.strip_prefix("Sampled").and_then(ObjectKind::from_name).is_some()
}

impl Checker<'_> {
    pub fn made_up(&mut self, name: &str, span: Span) -> Ident {
        Ident { name: self.cx.names.intern(name), span }
    }

    /// A predefined constant or heap.
    pub fn builtin_value(&mut self, name: Name, span: Span) -> Option<Checked<Value>> {
        let text = self.text(name);
        if let Some(number) = Self::ray_constant(text).or_else(|| Self::vulkan_constant(text)) {
            return Some(Ok(self.uint(number, span)));
        }
        let samplers = match text {
            "ResourceDescriptorHeap" => false,
            "SamplerDescriptorHeap" => true,
            _ => return None,
        };
        let ty = self.plain_object(ObjectKind::Heap { samplers });
        Some(Ok(Value::computed(self.uint(0, span).expr, ty)))
    }

    fn accessed_object(&mut self, value: Value) -> Option<Object> {
        let object = self.object(value.ty)?;
        if object.kind.usage() == Usage::RasterizerOrdered {
            self.resources.ordered_accesses.insert(self.body.function);
        }
        Some(object)
    }

    pub fn call_method(&mut self, value: Value, call: &Call) -> Checked<Value> {
        let name = self.text(call.name).to_owned();
        let result = match self.accessed_object(value) {
            Some(object) => match object.kind {
                ObjectKind::Texture(shape) => self.texture_method(value, shape, &name, call)?,
                ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => {
                    self.structured_method(value, object, &name, call)?
                }
                ObjectKind::ByteAddressBuffer(usage) => self.byte_address_method(value, usage, &name, call)?,
                ObjectKind::RayQuery => self.ray_query_method(value, object.number, &name, call)?,
                ObjectKind::Stream(_) => self.stream_method(value, object.element, &name, call)?,
                ObjectKind::BufferPointer if name == "Get" => {
                    let [] = self.arguments(call)?;
                    Some(self.pointee(value, object.element, call.span))
                }
                _ => None,
            },
            None => None,
        };
        match result {
            Some(result) => Ok(result),
            None => self.fail(
                call.span,
                Code::UnknownMethod,
                format!("`{}` has no method `{name}`", self.type_name(value.ty)),
            ),
        }
    }

    pub fn object_member(&mut self, value: Value, member: Ident) -> Checked<Value> {
        let object = self.object(value.ty);
        match (object.map(|object| (object.kind, object.number)), self.text(member.name)) {
            (Some((ObjectKind::Texture(shape), _)), name @ ("mips" | "sample"))
                if if name == "mips" { shape.is_sampled() } else { shape.multisampled } =>
            {
                let ty = self.object_of(ObjectKind::Slices { chosen: false }, value.ty, 0);
                Ok(Value::computed(value.expr, ty))
            }
            (Some((ObjectKind::InputPatch | ObjectKind::OutputPatch, points)), "Length") => {
                Ok(self.uint(points, member.span))
            }
            (_, name) => {
                let message = format!("`{}` has no member `{name}`", self.type_name(value.ty));
                self.fail(member.span, Code::UnknownMember, message)
            }
        }
    }

    pub fn index_object(&mut self, value: Value, index: Value, span: Span) -> Checked<Value> {
        match self.accessed_object(value).map(|object| (object.kind, object)) {
            Some((ObjectKind::Texture(shape), _)) => self.texel_at(value, shape, index, None, span),
            Some((ObjectKind::Slices { chosen }, object)) => {
                self.index_slices(value, object.element, chosen, index, span)
            }
            Some((ObjectKind::StructuredBuffer(_), object)) => self.structured_element(value, object, index, span),
            Some((ObjectKind::InputPatch | ObjectKind::OutputPatch, object)) => {
                let points = self.patch_points(value, object);
                self.index(points, index, span)
            }
            Some((ObjectKind::Heap { samplers }, _)) => {
                let index = self.convert(index, Ty::UINT)?;
                Ok(Value::computed(index.expr, self.plain_object(ObjectKind::HeapEntry { samplers })))
            }
            _ => self.fail(span, Code::NotIndexable, format!("a `{}` cannot be indexed", self.type_name(value.ty))),
        }
    }

    /// A patch as the array of its control points.
    pub fn patch_points(&mut self, patch: Value, object: Object) -> Value {
        Value { ty: self.array(self.plain(object.element), ArrayLength::fixed(object.number)), ..patch }
    }

    /// The `T` in a `ConstantBuffer<T>` or `TextureBuffer<T>`.
    pub fn object_contents(&mut self, value: Value) -> Option<Value> {
        let object = self.object(value.ty)?;
        matches!(object.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer).then(|| {
            let block = self.block_of(value, 0);
            self.contents(block, self.plain(object.element))
        })
    }

    /// The conversions that have an object on either side. Reports nothing.
    pub fn convert_object(&mut self, value: Value, to: Ty) -> Option<Value> {
        let span = self.span_of(value);
        let (source, target) = (self.object(value.ty), self.object(to));
        let kind = |object: Option<Object>| object.map(|object| object.kind);
        match (kind(source), kind(target)) {
            (Some(ObjectKind::HeapEntry { samplers }), Some(kind))
                if kind.is_resource() && samplers == matches!(kind, ObjectKind::Sampler { .. }) =>
            {
                Some(self.heap_resource(Value::computed(value.expr, Ty::UINT), to, samplers))
            }
            (Some(ObjectKind::BufferPointer), None) => {
                let Numeric { base, shape: Shape::Scalar } = self.numeric(to)? else { return None };
                let address = self.scalar(Base::U64);
                let address = self.node(ExprKind::Convert(value.expr), address, span);
                Some(self.with_base(address, base))
            }
            (None, Some(ObjectKind::BufferPointer)) => {
                self.numeric(value.ty).filter(|numeric| numeric.base.is_integer() && numeric.shape.count() == 1)?;
                let address = self.with_base(value, Base::U64);
                Some(self.node(ExprKind::Convert(address.expr), to, span))
            }
            (Some(ObjectKind::InputPatch | ObjectKind::OutputPatch), None) => {
                Some(self.patch_points(value, source?)).filter(|points| points.ty == to)
            }
            (Some(from), Some(kind)) if from == kind && self.plain(source?.element) == self.plain(target?.element) => {
                if kind == ObjectKind::BufferPointer {
                    return Some(self.node(ExprKind::Convert(value.expr), to, span));
                }
                (self.shared(value.ty) == self.shared(to)).then_some(Value { ty: to, ..value })
            }
            _ if self.is_dxc() => None,
            // glslang does not tell these apart.
            (Some(ObjectKind::Texture(from)), Some(ObjectKind::Texture(shape))) if from == shape => {
                (self.shared(value.ty) == self.shared(to)).then_some(Value::computed(value.expr, to))
            }
            (Some(ObjectKind::Sampler { .. }), Some(ObjectKind::Sampler { .. })) => {
                Some(self.node(ExprKind::Convert(value.expr), to, span))
            }
            (Some(ObjectKind::StructuredBuffer(_)), Some(ObjectKind::StructuredBuffer(Usage::Read)))
            | (Some(ObjectKind::ByteAddressBuffer(_)), Some(ObjectKind::ByteAddressBuffer(Usage::Read)))
                if source?.element == target?.element =>
            {
                // The passes give the copy its original's type.
                let handle = vec![Operand::Value(self.handle_of(value, 0))];
                Some(self.code(span).instruction(spirv::Op::CopyObject, handle, to))
            }
            _ => None,
        }
    }

    /// What a `vk::BufferPointer<T>` points to.
    pub fn pointee(&mut self, pointer: Value, ty: Ty, span: Span) -> Value {
        let block = self.dereference(pointer.expr, span);
        let expr = sema::member(self.cx, block, 0, span);
        Value { expr, ty: self.plain(ty), access: Access::Writable }
    }

    /// Completes what could only be decided once every declaration and use was known.
    pub fn finish_resources(&mut self) {
        self.finish_loose_uniforms();
        self.finish_views();
        self.pass_atomic_destinations();
    }
}
