#version 450
// A uniform index needs a capability for these kinds of array, and a constant one needs none.
// run: -V --target-env vulkan1.1
// check: OpCapability InputAttachmentArrayDynamicIndexing
// check: OpCapability UniformTexelBufferArrayDynamicIndexing
// check: OpExtension "SPV_EXT_descriptor_indexing"
// check-not: StorageTexelBufferArrayDynamicIndexing
// check-not: NonUniformIndexing
// check-not: SPV_KHR_shader_ballot
#extension GL_KHR_shader_subgroup_ballot : require
layout(input_attachment_index = 0, binding = 0) uniform subpassInput inputs[2];
layout(binding = 1) uniform samplerBuffer fetched[2];
layout(binding = 2, r32f) readonly uniform imageBuffer loaded[2];
layout(push_constant) uniform Pushed { int index; };
layout(location = 0) out vec4 color;

void main() {
    color = subpassLoad(inputs[index]) + texelFetch(fetched[index], 0) + imageLoad(loaded[1], index) + gl_SubgroupLtMask;
}
