// Once a global structure holds resources, DXC leaves a number free for each element of every array.
// run: dxc -T ps_6_0 -Od
// check: OpDecorate %maps Binding 0
// check: OpDecorate %layers_colors Binding 6
// check: OpDecorate %layers_filter Binding 8
// check: OpDecorate %placed_colors Binding 20
// check: OpDecorate %placed_filter Binding 22
struct Layers { Texture2D colors[2]; SamplerState filter; };
Texture2D maps[2][3];
Layers layers;
[[vk::binding(20)]] Layers placed;

float4 main(float2 uv : TEXCOORD) : SV_Target { return layers.colors[1].Sample(placed.filter, uv); }
