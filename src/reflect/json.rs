//! Reflection as JSON, in the format that docs/reflection.md describes.
//!
//! The format has types and names of its own, so that a change to the Rust types cannot change it.

use serde::Serialize;

use crate::consts::{Value, from_bits};
use crate::reflect::{self, Access, Dimension, PipelineLayout, Reflection, ResourceKind, Scalar};
use crate::target::Stage;

/// Raised only when a field goes or changes its meaning.
const VERSION: u32 = 1;

impl Reflection {
    /// The same data as a JSON document, whose `version` field is 1.
    pub fn to_json(&self) -> String {
        let layout = PipelineLayout::new([self]);
        let document = Document {
            version: VERSION,
            entry_points: self.entry_points.iter().map(entry_point).collect(),
            resources: self.resources.iter().map(resource).collect(),
            specialization_constants: self.specialization_constants.iter().map(constant).collect(),
            structs: self.structs.iter().map(structure).collect(),
            pipeline_layout: layout.as_ref().ok().map(pipeline_layout),
            pipeline_layout_error: layout.as_ref().err().map(ToString::to_string),
        };
        serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    entry_points: Vec<EntryPoint<'a>>,
    resources: Vec<Resource<'a>>,
    specialization_constants: Vec<Constant<'a>>,
    structs: Vec<Struct<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pipeline_layout: Option<Layout<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pipeline_layout_error: Option<String>,
}

#[derive(Serialize)]
struct EntryPoint<'a> {
    name: &'a str,
    stage: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    workgroup_size: Option<[u32; 3]>,
    inputs: Vec<Varying<'a>>,
    outputs: Vec<Varying<'a>>,
}

fn entry_point(entry: &reflect::EntryPoint) -> EntryPoint<'_> {
    EntryPoint {
        name: &entry.name,
        stage: stage(entry.stage),
        workgroup_size: entry.workgroup_size,
        inputs: entry.inputs.iter().map(varying).collect(),
        outputs: entry.outputs.iter().map(varying).collect(),
    }
}

#[derive(Serialize)]
struct Varying<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    component: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    semantic: Option<&'a str>,
    r#type: Type,
}

fn varying(varying: &reflect::Varying) -> Varying<'_> {
    Varying {
        name: &varying.name,
        location: varying.location,
        component: varying.component,
        semantic: varying.semantic.as_deref(),
        r#type: ty(&varying.ty),
    }
}

#[derive(Serialize)]
struct Resource<'a> {
    name: &'a str,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_attachment_index: Option<u32>,
    stages: Vec<&'static str>,
    visibility: Vec<&'static str>,
    access: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sampled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    split_sampler: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hlsl_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    register: Option<Register>,
    r#type: Type,
}

#[derive(Serialize)]
struct Register {
    letter: char,
    index: u32,
    space: u32,
}

fn resource(resource: &reflect::Resource) -> Resource<'_> {
    let samples = matches!(
        resource.kind,
        ResourceKind::Sampler | ResourceKind::SampledImage | ResourceKind::CombinedImageSampler
    );
    Resource {
        name: &resource.name,
        kind: kind(resource.kind),
        set: resource.set,
        binding: resource.binding,
        location: resource.location,
        input_attachment_index: resource.input_attachment_index,
        stages: stages(&resource.stages),
        visibility: stages(&resource.visibility),
        access: access(resource.access),
        format: resource.format.map(reflect::Format::name),
        sampled: samples.then_some(resource.sampled),
        comparison: samples.then_some(resource.comparison),
        split_sampler: resource.split_sampler,
        hlsl_type: resource.hlsl_type.as_deref(),
        register: resource.register.map(|it| Register { letter: it.letter, index: it.index, space: it.space }),
        r#type: ty(&resource.ty),
    }
}

#[derive(Serialize)]
struct Layout<'a> {
    sets: Vec<Vec<Binding<'a>>>,
    push_constant_ranges: Vec<Range>,
}

#[derive(Serialize)]
struct Binding<'a> {
    binding: u32,
    descriptor_type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    stages: Vec<&'static str>,
    access: &'static str,
    names: Vec<&'a str>,
}

#[derive(Serialize)]
struct Range {
    offset: u32,
    size: u32,
    stages: Vec<&'static str>,
}

fn pipeline_layout(layout: &PipelineLayout) -> Layout<'_> {
    let range =
        |it: &reflect::PushConstantRange| Range { offset: it.offset, size: it.size, stages: stages(&it.stages) };
    Layout {
        sets: layout.sets.iter().map(|set| set.bindings.iter().map(binding).collect()).collect(),
        push_constant_ranges: layout.push_constant_ranges.iter().map(range).collect(),
    }
}

fn binding(binding: &reflect::Binding) -> Binding<'_> {
    let descriptor_type = match binding.descriptor_type {
        reflect::DescriptorType::Mutable => "mutable",
        reflect::DescriptorType::CombinedImageSampler => kind(ResourceKind::CombinedImageSampler),
        _ => kind(binding.resources[0].kind),
    };
    Binding {
        binding: binding.binding,
        descriptor_type,
        count: binding.count,
        stages: stages(&binding.stages),
        access: access(binding.access),
        names: binding.resources.iter().map(|resource| resource.name.as_str()).collect(),
    }
}

#[derive(Serialize)]
struct Constant<'a> {
    id: u32,
    name: &'a str,
    scalar: &'static str,
    default: Number,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Bool(bool),
    Int(i64),
    Uint(u64),
    /// Has the shortest digits that give the same `float`.
    Single(f32),
    Double(f64),
    /// JSON has no number for it.
    NotFinite(String),
}

