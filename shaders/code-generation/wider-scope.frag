#version 450
// run: -V --target-env vulkan1.2
// check: OpLoad * MakePointerVisible* %uint_5
// This stage has no workgroup, so the access takes the next wider scope, the queue family.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) workgroupcoherent buffer Data { float value; };
layout(location = 0) out float color;
void main() { color = value; }
