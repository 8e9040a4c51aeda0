// run: dxc -T cs_6_10 -fspv-target-env=vulkan1.3
// check: OpExtInstImport "NonSemantic.DebugBreak"
// check: OpImageGather
// check: OpControlBarrier
// check: OpMemoryBarrier
// check: OpRayQueryGetIntersectionTriangleVertexPositionsKHR
// check: OpRayQueryGetIntersectionClusterIdNV
// check: OpExtension "SPV_EXT_opacity_micromap"
// run: dxc -T cs_6_10 -fspv-target-env=vulkan1.3 -fspv-extension=KHR -fspv-extension=SPV_KHR_opacity_micromap -fspv-extension=SPV_NV_cluster_acceleration_structure
// check: OpacityMicromapIdKHR
RaytracingAccelerationStructure scene;
Texture2D<uint> bits;
SamplerState nearest;
RWStructuredBuffer<float3> results;

[numthreads(1, 1, 1)]
void main() {
    RayQuery<RAY_FLAG_NONE, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;
    RayDesc ray = { results[0], 0, results[1], 100 };
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    query.Proceed();
    if (query.CommittedClusterID() == CLUSTER_ID_INVALID) DebugBreak();
    results[2] = query.CommittedTriangleObjectPositions().p1 + bits.GatherRaw(nearest, 0.5).xyz;
    Barrier(UAV_MEMORY, DEVICE_SCOPE);
    Barrier(0, GROUP_SYNC);
}
