// One function gives the lane to stages with different rules for its variable.
// run: dxc -T lib_6_6 -fspv-target-env=vulkan1.3
// check: OpDecorate %gl_SubgroupLocalInvocationId Flat
RWStructuredBuffer<uint> lanes;

uint lane() { return WaveGetLaneIndex(); }

[shader("pixel")] uint pixel() : SV_Target { return lane(); }
[shader("compute")] [numthreads(4, 1, 1)] void compute() { lanes[0] = lane(); }
[shader("raygeneration")] void rays() { lanes[1] = lane(); }
[shader("vertex")] float4 vertex() : SV_Position { return WaveGetLaneCount(); }
