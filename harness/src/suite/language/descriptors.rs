//! Arrays of descriptors, of which each invocation reads another element. A GPU keeps a descriptor once for a whole
//! subgroup, so it reads the wrong one if the index has lost its non-uniform mark on the way.

use ash::vk::DescriptorType as Kind;

use super::{Variant, evaluation};
use crate::Case;
use crate::suite::random::Random;
use crate::test::{Binding, Descriptor, Format, Image, Probe, Resource, Rule, Scalar, Test};

const ELEMENTS: u32 = 4;
const INVOCATIONS: usize = 64;

/// A name, the kind, and in GLSL and HLSL the declaration of `items` and what reads element `#` of it.
type Array = (&'static str, Kind, [[&'static str; 2]; 2]);

#[rustfmt::skip]
const ARRAYS: [Array; 4] = [
    ("uniform_buffer", Kind::UNIFORM_BUFFER, [
        ["layout(binding = 2) uniform Item { uint value; } items[4];", "items[#].value"],
        ["struct Item { uint value; };\nConstantBuffer<Item> items[4] : register(b2);", "items[#].value"],
    ]),
    ("storage_buffer", Kind::STORAGE_BUFFER, [
        ["layout(binding = 2) readonly buffer Item { uint value; } items[4];", "items[#].value"],
        ["StructuredBuffer<uint> items[4] : register(t2);", "items[#][0]"],
    ]),
    ("sampled_image", Kind::SAMPLED_IMAGE, [
        ["layout(binding = 2) uniform utexture2D items[4];", "texelFetch(items[#], ivec2(0), 0).x"],
        ["Texture2D<uint> items[4] : register(t2);", "items[#].Load(int3(0, 0, 0))"],
    ]),
    ("storage_image", Kind::STORAGE_IMAGE, [
        ["layout(binding = 2, r32ui) readonly uniform uimage2D items[4];", "imageLoad(items[#], ivec2(0)).x"],
        ["RWTexture2D<uint> items[4] : register(u2);", "items[#][uint2(0, 0)]"],
    ]),
];

/// The way from the mark to the access: a name, and in GLSL and HLSL the functions that end with `uint read(uint i)`.
type Route = (&'static str, [&'static str; 2]);

#[rustfmt::skip]
const ROUTES: [Route; 4] = [
    ("direct", [
        "uint read(uint i) { return READ(nonuniformEXT(i)); }",
        "uint read(uint i) { return READ(NonUniformResourceIndex(i)); }",
    ]),
    ("local", [
        "uint read(uint i) { nonuniformEXT uint j = i; return READ(j); }",
        "uint read(uint i) { uint j = NonUniformResourceIndex(i); return READ(j); }",
    ]),
    ("parameter", [
        "uint get(nonuniformEXT uint j) { return READ(j); }\nuint read(uint i) { return get(i); }",
        "uint get(uint j) { return READ(j); }\nuint read(uint i) { return get(NonUniformResourceIndex(i)); }",
    ]),
    ("result", [
        "nonuniformEXT uint mark(uint j) { return j; }\nuint read(uint i) { return READ(mark(i)); }",
        "uint mark(uint j) { return NonUniformResourceIndex(j); }\nuint read(uint i) { return READ(mark(i)); }",
    ]),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |array: Array, route: Route| {
        let name = format!("{}.{}", array.0, route.0);
        variant.case("descriptors", &name, move |variant, random| test(variant, array, route, random))
    };
    ARRAYS.into_iter().flat_map(|array| ROUTES.map(|route| case(array, route))).collect()
}

fn test(variant: Variant, array: Array, route: Route, random: &mut Random) -> Test {
    let values: Vec<u32> = (0..ELEMENTS).map(|element| 1000 * (element + 1) + random.below(1000)).collect();
    let indices: Vec<u32> = (0..INVOCATIONS).map(|_| random.below(ELEMENTS)).collect();
    let probe = |(invocation, &index): (usize, &u32)| {
        Probe::new(4 * invocation, Scalar::U32, Rule::equal(values[index as usize]))
            .with_label(format!("invocation {invocation} reads element {index}"))
    };
    let probes = indices.iter().enumerate().map(probe).collect();
    let mut test =
        evaluation::compute_test(variant, source(variant, array, route), bytemuck::cast_slice(&indices), probes);

    let (kind, mut descriptors) = (array.1, Vec::<Descriptor>::new());
    for (element, &value) in values.iter().enumerate() {
        let name = format!("item{element}");
        let resource = if matches!(kind, Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE) {
            Resource::image(name, Format::named("R32_UINT"), Image::flat(1, 1), value.to_le_bytes().into())
        } else {
            Resource::buffer(name, &[value, 0, 0, 0])
        };
        descriptors.push(test.add_resource(resource).into());
    }
    test.pipelines[0].set_binding(Binding { set: 0, binding: 2, kind, descriptors });
    test
}

fn source(variant: Variant, (.., [glsl, hlsl]): Array, (_, [in_glsl, in_hlsl]): Route) -> String {
    let [declaration, access] = variant.pick(glsl, hlsl);
    let extensions = ["GL_EXT_nonuniform_qualifier", "GL_EXT_samplerless_texture_functions"];
    let header = variant.compute_header_with(&extensions, Scalar::U32, Scalar::U32);
    let main = variant.pick(
        format!("layout(local_size_x = {INVOCATIONS}) in;\nvoid main() {{ uint id = gl_LocalInvocationIndex;"),
        format!("[numthreads({INVOCATIONS}, 1, 1)]\nvoid main(uint id : SV_GroupIndex) {{"),
    );
    let (access, functions) = (access.replace('#', "index"), variant.pick(in_glsl, in_hlsl));
    format!(
        "{header}{declaration}\n#define READ(index) {access}\n{functions}\n{main} outputs[id] = read(inputs[id]); }}\n"
    )
}
