// run: dxc -T ps_6_7 -fspv-target-env=vulkan1.1
// check: OpGroupNonUniformFAdd %v3float %uint_3 Reduce
// check: OpGroupNonUniformIMul %int %uint_3 ExclusiveScan
// check: OpGroupNonUniformUMin
// check: OpGroupNonUniformQuadBroadcast
// check: OpGroupNonUniformShuffle
// check: OpGroupNonUniformPartition
// check: PartitionedExclusiveScan
// check: OpIsHelperInvocationEXT
// check: OpExecutionMode %main RequireFullQuadsKHR
struct Pair { float2x3 rows; bool flag; };

[WaveOpsIncludeHelperLanes]
float4 main(float2x3 rows : ROWS, int number : NUMBER) : SV_Target {
    Pair pair = { WaveActiveSum(rows), QuadAny(number > 0) };
    pair = WaveReadLaneFirst(pair);
    uint4 peers = WaveMatch(rows[0].xy);
    float sum = WavePrefixProduct(number) + WaveActiveMin((uint)number) + QuadReadLaneAt(number, 2) + QuadReadLaneAt(number, number);
    sum += WaveMultiPrefixSum(rows[1].x, peers) + WaveMultiPrefixCountBits(IsHelperLane(), peers);
    return float4(pair.rows[0] + pair.rows[1], sum * pair.flag);
}
