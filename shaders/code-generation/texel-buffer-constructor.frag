#version 450
// run: -V --target-env vulkan1.2
// check: OpSampledImage
// run: -V --target-env vulkan1.3
// check-not: OpSampledImage
layout(binding = 0) uniform textureBuffer texels;
layout(binding = 1) uniform sampler nearest;
layout(location = 0) out vec4 color;
void main() { color = texelFetch(samplerBuffer(texels, nearest), 3); }
