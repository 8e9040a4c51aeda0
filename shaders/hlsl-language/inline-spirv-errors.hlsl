// run: dxc -T cs_6_0
vk::SpirvType<21> sizeless;  // error: write vk::SpirvType<opcode, size
vk::SpirvOpaqueType<61> loaded;  // error: OpLoad declares no type
vk::Literal<int> literal;  // error: write vk::Literal<
vk::ext_type<7> unknown;  // error: has the number 7
StructuredBuffer<vk::SpirvOpaqueType<26> > samplers;  // error: plain data of a known size
[[vk::ext_storage_class(12)]] static float stored;  // error: only a global resource
[[vk::ext_storage_class(7)]] static float local;  // error: only a local variable
struct Member { [[vk::ext_decorate_id(46, 16)]] float aligned; };  // error: takes ids
[[vk::ext_instruction(70000)]] void wide();  // error: from 0 to 65535
[[vk::ext_type_def(0, 22)]] void define_float([[vk::ext_literal]] int bits);
[[vk::ext_type_def(0, 21)]] void define_again();  // error: another `vk::ext_type_def`
[[vk::ext_type_def(1, 28)]] void define_array([[vk::ext_reference]] vk::ext_type<0> element, uint length);  // error: never called

[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
    wide();
    vk::ext_type<0> number;
    define_array(number, 2);  // error: not yet defined by a call
    define_float(index);  // error: must be a constant
}
