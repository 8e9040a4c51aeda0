// run: dxc -T vs_6_0
float slope(float x) {
    return ddx(x); // error: derivatives
}

float4 main(float4 position : POSITION) : SV_Position {
    return position * slope(position.x);
}
