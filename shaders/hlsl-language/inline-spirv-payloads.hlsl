// run: dxc -T lib_6_6 -fspv-target-env=vulkan1.2
// check: OpCapability ShaderInvocationReorderNV
// check: %kept = OpVariable * RayPayloadKHR
// check: %local = OpVariable * RayPayloadKHR
// check: OpHitObjectExecuteShaderNV * %kept
// check: OpHitObjectExecuteShaderNV * %local
#define RAY_PAYLOAD 5338
using HitObject [[vk::ext_capability(5383), vk::ext_extension("SPV_NV_shader_invocation_reorder")]] =
    vk::SpirvOpaqueType<5281>;
[[vk::ext_instruction(5259)]] void record_empty([[vk::ext_reference]] HitObject hit);
template<class T> [[vk::ext_instruction(5264)]]
void execute([[vk::ext_reference]] HitObject hit, [[vk::ext_reference, vk::ext_storage_class(RAY_PAYLOAD)]] T payload);

struct Payload { float distance; };
[[vk::ext_storage_class(RAY_PAYLOAD)]] static Payload kept;
RWBuffer<float> distances;
void shade(inout HitObject hit, inout Payload payload) { execute(hit, payload); }

[shader("raygeneration")]
void main() {
    HitObject hit;
    [[vk::ext_storage_class(RAY_PAYLOAD)]] Payload local = {1};
    record_empty(hit);
    execute(hit, local);
    shade(hit, kept);
    distances[0] = kept.distance + local.distance;
}
