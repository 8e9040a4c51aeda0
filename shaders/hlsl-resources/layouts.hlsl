// run: dxc -T vs_6_0 -Od
// val: --scalar-block-layout
// check: OpMemberDecorate %Constants 1 Offset 4
// check: OpMemberDecorate %Constants 3 Offset 48
// check: OpMemberDecorate %Constants 5 Offset 64
// check: OpDecorate * ArrayStride 16
// run: dxc -T vs_6_0 -Od -fvk-use-gl-layout
// check: OpMemberDecorate %Constants 1 Offset 16
// check: OpMemberDecorate %Constants 3 Offset 64
// run: dxc -T vs_6_0 -Od -fvk-use-dx-layout
// val: --scalar-block-layout
// check: OpMemberDecorate %Constants 3 Offset 36
// check: OpMemberDecorate %Constants 4 Offset 48
// check: OpMemberDecorate %Constants 5 Offset 84
// check: OpMemberDecorate %Constants 6 Offset 96
// check: OpMemberDecorate %Constants 7 Offset 136
// check: OpDecorate * ArrayStride 12
// run: dxc -T vs_6_0 -Od -fvk-use-scalar-layout
// val: --scalar-block-layout
// check: OpMemberDecorate %Constants 3 Offset 24
// check: OpDecorate * ArrayStride 12
cbuffer Constants {
    float first;
    float3 packed;
    float spread[2];
    float after_array;
    float1x3 one_row;
    float after_row;
    int2x3 integers;
    float last;
};
StructuredBuffer<float3> points;

float4 main(uint id : SV_VertexID) : SV_Position {
    return float4(points[id] + packed + one_row[0] + integers[id], last);
}
