// run: dxc -spirv -T lib_6_3 -fspv-target-env=vulkan1.2
// check: OpDecorate * Volatile
RWStructuredBuffer<uint> lanes;
[shader("compute")] [numthreads(1, 1, 1)] void count() { lanes[0] = WaveGetLaneIndex(); }
[shader("raygeneration")] void trace() { lanes[1] = WaveGetLaneIndex(); }
