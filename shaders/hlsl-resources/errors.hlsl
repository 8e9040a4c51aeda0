// run: dxc -T ps_6_0
struct Plain { float4 value; };
struct Holder { Texture2D inside; };
cbuffer Overlapping {
    float4 whole : packoffset(c0);
    float inside : packoffset(c0.z);  // error: overlaps
    float3 straddling : packoffset(c1.z);  // error: cannot start at byte 24
};
Texture2D<float4x4> too_wide;  // error: one to four numbers
StructuredBuffer<Holder> opaque_element;  // error: plain data
ConstantBuffer<float4> no_structure;  // error: a structure
[[vk::image_format("rgb7")]] RWTexture2D<float4> odd_format;  // error: not an image format
[[vk::push_constant]] float lone_constant;  // error: must be structures
float unbounded[];  // error: may lack a size
[[vk::image_format("r32ui")]] RWTexture2D<float> wrong_kind;  // error: holds integers
struct Empty {};
StructuredBuffer<Empty> no_stride;  // error: at least one number
struct Shifted { [[vk::offset(2)]] float value; };  // error: cannot start at byte 2
StructuredBuffer<Shifted> shifted;
Texture2D plain;
Texture3D volume;
TextureCube cube;
StructuredBuffer<Plain> read_only;
RWByteAddressBuffer raw;
RWTexture2D<uint4> wide_texels;
RWTexture2D<float> float_texels;
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> feedback;  // error: no sampler feedback
SamplerState smooth;
SamplerComparisonState compare;

float4 main(float3 at : AT) : SV_Target {
    uint local;
    plain.SampleCmp(smooth, at.xy, 0);  // error: SamplerComparisonState
    plain.GatherCmpGreen(compare, at.xy, 0);  // error: only the red channel
    plain.Sample(smooth);  // error: arguments
    plain.Gather(smooth, at.xy, 0, 0, 0);  // error: arguments
    volume.Gather(smooth, at);  // error: no method `Gather`
    cube[at];  // error: cannot be indexed
    plain.sample[0];  // error: no member `sample`
    plain[at.xy] = 0;  // error: cannot be changed
    read_only[0].value = 0;  // error: cannot be changed
    read_only.IncrementCounter();  // error: no method
    raw.Load(0, local);  // error: no residency status
    raw.Load<Holder>(0);  // error: plain values at once
    InterlockedCompareStoreFloatBitwise(float_texels[at.xy], 0, 1);  // error: part of a buffer
    InterlockedCompareStore(float_texels[at.xy], 0, 1);  // error: cannot work on
    InterlockedAdd(local, 1);  // error: groupshared
    InterlockedAdd(wide_texels[at.xy].x, 1);  // error: one component
    return 0;
}
