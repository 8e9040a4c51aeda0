//! Checks what a pipeline binds against what its modules declare. A mismatch is a mistake in the test, on any device,
//! and could crash a driver.

use ash::vk::{DescriptorType as Kind, ImageViewType};
use spirv::{Capability, Dim, StorageClass};

use super::registry::REGISTRY;
use crate::module::{Access, ImageAccess, ImageType, Module, Origin, Program, Type, Variable};
use crate::test::{Binding, Descriptor, Format, Image, Pipeline, PipelineStage, ResourceId, ShaderId, Test};

/// The error is the shader, and what follows its name in a sentence.
pub fn check(test: &Test, modules: &[Module]) -> Result<(), (ShaderId, String)> {
    for pipeline in &test.pipelines {
        for stage in &pipeline.stages {
            let missing = || format!("has no {} entry point '{}'", stage.stage.name(), stage.entry);
            let checked = program(stage, modules).ok_or_else(missing);
            let checked = checked.and_then(|program| Interface { test, pipeline, program: &program }.check());
            checked.map_err(|cause| (stage.shader, cause))?;
        }
    }
    Ok(())
}

/// `None` if the module lacks the stage's entry point.
pub fn program<'a>(stage: &PipelineStage, modules: &'a [Module]) -> Option<Program<'a>> {
    let module = &modules[stage.shader.0];
    let entry = module.entry_points.iter().find(|it| it.name == stage.entry && it.stage == Some(stage.stage))?;
    Some(Program::new(module, entry, &stage.specialization))
}

/// The bytes to push. The range must cover the shaders' blocks, so zeros follow what the test gives.
pub fn push_constant_size(test: &Test, pipeline: &Pipeline, modules: &[Module]) -> u32 {
    let Some(given) = pipeline.push_constants else { return 0 };
    let block_size = |program: Program| {
        let block = program.variables.iter().find(|variable| variable.class == StorageClass::PushConstant)?;
        Some(program.footprints.of(block.ty).size)
    };
    let blocks = pipeline.stages.iter().filter_map(|stage| block_size(program(stage, modules)?));
    blocks.fold(test[given].size() as u64, u64::max).min(1 << 31).next_multiple_of(4) as u32
}

/// The descriptors that an image or sampler may be; none if it comes from a heap.
pub fn descriptors<'a>(
    pipeline: &'a Pipeline,
    module: &Module,
    origin: Origin,
) -> impl Iterator<Item = &'a Descriptor> {
    let kinds = descriptor_kinds(module, &origin.variable);
    let bindings = module.slot(origin.variable.id).map_or(&[][..], |slot| bindings_at(pipeline, slot));
    let elements = bindings.iter().filter(move |binding| kinds.contains(&binding.kind)).flat_map(Binding::elements);
    elements.filter(move |&(index, _)| origin.element.is_none_or(|wanted| wanted == u64::from(index))).map(|it| it.1)
}

/// Several for an array of mutable descriptors.
fn bindings_at(pipeline: &Pipeline, slot: (u32, u32)) -> &[Binding] {
    let start = pipeline.bindings.partition_point(|it| (it.set, it.binding) < slot);
    &pipeline.bindings[start..pipeline.bindings.partition_point(|it| (it.set, it.binding) <= slot)]
}

struct Interface<'a> {
    test: &'a Test,
    pipeline: &'a Pipeline,
    program: &'a Program<'a>,
}

impl Interface<'_> {
    fn check(&self) -> Result<(), String> {
        if self.pipeline.heap.is_empty() && self.program.module.has_capability(Capability::DescriptorHeapEXT) {
            return Err("uses a descriptor heap, where nothing is bound".to_owned());
        }
        self.program.variables.iter().try_for_each(|variable| self.variable(variable))?;
        let accesses = self.program.image_accesses();
        accesses.iter().try_for_each(|access| access.images.iter().try_for_each(|&image| self.access(access, image)))
    }

    fn variable(&self, variable: &Variable) -> Result<(), String> {
        let module = self.program.module;
        if variable.class == StorageClass::PushConstant && self.pipeline.push_constants.is_none() {
            return Err("uses push constants, and the pipeline has none".to_owned());
        }
        let Some(slot) = module.slot(variable.id) else { return Ok(()) };
        let (place, bound) = (place(slot), bindings_at(self.pipeline, slot));
        let given = bound.first().ok_or_else(|| format!("uses {place}, where nothing is bound"))?.kind;
        if let kinds @ [first, ..] = descriptor_kinds(module, variable)
            && !bound.iter().any(|binding| kinds.contains(&binding.kind))
        {
            return Err(format!("has {} at {place}, where {} is bound", kind_name(*first), kind_name(given)));
        }
        let Type::Array { length: Some(length), .. } = module.ty(variable.ty) else { return Ok(()) };
        match (self.program.constants.unsigned(length), bound.iter().map(|it| u64::from(it.length())).fold(0, u64::max))
        {
            (Some(length), count) if count < length => {
                Err(format!("has an array of {length} descriptors at {place}, where only {count} are bound"))
            }
            _ => Ok(()),
        }
    }

    /// Only the descriptor that is really accessed must fit. So one that fits is enough where the index is not known,
    /// and nothing can be said where several variables share the binding.
    fn access(&self, access: &ImageAccess, origin: Origin) -> Result<(), String> {
        let (module, variable) = (self.program.module, origin.variable);
        let (Some(slot), Some(ty)) = (module.slot(variable.id), module.image(variable.ty)) else { return Ok(()) };
        let mut resources = descriptors(self.pipeline, module, origin).filter_map(|it| it.resource);
        let mismatch = |id: ResourceId| {
            let resource = &self.test[id];
            let shape = resource.image.filter(|_| ty.dim != Dim::DimBuffer).and_then(|it| shape_mismatch(ty, it));
            let texels = || format_mismatch(module, ty, access, resource.format?);
            let (declared, bound) = shape.or_else(texels)?;
            Some(format!("has {declared} at {}, but '{}' {bound}", place(slot), resource.name))
        };
        let Some(first) = resources.next().and_then(mismatch) else { return Ok(()) };
        let is_alias = |other: &Variable| {
            module.slot(other.id) == Some(slot) && module.image(other.ty).is_some_and(|other| other != ty)
        };
        let is_certain = resources.all(|id| mismatch(id).is_some()) && !self.program.variables.iter().any(is_alias);
        if is_certain { Err(first) } else { Ok(()) }
    }
}

