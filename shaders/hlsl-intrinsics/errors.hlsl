// run: dxc -T ps_6_0
struct Plain { float value; };

float4 main(float4 v : V, float2x3 m : M) : SV_Target {
    Plain plain;
    sin(plain);  // error: takes numbers
    sin(1, 2);  // error: takes 1 argument
    cross(v.xy, v.xy);  // error: 3 components
    length(m);  // error: scalars and vectors
    determinant(v);  // error: takes a matrix
    transpose(v);  // error: takes a matrix
    sincos(v.x, 1, v.y);  // error: cannot be changed
    noise(v);  // error: no counterpart
    printf(v);  // error: is a string
    vk::ReadClock(vk::WorkgroupScope);  // error: scope
    return v;
}
