#version 450
// run: -i
layout(location = 0) in vec3 normal;
layout(location = 1) flat in int mode;
layout(location = 0) out vec4 color;

struct Light { vec3 direction; float power; };
layout(std140, binding = 0) uniform Frame { mat3 rotation; Light lights[2]; };

const float gains[] = float[](0.5, sin(0.0) + 1e-7);

void main() {
    vec3 turned = rotation * normal * 2;
    turned *= lights[mode & 1].power;
    color = vec4(turned.zyx, mode > 0 ? gains[mode] : -turned.x);
}
