#version 450
// run: -V
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { float16_t level; f16vec2 pair; };

void main() {
    level = level + level; // error: GL_EXT_shader_explicit_arithmetic_types_float16
    pair = pair.yx; // error: swizzle
    int whole = int(level); // error: no direct conversion
}
