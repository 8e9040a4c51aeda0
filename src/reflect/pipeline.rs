//! The descriptor set layouts and push-constant ranges of a pipeline, merged over its stages.

use std::collections::BTreeMap;

use super::{Access, LayoutError, Reflection, Resource, ResourceKind, Type};
use crate::base::{HashMap, HashSet};
use crate::target::Stage;

/// What `vkCreatePipelineLayout` needs, for the shaders of one pipeline or of several that share a layout.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct PipelineLayout {
    /// Indexed by the number of the set. A set that no shader uses is empty.
    pub sets: Vec<SetLayout>,
    /// In the order of their offsets. No two have a byte or a stage in common.
    pub push_constant_ranges: Vec<PushConstantRange>,
}

/// One descriptor set.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct SetLayout {
    /// In the order of their numbers, which may have gaps.
    pub bindings: Vec<Binding>,
}

/// One binding of a [`SetLayout`].
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Binding {
    /// Its number.
    pub binding: u32,
    /// The type of its descriptors.
    pub descriptor_type: DescriptorType,
    /// The descriptors, before specialization. `None` is a run-time array, whose count the application chooses.
    pub count: Option<u32>,
    /// The stages that use it.
    pub stages: Vec<Stage>,
    /// What any of them may do.
    pub access: Access,
    /// Its declarations, of which there is at least one. A [`Type::Struct`] indexes the reflection that each came from.
    pub resources: Vec<Resource>,
}

/// `VkDescriptorType`, with the same numbers: `as i32` gives Vulkan's value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum DescriptorType {
    /// A sampler without an image.
    Sampler = 0,
    /// An image with its sampler, also where the shader declares the two apart at one binding.
    CombinedImageSampler = 1,
    /// An image without a sampler.
    SampledImage = 2,
    /// An image that is loaded from and stored to.
    StorageImage = 3,
    /// A buffer that is read as texels.
    UniformTexelBuffer = 4,
    /// A buffer that is read and written as texels.
    StorageTexelBuffer = 5,
    /// A uniform block.
    UniformBuffer = 6,
    /// A storage block.
    StorageBuffer = 7,
    /// A subpass input.
    InputAttachment = 10,
    /// What rays are traced against.
    AccelerationStructure = 1_000_150_000,
    /// HLSL's `ResourceDescriptorHeap`, where it holds several types. [`Binding::resources`] has them.
    Mutable = 1_000_351_000,
}

/// Bytes of push constants. Push them with all of the range's stages.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct PushConstantRange {
    /// The stages that read any part of it.
    pub stages: Vec<Stage>,
    /// A multiple of 4.
    pub offset: u32,
    /// A multiple of 4.
    pub size: u32,
}

/// Far above what a device offers. The list of sets is as long as the highest number.
const MAX_SETS: u32 = 1 << 12;

/// The stages as `VkShaderStageFlags`.
pub fn vulkan_stage_flags(stages: &[Stage]) -> u32 {
    let bit = |stage: &Stage| match stage {
        Stage::Vertex => 0x1,
        Stage::TessControl => 0x2,
        Stage::TessEvaluation => 0x4,
        Stage::Geometry => 0x8,
        Stage::Fragment => 0x10,
        Stage::Compute => 0x20,
        Stage::Task => 0x40,
        Stage::Mesh => 0x80,
        Stage::RayGeneration => 0x100,
        Stage::AnyHit => 0x200,
        Stage::ClosestHit => 0x400,
        Stage::Miss => 0x800,
        Stage::Intersection => 0x1000,
        Stage::Callable => 0x2000,
    };
    stages.iter().fold(0, |flags, stage| flags | bit(stage))
}

