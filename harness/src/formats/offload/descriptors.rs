//! The `DescriptorSets` of an offload test, and the descriptor heaps among them.

use ash::vk::{DescriptorType as Kind, ImageViewType as View};

use super::buffers::shape;
use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::{Refusal, Result, tokens};
use crate::test::{Binding, Code, Descriptor, Pipeline, Resource, ResourceId};

/// The bytes in a tile of a reserved resource.
const TILE_SIZE: usize = 1 << 16;

/// The flags that move each heap, in the order in which heaps take free bindings.
const HEAP_FLAGS: [&str; 3] = ["-fvk-bind-resource-heap", "-fvk-bind-sampler-heap", "-fvk-bind-counter-heap"];

const BUFFER_KINDS: [(&str, Kind); 12] = [
    ("AccelerationStructure", Kind::ACCELERATION_STRUCTURE_KHR),
    ("Buffer", Kind::UNIFORM_TEXEL_BUFFER),
    ("RWBuffer", Kind::STORAGE_TEXEL_BUFFER),
    ("StructuredBuffer", Kind::STORAGE_BUFFER),
    ("RWStructuredBuffer", Kind::STORAGE_BUFFER),
    ("AppendStructuredBuffer", Kind::STORAGE_BUFFER),
    ("ConsumeStructuredBuffer", Kind::STORAGE_BUFFER),
    ("ByteAddressBuffer", Kind::STORAGE_BUFFER),
    ("RWByteAddressBuffer", Kind::STORAGE_BUFFER),
    ("ConstantBuffer", Kind::UNIFORM_BUFFER),
    ("Sampler", Kind::SAMPLER),
    ("SamplerComparison", Kind::SAMPLER),
];

const TEXTURE_KINDS: [(&str, Kind); 3] = [
    ("Texture", Kind::SAMPLED_IMAGE),
    ("RWTexture", Kind::STORAGE_IMAGE),
    ("SampledTexture", Kind::COMBINED_IMAGE_SAMPLER),
];

const TEXTURE_SHAPES: [(&str, View); 7] = [
    ("1D", View::TYPE_1D),
    ("1DArray", View::TYPE_1D_ARRAY),
    ("2D", View::TYPE_2D),
    ("2DArray", View::TYPE_2D_ARRAY),
    ("3D", View::TYPE_3D),
    ("Cube", View::CUBE),
    ("CubeArray", View::CUBE_ARRAY),
];

/// The descriptors of the resource, sampler and counter heaps, each with its index.
type Heaps = [Vec<(Kind, Descriptor)>; 3];

