// run: dxc -T ps_6_6 -fspv-target-env=vulkan1.2 -fvk-use-dx-position-w
// check: OpDecorate %in_var_ID Flat
// check: OpDecorate %in_var_UV Centroid
// check: OpDecorate %in_var_UV NoPerspective
// check: OpDecorate %in_var_CORNER PerVertexKHR
// check: OpExtInst * InterpolateAtOffset %in_var_UV
// check: OpExtInst * InterpolateAtSample %in_var_COLOR
// check: BuiltIn BaryCoordKHR
// check: BuiltIn SampleId
// check: BuiltIn SampleMask
// check: OpDecorate %out_var_SV_Target1 Index 1
// check: OpExecutionMode %main DepthLess
// check: OpExecutionMode %main StencilRefReplacingEXT
// check: OpExecutionMode %main EarlyFragmentTests
// check: OpFDiv %float %float_1
struct Input {
    float4 position : SV_Position;
    noperspective centroid float2 uv : UV;
    float4 color : COLOR;
    int id : ID;
    nointerpolation float3 corner : CORNER;
};
struct Output {
    [[vk::location(0), vk::index(0)]] float4 color : SV_Target0;
    [[vk::location(0), vk::index(1)]] float4 weight : SV_Target1;
    float depth : SV_DepthLessEqual;
    uint stencil : SV_StencilRef;
    uint coverage : SV_Coverage;
};

float2 red_and_green(float4 color, uint which) { return EvaluateAttributeAtSample(color.rg, which); }

[earlydepthstencil]
Output main(Input input, float3 weights : SV_Barycentrics, uint unused : SV_SampleIndex) {
    Output output = (Output)input.position.w;
    output.color = float4(EvaluateAttributeSnapped(input.uv, int2(-8, 7)), red_and_green(input.color, input.id));
    output.weight.rgb = GetAttributeAtVertex(input.corner, 2) * weights + input.corner;
    return output;
}
