#version 450
// run: -V --target-env vulkan1.2
// check: OpDecorate %single Aliased
// check-not: OpDecorate %pair Aliased
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node { int value; };
layout(push_constant) uniform Push { Node nodes[2]; };

int sum(const in Node pair[2], const in Node single) { return pair[0].value + pair[1].value + single.value; }
void main() { nodes[0].value = sum(nodes, nodes[1]); }
