// run: dxc -T ps_6_9
typedef vector<float, 8> Eight;
struct Holder { Eight values; };
cbuffer Constants { Holder holder; };  // error: constant buffer
ConstantBuffer<Holder> whole;  // error: more than four
Buffer<Eight> typed;  // error: one to four
static vector<float, 1025> longest;  // error: 1024

float4 main(Eight input : A) : SV_Target {  // error: input or output
    Eight v = 0;
    v.x;  // error: no member
    v[8];  // error: outside
    v + float4(1, 2, 3, 4);  // error: long vector
    normalize(v);  // error: at most four
    if (v) {}  // error: must be a scalar
    slice<6, 3>(v);  // error: past the end
    Eight more = float4(1, 2, 3, 4);  // error: cannot become
    return 0;
}
