#version 330
// run: -V
// check: OpDecorate %gl_FragColor Location 0
// check-not: %unused
layout(location = 0) out vec4 unused;
void main() { gl_FragColor = vec4(1.0); }
