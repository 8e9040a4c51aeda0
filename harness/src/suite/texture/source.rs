//! The shader of a texture test.

use super::queries::OffsetList;
use super::{Dialect, Operation, SIDE, Shape, Spec, Stage, Texels};

pub fn text(spec: &Spec, constants: OffsetList) -> String {
    if spec.dialect == Dialect::Glsl { glsl(spec, constants) } else { hlsl(spec, constants) }
}

/// The pieces of a call, which both languages spell alike but for the names of vectors.
struct Operands {
    at: String,
    gradients: [String; 2],
    offsets: Vec<String>,
}

impl Operands {
    fn new(spec: &Spec, constants: OffsetList, [float, int]: [&str; 2]) -> Operands {
        let vector = |name: &str, parts: &[String]| match parts {
            [only] => only.clone(),
            _ => format!("{name}{}({})", parts.len(), parts.join(", ")),
        };
        let dimensions = spec.shape.dimensions();
        let gradient = |parts: [&str; 3]| vector(float, &parts.map(String::from)[..dimensions]);
        let offset = |index: usize| match spec.offsets.constant {
            true => vector(int, &constants[index].map(|part| part.to_string())[..dimensions]),
            false => ["query.first.xy", "query.first.zw", "query.second.xy", "query.second.zw"][index].to_owned(),
        };
        Operands {
            at: format!("at.{}", &"xyzw"[..spec.shape.coordinates()]),
            gradients: [gradient(["query.step.x", "0.0", "0.0"]), gradient(["0.0", "query.step.y", "0.0"])],
            offsets: (0..spec.offsets.count).map(offset).collect(),
        }
    }
}

/// How both languages end the name of a texture type, in the order of `Shape`.
const SHAPE_NAMES: [&str; 7] = ["1D", "1DArray", "2D", "2DArray", "3D", "Cube", "CubeArray"];

/// Only the first pixel of a quad is checked; the others give it its derivatives.
fn coordinate(spec: &Spec, float2: &str) -> String {
    let axes = &"xy"[..spec.shape.dimensions().min(2)];
    let step = format!("\n    at.{axes} += ({float2}(pixel & 1) * query.step).{axes};");
    if spec.operation.needs_derivatives() { step } else { String::new() }
}

fn glsl(spec: &Spec, constants: OffsetList) -> String {
    let prefix = match spec.texels {
        Texels::Int => "i",
        Texels::Uint => "u",
        _ => "",
    };
    let shape = SHAPE_NAMES[spec.shape as usize];
    let shadow = if spec.operation.compares() { "Shadow" } else { "" };
    let (function, arguments) = glsl_call(spec, Operands::new(spec, constants, ["vec", "ivec"]));
    let (interface, locate, result) = match spec.stage {
        Stage::Compute => (
            format!(
                "layout(local_size_x = {SIDE}, local_size_y = {SIDE}) in;\nlayout(binding = 3) buffer Results {{ {prefix}vec4 results[]; }};"
            ),
            "uint index = gl_LocalInvocationIndex;".to_owned(),
            "results[index]",
        ),
        _ => (
            format!("layout(location = 0) out {prefix}vec4 result;"),
            format!("ivec2 pixel = ivec2(gl_FragCoord.xy);\n    int index = pixel.y / 2 * {SIDE} + pixel.x / 2;"),
            "result",
        ),
    };
    let (count, step, arguments) = (SIDE * SIDE, coordinate(spec, "vec2"), arguments.join(", "));
    format!(
        "#version 450
struct Query {{ vec4 at; float lod; float reference; vec2 step; ivec4 first; ivec4 second; }};
layout(binding = 0) uniform Queries {{ Query queries[{count}]; }};
layout(binding = 1) uniform {prefix}texture{shape} image;
layout(binding = 2) uniform sampler{shadow} lookup;
{interface}

void main() {{
    {locate}
    Query query = queries[index];
    vec4 at = query.at;{step}
    {result} = {prefix}vec4({function}({prefix}sampler{shape}{shadow}(image, lookup), {arguments}));
}}
"
    )
}

