#version 450
// run: -V --target-env vulkan1.3
// check: OpExecutionModeId %main LocalSizeId
// check: OpCapability CooperativeMatrixConversionsNV
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { float values[]; };

void main() {
    coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> sum = coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator>(1.0);
    coopMatStore(coopmat<float16_t, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseA>(sum), values, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
