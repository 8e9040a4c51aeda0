#version 460
// run: -V --target-env vulkan1.3
// check: OpDecorate %resource_heap BuiltIn ResourceHeapEXT
// check: OpDecorate %sampler_heap BuiltIn SamplerHeapEXT
// check: ArrayStrideIdEXT %uint_64
// check: OpConstantSizeOfEXT
// check: OpBufferPointerEXT
// check: OpUntypedImageTexelPointerEXT
// check: OpArrayLength
// check-not: Binding
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_structured_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(push_constant) uniform Push { uint scene; uint slot; } push;
layout(descriptor_heap, descriptor_stride = 64) buffer Results { vec4 values[]; } results[];
layout(descriptor_heap, r32ui) uniform uimage2D counts[];
layout(descriptor_heap) uniform sampler samplers[];
layout(buffer_type) uniform Factors { vec4 tint; };
struct Material { float gain; texture2D albedo; Factors factors; };
layout(heap_offset = push.scene) resourceheap Scene { uint count; Material materials[]; } scene;

vec4 lookUp(texture2D image) { return textureLod(sampler2D(image, samplers[0]), vec2(0.5), 0.0); }

void main() {
    uint last = scene.count - 1;
    vec4 color = lookUp(scene.materials[last].albedo) * scene.materials[last].factors.tint;
    results[push.slot].values[results[push.slot].values.length() - 1] = color * scene.materials[last].gain;
    imageAtomicAdd(counts[push.slot], ivec2(0), 1u);
}
