#version 450
// run: -V --target-env vulkan1.3
// check: OpTypeFloat 4
// check: OpConstant * !0x7
// check: OpConstant * !0x80
// check: OpFConvert
#extension GL_EXT_float_e2m1 : require
#extension GL_EXT_float_ue8m0 : require
layout(binding = 0) buffer Results { float largest; float scale; };
void main() {
    floate2m1_t clamped = 10.0fe2m1;
    floatue8m0_t truncated = floatue8m0_t(3.9);
    largest = clamped;
    scale = float(truncated);
}
