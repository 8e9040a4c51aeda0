// run: dxc -T cs_6_0
// What compiles under glslang's conventions, and not under DXC's.
namespace space { struct Inner { int value; }; }
struct Defaulted { int value = 5; };  // error: only a `static` member
struct Derived : Unknown { int value; };  // error: no type named `Unknown`
int sum(int2 pair) { return pair.x + pair.y; }

[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
    bool flag = index;
    float4 v = index;
    float4x4 m = index;
    flag++;  // error: a boolean cannot be incremented
    flag = flag ^^ true;  // error: expected an expression
    index |= v.x;  // error: takes integers
    v = v * m;  // error: do not go together
    if (m == 1) {}  // error: must be a scalar
    m = (float4x4)(float2x2)v;  // error: cannot be cast
    float open[];  // error: needs a length
    float3 cut = float3(v.xy, v.zw);  // error: takes 3 components
    v.xx = 1;  // error: names a component twice
    v = v.stpq;  // error: letters xyzw
    sum({1, 2});  // error: can only initialize
    groupshared float shared_here;  // error: cannot be `groupshared`
    cbuffer Here { float inside; }  // error: cannot be declared in a function
    Inner inner;  // error: no type named `Inner`
}
