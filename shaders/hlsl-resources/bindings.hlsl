// run: dxc -T ps_6_0 -Od
// check: OpDecorate %chosen DescriptorSet 2
// check: OpDecorate %chosen Binding 7
// check: OpDecorate %registered DescriptorSet 1
// check: OpDecorate %registered Binding 3
// check: OpDecorate %per_stage Binding 9
// check: OpDecorate %automatic Binding 0
// check: OpDecorate %material_albedo Binding 20
// check: OpDecorate %material_normals Binding 21
// check: OpDecorate %material_filter Binding 30
// check: OpDecorate %counter_queue Binding 40
// check: OpDecorate %counter_counted DescriptorSet 1
// check-not: %counter_uncounted
// run: dxc -T ps_6_0 -Od -fvk-t-shift 100 1
// check: OpDecorate %registered Binding 103
// check: OpDecorate %chosen Binding 7
// check: OpDecorate %paired Binding 105
// check: OpTypeSampledImage
// check-not: %paired_sampler
[[vk::binding(7, 2)]] Texture2D chosen : register(t1);
Texture2D registered : register(t3, space1);
Texture2D per_stage : register(vs, t8) : register(ps, t9);
SamplerState automatic;
[[vk::combinedImageSampler]] Texture2D paired : register(t5, space1);
[[vk::combinedImageSampler]] SamplerState paired_sampler : register(s5, space1);

struct Material { Texture2D albedo; float4 tint; Texture2D normals; SamplerState filter; };
Material material : register(t20) : register(s30);

[[vk::counter_binding(40)]] AppendStructuredBuffer<uint> queue;
RWStructuredBuffer<uint> counted : register(space1);
RWStructuredBuffer<uint> uncounted;

float4 shade(Material m, float2 uv) { return m.albedo.Sample(m.filter, uv) * m.tint; }

float4 main(float2 uv : TEXCOORD) : SV_Target {
    queue.Append(counted.IncrementCounter() + uncounted[0]);
    return shade(material, uv) + paired.Sample(paired_sampler, uv);
}
