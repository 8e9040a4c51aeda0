// Under glslang's conventions a texture converts to one of another element size, and each sampler to the other kind.
// run: -D -V -e main --amb
// check: OpImageSampleDrefImplicitLod
Texture2D<float4> depths;
SamplerState filter;

float shadow(Texture2D<float> map, SamplerComparisonState compare, float3 at) { return map.SampleCmp(compare, at.xy, at.z); }

float4 main(float3 at : AT) : SV_Target { return shadow(depths, filter, at); }
