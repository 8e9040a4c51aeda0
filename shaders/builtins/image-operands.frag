#version 450
// run: -V --target-env vulkan1.2
// check: OpImageSampleProjDrefImplicitLod * Bias|ConstOffset
// check: OpImageSampleExplicitLod * Grad|MinLod|ZeroExtend
// check: OpImageSparseDrefGather * ConstOffsets
// check: OpImageFetch * Sample|SignExtend
// check: OpImageWrite * MakeTexelAvailable|NonPrivateTexel
// check: OpImageRead * MakeTexelVisible|NonPrivateTexel
// check: OpTypeImage %float SubpassData
// check: OpExtInst %v4float * InterpolateAtSample %shade
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2DShadow depths;
layout(binding = 1) uniform usampler2DArray layers;
layout(binding = 2) uniform isampler2DMS samples;
layout(binding = 3, r32f) devicecoherent uniform image2D image;
layout(binding = 4, input_attachment_index = 0) uniform subpassInput earlier;

void main() {
    const ivec2 offsets[] = {ivec2(0), ivec2(1), ivec2(2), ivec2(3)};
    if (!sparseTexelsResidentARB(sparseTextureGatherOffsetsARB(depths, shade.xy, 0.5, offsets, color)))
        color = subpassLoad(earlier);
    color += textureProjOffset(depths, shade, ivec2(1), 0.5);
    color += textureGradClampARB(layers, shade.xyz, shade.xy, shade.zw, 1.0);
    color += texelFetch(samples, ivec2(0), 3);
    color.xy += interpolateAtSample(shade.wz, 1);
    imageStore(image, ivec2(0), imageLoad(image, ivec2(1)));
}
