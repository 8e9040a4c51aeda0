// run: dxc -T ps_6_6 -fspv-target-env=vulkan1.2
// check: OpTypeArray * %uint_6
// check: OpCapability RuntimeDescriptorArray
// check: OpCapability StorageBufferArrayNonUniformIndexing
// check: OpCapability SampledImageArrayNonUniformIndexing
// check: OpCapability UniformBufferArrayNonUniformIndexing
struct Light { float4 color; float range[4]; };
Texture2D grid[2][3];
Texture2D bindless[] : register(t0, space1);
RWStructuredBuffer<uint> lists[] : register(u0, space2);
ConstantBuffer<Light> lights[8];
StructuredBuffer<float4> pair[2];
SamplerState nearest;

float4 second(StructuredBuffer<float4> buffers[2]) { return buffers[1][0]; }
float4 color_of(Light light) { return light.color; }

float4 main(float2 uv : UV, uint which : WHICH) : SV_Target {
    RWStructuredBuffer<uint> list = lists[NonUniformResourceIndex(which)];
    list[list.IncrementCounter()] = which;
    Texture2D<float4> heaped = ResourceDescriptorHeap[which];
    SamplerState heaped_sampler = SamplerDescriptorHeap[1];
    return grid[1][which].Sample(nearest, uv) + bindless[NonUniformResourceIndex(which)].Sample(nearest, uv)
        + lights[NonUniformResourceIndex(which)].range[which] + color_of(lights[2]) + second(pair)
        + heaped.Sample(heaped_sampler, uv);
}
