#version 450
// Halves that are only stored need no arithmetic, and an extension is declared only until it is core.
// run: -V
// check: OpCapability StorageBuffer16BitAccess
// check: OpExtension "SPV_KHR_16bit_storage"
// check-not: OpCapability Float16
// run: -V -O
// check-not: OpCapability Float16
// run: -V --target-env vulkan1.1
// check: OpCapability StorageBuffer16BitAccess
// check-not: OpExtension
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { float16_t small, fixed_half; float large; };

void main() {
    small = float16_t(float(small) + large);
    fixed_half = float16_t(0.5);
}
