#version 450
// run: -V -C --target-env vulkan1.3
#extension GL_NV_cooperative_vector : require
layout(binding = 0) buffer Weights { float weights[]; };

void main() {
    coopvecNV<float, 0x7fffffff> huge; // error: limit of 65532 components
    coopvecNV<float, 4> source = coopvecNV<float, 4>(1.0);
    coopvecNV<double, 4> wide;
    const int f32 = gl_ComponentTypeFloat32NV, rows = gl_CooperativeVectorMatrixLayoutRowMajorNV;
    coopVecMatMulNV(wide, source, f32, weights, 0, f32, 4, 4, rows, false, 16); // error: needs a result of
    coopVecMatMulNV(source, source, f32, weights, 0, f32, 8, 4, rows, false, 16); // error: and gives M
    coopVecMatMulNV(source, source, f32, weights, 0, f32, 4, 8, rows, false, 16); // error: and gives M
    bvec4(source); // error: cannot be converted to `bool`
}
