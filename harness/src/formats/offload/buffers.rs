//! The `Buffers`, `Samplers` and `PushConstants` of an offload test.

use ash::vk;

use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::element::checked_size;
use crate::formats::{Result, numbers};
use crate::test::{Format, Image, Resource, ResourceId, Sampler, Scalar, Value};

/// The most descriptors in one array.
const MAX_ARRAY_SIZE: u32 = 1 << 16;

pub const FORMATS: [(&str, Scalar); 15] = [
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

/// An entry of `Buffers`: one resource, or an array of them.
#[derive(Clone)]
pub struct Buffer<'a> {
    pub node: &'a Node,
    pub scalar: Scalar,
    pub resources: Vec<ResourceId>,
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

pub fn specialization(node: &Node) -> Result<(u32, Vec<u8>)> {
    let scalar = node.only("ConstantID Type Value")?.need("Type")?.choice("type", &FORMATS)?;
    Ok((node.need("ConstantID")?.count()?, values(std::slice::from_ref(node.need("Value")?), scalar)?))
}

impl<'a> Reader<'a> {
    /// The buffer that the value of `key` names.
    pub fn named(&self, node: &Node, key: &str) -> Result<&Buffer<'a>> {
        node.need(key)?.look_up("buffer", &self.buffers)
    }

    pub fn buffer(&mut self, node: &'a Node) -> Result<()> {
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
        let buffer = Buffer { node, scalar, resources };
        // As in the suite's own runner, the first of two buffers with one name counts.
        self.buffers.entry(name).or_insert_with(|| buffer.clone());
        self.declared.push(buffer);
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

    pub fn sampler(&mut self, node: &'a Node) -> Result<()> {
        use vk::SamplerAddressMode as Address;
        node.only("Name Kind MinFilter MagFilter MipFilter Address MinLOD MaxLOD MipLODBias ComparisonOp")?;
        let filters = [("Nearest", vk::Filter::NEAREST), ("Linear", vk::Filter::LINEAR)];
        let filter = |key| node.get(key).map_or(Ok(vk::Filter::LINEAR), |value| value.choice("filter", &filters));
        let number = |key, default| node.float_or(key, f64::from(default)).map(|value| value as f32);
        let modes = [
            ("Clamp", Address::CLAMP_TO_EDGE),
            ("Repeat", Address::REPEAT),
            ("Mirror", Address::MIRRORED_REPEAT),
            ("Border", Address::CLAMP_TO_BORDER),
            ("MirrorOnce", Address::MIRROR_CLAMP_TO_EDGE),
        ];
        let op = node.get("ComparisonOp").map_or(Ok(vk::CompareOp::NEVER), comparison)?;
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

    pub fn push_constants(&mut self, blocks: &[Node]) -> Result<Option<ResourceId>> {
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

pub fn comparison(node: &Node) -> Result<vk::CompareOp> {
    let names = ["Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual", "GreaterEqual", "Always"];
    node.choice("comparison", &names.into_iter().zip((0..).map(vk::CompareOp::from_raw)).collect::<Vec<_>>())
}

/// The image that a buffer's `OutputProps` describe.
pub fn shape(buffer: &Node, view: vk::ImageViewType) -> Result<Image> {
    let node = buffer.need("OutputProps")?.only("Width Height Depth MipLevels ArraySlices")?;
    let image = Image::new(view, [node.count_or("Width", 1)?, node.count_or("Height", 1)?, node.count_or("Depth", 1)?]);
    Ok(image.with_layers(node.count_or("ArraySlices", image.layers)?).with_mip_levels(node.count_or("MipLevels", 1)?))
}
