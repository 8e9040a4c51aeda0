#version 450
// run: -V --target-env vulkan1.3
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

void main() {
    coopmat<float, gl_ScopeDevice, 16, 16, gl_MatrixUseA> tile; tile[0] = 1.0; // error: a subgroup or a workgroup
}
