// Some ray flags need a capability.
// run: dxc -T cs_6_5 -fspv-target-env=vulkan1.2 -DFLAGS=RAY_FLAG_NONE
// check-not: PrimitiveCulling
// run: dxc -T cs_6_5 -fspv-target-env=vulkan1.2 -DFLAGS=0x600
// check: OpCapability RayTraversalPrimitiveCullingKHR
// check: OpCapability RayTracingOpacityMicromap
// run: dxc -T cs_6_5 -fspv-target-env=vulkan1.2 -DFLAGS=id*RAY_FLAG_SKIP_TRIANGLES
// check: OpCapability RayTraversalPrimitiveCullingKHR
RaytracingAccelerationStructure scene;

[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex) {
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, FLAGS, 0xff, (RayDesc)1);
}
