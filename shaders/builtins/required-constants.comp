// run: --target-env vulkan1.3
// Each array has a negative size, which is an error, unless the call folds to the right value.
#version 460
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_EXT_expect_assume : require
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define HOLDS(test) { int probe[(test) ? 1 : -1]; }

layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Data { vec4 color; int choice; };

void main() {
    HOLDS(bitCount(0xF0F) == 8 && findLSB(8) == 3 && findMSB(-1) == -1)
    HOLDS(bitfieldReverse(1u) == 0x80000000u)
    HOLDS(bitfieldExtract(0xF0, 4, 4) == -1 && bitfieldExtract(0xF0u, 4, 4) == 15u && bitfieldExtract(7, 1, 0) == 0)
    HOLDS(bitfieldInsert(uvec2(0xFF, 0), uvec2(1, 0x1F), 4, 4) == uvec2(0x1F, 0xF0))
    HOLDS(floatBitsToUint(uintBitsToFloat(0x7F800001u)) == 0x7F800001u)
    HOLDS(packDouble2x32(uvec2(0, 0x3FF00000)) == 1.0lf && unpackDouble2x32(2.0lf).y == 0x40000000u)
    HOLDS(packHalf2x16(vec2(1, -2)) == 0xC0003C00u && unpackUnorm4x8(0xFF00u).y == 1.0)
    HOLDS(pack32(u8vec4(1, 2, 3, 4)) == 0x04030201u && unpack16(0x00020001u).y == 2us)
    HOLDS(min3(3, -1, 2) == -1 && max3(1u, 9u, 2u) == 9u && mid3(5.0, 1.0, 3.0) == 3.0)
    HOLDS(dotEXT(ivec2(2, -3), ivec2(4, 5)) == -7 && dotPacked4x8EXT(0x01FF, 0x0302) == 1)
    HOLDS(dotAccSatEXT(ivec2(1), ivec2(1), 0x7FFFFFFF) == 0x7FFFFFFF)
    HOLDS(determinant(mat2(1, 2, 3, 4)) == -2.0 && inverse(mat2(2))[1].y == 0.5 && transpose(mat2(1, 2, 3, 4))[0].y == 3.0)
    HOLDS(ldexp(1.5, 2) == 6.0 && fma(2.0, 3.0, 1.0) == 7.0 && expectEXT(4, 5) == 4)

    const int bits = bitCount(7);
    HOLDS(bits == 3)
    switch (choice) {
    case findMSB(16):
        color = textureLodOffset(image, vec2(0), 0, ivec2(bitCount(3), 0)) + textureGather(image, vec2(0), findLSB(4));
    }
}
