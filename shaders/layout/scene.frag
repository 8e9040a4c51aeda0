#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define LIGHTS 2
struct Light { vec3 direction; float range; vec2 cone; };
layout(set = 1, binding = 0) uniform Scene {
    float time;
    layout(row_major) mat2x3 view;
    Light lights[LIGHTS];
    float weights[2][3];
} scene;
layout(set = 1, binding = 1) readonly buffer Trail { uint count; Light lights[]; } trail;
layout(set = 0, binding = 2, scalar) buffer Packed { uint8_t flags; f16vec3 normal; dvec2 far[200]; } packed;
layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; mat2 turn; } push;
layout(location = 0) out vec4 color;
void main() { color = push.tint * scene.time * trail.lights[0].range * packed.normal.x; }
