// run: dxc -T ps_6_0
struct Apple { float size; }; struct Pear { float size; };
Texture2D image;
SamplerState plain;
SamplerComparisonState comparing;
RWStructuredBuffer<uint> counts;
RWByteAddressBuffer bytes;
void either(int value) {} void either(uint value) {}
void cut(float2 value) {} void cut(float3 value) {}
void fill(out float2 value) { value = 0; }

void main(float4 v : V, float2x2 m : M) {
    int whole[2] = { 1, 2 };
    min16int narrow = v.x;
    Pear pear = (Apple)0;  // error: cannot become
    float real[2] = whole;  // error: cannot become
    v = float4(1);  // error: takes 4 components
    v = { 1, 2, 3, 4 };  // error: list in braces
    whole[v.xy];  // error: a scalar is needed
    image[v.xyz];  // error: 2 components
    m._m00_11;  // error: swizzle
    narrow / narrow;  // error: minimum precision
    either(1);  // error: equally well
    cut(v);  // error: equally well
    fill(v);  // error: cannot fill

    asuint(v.x > 0);  // error: 32 bits
    max(m, v);  // error: shape
    dot((float1x4)v, v);  // error: scalars and vectors
    fma(v, v, v);  // error: doubles
    WaveActiveBitOr(v.x);  // error: integers
    WaveReadLaneAt(v.x, v.xy);  // error: a scalar
    sin<float>(v.x);  // error: no template arguments
    saturated(v);  // error: did you mean `saturate`
    InterlockedExchange(counts[0], 1);  // error: takes 3 arguments
    InterlockedAdd(counts[0], v);  // error: a scalar is needed
    image.Sample(comparing, v.xy);  // error: only a comparison
    image.SampleLevel(plain, v.xy, v);  // error: a scalar is needed
    bytes.Load2<float>(0);  // error: template arguments
}
