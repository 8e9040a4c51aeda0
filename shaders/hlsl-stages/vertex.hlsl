// run: dxc -T vs_6_8 -fspv-target-env=vulkan1.2 -Od
// check: OpDecorate %in_var_POSITION Location 0
// check: OpDecorate %in_var_WORLD Location 1
// check: OpDecorate %in_var_TINT Location 5
// check: OpDecorate %in_var_SCALE Location 6
// check: OpDecorate %out_var_TEXCOORD2 Location 0
// check: OpDecorate %out_var_TEXCOORD3 Location 1
// check: OpDecorate %out_var_FLAG Location 9
// check: OpTypeArray %float %uint_3
// check: BuiltIn ClipDistance
// check: BuiltIn Layer
// check: BuiltIn PointSize
// check: BuiltIn BaseVertex
// check: OpDecorate %gl_Position Invariant
struct Maps { float2 color; float2 light; };
struct Output {
    precise float4 position : SV_Position;
    float later : SV_ClipDistance1;
    float2 earlier : SV_ClipDistance0;
    Maps maps : TEXCOORD2;
    [[vk::location(9)]] bool flag : FLAG;
    uint layer : SV_RenderTargetArrayIndex;
    [[vk::builtin("PointSize")]] float size : PSIZE;
};

Output main(float4 position : POSITION, float4x4 world : WORLD, float tint : TINT, int base : SV_StartVertexLocation, uniform float scale : SCALE) {
    Output output = (Output)tint;
    output.position = mul(position, world) * scale + base;
    return output;
}