fn constant(constant: &reflect::SpecializationConstant) -> Constant<'_> {
    let default = match from_bits(constant.default_bits, constant.scalar) {
        Value::Bool(value) => Number::Bool(value),
        Value::Int(value) => Number::Int(value),
        Value::Uint(value) => Number::Uint(value),
        Value::Float(value) if !value.is_finite() => Number::NotFinite(value.to_string()),
        Value::Float(value) if constant.scalar == Scalar::F32 => Number::Single(value as f32),
        Value::Float(value) => Number::Double(value),
    };
    Constant { id: constant.id, name: &constant.name, scalar: scalar(constant.scalar), default }
}

#[derive(Serialize)]
struct Struct<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    members: Vec<Member<'a>>,
}

fn structure(structure: &reflect::Struct) -> Struct<'_> {
    Struct { name: &structure.name, size: structure.size, members: structure.members.iter().map(member).collect() }
}

#[derive(Serialize)]
struct Member<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    r#type: Type,
}

fn member(member: &reflect::Member) -> Member<'_> {
    Member { name: &member.name, offset: member.offset, location: member.location, r#type: ty(&member.ty) }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Type {
    Scalar {
        scalar: &'static str,
    },
    Vector {
        scalar: &'static str,
        size: u32,
    },
    Matrix {
        scalar: &'static str,
        columns: u32,
        rows: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        stride: Option<u64>,
        row_major: bool,
    },
    Array {
        #[serde(skip_serializing_if = "Option::is_none")]
        length: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        length_constant: Option<u32>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        length_depends_on: Vec<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        stride: Option<u64>,
        element: Box<Type>,
    },
    Struct {
        index: usize,
    },
    Address {
        index: usize,
    },
    Image {
        dimension: &'static str,
        scalar: &'static str,
        arrayed: bool,
        multisampled: bool,
        depth: bool,
    },
    Opaque,
}

fn ty(of: &reflect::Type) -> Type {
    match *of {
        reflect::Type::Scalar(of) => Type::Scalar { scalar: scalar(of) },
        reflect::Type::Vector(of, size) => Type::Vector { scalar: scalar(of), size },
        reflect::Type::Matrix { scalar: of, columns, rows, stride, row_major } => {
            Type::Matrix { scalar: scalar(of), columns, rows, stride, row_major }
        }
        reflect::Type::Array { ref element, length, length_constant, ref length_depends_on, stride } => {
            let length_depends_on = length_depends_on.clone();
            Type::Array { length, length_constant, length_depends_on, stride, element: Box::new(ty(element)) }
        }
        reflect::Type::Struct(index) => Type::Struct { index },
        reflect::Type::Address(index) => Type::Address { index },
        reflect::Type::Image { dimension: shape, scalar: of, arrayed, multisampled, depth } => {
            Type::Image { dimension: dimension(shape), scalar: scalar(of), arrayed, multisampled, depth }
        }
        reflect::Type::Opaque => Type::Opaque,
    }
}

fn access(access: Access) -> &'static str {
    match access {
        Access::None => "none",
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read_write",
    }
}

fn stages(stages: &[Stage]) -> Vec<&'static str> {
    stages.iter().copied().map(stage).collect()
}

fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vertex",
        Stage::TessControl => "tess_control",
        Stage::TessEvaluation => "tess_evaluation",
        Stage::Geometry => "geometry",
        Stage::Fragment => "fragment",
        Stage::Compute => "compute",
        Stage::RayGeneration => "ray_generation",
        Stage::Intersection => "intersection",
        Stage::AnyHit => "any_hit",
        Stage::ClosestHit => "closest_hit",
        Stage::Miss => "miss",
        Stage::Callable => "callable",
        Stage::Task => "task",
        Stage::Mesh => "mesh",
    }
}

fn kind(kind: ResourceKind) -> &'static str {
    match kind {
        ResourceKind::UniformBuffer => "uniform_buffer",
        ResourceKind::StorageBuffer => "storage_buffer",
        ResourceKind::Sampler => "sampler",
        ResourceKind::SampledImage => "sampled_image",
        ResourceKind::CombinedImageSampler => "combined_image_sampler",
        ResourceKind::StorageImage => "storage_image",
        ResourceKind::UniformTexelBuffer => "uniform_texel_buffer",
        ResourceKind::StorageTexelBuffer => "storage_texel_buffer",
        ResourceKind::InputAttachment => "input_attachment",
        ResourceKind::AccelerationStructure => "acceleration_structure",
        ResourceKind::PushConstants => "push_constants",
        ResourceKind::ShaderRecord => "shader_record",
        ResourceKind::AtomicCounter => "atomic_counter",
        ResourceKind::Uniform => "uniform",
    }
}

fn dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 => "d1",
        Dimension::D2 => "d2",
        Dimension::D3 => "d3",
        Dimension::Cube => "cube",
        Dimension::Buffer => "buffer",
    }
}

fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "i8",
        Scalar::U8 => "u8",
        Scalar::I16 => "i16",
        Scalar::U16 => "u16",
        Scalar::I32 => "i32",
        Scalar::U32 => "u32",
        Scalar::I64 => "i64",
        Scalar::U64 => "u64",
        Scalar::F16 => "f16",
        Scalar::F32 => "f32",
        Scalar::F64 => "f64",
        Scalar::BFloat16 => "bfloat16",
        Scalar::FloatE5M2 => "floate5m2",
        Scalar::FloatE4M3 => "floate4m3",
        Scalar::FloatE2M1 => "floate2m1",
        Scalar::FloatE2M3 => "floate2m3",
        Scalar::FloatE3M2 => "floate3m2",
        Scalar::FloatUE8M0 => "floatue8m0",
        Scalar::FloatMxInt8 => "floatmxint8",
    }
}
