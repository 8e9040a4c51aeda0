#version 460
// run: -V --target-env vulkan1.3
// check: OpDecorate %source NonWritable
// check: OpDecorate %result NonReadable
#extension GL_ARM_tensors : require
layout(binding = 0) readonly uniform tensorARM<int, 1> source;
layout(binding = 1) writeonly uniform tensorARM<int, 1> result;

void main() {
    int value;
    tensorReadARM(source, uint[](0), value);
    tensorWriteARM(result, uint[](0), value);
}
