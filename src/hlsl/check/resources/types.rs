//! Object types: reading their template arguments, and the shared types that stand for them.

use super::object::{Argument, Texture};
use super::{Object, ObjectKind, ObjectTypes, Usage, formats};
use crate::base::{HashMap, HashSet, Name};
use crate::diag::Code;
use crate::hlsl::check::{Checked, RecordId, TemplateArgument, Ty};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::source::Span;
use crate::types::layout::Rules;
use crate::types::{
    ArrayLength, Dim, Image, ImageKind, Member, Qualifiers, Scalar, Storage, Struct, StructId, Type, TypeId,
};

const MAX_CONTROL_POINTS: u32 = 32;
const WIDE_ATOMICS: &str = "InterlockedAdd64 InterlockedAnd64 InterlockedOr64 InterlockedXor64 InterlockedMin64 \
    InterlockedMax64 InterlockedExchange64 InterlockedCompareStore64 InterlockedCompareExchange64";

/// Types that are made once and used again.
#[derive(Default)]
pub struct State {
    description: Option<Ty>,
    triangle_attributes: Option<Ty>,
    triangle_positions: Option<Ty>,
    pairs: HashMap<(Ty, Ty), Ty>,
    counter: Option<StructId>,
    /// Each object's shared type, so that equal buffers have one block.
    shared: HashMap<Object, TypeId>,
    /// The structures whose explicit offsets are checked.
    pub(super) checked: HashSet<(StructId, Rules)>,
    /// Each structure as a Direct3D constant buffer stores it.
    pub(super) in_registers: HashMap<RecordId, TypeId>,
}

pub(super) fn is_predefined_name(name: &str) -> bool {
    predefined_integer(name)
        || is_feedback(name)
        || matches!(
            name,
            "RayDesc" | "BuiltInTriangleIntersectionAttributes" | "BuiltInTrianglePositions" | "HitObject"
        )
}

fn is_feedback(name: &str) -> bool {
    matches!(name, "FeedbackTexture2D" | "FeedbackTexture2DArray")
}

fn predefined_integer(name: &str) -> bool {
    matches!(name, "RAY_FLAG" | "RAYQUERY_FLAG" | "COMMITTED_STATUS" | "CANDIDATE_TYPE")
        || matches!(name, "MEMORY_TYPE_FLAG" | "BARRIER_SEMANTIC_FLAG")
        || matches!(name, "SAMPLER_FEEDBACK_MIN_MIP" | "SAMPLER_FEEDBACK_MIP_REGION_USED")
}

impl ObjectTypes<'_, '_> {
    /// `RayDesc`.
    pub fn ray_description(&mut self) -> Ty {
        let point = self.tree.vector(Base::F32, 3);
        let fields = [("Origin", point), ("TMin", Ty::FLOAT), ("Direction", point), ("TMax", Ty::FLOAT)];
        let ty = self.tree.object_types.description.unwrap_or_else(|| self.tree.add_record("RayDesc", &fields));
        *self.tree.object_types.description.insert(ty)
    }

    /// `BuiltInTrianglePositions`.
    pub fn triangle_positions(&mut self) -> Ty {
        let (point, known) = (self.tree.vector(Base::F32, 3), self.tree.object_types.triangle_positions);
        let fields = ["p0", "p1", "p2"].map(|name| (name, point));
        let ty = known.unwrap_or_else(|| self.tree.add_record("BuiltInTrianglePositions", &fields));
        *self.tree.object_types.triangle_positions.insert(ty)
    }

    /// `BuiltInTriangleIntersectionAttributes`.
    pub fn triangle_attributes(&mut self) -> Ty {
        let fields = [("barycentrics", self.tree.vector(Base::F32, 2))];
        let known = self.tree.object_types.triangle_attributes;
        let ty = known.unwrap_or_else(|| self.tree.add_record("BuiltInTriangleIntersectionAttributes", &fields));
        *self.tree.object_types.triangle_attributes.insert(ty)
    }

