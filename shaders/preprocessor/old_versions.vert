#version 120
// run: -E
#define JOIN(a, b) a ## b
JOIN(x, y)
a \
b
#extension GL_ARB_shading_language_420pack : enable
c \
d
#line 20
#error line 21, since before GLSL 330 the number is that of the directive
