#version 450
// run: -V
// check: OpMatrixTimesVector
// The usual small shader: transforms a vertex and passes its attributes on.
layout(binding = 0) uniform Camera {
    mat4 viewProjection;
    vec3 light;
} camera;
layout(push_constant) uniform Object { mat4 model; } object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec2 outUv;
layout(location = 1) out float brightness;

void main() {
    vec4 world = object.model * vec4(position, 1.0);
    outUv = uv;
    brightness = max(dot(normalize(mat3(object.model) * normal), camera.light), 0.1);
    gl_Position = camera.viewProjection * world;
}
