// run: dxc -spirv -T vs_6_0
// check-not: OpDPdx
// run: dxc -spirv -T vs_6_0 -Od
// run: dxc -spirv -T vs_6_0 -O3
float4 main(float4 position : POSITION) : SV_Position {
    float4 unused = ddx(position);
    return position;
}
