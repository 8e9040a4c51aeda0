#version 460
// run: -V
// check: OpExtension "SPV_KHR_storage_buffer_storage_class"
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_structured_descriptor_heap : require
layout(buffer_type) buffer Data { uint word; };
layout(heap_offset = 0) resourceheap Heap { Data data; layout(r32f) image2D image; } heap;
void main() { imageStore(heap.image, ivec2(0), vec4(1)); }
