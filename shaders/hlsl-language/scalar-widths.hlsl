// run: dxc -T ps_6_0
// Literals take the type of what they meet, so nothing here needs 64 bits.
// check: RelaxedPrecision
// check-not: Float64
// check-not: Int64
// check-not: Float16
float4 main(min16float4 color : COLOR, nointerpolation uint mode : MODE) : SV_Target {
    half weight = (mode > 1 ? 0.25 : 0.5) * 2;
    1 + 2.0;
    return color * 0.5 + weight + (1 << mode) + (mode ? 1 : 2).xxxx;
}
