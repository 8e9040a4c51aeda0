#version 450
// run: -E -DGIVEN=7 -DEMPTY -DGONE -UGONE
#define TWICE(a) ((a) * 2)
#if TWICE(GIVEN) == 14 && defined EMPTY && !defined(GONE)
yes_command_line
#endif
#if 1 + 2 * 3 == 7 && (1 << 4 | 1) == 17 && -7 / 2 == -3 && -7 % 2 == -1 && ~0 == -1 && 010 == 8 && 0x10 == 16
yes_arithmetic
#endif
#if 0x7fffffff + 1 < 0
yes_wraps_at_32_bits
#endif
#if 0 && 1 / 0 || 1 || 1 % 0
yes_short_circuit
#endif
#if UNKNOWN
no
#elif 0
no
#elif 1
yes_first_true_group
#elif 1 / 0
no
#else
no
#endif
#if 0
#unknown directives and 'stray " characters @ are fine here
/*
#endif
*/
#if 1
no
#else
no
#endif
#else
yes_else
#endif
#if GL_core_profile && GL_EXT_ray_query && GL_FRAGMENT_SHADER && !defined GL_ES && !defined VULKAN
yes_predefined
#endif
#line 100 3
__LINE__ __FILE__
