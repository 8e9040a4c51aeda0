#version 450
// run: -V --target-env vulkan1.1
// check: OpSwitch
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { int16_t kind; int result; };
void main() {
    switch (kind) { case 1: result = 2; }
}
