#version 450
out vec2 uv;
layout(location = 1) out vec4 shade;
out Surface { vec3 normal; } surface;
out float id;
uniform Frame { float time; uint count; } frame;
void main() {}
