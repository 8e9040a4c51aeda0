//! What is known of a resource beside its type.

use super::{Access, Format, Register, Resource, ResourceKind, Type};
use crate::base::HashMap;
use crate::hir::{Context, Unit, VariableId};
use crate::link::{block_of, is_builtin};
use crate::target::Stage;
use crate::types::{self, Dim, Flags, ImageKind, Storage};

/// How the modules use each global variable. It is empty where none were made.
pub(crate) type Uses = HashMap<VariableId, Use>;

#[derive(Clone, Default)]
pub(crate) struct Use {
    /// Those that use it statically, in Vulkan's sense.
    pub stages: Vec<Stage>,
    pub sampling: Sampling,
}

bitflags::bitflags! {
    /// What is done with a texture and a sampler together.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Sampling: u8 {
        const PLAIN = 1 << 0;
        const COMPARED = 1 << 1;
        /// A level of detail is computed.
        const QUERIED = 1 << 2;
    }
}

pub(super) fn kind_of(cx: &Context, unit: &Unit, id: VariableId) -> Option<ResourceKind> {
    let variable = &cx.variables[id];
    Some(match (variable.qualifiers.storage, cx.types[cx.types.innermost(variable.ty)]) {
        _ if variable.qualifiers.layout().heap.is_some() => return None,
        _ if variable.qualifiers.flags.contains(Flags::SHARES_DESCRIPTOR) => return None,
        (Storage::Buffer, _) => ResourceKind::StorageBuffer,
        (Storage::PushConstant, _) => ResourceKind::PushConstants,
        (Storage::ShaderRecord, _) => ResourceKind::ShaderRecord,
        (Storage::Uniform, types::Type::Image(image)) => match (image.kind, image.dim) {
            (_, Dim::Subpass) => ResourceKind::InputAttachment,
            (ImageKind::Storage, Dim::Buffer) => ResourceKind::StorageTexelBuffer,
            (_, Dim::Buffer) => ResourceKind::UniformTexelBuffer,
            (ImageKind::Storage, _) => ResourceKind::StorageImage,
            (ImageKind::Texture, _) => ResourceKind::SampledImage,
            _ if unit.requirements.split_samplers.contains_key(&id) => ResourceKind::SampledImage,
            (ImageKind::Combined, _) => ResourceKind::CombinedImageSampler,
        },
        (Storage::Uniform, types::Type::Sampler { .. }) => ResourceKind::Sampler,
        (Storage::Uniform, types::Type::AccelerationStructure) => ResourceKind::AccelerationStructure,
        (Storage::Uniform, types::Type::AtomicCounter) => ResourceKind::AtomicCounter,
        (Storage::Uniform, _) if block_of(cx, id).is_some() => ResourceKind::UniformBuffer,
        (Storage::Uniform, _) if !is_builtin(cx, id) => ResourceKind::Uniform,
        _ => return None,
    })
}

/// The resource as it is declared, with no uses yet.
pub(super) fn declared(cx: &Context, id: VariableId, name: String, kind: ResourceKind, ty: Type) -> Resource {
    let variable = &cx.variables[id];
    let layout = variable.qualifiers.layout();
    let (format, comparison) = match cx.types[cx.types.innermost(variable.ty)] {
        types::Type::Image(image) => (layout.format.or(image.format).and_then(Format::from_spirv), image.shadow),
        types::Type::Sampler { shadow } => (None, shadow),
        _ => (None, false),
    };
    let register = layout.register.and_then(|register| {
        Some(Register { letter: register.kind, index: register.index?, space: register.space.unwrap_or(0) })
    });
    Resource {
        name,
        kind,
        ty,
        set: layout.set,
        binding: layout.binding,
        location: layout.location,
        input_attachment_index: layout.input_attachment_index,
        stages: Vec::new(),
        visibility: Vec::new(),
        access: if kind.is_storage() { access(cx, id) } else { Access::Read },
        format,
        sampled: false,
        comparison,
        split_sampler: None,
        hlsl_type: layout.hlsl_type.map(|name| cx.names[name].into()),
        register,
    }
}

/// A block has the qualifiers that all its members have.
fn access(cx: &Context, id: VariableId) -> Access {
    let members = block_of(cx, id).into_iter().flat_map(|block| &cx.types[block].members);
    let shared = members.map(|member| member.qualifiers.flags).reduce(Flags::intersection);
    let flags = cx.variables[id].qualifiers.flags | shared.unwrap_or_default();
    Access::new(!flags.contains(Flags::WRITEONLY), !flags.contains(Flags::READONLY))
}

impl Resource {
    /// Takes in another stage's declaration, which may have other qualifiers or a longer array.
    pub(super) fn widen(&mut self, cx: &Context, id: VariableId) {
        if self.kind.is_storage() {
            self.access = self.access.union(access(cx, id));
        }
        if let (Type::Array { length, .. }, types::Type::Array { length: other, .. }) =
            (&mut self.ty, cx.types[cx.variables[id].ty])
        {
            *length = length.zip(cx.types.length(other)).map(|(known, new)| known.max(new));
        }
    }

    /// GLSL lets either type of sampler be used either way, so a use says more than the declaration.
    pub(super) fn set_use(&mut self, used: Use) {
        self.visibility = used.stages;
        self.visibility.extend(&self.stages);
        for stages in [&mut self.stages, &mut self.visibility] {
            stages.sort();
            stages.dedup();
        }
        self.sampled = !used.sampling.is_empty();
        if used.sampling.intersects(Sampling::PLAIN | Sampling::COMPARED) {
            self.comparison = used.sampling.contains(Sampling::COMPARED);
        }
    }
}
