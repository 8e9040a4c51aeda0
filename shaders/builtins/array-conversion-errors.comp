// run: --target-env vulkan1.3
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_QCOM_cooperative_matrix_conversion : require

void main() {
    coopmat<float16_t, gl_ScopeSubgroup, 64, 16, gl_MatrixUseA> matrix;
    float16_t row[16], part[8];
    uint words[8];
    double wide[4];
    vectorToCoopmatQCOM(row, matrix);
    coopmatToVectorQCOM(matrix, words);
    vectorToCoopmatQCOM(part, matrix); // error: 16 elements
    coopmatToVectorQCOM(matrix, wide); // error: the matrix's components
    bitcastQCOM(row, wide); // error: needs arrays of
}
