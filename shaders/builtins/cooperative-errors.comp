#version 450
// run: -V -C --target-env vulkan1.3
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(binding = 0) buffer Data { float data[]; };

float add(float a, float b) { return a + b; }
float negate(const in float a) { return -a; }

void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA> a;
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b;
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sum;
    float local[256];
    coopMatLoad(a, local, 0, 8, gl_CooperativeMatrixLayoutRowMajor); // error: storage block
    sum = coopMatMulAdd(a, b, sum); // error: M×K
    sum = coopMatMulAdd(b, b, sum); // error: in that order
    coopMatReduceNV(sum, sum, gl_CooperativeMatrixReduceRowNV, add); // error: `const in`
    coopMatPerElementNV(sum, sum, negate); // error: the row, the column
    setTensorLayoutDimensionNV(createTensorLayoutNV(2), 8); // error: 2 numbers
    subgroupClusteredAdd(data[0], 3); // error: power of two
}
