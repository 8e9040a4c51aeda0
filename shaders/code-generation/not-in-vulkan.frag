#version 450
// run: -V
layout(binding = 0) uniform sampler2DRect map; // error: no rectangle textures
layout(location = 0) out vec4 color;

void main() { color = texture(map, gl_FragCoord.xy); }
