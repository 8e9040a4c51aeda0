#version 460
// run: -V --target-env vulkan1.2
// The stage's scopes bind inline SPIR-V as they bind the built-in functions.
#pragma use_vulkan_memory_model
#extension GL_EXT_spirv_intrinsics : require
layout(binding = 0) buffer Data { uint count; };
spirv_instruction(id = 232) uint increment(spirv_by_reference uint counter, uint scope, uint semantics);
const uint workgroup = 2, shader_call = 6;
void main() {
    increment(count, workgroup, 0); // error: scope of a workgroup
    increment(count, shader_call, 0); // error: scope of a shader call
}
