#version 460
// run: -V --target-env vulkan1.3
#extension GL_ARM_tensors : require
layout(binding = 0) uniform tensorARM<int, 2> grid;

void main() {
    int cell;
    tensorReadARM(grid, uint[](1, 2), cell, gl_TensorOperandsNonTemporalARM);
    tensorReadARM(grid, uint[](1, 2), cell, 4, 11); // error: only the `gl_TensorOperands` flags
}
