// run: -D -V -e main --hlsl-dx9-compatible --amb
// check: OpDecorate * BuiltIn FragCoord
// check: OpDecorate * BuiltIn FrontFacing
// check: OpDecorate * BuiltIn FragDepth
// check: OpDecorate %second Location 3
// check: OpImageSampleExplicitLod * Lod
// check: OpImageSampleExplicitLod * Grad
// check: OpImageSampleImplicitLod * Bias
// check: OpExtInst * Round %
// check-not: OpTypeSampler
sampler flat_map;
sampler1D ramp;
samplerCUBE sky;

float4 main(float4 at : TEXCOORD, float2 pixel : VPOS, float face : VFACE, out float4 second : COLOR3, out float depth : DEPTH) : COLOR0 {
    second = tex2Dproj(flat_map, at) + tex1Dlod(ramp, at) + texCUBEbias(sky, at);
    depth = round(pixel.x) * face;
    return tex2D(flat_map, at.xy) + tex2D(flat_map, at.xy, at.zw, at.wz);
}
