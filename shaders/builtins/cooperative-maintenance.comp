#version 450
// run: -V --target-env vulkan1.3
// check: OpExtension "SPV_EXT_cooperative_matrix_maintenance1"
// check-not: SPV_NV_cooperative_matrix2
// check: OpFConvert
// check: OpBitcast
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_cooperative_matrix_maintenance1 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint words[]; };
// A type's numbers have 32 bits in SPIR-V, whatever the constant has.
layout(constant_id = 0) const int16_t side = 16s;
#define MATRIX(scalar, use) coopmat<scalar, gl_ScopeSubgroup, side, side, use>

void main() {
    MATRIX(float, gl_MatrixUseAccumulator) sum = MATRIX(float, gl_MatrixUseAccumulator)(1.0);
    MATRIX(float16_t, gl_MatrixUseA) narrowed;
    coopMatTransposeEXT(narrowed, sum);
    coopMatStore(narrowed, words, 0, 16, gl_CooperativeMatrixLayoutRowMajor);

    MATRIX(int, gl_MatrixUseB) with_sign = MATRIX(int, gl_MatrixUseB)(-1);
    MATRIX(uint, gl_MatrixUseAccumulator) without_sign = MATRIX(uint, gl_MatrixUseAccumulator)(with_sign);
    coopMatStore(without_sign, words, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
