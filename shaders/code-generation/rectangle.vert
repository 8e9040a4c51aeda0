#version 450
// run: -G
// check: OpImageSampleExplicitLod * Grad
// check-not: * Lod %
layout(binding = 0) uniform sampler2DRect heights;
layout(location = 0) in vec2 at;
void main() { gl_Position = texture(heights, at); }
