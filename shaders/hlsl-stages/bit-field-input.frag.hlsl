// run: dxc -spirv -T ps_6_0
// check: OpBitFieldUExtract
struct Input {
    float4 color : COLOR;
    nointerpolation bool lit : FLAGS : 1;
};
float4 main(Input input) : SV_Target { return input.lit ? input.color : 0; }
