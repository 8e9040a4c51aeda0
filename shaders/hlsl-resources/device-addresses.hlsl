// run: dxc -T cs_6_0 -fspv-target-env=vulkan1.2
// check: OpCapability PhysicalStorageBufferAddresses
// check: OpLoad %v4float * Aligned 16
// check: OpStore * Aligned 4
// check: OpConvertPtrToU
// check: OpAtomicIAdd
struct Node { float4 value; uint visits; };
struct Addresses { vk::BufferPointer<Node, 16> node; uint64_t raw; };
[[vk::push_constant]] Addresses addresses;

[numthreads(1, 1, 1)]
void main() {
    float4 value = vk::RawBufferLoad<float4>(addresses.raw, 16) + addresses.node.Get().value;
    vk::RawBufferStore<float>((uint64_t)addresses.node + 32, value.x + value.w);
    InterlockedAdd(vk::reinterpret_pointer_cast<uint>(addresses.node).Get(), 1);
}
