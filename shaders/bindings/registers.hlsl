// run: dxc -T ps_6_0 -fvk-t-shift 10 all -fvk-t-shift 20 1 -fvk-bind-globals 7 3
// check: OpDecorate %shifted Binding 11
// check: OpDecorate %spaced DescriptorSet 1
// check: OpDecorate %spaced Binding 22
// check: OpDecorate %pinned Binding 5
// check: OpDecorate %lookup Binding 0
// check: OpDecorate %free Binding 1
// check: OpDecorate * Binding 7
// run: -V -D -S frag -e main --hlsl-iomap --amb --stb 10 --ssb 30
// check: OpDecorate %shifted Binding 11
// check: OpDecorate %free Binding 10
// check: OpDecorate %pinned Binding 15
// check: OpDecorate %lookup Binding 30
Texture2D free;
Texture2D shifted : register(t1);
Texture2D spaced : register(t2, space1);
[[vk::binding(5)]] Texture2D pinned;
SamplerState lookup : register(s0);
float2 uv;
float4 main() : SV_Target {
    return free.Sample(lookup, uv) + shifted.Sample(lookup, uv) + spaced.Sample(lookup, uv) + pinned.Sample(lookup, uv);
}