impl Reader<'_> {
    pub fn descriptor_sets(&mut self, pipeline: &mut Pipeline, sets: &[Node]) -> Result<(), Refusal> {
        let mut heaps = Heaps::default();
        for (set, node) in (0..).zip(sets) {
            for node in node.only("Resources")?.list("Resources")? {
                self.bind(pipeline, &mut heaps, set, node)?;
            }
        }
        self.bind_heaps(pipeline, heaps);
        Ok(())
    }

    fn bind(&mut self, pipeline: &mut Pipeline, heaps: &mut Heaps, set: u32, node: &Node) -> Result<(), Refusal> {
        node.only("Name Kind DirectXBinding VulkanBinding HeapIndex HasCounter IsReserved TilesMapped")?;
        let (kind, descriptors) = self.descriptors(node)?;
        let counters = if node.flag("HasCounter")? { self.add_counters(node, &descriptors)? } else { Vec::new() };
        let lists = [
            ("Binding", usize::from(kind == Kind::SAMPLER), kind, descriptors),
            ("CounterBinding", 2, Kind::STORAGE_BUFFER, counters),
        ];
        for (key, heap, kind, descriptors) in lists.into_iter().filter(|list| !list.3.is_empty()) {
            if let Some(first) = node.get("HeapIndex").map(Node::count).transpose()? {
                let place =
                    |(offset, one)| (kind, Descriptor { array_index: Some(first.saturating_add(offset)), ..one });
                heaps[heap].extend((0..).zip(descriptors).map(place));
            } else {
                let binding = node.need("VulkanBinding")?.only("Binding CounterBinding")?.need(key)?.count()?;
                pipeline.set_binding(Binding { set, binding, kind, descriptors });
            }
        }
        Ok(())
    }

    fn descriptors(&mut self, node: &Node) -> Result<(Kind, Vec<Descriptor>), Refusal> {
        let ((kind, view), name) = (resource_kind(node.need("Kind")?)?, node.need("Name")?);
        let descriptors: Vec<Descriptor> = match kind {
            Kind::SAMPLER => vec![(*name.look_up("sampler", &self.samplers)?).into()],
            Kind::ACCELERATION_STRUCTURE_KHR => {
                name.look_up("top-level structure", &self.scenes)?.iter().map(|&scene| scene.into()).collect()
            }
            _ => {
                let combined = kind == Kind::COMBINED_IMAGE_SAMPLER;
                let sampler = combined.then(|| name.look_up("sampler", &self.samplers).copied()).transpose()?;
                self.shaped(node, view)?.into_iter().map(|id| Descriptor { sampler, ..id.into() }).collect()
            }
        };
        node.here(self.budget.items::<Descriptor>(descriptors.len()))?;
        Ok((kind, descriptors))
    }

    fn add_counters(&mut self, node: &Node, buffers: &[Descriptor]) -> Result<Vec<Descriptor>> {
        let name = format!("counter of {}", tokens::quote(node.need("Name")?.text()?));
        node.here(self.budget.items::<(Resource, Descriptor, [u8; 80])>(buffers.len()))?;
        let counters: Vec<_> =
            buffers.iter().map(|_| self.test.add_resource(Resource::buffer(&name, &[0u32]))).collect();
        self.counters.extend(buffers.first().and_then(|first| first.resource).map(|first| (first, counters.clone())));
        Ok(counters.into_iter().map(Descriptor::from).collect())
    }

    /// The resources of a descriptor, which become images if it has a `view`.
    fn shaped(&mut self, node: &Node, view: Option<View>) -> Result<Vec<ResourceId>, Refusal> {
        let buffer = self.named(node, "Name")?;
        let (image, resources) = (view.map(|view| shape(buffer.node, view)).transpose()?, buffer.resources.clone());
        let mapped = (node.count_or("TilesMapped", u32::MAX)? as usize).saturating_mul(TILE_SIZE);
        for &resource in &resources {
            self.test[resource].image = image.or(self.test[resource].image);
            node.here(self.test[resource].check())?;
            if self.test[resource].size() > mapped {
                let reason = "the harness does not leave tiles of this format's reserved resources unmapped";
                return Err(Refusal::Unsupported(reason.to_owned()));
            }
        }
        Ok(resources)
    }

    /// As DXC has it, each heap is one array at the lowest free binding of set 0, unless a flag moves it.
    fn bind_heaps(&self, pipeline: &mut Pipeline, heaps: Heaps) {
        let mut next = 0;
        for (flag, heap) in HEAP_FLAGS.into_iter().zip(heaps).filter(|(_, heap)| !heap.is_empty()) {
            let (set, binding) = self.place_from_flag(pipeline, flag).unwrap_or_else(|| {
                for taken in pipeline.bindings.iter().filter(|taken| taken.set == 0) {
                    next += u32::from(taken.binding == next);
                }
                (0, next)
            });
            for (kind, descriptor) in heap {
                pipeline.add_elements(Binding { set, binding, kind, descriptors: vec![descriptor] });
            }
        }
    }

    /// The flag is followed by the binding, and then by the set.
    fn place_from_flag(&self, pipeline: &Pipeline, flag: &str) -> Option<(u32, u32)> {
        pipeline.stages.iter().find_map(|stage| {
            let Code::Source(source) = &self.test[stage.shader].code else { return None };
            let words = source.flags.windows(3).find(|words| words[0] == flag)?;
            words[2].parse().ok().zip(words[1].parse().ok())
        })
    }
}

fn resource_kind(node: &Node) -> Result<(Kind, Option<View>)> {
    let name = node.text()?;
    let texture = TEXTURE_KINDS.iter().find_map(|&(prefix, kind)| {
        let shape = name.strip_prefix(prefix)?;
        Some((kind, Some(TEXTURE_SHAPES.iter().find(|row| row.0 == shape)?.1)))
    });
    texture.map_or_else(|| Ok((node.choice("texture or another kind of resource", &BUFFER_KINDS)?, None)), Ok)
}
