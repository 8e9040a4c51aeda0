#version 450
// run: -V --target-env vulkan1.3
// check: OpFConvert
// check: OpConvertFToU
#extension GL_EXT_float_e2m3 : require
layout(binding = 0) buffer Result { uint whole; };
layout(constant_id = 0) const floate2m3_t scale = floate2m3_t(2);
void main() {
    floate2m3_t copy = scale;
    whole = uint(copy);
}
