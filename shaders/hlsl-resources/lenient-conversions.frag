// Under glslang's conventions a texture converts to one of another element size, each sampler to the other kind,
// and a writable buffer to a read-only one.
// run: -D -V -e main --amb
// check: OpImageSampleDrefImplicitLod
Texture2D<float4> depths;
SamplerState filter;
RWStructuredBuffer<float3> offsets[2];

float3 last(StructuredBuffer<float3> list) {
    uint count, stride;
    list.GetDimensions(count, stride);
    return list[count - 1];
}

float shadow(Texture2D<float> map, SamplerComparisonState compare, float3 at) { return map.SampleCmp(compare, at.xy, at.z); }

float4 main(float3 at : AT) : SV_Target { return shadow(depths, filter, at + last(offsets[at.x])); }