fn glsl_call(spec: &Spec, Operands { at, gradients, offsets }: Operands) -> (String, Vec<String>) {
    let size = spec.shape.coordinates();
    let (lod, reference) = ("query.lod".to_owned(), "query.reference".to_owned());
    let with_reference = format!("vec{}({at}, {reference})", size + 1);
    let (name, mut arguments, after_offset) = match spec.operation {
        Operation::Gather(0) if spec.stage == Stage::Compute => ("textureGather", vec![at], None),
        Operation::Gather(channel) => ("textureGather", vec![at], Some(channel.to_string())),
        Operation::GatherCompare => ("textureGather", vec![at, reference], None),
        Operation::Implicit => ("texture", vec![at], None),
        Operation::Bias => ("texture", vec![at], Some(lod)),
        Operation::Projected => ("textureProj", vec![format!("vec{}(2.0 * {at}, 2.0)", size + 1)], None),
        Operation::Level | Operation::Linear => ("textureLod", vec![at, lod], None),
        Operation::Gradient => ("textureGrad", [at].into_iter().chain(gradients).collect(), None),
        Operation::Compare if spec.shape == Shape::CubeArray => ("texture", vec![at, reference], None),
        Operation::Compare => ("texture", vec![with_reference], None),
        Operation::CompareLevelZero => ("textureLod", vec![with_reference, "0.0".into()], None),
        Operation::Load => {
            let integers = if size == 1 { "int".to_owned() } else { format!("ivec{size}") };
            ("texelFetch", vec![format!("{integers}({at})"), format!("int({lod})")], None)
        }
    };
    let (suffix, offset) = match offsets.len() {
        0 => ("", None),
        1 => ("Offset", Some(offsets.concat())),
        _ => ("Offsets", Some(format!("ivec2[]({})", offsets.join(", ")))),
    };
    arguments.extend(offset.into_iter().chain(after_offset));
    (format!("{name}{suffix}"), arguments)
}

fn hlsl(spec: &Spec, constants: OffsetList) -> String {
    let result = match spec.texels {
        Texels::Int => "int4",
        Texels::Uint => "uint4",
        _ => "float4",
    };
    let shape = SHAPE_NAMES[spec.shape as usize];
    let (texel, sampler) =
        if spec.operation.compares() { ("float", "SamplerComparisonState") } else { (result, "SamplerState") };
    let (method, arguments) = hlsl_call(spec, Operands::new(spec, constants, ["float", "int"]));
    let (entry, store) = match spec.stage {
        Stage::Compute => (
            format!(
                "RWStructuredBuffer<{result}> results : register(u3);\n\n[numthreads({SIDE}, {SIDE}, 1)]\nvoid main(uint index : SV_GroupIndex) {{"
            ),
            "results[index] =",
        ),
        _ => (
            format!(
                "\n{result} main(float4 position : SV_Position) : SV_Target {{\n    int2 pixel = int2(position.xy);\n    int index = pixel.y / 2 * {SIDE} + pixel.x / 2;"
            ),
            "return",
        ),
    };
    let (count, step, arguments) = (SIDE * SIDE, coordinate(spec, "float2"), arguments.join(", "));
    format!(
        "struct Query {{ float4 at; float lod; float reference; float2 step; int4 first; int4 second; }};
cbuffer Queries : register(b0) {{ Query queries[{count}]; }};
Texture{shape}<{texel}> image : register(t1);
{sampler} lookup : register(s2);
{entry}
    Query query = queries[index];
    float4 at = query.at;{step}
    {store} image.{method}({arguments});
}}
"
    )
}

fn hlsl_call(spec: &Spec, Operands { at, gradients, offsets }: Operands) -> (&'static str, Vec<String>) {
    let (lod, reference) = (vec!["query.lod".to_owned()], vec!["query.reference".to_owned()]);
    // The forms without a channel mean red, and lack four offsets.
    let short = spec.stage == Stage::Compute && offsets.len() < 4;
    let (method, more) = match spec.operation {
        Operation::Gather(0) if short => ("Gather", Vec::new()),
        Operation::Gather(channel) => (["GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"][channel], Vec::new()),
        Operation::GatherCompare => (if short { "GatherCmp" } else { "GatherCmpRed" }, reference),
        Operation::Implicit | Operation::Projected => ("Sample", Vec::new()),
        Operation::Bias => ("SampleBias", lod),
        Operation::Level | Operation::Linear => ("SampleLevel", lod),
        Operation::Gradient => ("SampleGrad", gradients.to_vec()),
        Operation::Compare => ("SampleCmp", reference),
        Operation::CompareLevelZero => ("SampleCmpLevelZero", reference),
        Operation::Load => {
            let place = format!("int{}({at}, query.lod)", spec.shape.coordinates() + 1);
            return ("Load", [vec![place], offsets].concat());
        }
    };
    (method, [vec!["lookup".to_owned(), at], more, offsets].concat())
}
