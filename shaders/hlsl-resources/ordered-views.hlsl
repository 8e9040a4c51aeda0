// run: dxc -T ps_6_0
// check: OpExecutionMode %main PixelInterlockOrderedEXT
// check: OpBeginInvocationInterlockEXT
// check: OpDecorate %blended Coherent
RasterizerOrderedTexture2D<float4> blended;

void main(float4 position : SV_Position, float4 color : COLOR) {
    blended[position.xy] = lerp(blended[position.xy], color, color.a);
}
