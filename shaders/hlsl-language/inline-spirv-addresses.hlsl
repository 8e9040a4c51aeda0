// Pointers from addresses, as libraries wrap them: a promise about aliasing on a member, a narrow pointee, and a structure
// that has offsets in memory.
// run: dxc -T cs_6_6 -enable-16bit-types -fspv-target-env=vulkan1.2
// check: OpBitcast
// check-not: OpMemberDecorate * RestrictPointer
template<class T>
using Pointer [[vk::ext_capability(5347)]] = vk::SpirvType<32, 8, 8, vk::Literal<vk::integral_constant<uint, 5349> >, T>;

template<class T> [[vk::ext_instruction(/* OpBitcast */ 124)]] Pointer<T> at(uint64_t address);
template<class T> [[vk::ext_instruction(/* OpLoad */ 61)]]
T load(Pointer<T> from, [[vk::ext_literal]] uint aligned = 2, [[vk::ext_literal]] uint alignment = 4);
template<class T> [[vk::ext_instruction(/* OpStore */ 62)]]
void store(Pointer<T> to, T value, [[vk::ext_literal]] uint aligned = 2, [[vk::ext_literal]] uint alignment = 4);

struct Record { float weight; uint counts[2]; };
struct Reference { [[vk::ext_decorate(/* RestrictPointer */ 5355)]] Pointer<uint16_t> to; };

RWStructuredBuffer<uint64_t> words;

[numthreads(1, 1, 1)]
void main() {
    Reference reference;
    reference.to = at<uint16_t>(words[0]);
    words[1] = load<uint16_t>(reference.to);
    Record record = load<Record>(at<Record>(words[2]));
    record.weight += 1;
    store<Record>(at<Record>(words[3]), record);
}
