// run: dxc -T ps_6_0 -fspv-flatten-resource-arrays
// check: OpDecorate %layers_0_ Binding 4
// check: OpDecorate %layers_2_ Binding 6
// check-not: OpTypeArray
Texture2D layers[3] : register(t4);
SamplerState nearest : register(s0);

float4 main(float2 uv : UV) : SV_Target {
    float4 sum = 0;
    [unroll] for (int i = 0; i < 3; i++) sum += layers[i].Sample(nearest, uv);
    return sum;
}
