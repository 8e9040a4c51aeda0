//! Arrays of structures of arrays that pass from the vertex to the fragment stage, indexed at run time in both.

use ash::vk::DescriptorType;

use super::Variant;
use crate::Case;
use crate::test::{Check, Format, Image, Pipeline, Resource, Scalar, Stage, Test};

/// The lengths of the outer and the inner array. Together they stay within the 16 locations that every device has.
const LENGTHS: [(u32, u32); 6] = [(1, 1), (1, 4), (2, 3), (3, 2), (4, 2), (2, 6)];
const SEED: u32 = 1000;

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |(outer, inner)| {
        variant.case("interface", &format!("{outer}_by_{inner}"), move |variant, _| test(variant, outer, inner))
    };
    LENGTHS.into_iter().map(case).collect()
}

/// Pixel (x, y) shows component y of element x of item y, plus that item's tag.
fn test(variant: Variant, outer: u32, inner: u32) -> Test {
    let (uvec4, uvec2) = variant.pick(("uvec4", "uvec2"), ("uint4", "uint2"));
    let item = format!("struct Item {{ uint tag; {uvec4} values[{inner}]; }};\n");
    let fill = format!(
        "for (uint n = 0u; n < {outer}u; ++n) {{\n    uint i = (n + seed) % {outer}u;\n    items[i].tag = seed * i;\n    \
         for (uint j = 0u; j < {inner}u; ++j) items[i].values[(j + seed) % {inner}u] = {uvec4}(1, 2, 3, 4) + 10u * ((j + seed) % {inner}u);\n}}\n"
    );
    let show = |position| {
        format!("{uvec2} p = {uvec2}({position}.xy);\nresult = items[p.y].tag + items[p.y].values[p.x][p.y];\n")
    };
    let glsl = [
        format!(
            "#version 450\n{item}layout(binding = 0) uniform Seed {{ uint seed; }};\nlayout(location = 0) in vec4 corner;\n\
             layout(location = 0) flat out Item items[{outer}];\nvoid main() {{\n{fill}gl_Position = corner;\n}}\n"
        ),
        format!(
            "#version 450\n{item}layout(location = 0) flat in Item items[{outer}];\nlayout(location = 0) out uint result;\n\
             void main() {{\n{}}}\n",
            show("gl_FragCoord")
        ),
    ];
    let hlsl = [
        format!(
            "{item}cbuffer Seed : register(b0) {{ uint seed; }};\n\
             float4 main(float4 corner : POSITION, out nointerpolation Item items[{outer}] : ITEM) : SV_Position {{\n{fill}return corner;\n}}\n"
        ),
        format!(
            "{item}void main(float4 position : SV_Position, nointerpolation Item items[{outer}] : ITEM, out uint result : SV_Target) {{\n{}}}\n",
            show("position")
        ),
    ];
    let [vertex, fragment] = variant.pick(glsl, hlsl);
    let mut test = Test::default();
    let vertex = test.add_shader(variant.shader(Stage::Vertex, vertex));
    let fragment = test.add_shader(variant.shader(Stage::Fragment, fragment));
    let seed = test.add_resource(Resource::buffer("seed", &[SEED, 0, 0, 0]));
    let target =
        test.add_resource(Resource::image("target", Format::named("R32_UINT"), Image::flat(inner, outer), Vec::new()));
    test.draw_full_screen(Pipeline::graphics(vertex, fragment, [inner, outer], &[target]).bind(
        0,
        0,
        DescriptorType::UNIFORM_BUFFER,
        seed,
    ));
    let pixels = (0..outer).flat_map(|y| (0..inner).map(move |x| SEED * y + 10 * x + y + 1));
    test.expect(target, Check::equal(Scalar::U32, pixels));
    test
}
