// run: dxc -T ps_6_0
Texture2D first, second;
SamplerState state;

float4 main(float2 uv : UV, nointerpolation int2 shift : SHIFT) : SV_Target {
    Texture2D either = first, never;
    if (uv.x > 0.5) either = second;
    float4 color = either.Sample(state, uv); // error: decided at run time
    color += never.Sample(state, uv); // error: has not been assigned
    color += first.Sample(state, uv, shift); // error: must be a constant
    Texture2D previous = first;
    for (int i = 0; i < shift.x; ++i) {
        color += previous.Sample(state, uv); // error: decided at run time
        previous = second;
    }
    return color + first.Gather(state, uv, shift);
}
