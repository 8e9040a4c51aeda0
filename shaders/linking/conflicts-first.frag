#version 450
uniform vec4 tint;
uniform Light { vec4 color; } light;
layout(binding = 1) uniform sampler2D image;
const float scale = 2.0;
float weights[];
uniform Camera { float exposure; };
layout(location = 0) out vec4 result;
float twice(float x) { return 2.0 * x; }
void main() { result = vec4(weights[4]); }
