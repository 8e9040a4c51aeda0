// run: --target-env vulkan1.2
// check: OpStore
// check-not: NonWritable
#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference) readonly buffer Counts { uint values[]; };
layout(push_constant) uniform Arguments { Counts counts; };

void main() {
    counts.values[0] = 1; // warning: writes to what `Counts` declares `readonly`
    atomicAdd(counts.values[1], 1);
}
