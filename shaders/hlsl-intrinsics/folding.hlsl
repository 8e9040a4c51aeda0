// run: dxc -T cs_6_6
// check-not: OpExtInst %
static_assert(max(3, 4) == 4 && clamp(9u, 1u, 5u) == 5 && abs(-2) == 2 && sign(-0.5) == -1, "arithmetic");
static_assert(countbits(0xf0f0u) == 8 && firstbithigh(0x100u) == 8 && reversebits(1u) == 0x80000000u, "bits");
static_assert(asuint(1.0) == 0x3f800000 && asuint(0xffffffff) == 0xffffffffu && f32tof16(1.0) == 0x3c00, "casts");
static_assert(dot(int3(1, 2, 3), int3(4, 5, 6)) == 32 && length(float2(3, 4)) == 5, "vectors");
static_assert(all(mul(float2x2(1, 2, 3, 4), float2(1, 0)) == float2(1, 3)), "a vector on the right is a column");
static_assert(all(mul(int2(1, 0), int2x2(1, 2, 3, 4)) == int2(1, 2)), "a vector on the left is a row");
static_assert(transpose(float2x3(1, 2, 3, 4, 5, 6))[2][1] == 6 && determinant(float2x2(1, 2, 3, 4)) == -2, "matrices");
static_assert(fmod(-5.5, 2.0) == -1.5 && round(2.5) == 2 && smoothstep(2.0, 0.0, 0.5) == 0.84375, "edges");

[numthreads(min(64, 32), 1, 1)]
void main() {}
