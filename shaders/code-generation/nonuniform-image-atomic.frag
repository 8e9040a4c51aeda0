#version 450
// run: -V --target-env vulkan1.2
// check: OpImageTexelPointer
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0, r32ui) uniform uimage2D counters[];
layout(location = 0) flat in int which;

void main() {
    imageAtomicAdd(counters[nonuniformEXT(3)], ivec2(0), 1);
    imageAtomicAdd(nonuniformEXT(counters[which]), ivec2(0), 1);
}