    /// `None` if no built-in type has this name.
    pub fn object_type(&mut self, name: Name, arguments: &[TemplateArgument], span: Span) -> Option<Checked<Ty>> {
        let text = self.tree.text(name);
        let hlsl = &self.tree.settings.hlsl;
        let kind = match text {
            "RayDesc" => return Some(Ok(self.ray_description())),
            "BuiltInTriangleIntersectionAttributes" => return Some(Ok(self.triangle_attributes())),
            "BuiltInTrianglePositions" => return Some(Ok(self.triangle_positions())),
            "HitObject" if self.tree.uses_dx => ObjectKind::HitObject,
            _ if predefined_integer(text) => return Some(Ok(Ty::UINT)),
            _ if is_feedback(text) => {
                return Some(self.tree.fail(span, Code::Unsupported, "Vulkan has no sampler feedback"));
            }
            "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" if self.tree.is_dxc() => {
                let message = format!(
                    "DXC has no `{text}`; use a texture with a sampler, or `vk::SampledTexture2D` and its relatives"
                );
                return Some(self.tree.fail(span, Code::UndeclaredName, message));
            }
            "sampler" if hlsl.dx9_compatible => ObjectKind::from_name("sampler2D")?,
            // Outside its Direct3D 9 mode, glslang takes these for plain samplers.
            "sampler1D" | "sampler2D" | "sampler3D" | "samplerCUBE" if !hlsl.dx9_compatible && !self.tree.is_dxc() => {
                ObjectKind::Sampler { comparison: false }
            }
            _ => match ObjectKind::from_name(text)? {
                ObjectKind::Texture(shape) if hlsl.auto_sampled_textures && shape.is_sampled() => {
                    ObjectKind::Texture(Texture { combined: true, ..shape })
                }
                kind => kind,
            },
        };
        Some(self.object_with_arguments(kind, arguments, span))
    }

    pub fn object_with_arguments(
        &mut self,
        kind: ObjectKind,
        arguments: &[TemplateArgument],
        span: Span,
    ) -> Checked<Ty> {
        let (element, rest) = match (arguments, kind.element_argument()) {
            (_, Argument::Never) => (Ty::VOID, arguments),
            (&[TemplateArgument::Type(ty), ref rest @ ..], _) => (ty, rest),
            ([], Argument::Optional) if kind.usage() == Usage::Read || !self.tree.is_dxc() => {
                (self.tree.vector(Base::F32, 4), arguments)
            }
            _ => {
                return self.tree.fail(span, Code::BadTypeArgument, format!("`{}` needs an element type", kind.name()));
            }
        };
        let (kind, rest) = match (kind, rest) {
            (ObjectKind::RayQuery { .. }, [_, TemplateArgument::Integer(flags @ 0..=1)]) => {
                if *flags == 1 {
                    self.tree.require_shader_model((6, 9), "a ray query with opacity micromaps", span)?;
                }
                (ObjectKind::RayQuery { micromaps: *flags == 1 }, &rest[..1])
            }
            (ObjectKind::HitObject, _) => {
                self.tree.require_shader_model((6, 9), "`dx::HitObject`", span)?;
                (kind, rest)
            }
            _ => (kind, rest),
        };
        let number = match (rest, kind.number_argument()) {
            ([], Argument::Never | Argument::Optional) => Some(0),
            (&[TemplateArgument::Integer(number)], Argument::Optional | Argument::Required) => number.try_into().ok(),
            _ => None,
        };
        let is_allowed = |&number: &u32| match kind {
            ObjectKind::InputPatch | ObjectKind::OutputPatch => (1..=MAX_CONTROL_POINTS).contains(&number),
            ObjectKind::BufferPointer => number == 0 || number.is_power_of_two(),
            _ => true,
        };
        let Some(number) = number.filter(is_allowed) else {
            return self.tree.fail(
                span,
                Code::BadTypeArgument,
                format!("`{}` does not take these template arguments", kind.name()),
            );
        };
        if let Some(wanted) = self.element_fault(kind, element) {
            let message =
                format!("the element of `{}` must be {wanted}, not `{}`", kind.name(), self.tree.type_name(element));
            return self.tree.fail(span, Code::ElementType, message);
        }
        Ok(match kind {
            // Neither the sample count nor `unorm` reaches Vulkan.
            ObjectKind::Texture(_) => self.tree.object_of(kind, self.tree.plain(element), 0),
            _ => self.tree.object_of(kind, element, number),
        })
    }

