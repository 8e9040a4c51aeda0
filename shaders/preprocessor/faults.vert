#version 310 es
// run: -E
#define GL_MINE 1 // error: reserved
#define defined // error: cannot be the name
#undef __LINE__ // error: predefined
#define PAIR(a, a) // error: already has a parameter
#define REST(...) // error: name of a macro parameter
#define ONE 1
#define ONE 1
#define ONE 2 // error: defined again
#define SUM(a, b) a + b
SUM(1) // error: takes 2 arguments, not 1
#if MISSING // error: ESSL does not take it as 0
#endif
#if 1 / 0 // error: divides by zero
#endif
#if 1.5 // error: only with integers
#endif
#if (1 // error: expected `)`
#else
#else // error: cannot follow `#else`
#endif trailing // error: complete before this
#endif // error: has no `#if`
#error stop here // error: stop here
#frobnicate // error: not a directive
#include "absent.h" // error: GL_GOOGLE_include_directive
#extension GL_EXT_gpu_shader5 : maybe // error: `require`
#line 29 "name" // error: needs an extension
#version 310 es // error: must come first
float “a”; // error: a curly quote (U+201C)
float b; // error: a no-break space (U+00A0)
int c = $; // error: `$` cannot appear
SUM(1, // error: no closing `)`
