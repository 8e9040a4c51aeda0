#version 450
// run: -V --amb --aml
// check: OpDecorate %first Binding 1
// check: OpDecorate %placed Binding 0
// check: OpDecorate %plain Binding 2
// check: OpDecorate %elsewhere Binding 0
// check: OpDecorate %unused Binding 0
// check: OpDecorate %basis Location 2
// check: OpDecorate %uv Location 5
// run: -V --amb --aml --scsb 10 --scsb 20 1 --stb 30 --ssb 40 --rsb 2
// check: OpDecorate %placed Binding 10
// check: OpDecorate %first Binding 11
// check: OpDecorate %first DescriptorSet 2
// check: OpDecorate %elsewhere Binding 20
// check: OpDecorate %plain Binding 30
// check: OpDecorate %lookup Binding 40
// run: -V --amb --aml --bindings-per-resource-type
// check: OpDecorate %plain Binding 0
// check: OpDecorate %lookup Binding 0
uniform sampler2D unused;
uniform sampler2D first;
layout(binding = 0) uniform sampler2D placed;
layout(set = 1) uniform sampler2D elsewhere;
uniform texture2D plain;
uniform sampler lookup;
in mat3 basis;
layout(location = 1) in vec2 taken;
in vec2 uv;
out vec4 color;
void main() {
    color = texture(first, uv) + texture(placed, taken) + texture(elsewhere, basis[0].xy);
    color += texture(sampler2D(plain, lookup), uv);
    if (false) color = texture(unused, uv);
}
