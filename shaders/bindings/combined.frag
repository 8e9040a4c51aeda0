#version 450
// run: -V --auto-sampled-textures
// check: OpTypeSampledImage
// check-not: OpSampledImage
// check-not: OpTypeSampler
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform texture2D images[2];
layout(binding = 1) uniform texture2D depths;
layout(binding = 2) uniform sampler lookup;
layout(location = 0) out vec4 color;
vec4 at(texture2D image, vec2 uv) { return texture(sampler2D(image, lookup), uv) + texelFetch(image, ivec2(uv), 0); }
void main() {
    color = at(images[1], gl_FragCoord.xy);
    color.a = texture(sampler2DShadow(depths, lookup), gl_FragCoord.xyz) + textureSize(sampler2DShadow(depths, lookup), 0).x;
}
