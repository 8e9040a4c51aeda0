// run: dxc -T vs_6_0 -Od
// val: --relax-block-layout
// check: OpMemberDecorate %Packed 0 Offset 36
// check: OpMemberDecorate %Packed 1 Offset 0
// check: OpMemberDecorate %_Globals 0 Offset 48
// check: OpMemberDecorate %_Globals 1 Offset 32
// check: OpMemberDecorate %Pushed* 0 Offset 64
// check: OpVariable * PushConstant
cbuffer Packed {
    float3 direction : packoffset(c2.y);
    float4 color : packoffset(c0);
};
float floating;
float4 pinned : register(c2);
struct Pushed { [[vk::offset(64)]] float scale; };
[[vk::push_constant]] Pushed pushed;

float4 main() : SV_Position { return (color + direction.x + floating + pinned) * pushed.scale; }
