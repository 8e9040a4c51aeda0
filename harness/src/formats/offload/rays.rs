//! The `AccelerationStructures` of an offload test, for ray queries.

use std::collections::HashMap;

use ash::vk::{self, GeometryFlagsKHR as GeometryFlags, GeometryInstanceFlagsKHR as InstanceFlags};

use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::Result;
use crate::test::{AccelerationStructure, Geometry, Instance, Scalar, StructureId};

const INSTANCE_FLAGS: [(&str, InstanceFlags); 4] = [
    ("TriangleCullDisable", InstanceFlags::TRIANGLE_FACING_CULL_DISABLE),
    ("TriangleFrontCounterclockwise", InstanceFlags::TRIANGLE_FLIP_FACING),
    ("ForceOpaque", InstanceFlags::FORCE_OPAQUE),
    ("ForceNonOpaque", InstanceFlags::FORCE_NO_OPAQUE),
];

type Point = [f32; 3];

pub fn read<'a>(reader: &mut Reader<'a>, node: &'a Node) -> Result<()> {
    let mut bottoms = HashMap::new();
    for bottom in node.only("BLAS TLAS")?.list("BLAS")? {
        let parts = match (bottom.only("Name Triangles AABBs")?.list("Triangles")?, bottom.list("AABBs")?) {
            (parts, []) => parts.iter().map(|part| triangles(reader, part)).collect::<Result<_>>()?,
            ([], parts) => parts.iter().map(|part| boxes(reader, part)).collect::<Result<_>>()?,
            _ => return Err(bottom.error("one structure holds either triangles or boxes")),
        };
        bottoms.insert(bottom.need("Name")?.text()?, reader.test.add_structure(AccelerationStructure::Bottom(parts)));
    }
    for top in node.list("TLAS")? {
        let lists = match top.only("Name ArraySize Instances")?.list("Instances")? {
            lists @ [first, ..] if first.is_list() => lists.iter().map(Node::items).collect::<Result<_>>()?,
            list => vec![list],
        };
        let count = top.count_or("ArraySize", 1)?;
        if lists.len() != count as usize {
            return Err(top.error(format!("ArraySize is {count}, but Instances has {} lists", lists.len())));
        }
        let scene = |list: &[Node]| {
            let instances = list.iter().map(|node| instance(node, &bottoms)).collect::<Result<_>>()?;
            Ok(reader.test.add_structure(AccelerationStructure::Top(instances)))
        };
        let scenes = lists.into_iter().map(scene).collect::<Result<_>>()?;
        reader.scenes.insert(top.need("Name")?.text()?, scenes);
    }
    Ok(())
}

/// The number at a byte `offset` of the buffer that `key` names.
fn number(reader: &Reader, node: &Node, key: &str, scalar: Scalar, offset: usize) -> Result<f64> {
    let bytes = &reader.test[reader.named(node, key)?.resources[0]].data;
    let value =
        scalar.read(bytes, offset).ok_or_else(|| node.error(format!("the geometry passes the end of its {key}")));
    Ok(value?.to_f64())
}

fn point(reader: &Reader, node: &Node, key: &str, offset: usize) -> Result<Point> {
    let axis = |axis: usize| Ok(number(reader, node, key, Scalar::F32, offset + 4 * axis)? as f32);
    Ok([axis(0)?, axis(1)?, axis(2)?])
}

fn geometry(node: &Node, kind: vk::GeometryTypeKHR, points: Vec<Point>) -> Result<Geometry> {
    let flags = if node.flag_or("Opaque", true)? { GeometryFlags::OPAQUE } else { GeometryFlags::empty() };
    Ok(Geometry { kind, points, flags })
}

/// Indices and the transform are applied here, so the device gets plain triangles.
fn triangles(reader: &mut Reader, node: &Node) -> Result<Geometry> {
    node.only(
        "VertexBuffer VertexFormat VertexStride VertexCount IndexBuffer IndexFormat IndexCount Transform Opaque",
    )?;
    node.get("VertexFormat").map_or(Ok(()), |format| format.choice("format", &[("RGB32Float", ())]))?;
    let (stride, transform) = (node.count_or("VertexStride", 12)? as usize, transform(node)?);
    let index_formats = [("Uint16", Scalar::U16), ("Uint32", Scalar::U32)];
    let indices =
        node.get("IndexBuffer").map(|_| node.need("IndexFormat")?.choice("format", &index_formats)).transpose()?;
    let count = node.need(if indices.is_some() { "IndexCount" } else { "VertexCount" })?.count()? as usize;
    node.here(reader.budget.items::<Point>(count))?;
    let vertex = |at: usize| {
        let index = match indices {
            Some(scalar) => number(reader, node, "IndexBuffer", scalar, at * scalar.size())? as usize,
            None => at,
        };
        let [x, y, z] = point(reader, node, "VertexBuffer", index * stride)?;
        Ok(transform
            .map_or([x, y, z], |m| [0, 4, 8].map(|row| m[row] * x + m[row + 1] * y + m[row + 2] * z + m[row + 3])))
    };
    geometry(node, vk::GeometryTypeKHR::TRIANGLES, (0..count - count % 3).map(vertex).collect::<Result<_>>()?)
}

fn boxes(reader: &mut Reader, node: &Node) -> Result<Geometry> {
    node.only("AABBBuffer AABBCount AABBStride Opaque")?;
    let (count, stride) = (node.need("AABBCount")?.count()? as usize, node.count_or("AABBStride", 24)? as usize);
    node.here(reader.budget.items::<[Point; 2]>(count))?;
    let corner = |index: usize| point(reader, node, "AABBBuffer", index / 2 * stride + index % 2 * size_of::<Point>());
    geometry(node, vk::GeometryTypeKHR::AABBS, (0..2 * count).map(corner).collect::<Result<_>>()?)
}

fn transform(node: &Node) -> Result<Option<[f32; 12]>> {
    let Some(list) = node.get("Transform") else { return Ok(None) };
    let numbers: Vec<_> = list.items()?.iter().map(|item| Ok(item.float()? as f32)).collect::<Result<_>>()?;
    numbers.try_into().map(Some).map_err(|_| list.error("a transform has 12 numbers"))
}

fn instance(node: &Node, bottoms: &HashMap<&str, StructureId>) -> Result<Instance> {
    node.only("BLAS Transform InstanceID InstanceMask InstanceContributionToHitGroupIndex InstanceFlags")?;
    let plain = Instance::new(*node.need("BLAS")?.look_up("bottom-level structure", bottoms)?);
    let add_flag = |all, flag: &Node| Ok(all | flag.choice("flag", &INSTANCE_FLAGS)?);
    Ok(Instance {
        transform: transform(node)?.unwrap_or(plain.transform),
        index: node.count_or("InstanceID", 0)?,
        mask: node.count_or("InstanceMask", 255)?.try_into().map_err(|_| node.error("a mask has 8 bits"))?,
        table_offset: node.count_or("InstanceContributionToHitGroupIndex", 0)?,
        flags: node.list("InstanceFlags")?.iter().try_fold(plain.flags, add_flag)?,
        ..plain
    })
}