impl PipelineLayout {
    /// Merges the resources that the shaders use. They may have been compiled together or apart.
    ///
    /// # Errors
    /// When one binding would need two types of descriptor, when stages that share push constants disagree about a
    /// member, or when a resource is one that Vulkan lacks.
    pub fn new<'a>(shaders: impl IntoIterator<Item = &'a Reflection>) -> Result<Self, LayoutError> {
        let (mut bindings, mut blocks) = (BTreeMap::<_, Binding>::new(), Vec::new());
        for shader in shaders {
            for resource in shader.resources.iter().filter(|resource| !resource.visibility.is_empty()) {
                match (resource.kind, descriptor_type(resource.kind), resource.set.zip(resource.binding)) {
                    (ResourceKind::PushConstants, ..) => blocks.extend(PushBlock::new(shader, resource)?),
                    (ResourceKind::ShaderRecord, ..) => {}
                    (_, Some(ty), Some(slot @ (..MAX_SETS, number))) => {
                        bindings.entry(slot).or_insert_with(|| Binding::new(number, ty)).add(resource, ty, slot.0)?;
                    }
                    (_, Some(_), Some((set, _))) => {
                        let name = &resource.name;
                        return Err(LayoutError(format!(
                            "`{name}` is in set {set}, past the limit of {MAX_SETS} sets"
                        )));
                    }
                    _ => return Err(LayoutError(format!("`{}` has no descriptor in a Vulkan set", resource.name))),
                }
            }
        }
        let mut sets = Vec::new();
        for ((set, _), binding) in bindings {
            sets.resize_with(set as usize + 1, SetLayout::default);
            sets[set as usize].bindings.push(binding);
        }
        Ok(Self { sets, push_constant_ranges: push_constant_ranges(blocks)? })
    }
}

fn descriptor_type(kind: ResourceKind) -> Option<DescriptorType> {
    Some(match kind {
        ResourceKind::Sampler => DescriptorType::Sampler,
        ResourceKind::CombinedImageSampler => DescriptorType::CombinedImageSampler,
        ResourceKind::SampledImage => DescriptorType::SampledImage,
        ResourceKind::StorageImage => DescriptorType::StorageImage,
        ResourceKind::UniformTexelBuffer => DescriptorType::UniformTexelBuffer,
        ResourceKind::StorageTexelBuffer => DescriptorType::StorageTexelBuffer,
        ResourceKind::UniformBuffer => DescriptorType::UniformBuffer,
        ResourceKind::StorageBuffer => DescriptorType::StorageBuffer,
        ResourceKind::InputAttachment => DescriptorType::InputAttachment,
        ResourceKind::AccelerationStructure => DescriptorType::AccelerationStructure,
        _ => return None,
    })
}

fn add_stages(stages: &mut Vec<Stage>, more: &[Stage]) {
    stages.extend(more);
    stages.sort();
    stages.dedup();
}

/// Such as "`light` (vertex, fragment)".
fn with_stages(resource: &Resource) -> String {
    let stages = Vec::from_iter(resource.visibility.iter().map(|stage| stage.name()));
    format!("`{}` ({})", resource.name, stages.join(", "))
}

impl Binding {
    fn new(binding: u32, descriptor_type: DescriptorType) -> Self {
        let (stages, resources) = (Vec::new(), Vec::new());
        Self { binding, descriptor_type, count: Some(0), stages, access: Access::None, resources }
    }

    fn add(&mut self, resource: &Resource, ty: DescriptorType, set: u32) -> Result<(), LayoutError> {
        use DescriptorType::{CombinedImageSampler, Mutable, SampledImage, Sampler};
        let is_heap = |it: &Resource| it.name == "ResourceDescriptorHeap";
        self.descriptor_type = match (self.descriptor_type, ty) {
            (known, new) if known == new => known,
            _ if is_heap(&self.resources[0]) && is_heap(resource) => Mutable,
            (Sampler | SampledImage | CombinedImageSampler, Sampler | SampledImage | CombinedImageSampler) => {
                CombinedImageSampler
            }
            (known, new) => {
                let (binding, first, second) = (self.binding, with_stages(&self.resources[0]), with_stages(resource));
                return Err(LayoutError(format!(
                    "binding {binding} of set {set} has the type {known:?} for {first}, but {new:?} for {second}"
                )));
            }
        };
        // A shader may declare fewer elements than its binding has.
        self.count = self.count.zip(resource.descriptor_count()).map(|(known, new)| known.max(new));
        self.access = self.access.union(resource.access);
        add_stages(&mut self.stages, &resource.visibility);
        self.resources.push(resource.clone());
        Ok(())
    }
}

