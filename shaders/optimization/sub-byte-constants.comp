#version 450
// run: -V -O --target-env vulkan1.3
// check: OpConstantComposite %v2float %float_0_5 %float_1
#extension GL_EXT_float_e2m1 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Results { vec2 pair; };
void main() {
    uint8_t bits = uint8_t(0x21);
    pair = vec2(unpackFloat2xfe2m1EXT(bits));
}
