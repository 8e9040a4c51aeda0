// run: dxc -T ps_6_2 -P -Fi - -DONE
#define STR(a) #a
#define XSTR(a) STR(a)
#define LIST(first, ...) first(__VA_ARGS__)
#define LOG(format, ...) printf(format, ##__VA_ARGS__)
#define MEMBER(object, name) object.##name
STR(ONE  +  "a\n") XSTR(ONE) STR()
LIST(f) LIST(f, 1) LIST(f, 1, (2, 3), 4)
LOG("a") LOG("%d", ONE)
MEMBER(light, color) 1.xxx 1.0.rr 'a' __COUNTER__ __COUNTER__
#if (true ? 0x100000000 : 0) > 0xffffffff && -1 > 0u
yes_64_bits_and_unsigned
#endif
#if __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL && __SHADER_TARGET_MINOR == 2 && __HLSL_VERSION == 2021 && __spirv__
yes_predefined
#endif
#if __has_include("include/once.h") && !__has_include(<absent.h>)
yes_has_include
#endif
__has_feature(hlsl_vk_buffer_pointer) __has_extension(other)
_Pragma("pack_matrix(row_major)")
