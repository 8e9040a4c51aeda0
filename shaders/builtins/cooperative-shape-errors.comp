#version 450
// run: -V -C --target-env vulkan1.3
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_null_initializer : require
layout(constant_id = 0) const int use = gl_MatrixUseA;
#define MATRIX(rows, columns, use) coopmat<float, gl_ScopeSubgroup, rows, columns, use>

float add(const in float a, const in float b) { return a + b; }
float keep(const in uint row, const in uint column, const in float value) { return value; }

void main() {
    MATRIX(16, 16, gl_MatrixUseA) a;
    MATRIX(16, 16, gl_MatrixUseB) b;
    MATRIX(16, 16, use) undecided;
    MATRIX(16, 16, gl_MatrixUseAccumulator) sum;
    MATRIX(8, 16, gl_MatrixUseAccumulator) low;
    coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> shared_sum;

    sum = coopMatMulAdd(undecided, b, sum); // error: in that order
    sum = coopMatMulAdd(a, b, sum, 0x4000); // error: only the `gl_MatrixOperands` flags
    coopMatTransposeNV(a, sum); // error: into a B matrix
    coopMatTransposeNV(b, shared_sum); // error: one scope
    coopMatReduceNV(a, sum, gl_CooperativeMatrixReduceRowNV, add); // error: on accumulators
    coopMatReduceNV(low, sum, gl_CooperativeMatrixReduceRowNV, add); // error: as many rows
    coopMatReduceNV(low, sum, gl_CooperativeMatrixReduceColumnNV, add);
    coopMatReduceNV(low, sum, gl_CooperativeMatrixReduce2x2NV, add); // error: half the rows and half the columns
    coopMatReduceNV(sum, sum, 0, add); // error: reduces rows, columns, both
    coopMatPerElementNV(low, sum, keep); // error: matrices of one type
    a = MATRIX(16, 16, gl_MatrixUseA)(sum);
    a = MATRIX(16, 16, gl_MatrixUseA)(b); // error: another scope, size or use
    sum = MATRIX(16, 16, gl_MatrixUseAccumulator)(a); // error: another scope, size or use

    tensorLayoutNV<2, 9> spelled; // error: clamp mode
    createTensorLayoutNV(2, 9); // error: clamp mode
    createTensorViewNV(2, false, 1, 1); // error: each dimension once
    tensorLayoutNV<2> zeroed = {}; // error: no null value
}
