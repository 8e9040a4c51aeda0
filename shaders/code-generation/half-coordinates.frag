#version 450
// run: -G
// check: OpFConvert %v2float
#extension GL_AMD_gpu_shader_half_float : require
#extension GL_AMD_gpu_shader_half_float_fetch : require
layout(binding = 0) uniform f16sampler2D halves;
layout(location = 0) out vec4 color;
void main() { color = vec4(texture(halves, f16vec2(gl_FragCoord))); }
