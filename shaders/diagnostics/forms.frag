#version 450
// run: -V --diagnostics=rich
// run: -V --diagnostics=short --error-column
// run: glslc
// run: glslc --diagnostics=json
#extension GL_GOOGLE_include_directive : require
#define SHADE(base) mix(base, colour, 0.5)
#include "include/light.h"
#define LEVELS 4
#define LEVELS 8
void main() {
	float gain = “1.0”;
#line 100 "generated.glsl"
    break;
}
