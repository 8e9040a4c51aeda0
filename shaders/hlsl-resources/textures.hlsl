// run: dxc -T ps_6_7 -Od -fspv-target-env=vulkan1.1
// check: OpImageSampleImplicitLod * Bias|ConstOffset|MinLod
// check: OpImageSparseSampleExplicitLod * Grad
// check: OpImageSampleDrefExplicitLod * Lod %float_0
// check: OpImageSparseDrefGather
// check: OpImageGather * ConstOffsets
// check: OpImageSparseGather * Offset
// check: OpImageFetch * Sample
// check: OpImageQueryLod
// check: OpImageQueryLevels
// check: OpImageQuerySamples
// check: OpImageWrite * Sample
// check: OpTypeImage %float 2D 0 0 0 2 Rgba8
// check: OpTypeImage %uint Buffer 0 0 0 2 R32ui
// check: OpImageTexelPointer
// check: OpDecorate %previous InputAttachmentIndex 1
struct Split { float2 first; float second; };
Texture1DArray<float2> strips;
Texture2D plain;
Texture2D<Split> split;
Texture3D<int> volume;
TextureCubeArray<float> shadows;
Texture2DMS<float4, 4> multi;
RWTexture2DMS<float4> writable_multi;
[[vk::image_format("rgba8")]] RWTexture2D<unorm float3> target;
RWBuffer<uint> tally;
[[vk::input_attachment_index(1)]] SubpassInput previous;
SamplerState smooth;
SamplerComparisonState compare;

float4 brighten(RWTexture2D<float3> image, uint2 at) { return (image[at].gb *= 2).xyxy; }

float4 main(float4 at : AT, int2 step : STEP) : SV_Target {
    uint status, width, height, levels, samples;
    float4 sum = plain.SampleBias(smooth, at.xy, 1, int2(1, -1), 2);
    sum.xy += strips.SampleGrad(smooth, at.xy, 0.5, 0.25, 3, 1, status);
    sum += shadows.SampleCmpLevelZero(compare, at, 0.5) + shadows.GatherCmp(compare, at, 0.5, status);
    sum += plain.GatherBlue(smooth, at.xy, int2(0, 0), int2(1, 0), int2(2, 0), int2(3, 0));
    sum += plain.GatherAlpha(smooth, at.xy, step, -step, step * 2, 0, status);
    sum += split.Sample(smooth, at.xy).second + volume.Load(int4(step, 0, 1), step.xyx) + volume.mips[2][step.xxy];
    sum += multi.sample[3][step] + multi.GetSamplePosition(step.x).xyxy + previous.SubpassLoad();
    sum += plain.CalculateLevelOfDetailUnclamped(smooth, at.xy) + brighten(target, step);
    plain.GetDimensions(1, width, height, levels);
    multi.GetDimensions(width, height, samples);
    writable_multi.sample[1][step] = sum;
    InterlockedMax(tally[0], levels + samples);
    return CheckAccessFullyMapped(status) ? sum : 0;
}
