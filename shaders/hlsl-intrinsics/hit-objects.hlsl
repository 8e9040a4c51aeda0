// run: dxc -T lib_6_9 -fspv-target-env=vulkan1.3
// check: OpHitObjectTraceRayEXT
// check: OpHitObjectRecordEmptyEXT
// check: OpHitObjectRecordMissEXT
// check: OpHitObjectRecordFromQueryEXT
// check: OpHitObjectExecuteShaderEXT
// check: OpHitObjectGetAttributesEXT
// check: OpHitObjectGetShaderRecordBufferHandleEXT
// check: OpHitObjectSetShaderBindingTableRecordIndexEXT
// check: OpReorderThreadWithHitObjectEXT
// check: OpReorderThreadWithHintEXT
// check: OpExtension "SPV_EXT_opacity_micromap"
struct [raypayload] Payload { float3 color : read(caller) : write(miss); };
RaytracingAccelerationStructure scene;
reordercoherent RWStructuredBuffer<float3> results;

float3 describe(dx::HitObject hit) {
    BuiltInTriangleIntersectionAttributes attributes;
    hit.GetAttributes(attributes);
    return hit.IsHit() ? mul(hit.GetObjectToWorld3x4(), attributes.barycentrics.xyxy) : hit.GetWorldRayDirection();
}

using namespace dx;

void miss(out HitObject hit, RayDesc ray) { hit = HitObject::MakeMiss(RAY_FLAG_NONE, 1, ray); }

[shader("raygeneration")]
void main() {
    RayDesc ray = { results[0], 0, results[1], 100 };
    Payload payload;
    dx::HitObject hit;
    if (DispatchRaysIndex().x > 0) {
        hit = dx::HitObject::TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, payload);
    } else if (DispatchRaysIndex().y > 0) {
        miss(hit, ray);
    }
    Barrier(results, REORDER_SCOPE);
    dx::MaybeReorderThread(hit, hit.LoadLocalRootTableConstant(4), 2);
    HitObject::Invoke(hit, payload);

    RayQuery<RAY_FLAG_FORCE_OMM_2_STATE, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;
    query.TraceRayInline(scene, RAY_FLAG_NONE, 0xff, ray);
    query.Proceed();
    HitObject other = HitObject::FromRayQuery(query);
    other.SetShaderTableIndex(2);
    MaybeReorderThread(other.GetInstanceID(), 1);
    results[2] = payload.color + describe(hit) + describe(other) + describe(HitObject::MakeNop());
}