/// The push constants of some stages.
struct PushBlock<'a> {
    shader: &'a Reflection,
    resource: &'a Resource,
    members: &'a [super::Member],
    bytes: std::ops::Range<u32>,
}

impl<'a> PushBlock<'a> {
    /// `None` for a block without bytes.
    fn new(shader: &'a Reflection, resource: &'a Resource) -> Result<Option<Self>, LayoutError> {
        let Type::Struct(index) = resource.ty else { return Ok(None) };
        let block = &shader.structs[index];
        let start = block.members.iter().filter_map(|member| member.offset).min().unwrap_or(0) / 4 * 4;
        let end = block.size.unwrap_or(0).checked_next_multiple_of(4).and_then(|end| u32::try_from(end).ok());
        let end = end.ok_or_else(|| LayoutError(format!("the push constants `{}` pass 4 GiB", resource.name)))?;
        Ok((start < end.into()).then_some(Self { shader, resource, members: &block.members, bytes: start as u32..end }))
    }
}

/// Vulkan wants a push to name every stage that can see its bytes, so ranges that overlap become one.
fn push_constant_ranges(mut blocks: Vec<PushBlock>) -> Result<Vec<PushConstantRange>, LayoutError> {
    blocks.sort_by_key(|block| block.bytes.start);
    let mut ranges: Vec<PushConstantRange> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let mut overlapping = blocks[..index].iter().filter(|earlier| earlier.bytes.end > block.bytes.start);
        overlapping.try_for_each(|earlier| check_members(earlier, block))?;
        let (mut stages, mut bytes) = (block.resource.visibility.clone(), block.bytes.clone());
        let touches = |it: &PushConstantRange| {
            it.offset + it.size > bytes.start || it.stages.iter().any(|stage| stages.contains(stage))
        };
        for range in ranges.drain(ranges.iter().position(touches).unwrap_or(ranges.len())..) {
            bytes = bytes.start.min(range.offset)..bytes.end.max(range.offset + range.size);
            add_stages(&mut stages, &range.stages);
        }
        ranges.push(PushConstantRange { stages, offset: bytes.start, size: bytes.end - bytes.start });
    }
    Ok(ranges)
}

/// Stages may see shared bytes under different names, but one name must not mean two things.
fn check_members(first: &PushBlock, second: &PushBlock) -> Result<(), LayoutError> {
    let by_name: HashMap<_, _> = first.members.iter().map(|member| (&member.name, member)).collect();
    let mut types = Comparison { shaders: [first.shader, second.shader], seen: HashSet::default() };
    for member in second.members {
        let Some(other) = by_name.get(&member.name) else { continue };
        let fault = match (other.offset, member.offset) {
            (Some(here), Some(there)) if here != there => format!("is at byte {here} in one and {there} in the other"),
            _ if !types.alike(&other.ty, &member.ty) => "has another type or layout in each".into(),
            _ => continue,
        };
        let (first, second, name) = (with_stages(first.resource), with_stages(second.resource), &member.name);
        return Err(LayoutError(format!("the push constants {first} and {second} overlap, but `{name}` {fault}")));
    }
    Ok(())
}

/// Compares types that index the structures of two reflections.
struct Comparison<'a> {
    shaders: [&'a Reflection; 2],
    seen: HashSet<(usize, usize)>,
}

impl Comparison<'_> {
    fn alike(&mut self, first: &Type, second: &Type) -> bool {
        match (first, second) {
            (&Type::Struct(a), &Type::Struct(b)) => {
                let (left, right) = (&self.shaders[0].structs[a].members, &self.shaders[1].structs[b].members);
                !self.seen.insert((a, b))
                    || left.len() == right.len()
                        && left.iter().zip(right).all(|(a, b)| a.offset == b.offset && self.alike(&a.ty, &b.ty))
            }
            (Type::Array { element, length, stride, .. }, Type::Array { element: other, length: n, stride: s, .. }) => {
                (length, stride) == (n, s) && self.alike(element, other)
            }
            (Type::Address(_), Type::Address(_)) => true,
            _ => first == second,
        }
    }
}
