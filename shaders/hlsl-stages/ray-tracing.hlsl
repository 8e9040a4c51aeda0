// run: dxc -T lib_6_5 -fspv-target-env=vulkan1.2
// check: OpEntryPoint RayGenerationKHR * "generate"
// check: OpEntryPoint AnyHitKHR * "filter"
// check: OpEntryPoint CallableKHR * "called"
// check: OpTraceRayKHR
// check: OpExecuteCallableKHR
// check: OpReportIntersectionKHR
// check: OpIgnoreIntersectionKHR
// check: OpTerminateRayKHR
// check: OpVariable * ShaderRecordBufferKHR
// check: OpRayQueryInitializeKHR * %uint_260
// check: OpRayQueryGetIntersectionObjectToWorldKHR
// check: OpRayQueryGenerateIntersectionKHR
struct Payload { float4 color; };
struct Sphere { float3 normal; };
struct Record { float radius; };
RaytracingAccelerationStructure scene;
RWTexture2D<float4> image;
[[vk::shader_record_ext]] ConstantBuffer<Record> record;

RayDesc ray_at(uint2 pixel) {
    RayDesc ray = { float3(pixel, 0), 0.01, float3(0, 0, 1), 100 };
    return ray;
}

void search(inout RayQuery<RAY_FLAG_SKIP_TRIANGLES> query) {
    while (query.Proceed()) {
        if (query.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE && query.CandidateProceduralPrimitiveNonOpaque())
            query.CommitProceduralPrimitiveHit(query.CandidateObjectToWorld3x4()[0].w);
    }
}

[shader("raygeneration")]
void generate() {
    uint2 pixel = DispatchRaysIndex().xy;
    Payload payload = (Payload)0;
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray_at(pixel), payload);
    CallShader(0, payload);
    RayQuery<RAY_FLAG_SKIP_TRIANGLES> query;
    query.TraceRayInline(scene, RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH, 0xff, ray_at(pixel));
    search(query);
    image[pixel] = query.CommittedStatus() == COMMITTED_NOTHING ? payload.color : query.CommittedRayT();
}

[shader("intersection")]
void intersect() { ReportHit(record.radius, 0, (Sphere)ObjectRayDirection()); }

[shader("anyhit")]
void filter(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    payload.color.xy += hit.barycentrics;
    if (HitKind() == HIT_KIND_TRIANGLE_BACK_FACE) IgnoreHit();
    AcceptHitAndEndSearch();
}

[shader("closesthit")]
void shade(inout Payload payload, Sphere hit) { payload.color.rgb = mul(ObjectToWorld3x4(), float4(hit.normal, 0)) * RayTCurrent(); }

[shader("miss")]
void miss(inout Payload payload) { payload.color = WaveGetLaneIndex(); }

[shader("callable")]
void called(inout Payload data) { data.color *= 2; }
