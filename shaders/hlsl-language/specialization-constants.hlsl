// run: dxc -T cs_6_0
// check: OpDecorate * SpecId 7
// check: OpSpecConstantOp %int IMul
// check: OpLoopMerge * Unroll
[[vk::constant_id(7)]] const int TAPS = 3;
static const int SAMPLES = TAPS * 2;
groupshared float weights[SAMPLES];
RWBuffer<float> results;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    [unroll] for (int i = 0; i < SAMPLES; i++) weights[i] = i;
    results[0] = weights[id.x];
}
