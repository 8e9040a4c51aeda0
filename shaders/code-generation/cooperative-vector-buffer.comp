#version 450
// run: -V
// check: OpVariable * StorageBuffer
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Sums { float16_t sums[]; };
void main() { coopVecReduceSumAccumulateNV(coopvecNV<float16_t, 8>(1.0), sums, 0); }
