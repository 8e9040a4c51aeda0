#version 450
// run: -V
// check: OpCapability StorageBuffer16BitAccess
// check-not: OpCapability Float16
// check-not: OpCapability Int16
#extension GL_EXT_shader_16bit_storage : require
#pragma use_storage_buffer
layout(binding = 0) buffer Data { float16_t level; f16vec2 pair; uint16_t count; };

void main() {
    pair = f16vec2(vec2(float(level)) * 2.0);
    level = float16_t(1);
    count = uint16_t(uint(count) + 1);
}
