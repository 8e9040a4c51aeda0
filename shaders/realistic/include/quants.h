#ifndef QUANTS_H
#define QUANTS_H
// Block formats for quantized weights. FORMAT picks one.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

#define FORMAT_Q4 1
#define FORMAT_Q4_MIN 2
#define FORMAT_Q5 3
#define FORMAT_Q8 4
#define BLOCK_VALUES 32

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define BLOCK JOIN(Block, FORMAT)
#define LOW(q) (uint(q) & 0xFu)
#define HIGH(q) (uint(q) >> 4)
#define BIT(word, n) (((word) >> (n)) & 1u)

struct Block1 {
    float16_t d;
    uint8_t qs[16];
};

struct Block2 {
    float16_t d;
    float16_t m;
    uint8_t qs[16];
};

struct Block3 {
    float16_t d;
    uint16_t high[2];
    uint8_t qs[16];
};

struct Block4 {
    float16_t d;
    int8_t qs[32];
};

// Values i and i + 16 of a block.
#if FORMAT == FORMAT_Q4
#define DECODE(b, i) ((vec2(LOW(b.qs[i]), HIGH(b.qs[i])) - 8.0) * float(b.d))
#elif FORMAT == FORMAT_Q4_MIN
#define DECODE(b, i) (vec2(LOW(b.qs[i]), HIGH(b.qs[i])) * float(b.d) + float(b.m))
#elif FORMAT == FORMAT_Q5
#define FIFTH(b, part, i) (BIT(uint(b.high[part]), i) << 4)
#define DECODE(b, i) ((vec2(LOW(b.qs[i]) | FIFTH(b, 0, i), HIGH(b.qs[i]) | FIFTH(b, 1, i)) - 16.0) * float(b.d))
#elif FORMAT == FORMAT_Q8
#define DECODE(b, i) (vec2(int(b.qs[i]), int(b.qs[(i) + 16])) * float(b.d))
#else
#error FORMAT names no block format
#endif

#endif
