#version 450
// run: -V
layout(location = 0) in vec4 tints[]; // error: so give it a size
layout(location = 2) in vec4 third;
layout(location = 3) in Lights { float gains[]; vec4 after; }; // error: so give it a size
layout(location = 6) in vec4 seventh;
layout(location = 7, component = 1) in float beside[];
layout(location = 8) in float ninth;
layout(location = 9) in Fits { float weights[]; };
layout(location = 11) in vec4 twelfth;
layout(location = 0) out vec4 color;
void main() { color = tints[2] * gains[2] * beside[1] * weights[1]; }
