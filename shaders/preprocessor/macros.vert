#version 450 core
// run: -E
// Replacement, rescanning and pasting, by the rules of C.
#define x 3
#define f(a) f(x * (a))
#undef x
#define x 2
#define g f
#define z z[0]
#define t(a) a
#define EMPTY
#define CAT(a, b) a ## b
#define XCAT(a, b) CAT(a, b)
#define CAT3(a, b, c) a ## b ## c
#define CALL(m, v) m(v)
#define NONE() nothing
recursion: f(y + 1) + f(f(z)) % t(t(g)(0) + t)(1);
unexpanded_operands: CAT(x, x) XCAT(x, x) CAT(image, 2D) CAT(1, .5f) CAT(<, <=);
empty_operands: CAT(, a) CAT(a, ) CAT(, ) CAT3(a, , c) CAT3(, , c);
name_alone: t + NONE NONE() CALL(t, (1, 2));
kept_apart: -EMPTY- +t(+) t(1)t(2);
across_lines: t
    (__LINE__
    ) __LINE__ __VERSION__ __FILE__;
con\
tinued: 1.\
5e\
+3 +\
= /* not // a line comment */ 1; // not /* a block comment