    /// What the element would have to be, if it is not.
    fn element_fault(&self, kind: ObjectKind, element: Ty) -> Option<&'static str> {
        let record = self.tree.record_of(element);
        let is_unsized =
            |ty| matches!(ty, Type::Array { length: ArrayLength::Runtime, .. } | Type::Void | Type::String);
        match kind {
            _ if kind.element_argument() == Argument::Never => None,
            // DXC lets such a resource be declared. Its use is an error.
            ObjectKind::Texture(_)
                if self.tree.is_dxc()
                    && self.tree.numeric(element).is_some_and(|it| it.base == Base::F64 && it.shape.count() <= 4) =>
            {
                None
            }
            ObjectKind::Texture(_) => {
                self.tree.texel_of(element).is_none().then_some("one to four numbers of one kind")
            }
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer if record.is_none() => Some("a structure"),
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer if self.tree.holds_long_vector(element) => {
                Some("free of vectors of more than four components")
            }
            ObjectKind::BufferPointer if record.is_some_and(|id| !self.tree.records[id].complete) => None,
            _ if record.is_some_and(|id| !self.tree.records[id].complete) => Some("a complete type"),
            _ if self.tree.holds_opaque(element)
                || self.tree.cx.types.contains(self.tree.shared(element), &is_unsized) =>
            {
                Some("plain data of a known size")
            }
            ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => {
                (self.tree.leaf_count(element) == 0).then_some("at least one number")
            }
            _ => None,
        }
    }

    /// The structure of an instruction's two results.
    pub fn pair_type(&mut self, first: Ty, second: Ty) -> Ty {
        let known = self.tree.object_types.pairs.get(&(first, second)).copied();
        let ty = known.unwrap_or_else(|| self.tree.add_record("Results", &[("first", first), ("second", second)]));
        self.tree.object_types.pairs.insert((first, second), ty);
        ty
    }

    pub fn object_shared_type(&mut self, object: Object) -> TypeId {
        let ty = self.tree.object_types.shared.get(&object).copied().unwrap_or_else(|| self.new_shared_type(object));
        self.tree.object_types.shared.insert(object, ty);
        ty
    }

    fn new_shared_type(&mut self, object: Object) -> TypeId {
        let ty = match object.kind {
            ObjectKind::Texture(shape) => Type::Image(self.image(shape, object.element)),
            ObjectKind::Sampler { .. } if self.tree.settings.hlsl.auto_sampled_textures => return TypeId::U32,
            ObjectKind::Sampler { comparison } => Type::Sampler { shadow: comparison },
            ObjectKind::AccelerationStructure => Type::AccelerationStructure,
            ObjectKind::RayQuery { .. } => Type::RayQuery,
            ObjectKind::HitObject => Type::HitObject { nv: false },
            ObjectKind::Stream(_) | ObjectKind::Subobject | ObjectKind::Heap { .. } | ObjectKind::HeapEntry { .. } => {
                return TypeId::U32;
            }
            ObjectKind::Slices { .. } => return self.tree.shared(object.element),
            ObjectKind::InputPatch | ObjectKind::OutputPatch => {
                Type::Array { element: self.tree.shared(object.element), length: ArrayLength::fixed(object.number) }
            }
            ObjectKind::BufferPointer => Type::Reference(self.pointer_block(object)),
            _ => return self.buffer_type(object),
        };
        self.tree.cx.types.intern(ty)
    }

    fn image(&self, shape: Texture, element: Ty) -> Image {
        let texel = self.tree.texel_of(element).unwrap_or(Numeric { base: Base::F32, shape: Shape::Vector(4) });
        let kind = match shape {
            Texture { combined: true, .. } => ImageKind::Combined,
            Texture { usage: Usage::Read, dim, .. } if dim != Dim::Subpass => ImageKind::Texture,
            _ => ImageKind::Storage,
        };
        let has_format =
            (shape.usage != Usage::Read || shape.dim == Dim::Buffer) && !self.tree.settings.output.no_storage_format;
        Image {
            arrayed: shape.arrayed,
            multisampled: shape.multisampled,
            format: formats::implied(texel, self.tree.is_dxc()).filter(|_| has_format),
            ..Image::new(kind, shape.dim, sampled_scalar(texel.base))
        }
    }

    fn buffer_type(&mut self, object: Object) -> TypeId {
        let qualifiers = self.buffer_qualifiers(object.kind);
        let storage = qualifiers.storage;
        let block = match object.kind {
            ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer => self.block_like(object.element, qualifiers),
            _ => {
                let element = if object.element == Ty::VOID { Ty::UINT } else { object.element };
                let data = self.tree.array(element, ArrayLength::Runtime);
                let block = self.block_around(&self.tree.object_name(object), "@data", data, qualifiers);
                self.check_offsets(block);
                block
            }
        };
        let handle = self.tree.cx.types.intern(Type::Handle { block, storage });
        let Some(second) = self.second_block(object.kind) else { return handle };
        let second = self.tree.cx.types.intern(Type::Handle { block: second, storage });
        let members = [("data", handle), ("second", second)].map(|(name, ty)| Member {
            name: self.tree.cx.names.intern(name),
            span: Span::NONE,
            ty,
            qualifiers: Qualifiers::default(),
        });
        let name = self.tree.cx.names.intern("BufferPair");
        self.tree.cx.types.add_struct(Struct { name, span: Span::NONE, members: members.into(), block: None }).1
    }

    /// The block that goes with such a buffer: its counter, or its own bytes as 64-bit words. Most sources never name
    /// the methods that need one.
    fn second_block(&mut self, kind: ObjectKind) -> Option<StructId> {
        let is_named = |method: &str| self.tree.cx.names.find(method).is_some();
        match kind {
            ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => Some(self.counter_block()),
            _ if kind.usage() == Usage::Read => None,
            ObjectKind::StructuredBuffer(_) if is_named("IncrementCounter") || is_named("DecrementCounter") => {
                Some(self.counter_block())
            }
            ObjectKind::ByteAddressBuffer(_) if WIDE_ATOMICS.split(' ').any(is_named) => {
                let word = self.tree.scalar(Base::U64);
                let data = self.tree.array(word, ArrayLength::Runtime);
                Some(self.block_around("WideWords", "@data", data, self.buffer_qualifiers(kind)))
            }
            _ => None,
        }
    }

    fn counter_block(&mut self) -> StructId {
        let block = self.tree.object_types.counter.unwrap_or_else(|| {
            let qualifiers = self.tree.block_qualifiers(Storage::Buffer, false);
            self.block_around("Counter", "@count", if self.tree.is_dxc() { Ty::INT } else { Ty::UINT }, qualifiers)
        });
        *self.tree.object_types.counter.insert(block)
    }

    fn pointer_block(&mut self, object: Object) -> StructId {
        let holds = |bits| {
            let test = move |ty| match ty {
                Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => scalar.bits() == bits,
                _ => matches!(ty, Type::Reference(_)) && bits == 64,
            };
            self.tree.cx.types.contains(self.tree.shared(object.element), &test)
        };
        // No access may claim less than the alignment of its widest scalar.
        let least = [64, 32, 16].into_iter().find(|&bits| holds(bits)).map_or(8, |bits| bits / 8);
        let mut qualifiers = self.tree.block_qualifiers(Storage::Buffer, false);
        let layout = qualifiers.layout_mut();
        (layout.buffer_reference, layout.buffer_reference_align) = (true, Some(object.number.max(least)));
        self.block_around("Pointee", "value", object.element, qualifiers)
    }
}

/// Vulkan samples only 32-bit floats and 32 or 64-bit integers.
pub(super) fn sampled_scalar(base: Base) -> Scalar {
    match base.scalar() {
        wide @ (Scalar::I64 | Scalar::U64) => wide,
        scalar if scalar.is_float() => Scalar::F32,
        scalar if scalar.is_signed_integer() => Scalar::I32,
        _ => Scalar::U32,
    }
}
