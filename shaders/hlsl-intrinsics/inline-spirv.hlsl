// run: dxc -T cs_6_0 -fspv-target-env=vulkan1.2
// check: OpCapability ShaderClockKHR
// check: OpExtInst %float * Asinh
// check: OpGroupNonUniformFMax %float %uint_3 InclusiveScan
// check: OpAtomicIIncrement
// check: BuiltIn NumWorkgroups
// check: OpDecorate %results Restrict
// check: OpExecutionMode %main SignedZeroInfNanPreserve 32
// check: OpString "%f at %u"
// check: OpExecutionMode* LocalSize
[[vk::ext_instruction(22, "GLSL.std.450")]] float asinh(float x);
[[vk::ext_instruction(358)]] float scan_max(uint scope, [[vk::ext_literal]] uint operation, float x);
[[vk::ext_instruction(232)]] uint increment([[vk::ext_reference]] uint target, uint scope, uint semantics);
[[vk::ext_builtin_input(24)]] static const uint3 groups;
[[vk::ext_decorate(19)]] RWStructuredBuffer<float> results;
[[vk::constant_id(0)]] const uint width = 8;
groupshared uint next;

[[vk::ext_capability(4466), vk::ext_extension("SPV_KHR_float_controls")]]
[numthreads(width, 1, 1)]
void main() {
    vk::ext_execution_mode(4461, 32);
    uint at = increment(next, vk::WorkgroupScope, 0) + groups.x + (uint)vk::ReadClock(vk::SubgroupScope);
    results[at] = scan_max(vk::SubgroupScope, 1, asinh(results[0]));
    printf("%f at %u", results[at], at);
}
