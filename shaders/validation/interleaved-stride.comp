#version 450
// run: -V --target-env vulkan1.1
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
shared float cells[64];

void main() {
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, cells, 0, 2, gl_CooperativeMatrixLayoutRowBlockedInterleavedARM);
    coopMatLoad(tile, cells, 0, 4, gl_CooperativeMatrixLayoutColumnBlockedInterleavedARM); // error: 16 rows
    coopMatStore(tile, cells, 0, 8, gl_CooperativeMatrixLayoutRowBlockedInterleavedARM); // error: 1, 2 or 4
}
