#version 450
// run: -V --target-env vulkan1.3
// check: OpCooperativeMatrixLoadTensorNV * TensorView|DecodeFunc * %decode
// check: OpCooperativeMatrixMulAddKHR * MatrixASignedComponentsKHR|MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR|SaturatingAccumulationKHR
// check: OpCooperativeMatrixReduce* Row %larger
// check: OpCooperativeMatrixPerElementOp* %scaled* %int_3
// check: OpCooperativeVectorMatrixMulNV
// check: OpTensorReadARM * OutOfBoundsValueARM %int_7
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_NV_cooperative_vector : require
#extension GL_ARM_tensors : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint Clamp = gl_CooperativeMatrixClampModeConstantNV;
struct Packed { int scale; int8_t values[4]; };
layout(binding = 0) readonly buffer Weights { Packed blocks[]; };
layout(binding = 1) buffer Data { int words[]; };
layout(binding = 2) uniform tensorARM<int, 2> table;
layout(buffer_reference) buffer Block { Packed block; };

int8_t decode(const in Block source, const in uint block[2], const in uint within[2]) { return source.block.values[within[1]]; }
int larger(const in int a, const in int b) { return max(a, b); }
int scaled(const in uint row, const in uint column, const in int value, const in int factor) { return value * factor; }

void main() {
    tensorLayoutNV<2, Clamp> shape = createTensorLayoutNV(2, Clamp);
    shape = setTensorLayoutBlockSizeNV(setTensorLayoutDimensionNV(shape, 64, 64), 1, 4);
    tensorViewNV<2, false, 1, 0> transposed = createTensorViewNV(2, false, 1, 0);
    coopmat<int8_t, gl_ScopeWorkgroup, 16, 32, gl_MatrixUseA> a;
    coopmat<uint8_t, gl_ScopeWorkgroup, 32, 16, gl_MatrixUseB> b;
    coopmat<int, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> sum;
    coopMatLoadTensorNV(a, blocks, 0, sliceTensorLayoutNV(shape, 0, 16, 0, 32), transposed, decode);
    coopMatLoad(b, words, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
    sum = coopMatMulAdd(a, b, sum, gl_MatrixOperandsSaturatingAccumulation);
    coopMatReduceNV(sum, sum, gl_CooperativeMatrixReduceRowNV, larger);
    coopMatPerElementNV(sum, sum, scaled, 3);
    coopMatStoreTensorNV(sum, words, 0, shape);

    coopvecNV<float16_t, 8> inputs, outputs;
    const int half_floats = gl_ComponentTypeFloat16NV;
    coopVecLoadNV(inputs, words, 0);
    coopVecMatMulNV(outputs, max(inputs, outputs), half_floats, words, 64, half_floats, 8, 8, 0, false, 16);
    coopVecStoreNV(outputs, words, 0);

    tensorReadARM(table, uint[](1, 2), words[0], gl_TensorOperandsOutOfBoundsValueARM, 7);
}
