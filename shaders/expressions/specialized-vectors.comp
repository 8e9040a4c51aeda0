#version 450
// run: -V --target-env vulkan1.3
// check: OpTypeVectorIdEXT
// check: OpCapability DotProductInputAll
// check-not: PackedVectorFormat4x8Bit
#extension GL_EXT_long_vector : require
#extension GL_EXT_integer_dot_product : require
layout(constant_id = 0) const int count = 6;
layout(binding = 0) buffer Results { ivec4 head; int product; };

void main() {
    vector<int, count> filled = vector<int, count>(product);
    head = ivec4(1, filled);
    product = dotEXT(filled, filled);
}