fn place((set, binding): (u32, u32)) -> String {
    format!("set {set}, binding {binding}")
}

/// The kinds of descriptor that a variable takes, the usual one first; none if that is not known.
pub fn descriptor_kinds(module: &Module, variable: &Variable) -> &'static [Kind] {
    match (variable.class, module.ty(module.innermost(variable.ty)), module.image(variable.ty)) {
        (StorageClass::Uniform, ..) => &[Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER_DYNAMIC],
        (StorageClass::StorageBuffer, ..) => &[Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER_DYNAMIC],
        (_, Type::Sampler, _) => &[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER],
        (_, Type::AccelerationStructure, _) => &[Kind::ACCELERATION_STRUCTURE_KHR],
        (.., Some(ImageType { dim: Dim::DimSubpassData, .. })) => &[Kind::INPUT_ATTACHMENT],
        (.., Some(ImageType { dim: Dim::DimBuffer, storage: true, .. })) => &[Kind::STORAGE_TEXEL_BUFFER],
        (.., Some(ImageType { dim: Dim::DimBuffer, .. })) => &[Kind::UNIFORM_TEXEL_BUFFER],
        (.., Some(ImageType { storage: true, .. })) => &[Kind::STORAGE_IMAGE],
        (_, Type::SampledImage(_), _) => &[Kind::COMBINED_IMAGE_SAMPLER],
        (.., Some(_)) => &[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER],
        _ => &[],
    }
}

fn kind_name(kind: Kind) -> String {
    let words = format!("{kind:?}").trim_end_matches("_KHR").to_lowercase().replace('_', " ");
    let words = words.strip_suffix(" dynamic").map_or(words.clone(), |buffer| format!("dynamic {buffer}"));
    format!("{} {words}", if words.starts_with(['a', 'i']) { "an" } else { "a" })
}

/// What the shader declares, and what the resource is instead.
type Mismatch = Option<(String, String)>;

fn shape_mismatch(ty: ImageType, image: Image) -> Mismatch {
    let declared = match (ty.dim, ty.arrayed) {
        (Dim::Dim1D, false) => ImageViewType::TYPE_1D,
        (Dim::Dim1D, true) => ImageViewType::TYPE_1D_ARRAY,
        (Dim::Dim2D, false) => ImageViewType::TYPE_2D,
        (Dim::Dim2D, true) => ImageViewType::TYPE_2D_ARRAY,
        (Dim::Dim3D, _) => ImageViewType::TYPE_3D,
        (Dim::DimCube, false) => ImageViewType::CUBE,
        (Dim::DimCube, true) => ImageViewType::CUBE_ARRAY,
        _ => image.view,
    };
    let name = |view: ImageViewType, multisampled: bool| {
        let view = format!("{view:?}").replace("TYPE_", "").replace("CUBE", "cube").replace("_ARRAY", " array");
        format!("a {}{view} image", if multisampled { "multisampled " } else { "" })
    };
    let (wanted, given) = ((declared, ty.multisampled), (image.view, image.samples > 1));
    (wanted != given).then(|| (name(wanted.0, wanted.1), format!("is {}", name(given.0, given.1))))
}

fn format_mismatch(module: &Module, ty: ImageType, access: &ImageAccess, format: Format) -> Mismatch {
    let exact = REGISTRY.image_formats.get(&ty.format).filter(|_| ty.storage);
    let is_wide = format.components()[0].bits == 64;
    // An image operand can change the sign of an access, so signed and unsigned integers are not told apart.
    let declared = match (module.ty(ty.sampled_type), exact) {
        _ if access.access == Access::Query => return None,
        (_, Some(&exact)) if exact != format => format!("an image of the format {exact}"),
        (Type::Float { .. }, _) if format.is_integer() => "an image of floats".to_owned(),
        (Type::Int { bits, .. }, _) if !format.is_integer() || is_wide != (bits == 64) => {
            format!("an image of {bits}-bit integers")
        }
        _ if access.compares && !format.has_depth() => "an image whose depths are compared".to_owned(),
        _ => return None,
    };
    Some((declared, format!("has the format {format}")))
}
