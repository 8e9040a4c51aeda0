// run: dxc -T cs_6_0
struct Light { float3 direction; float power; };
float exposure;
static const int LIMIT = 4;

[numthreads(1, 1, 1)]
void main() {
    float3 color = 1;
    float2x2 m = 0;
    Light light = (Light)0;
    float4 wide = color;  // error: `float3` cannot become `float4`
    float2 narrow = color;  // warning: `float3` is cut down to `float2`
    colour.x = 1;  // error: no variable named `colour`
    light.powr = 1;  // error: no member named `powr`
    color.xx = 1;  // error: names a component twice
    color.w = 1;  // error: goes past its end
    color.xg = 1;  // error: the letters xyzw
    m._m02 = 1;  // error: goes past its end
    color[3] = 1;  // error: the index 3 is outside `float3`
    exposure = 2;  // error: it is a uniform
    LIMIT++;  // error: it is constant
    color + 1 = 2;  // error: not a variable
    color = float3(1, 2);  // error: takes 3 components, but is given 2
    color = color << 1;  // error: takes integers
    color = color + m;  // error: do not go together
    color = (float3)light + (Light)color;  // error: cannot be cast
    if (color) {}  // error: must be a scalar
    bool3 both = color && color;  // error: takes only scalars
    color = color ? 1 : 2;  // error: must be a scalar
    color = mix(color, color, 0.5);  // error: no function named `mix`
    float16_t small = 1;  // error: needs -enable-16bit-types
    float pair[2] = {1, 2};
    if (LIMIT < 2) pair[2] = 0;  // warning: the index 2 is outside `float[2]`
    [unrol] for (;;) {}  // warning: did you mean `unroll`
}
