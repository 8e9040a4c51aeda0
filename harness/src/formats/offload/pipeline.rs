//! The YAML part of an offload test: its buffers, samplers, descriptor sets and stages.

use std::collections::HashMap;

use ash::vk::{self, DescriptorType as Kind, ImageViewType as View};

use super::yaml::{self, Node};
use super::{Part, rays, results};
use crate::formats::budget::Budget;
use crate::formats::element::checked_size;
use crate::formats::{Result, ScriptError, numbers, tokens};
use crate::test::{
    Binding, Code, Descriptor, Format, Image, Pipeline, PipelineKind, PipelineStage, Resource, ResourceId, Sampler,
    SamplerId, Scalar, Shader, Stage, StructureId, Test, Value,
};

/// The most descriptors in one array.
const MAX_ARRAY_SIZE: u32 = 1 << 16;

/// The bytes in a tile of a reserved resource.
const TILE_SIZE: usize = 1 << 16;

const FORMATS: [(&str, Scalar); 15] = [
    ("Hex8", Scalar::U8),
    ("Hex16", Scalar::U16),
    ("Hex32", Scalar::U32),
    ("Hex64", Scalar::U64),
    ("UInt16", Scalar::U16),
    ("UInt32", Scalar::U32),
    ("UInt64", Scalar::U64),
    ("Int16", Scalar::I16),
    ("Int32", Scalar::I32),
    ("Int64", Scalar::I64),
    ("Float16", Scalar::F16),
    ("Float32", Scalar::F32),
    ("Float64", Scalar::F64),
    ("Depth32", Scalar::F32),
    ("Bool", Scalar::U32),
];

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

pub enum Refusal {
    /// The test needs a part of the format that the harness lacks.
    Unsupported(String),
    Mistake(ScriptError),
}

impl From<ScriptError> for Refusal {
    fn from(error: ScriptError) -> Refusal {
        Refusal::Mistake(error)
    }
}

/// An entry of `Buffers`: one resource, or an array of them.
pub struct Buffer<'a> {
    node: &'a Node,
    pub scalar: Scalar,
    pub resources: Vec<ResourceId>,
}

#[derive(Default)]
pub struct Reader<'a> {
    pub test: Test,
    buffers: HashMap<&'a str, Buffer<'a>>,
    samplers: HashMap<&'a str, SamplerId>,
    /// Each top-level acceleration structure, or array of them.
    pub scenes: HashMap<&'a str, Vec<StructureId>>,
    pub budget: Budget,
}

pub fn read(part: Part, shaders: Vec<Shader>) -> Result<Test, Refusal> {
    let root = yaml::parse(part)?;
    let stages = root.need("Shaders")?.items()?;
    for stage in stages {
        let name = stage.need("Stage")?.text()?;
        if name != "Compute" {
            return Err(Refusal::Unsupported(format!(
                "the harness runs only the compute tests of this format, not {name}"
            )));
        }
    }
    if root.get("Bindings").is_some() {
        return Err(Refusal::Unsupported("the harness does not read the Bindings of this format".to_owned()));
    }
    let ([stage], Ok([shader])) = (stages, <[Shader; 1]>::try_from(shaders)) else {
        return Err(root.error("a compute test has one entry in Shaders, and one compiled module").into());
    };
    compute(&root, stage, shader)
}

fn compute(root: &Node, stage: &Node, mut shader: Shader) -> Result<Test, Refusal> {
    root.only(
        "Shaders Buffers Samplers AccelerationStructures DescriptorSets Results DispatchParameters PushConstants \
        RuntimeSettings",
    )?;
    stage.only("Stage Entry DispatchSize SpecializationConstants")?;
    let mut reader = Reader::default();
    // Direct3D defines accesses out of bounds, and these tests rely on that.
    reader.test.requirements.features.push("robustBufferAccess".to_owned());
    root.list("Buffers")?.iter().try_for_each(|node| reader.buffer(node))?;
    root.list("Samplers")?.iter().try_for_each(|node| reader.sampler(node))?;
    root.get("AccelerationStructures").map_or(Ok(()), |node| rays::read(&mut reader, node))?;

    let entry = stage.need("Entry")?.text()?.to_owned();
    if let Code::Source(source) = &mut shader.code {
        source.entry.clone_from(&entry);
    }
    let specialization = stage.list("SpecializationConstants")?.iter().map(specialization).collect::<Result<_>>()?;
    let attached =
        PipelineStage { entry, specialization, ..PipelineStage::new(reader.test.add_shader(shader), Stage::Compute) };
    let mut pipeline = Pipeline::new(PipelineKind::Compute).with_stage(attached);
    for (set, node) in (0..).zip(root.list("DescriptorSets")?) {
        node.only("Resources")?.list("Resources")?.iter().try_for_each(|node| reader.bind(&mut pipeline, set, node))?;
    }
    pipeline.push_constants = reader.push_constants(root.list("PushConstants")?)?;

    let groups =
        root.get("DispatchParameters").and_then(|node| node.get("DispatchGroupCount")).or(stage.get("DispatchSize"));
    let groups = match groups.map(|node| node.items().map(|items| (node, items))).transpose()? {
        None => [1; 3],
        Some((_, [x, y, z])) => [x.count()?, y.count()?, z.count()?],
        Some((node, _)) => return Err(node.error("a dispatch has three sizes").into()),
    };
    reader.test.dispatch(pipeline, groups);
    root.list("Results")?.iter().try_for_each(|node| results::read(&mut reader, node))?;
    root.here(reader.test.check())?;
    Ok(reader.test)
}

