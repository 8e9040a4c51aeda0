#version 450
// run: -V
// One mistake gives one error, however often its result is used.
layout(location = 0) out vec4 color;

void main() {
    vec3 normal = missing.xyz; // error: `missing` is not declared
    color = missing * mat4(1.0);
    color.rgb = normalize(missing).zyx;
    if (missing) {}
}
