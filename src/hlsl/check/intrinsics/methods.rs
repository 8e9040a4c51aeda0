//! The methods, members and subscripts of built-in objects.

use super::Intrinsics;
use crate::base::Name;
use crate::diag::Code;
use crate::hlsl::check::resources::{Object, ObjectKind, Usage};
use crate::hlsl::check::{Call, Checked, Ident, Ty, Value};
use crate::source::Span;

impl Intrinsics<'_, '_> {
    /// A predefined constant or heap.
    pub fn builtin_value(&mut self, name: Name, span: Span) -> Option<Checked<Value>> {
        let text = self.tree.text(name);
        if let Some(number) = super::constants::find(text) {
            return Some(Ok(self.tree.uint(number, span)));
        }
        let samplers = match text {
            "ResourceDescriptorHeap" => false,
            "SamplerDescriptorHeap" => true,
            _ => return None,
        };
        let ty = self.tree.plain_object(ObjectKind::Heap { samplers });
        Some(Ok(Value::computed(self.tree.uint(0, span).expr, ty)))
    }

    fn accessed_object(&mut self, value: Value) -> Option<Object> {
        let object = self.tree.object(value.ty)?;
        if matches!(object.kind, ObjectKind::Texture(_)) && self.tree.texel_of(object.element).is_none() {
            self.tree.error(self.tree.span_of(value), Code::NotExpressible, "Vulkan has no images of doubles");
        }
        if object.kind.usage() == Usage::RasterizerOrdered {
            self.state.ordered_accesses.insert(self.tree.frame.function);
        }
        Some(object)
    }

    pub fn call_method(&mut self, value: Value, call: &Call) -> Checked<Value> {
        let name = self.tree.text(call.name).to_owned();
        let is_byte_buffer =
            self.tree.object(value.ty).is_some_and(|it| matches!(it.kind, ObjectKind::ByteAddressBuffer(_)));
        let is_template = is_byte_buffer && matches!(&*name, "Load" | "Store") || name == "GetAttributes";
        if call.template_arguments.len() > is_template.into() && self.tree.is_dxc() {
            return self.tree.fail(
                call.span,
                Code::NotATemplate,
                format!("`{name}` does not take these template arguments"),
            );
        }
        let result = match self.accessed_object(value) {
            Some(object) => match object.kind {
                ObjectKind::Texture(shape) => self.tree.textures().texture_method(value, shape, &name, call)?,
                ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => {
                    self.tree.buffers().structured_method(value, object, &name, call)?
                }
                ObjectKind::ByteAddressBuffer(usage) => {
                    self.tree.buffers().byte_address_method(value, usage, &name, call)?
                }
                ObjectKind::RayQuery { .. } => self.ray_query_method(value, object, &name, call)?,
                ObjectKind::HitObject => self.hit_object_method(value, &name, call)?,
                ObjectKind::Stream(_) => self.stage_io().stream_method(value, object.element, &name, call)?,
                ObjectKind::BufferPointer if name == "Get" => {
                    let [] = self.tree.arguments(call)?;
                    Some(self.tree.views().pointee(value, object.element, call.span))
                }
                _ => None,
            },
            None => None,
        };
        match result {
            Some(result) => Ok(result),
            None => self.tree.fail(
                call.span,
                Code::UnknownMethod,
                format!("`{}` has no method `{name}`", self.tree.type_name(value.ty)),
            ),
        }
    }

    pub fn object_member(&mut self, value: Value, member: Ident) -> Checked<Value> {
        let object = self.tree.object(value.ty);
        match (object.map(|object| (object.kind, object.number)), self.tree.text(member.name)) {
            (Some((ObjectKind::Texture(shape), _)), name @ ("mips" | "sample"))
                if if name == "mips" { shape.is_sampled() } else { shape.multisampled } =>
            {
                let ty = self.tree.object_of(ObjectKind::Slices { chosen: false }, value.ty, 0);
                Ok(Value::computed(value.expr, ty))
            }
            (Some((ObjectKind::InputPatch | ObjectKind::OutputPatch, points)), "Length") => {
                Ok(self.tree.uint(points, member.span))
            }
            (_, name) => {
                let message = format!("`{}` has no member `{name}`", self.tree.type_name(value.ty));
                self.tree.fail(member.span, Code::UnknownMember, message)
            }
        }
    }

    pub fn index_object(&mut self, value: Value, index: Value, span: Span) -> Checked<Value> {
        match self.accessed_object(value).map(|object| (object.kind, object)) {
            Some((ObjectKind::Texture(shape), _)) => self.tree.textures().texel_at(value, shape, index, None, span),
            Some((ObjectKind::Slices { chosen }, object)) => {
                self.tree.textures().index_slices(value, object.element, chosen, index, span)
            }
            Some((ObjectKind::StructuredBuffer(_), object)) => {
                self.tree.buffers().structured_element(value, object, index, span)
            }
            Some((ObjectKind::InputPatch | ObjectKind::OutputPatch, object)) => {
                let points = self.tree.views().patch_points(value, object);
                self.tree.index(points, index, span)
            }
            Some((ObjectKind::Heap { samplers }, _)) => {
                let index = self.tree.convert(index, Ty::UINT)?;
                Ok(Value::computed(index.expr, self.tree.plain_object(ObjectKind::HeapEntry { samplers })))
            }
            _ => self.tree.fail(
                span,
                Code::NotIndexable,
                format!("a `{}` cannot be indexed", self.tree.type_name(value.ty)),
            ),
        }
    }
}