/// Appends one number. Halves are given as their bits, and truth values by name or number.
fn push_value(bytes: &mut Vec<u8>, node: &Node, scalar: Scalar) -> Result<()> {
    let text = match node.text()? {
        "true" | "True" => "1",
        "false" | "False" => "0",
        text => text.strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(text),
    };
    let stored =
        if scalar == Scalar::F16 && matches!(numbers::parse(text), Some(Value::Int(_))) { Scalar::U16 } else { scalar };
    stored.write(bytes, bytes.len(), node.here(numbers::parse_as(text, stored))?);
    Ok(())
}

fn values(items: &[Node], scalar: Scalar) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    items.iter().try_for_each(|item| push_value(&mut bytes, item, scalar))?;
    Ok(bytes)
}

fn specialization(node: &Node) -> Result<(u32, Vec<u8>)> {
    let scalar = node.only("ConstantID Type Value")?.need("Type")?.choice("type", &FORMATS)?;
    Ok((node.need("ConstantID")?.count()?, values(std::slice::from_ref(node.need("Value")?), scalar)?))
}

impl<'a> Reader<'a> {
    /// The buffer that the value of `key` names.
    pub fn named(&self, node: &Node, key: &str) -> Result<&Buffer<'a>> {
        node.need(key)?.look_up("buffer", &self.buffers)
    }

    fn buffer(&mut self, node: &'a Node) -> Result<()> {
        node.only("Name Format Channels Stride ArraySize Data FillSize FillValue ZeroInitSize OutputProps Counters")?;
        let (name, scalar) = (node.need("Name")?.text()?, node.need("Format")?.choice("format", &FORMATS)?);
        let count = node.count_or("ArraySize", 1)?;
        if !(1..=MAX_ARRAY_SIZE).contains(&count) {
            return Err(node.error(format!("ArraySize is from 1 to {MAX_ARRAY_SIZE}")));
        }
        node.here(self.budget.items::<Resource>(count as usize))?;
        node.here(self.budget.items::<u8>(count as usize * name.len()))?;
        let contents: Vec<_> = match (node.get("FillSize").or(node.get("ZeroInitSize")), node.list("Data")?) {
            (Some(size), _) => vec![self.filled(node, size, scalar, count)?; count as usize],
            (None, lists @ [first, ..]) if first.is_list() => {
                lists.iter().map(|list| values(list.items()?, scalar)).collect::<Result<_>>()?
            }
            (None, items) => vec![values(items, scalar)?],
        };
        if contents.len() != count as usize {
            return Err(node.error(format!("ArraySize is {count}, but Data has {} lists", contents.len())));
        }
        let format = match node.need("Format")?.text()? {
            "Depth32" => Format::parse("D32_SFLOAT"),
            _ => Format::of(scalar, node.count_or("Channels", 1)? as usize),
        };
        let resource = |(index, data)| {
            let name = if count == 1 { name.to_owned() } else { format!("{name}[{index}]") };
            self.test.add_resource(Resource { name, data, format, image: None })
        };
        let resources = contents.into_iter().enumerate().map(resource).collect();
        // As in the suite's own runner, the first of two buffers with one name counts.
        self.buffers.entry(name).or_insert(Buffer { node, scalar, resources });
        Ok(())
    }

    fn filled(&mut self, node: &Node, size: &Node, scalar: Scalar, count: u32) -> Result<Vec<u8>> {
        let bytes = size.count()? as usize;
        size.here(checked_size(count as usize, bytes).and_then(|all| self.budget.data(all)))?;
        let Some(value) = node.get("FillValue") else { return Ok(vec![0; bytes]) };
        let mut data = values(std::slice::from_ref(value), scalar)?.repeat(bytes.div_ceil(scalar.size()));
        data.truncate(bytes);
        Ok(data)
    }

    fn sampler(&mut self, node: &'a Node) -> Result<()> {
        use vk::{CompareOp as Op, SamplerAddressMode as Address};
        node.only("Name Kind MinFilter MagFilter MipFilter Address MinLOD MaxLOD MipLODBias ComparisonOp")?;
        let filters = [("Nearest", vk::Filter::NEAREST), ("Linear", vk::Filter::LINEAR)];
        let filter = |key| node.get(key).map_or(Ok(vk::Filter::LINEAR), |value| value.choice("filter", &filters));
        let number = |key, default| node.get(key).map_or(Ok(default), |value| value.float().map(|value| value as f32));
        let modes = [
            ("Clamp", Address::CLAMP_TO_EDGE),
            ("Repeat", Address::REPEAT),
            ("Mirror", Address::MIRRORED_REPEAT),
            ("Border", Address::CLAMP_TO_BORDER),
            ("MirrorOnce", Address::MIRROR_CLAMP_TO_EDGE),
        ];
        let names = ["Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual", "GreaterEqual", "Always"];
        let ops: Vec<_> = names.into_iter().zip((0..).map(Op::from_raw)).collect();
        let op = node.get("ComparisonOp").map_or(Ok(Op::NEVER), |value| value.choice("comparison", &ops))?;
        let linear_mips = node.get("MipFilter").is_some() && filter("MipFilter")? == vk::Filter::LINEAR;
        let sampler = Sampler {
            min_filter: filter("MinFilter")?,
            mag_filter: filter("MagFilter")?,
            mipmap_mode: if linear_mips { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST },
            address_modes: [node
                .get("Address")
                .map_or(Ok(Address::CLAMP_TO_EDGE), |value| value.choice("mode", &modes))?;
                3],
            min_lod: number("MinLOD", 0.0)?,
            max_lod: number("MaxLOD", vk::LOD_CLAMP_NONE)?,
            lod_bias: number("MipLODBias", 0.0)?,
            compare: (node.get("Kind").map(Node::text).transpose()? == Some("SamplerComparison")).then_some(op),
            ..Sampler::default()
        };
        self.samplers.insert(node.need("Name")?.text()?, self.test.add_sampler(sampler));
        Ok(())
    }

    fn bind(&mut self, pipeline: &mut Pipeline, set: u32, node: &Node) -> Result<(), Refusal> {
        node.only("Name Kind DirectXBinding VulkanBinding HasCounter IsReserved TilesMapped")?;
        let (kind, view) = resource_kind(node.need("Kind")?)?;
        let (place, name) = (node.need("VulkanBinding")?.only("Binding CounterBinding")?, node.need("Name")?);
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
        if node.flag("HasCounter")? {
            let name = format!("counter of {}", tokens::quote(name.text()?));
            node.here(self.budget.items::<(Resource, Descriptor, [u8; 80])>(descriptors.len()))?;
            let mut counter = |_| self.test.add_resource(Resource::buffer(&name, &[0u32])).into();
            let descriptors = descriptors.iter().map(&mut counter).collect();
            pipeline.set_binding(Binding { set, binding: place.need("CounterBinding")?.count()?, kind, descriptors });
        }
        pipeline.set_binding(Binding { set, binding: place.need("Binding")?.count()?, kind, descriptors });
        Ok(())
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

    fn push_constants(&mut self, blocks: &[Node]) -> Result<Option<ResourceId>> {
        let mut bytes = Vec::new();
        for block in blocks {
            for value in block.only("Stage Values")?.list("Values")? {
                let scalar = value.only("Format Offset Data")?.need("Format")?.choice("format", &FORMATS)?;
                let (offset, data) =
                    (value.count_or("Offset", bytes.len() as u32)? as usize, values(value.list("Data")?, scalar)?);
                bytes.resize(bytes.len().max(value.here(checked_size(offset + data.len(), 1))?), 0);
                bytes[offset..][..data.len()].copy_from_slice(&data);
            }
        }
        Ok((!bytes.is_empty()).then(|| self.test.add_resource(Resource::buffer("push constants", &bytes))))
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

fn shape(buffer: &Node, view: View) -> Result<Image> {
    let node = buffer.need("OutputProps")?.only("Width Height Depth MipLevels ArraySlices")?;
    let image = Image::new(view, [node.count_or("Width", 1)?, node.count_or("Height", 1)?, node.count_or("Depth", 1)?]);
    Ok(image.with_layers(node.count_or("ArraySlices", image.layers)?).with_mip_levels(node.count_or("MipLevels", 1)?))
}
