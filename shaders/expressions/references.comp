#version 450
// run: -V --target-env vulkan1.2
// check: OpConstant %uint64 32
// check: OpConstant %uint64 4160
// check: OpSDiv %int64
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// 20 bytes, rounded up to the alignment.
layout(buffer_reference, buffer_reference_align = 16) buffer Node { vec4 value; int rank; };
layout(push_constant) uniform Nodes { Node first; Node last; };

const uint64_t stride = uint64_t(Node(0ul) + 1);
shared int bytes[int(stride)];

void main() {
    Node node = first;
    node += int(last - first) / 2;
    node[-1].rank = bytes.length() + (Node(4096ul) + 2).rank;
}
