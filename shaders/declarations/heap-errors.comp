#version 460
// run: -V -C
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_structured_descriptor_heap : require
layout(descriptor_heap) uniform texture2D single; // error: does not describe a descriptor heap
layout(descriptor_heap, descriptor_stride = 24) uniform texture2D uneven[]; // error: power of 2
layout(descriptor_heap) uniform sampler2D combined[]; // error: does not describe a descriptor heap
layout(buffer_type) buffer Open { uint early[]; uint last; }; // error: needs a size
uint computed;
layout(heap_offset = computed) resourceheap Moving { uint a; } moving; // error: a heap offset
resourceheap Resources { sampler wrong; } resources; // error: cannot hold
samplerheap Samplers { texture2D wrong; } samplers; // error: cannot hold
layout(buffer_type) buffer Data { uint b; };
Data outside; // error: cannot have the type
void main() {}
