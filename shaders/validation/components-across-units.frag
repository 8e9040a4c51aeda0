#version 450
// run: -V components-across-units.other.frag components-across-units.frag
layout(location = 0, component = 0) in vec2 pair; // error: location 0 is already in use
layout(location = 0) out vec4 color;
float other();
void main() { color = vec4(pair, other(), 1); }
