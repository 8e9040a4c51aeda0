#version 460
// run: -V --target-env vulkan1.3
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer Sums { float sums[]; };
void main() {
    coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> sum; // error: only in a stage that has one
    coopMatStore(sum, sums, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
