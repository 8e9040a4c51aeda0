#version 460
#extension GL_EXT_buffer_reference : require
// run: -V --target-env vulkan1.2
// An address's block shares an array type with a member that follows the address. It must be defined before either use.
layout(buffer_reference) buffer Leaf { uint pair[2]; };
layout(buffer_reference) buffer Branch { Leaf leaves[]; };
layout(push_constant) uniform Root {
    Branch branch;
    uint pair[2];
};
void main() { branch.leaves[0].pair = pair; }
