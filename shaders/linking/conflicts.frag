#version 450
// run: -l conflicts-first.frag conflicts.frag
uniform vec3 tint;                              // error: the types differ
uniform Light { vec4 colour; } light;           // error: the member `color`
layout(binding = 2) uniform sampler2D image;    // error: `binding`
const float scale = 3.0;                        // error: initial values
float weights[2];                               // error: uses element 4
uniform float exposure;                         // error: two different things
layout(location = 0) out vec4 other;            // error: already in use
float twice(float x) { return x + x; }          // error: has a body in two
