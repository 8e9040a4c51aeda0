#version 450
// run: -l stages.vert stages.frag
in vec3 uv;                                     // error: the types differ
layout(location = 2) in vec4 shade;             // error: `location`
in Surface { vec3 normal; float depth; } surface; // error: only one has the member `depth`
flat in float id;
uniform Frame { float time; int count; } frame; // error: in the member `count`
out vec4 color;
void main() { color = shade; }
