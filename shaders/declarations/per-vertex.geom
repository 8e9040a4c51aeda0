#version 450
// run: -C
in vec3 normal[];
in vec2 uv[2];
in float single; // error: must be an array
layout(triangles) in; // error: `uv` has 2 elements
in vec3 normal[3];
in vec4 color[4]; // error: the input primitive gives it 3
layout(lines) in; // error: contradicts
layout(points, triangle_strip, max_vertices = 3) out;
layout(triangle_strip) out;
layout(max_vertices = 3) in; // error: out;
layout(invocations = 0) in; // error: at least 1
layout(stream = 1) out Streams { layout(stream = 2) float other; }; // error: same `stream`
layout(locaton = 1) out float typo; // error: did you mean `location`?
void main() {
    float lengths[normal.length() == 3 && gl_in.length() == 3 ? 1 : -1];
}
