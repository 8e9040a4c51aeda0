// run: dxc -T ps_6_0
static uniform float both;  // error: exclude each other
nointerpolation float flat;  // error: a global variable cannot be `nointerpolation`
globallycoherent Texture2D coherent;  // error: writable resource
row_major float4 row;  // error: only a matrix
typedef row_major float2x2 Rows;
column_major Rows columns;  // error: other order
struct Varying { nointerpolation centroid float a; };  // error: exclude each other
struct Constant { const float a; };  // error: a member cannot be `const`
struct First { int a; }; struct Second { int b; };
struct Both : First, Second {};  // error: only one base
void parameter(out uniform float a) { a = 0; }  // error: exclude each other
uniform void function() {}  // error: a function cannot be `uniform`

RWBuffer<int> wrong : register(t0);  // error: register `t`
cbuffer Wrong : register(t1) { float member; };  // error: register `t`
Texture2D twice : register(t2) : register(t3);  // error: two registers
float packed : packoffset(c0);  // error: packoffset
float defaulted = missing;  // error: no variable named
cbuffer Defaults { float2 pair = { 1, 2, 3 }; };  // error: takes 2 components
[[vk::location(0)]] cbuffer Located { float other; };  // error: an input or output
float2 listed() { return { 1, 2 }; }  // error: list in braces
RWTexture2D untyped;  // error: element type
sampler2D legacy;  // error: DXC has no
typedef float2 half;  // error: built-in type
typedef float float32_t;
static float rounded[2.0];  // error: must be an integer

[[vk::binding(0)]] float loose;  // error: a global resource
[[vk::location(0)]] float located;  // error: an input or output
[[vk::counter_binding(1)]] Texture2D uncounted;  // error: counter
[[vk::image_format("rgba8")]] Texture2D sampled;  // error: writable texture
[[vk::binding(0, 1, 2)]] Texture2D three;  // error: 1 to 2 numbers
[numthreads(1, 1, 1)] float threads;  // error: cannot stand here
[numthreads(1)] void few() {}  // error: 3 numbers
[domain("triangle")] void domain() {}  // error: "tri"

void main() {
    uniform float local;  // error: a local variable cannot be `uniform`
    float named : NAME;  // error: semantic
    float line;  // error: keyword
    [loop] [unroll] for (int i = 0; i < 2; i++) {}  // error: contradicts
}
