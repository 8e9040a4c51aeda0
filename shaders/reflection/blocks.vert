#version 450
// run: -l -q
// run: -l -q --reflect-strict-array-suffix --reflect-basic-array-suffix --reflect-separate-buffers --reflect-all-block-variables --reflect-intermediate-io --reflect-unwrap-io-blocks
struct Light { vec3 direction; float strengths[2]; };
layout(std140, binding = 2) uniform Scene { layout(row_major) mat2x3 view; Light lights[2]; int unused; } scene;
layout(std430) buffer Particles { uint count; Light emitters[]; };
layout(std140) uniform Tile { vec2 origin; } tiles[2];
uniform Light loose[2];
uniform isampler2DArray lookup[4];
in vec4 position;
in float ignored;
out Surface { vec3 normal; float weights[2]; } surface;
void main() {
    surface.normal = scene.view[1] + scene.lights[1].direction + loose[gl_VertexID].direction;
    surface.weights[0] = emitters[count].strengths[0] + tiles[1].origin.x + textureSize(lookup[2], 0).x;
    gl_Position = position;
}
