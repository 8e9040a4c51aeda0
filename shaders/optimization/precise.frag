#version 450
// run: -V --spirv-dis -O
layout(location = 0) in vec3 v;
layout(location = 0) precise out float exact;
layout(location = 1) out float loose;

float product(float a, float b) { return a * b; }

void main() {
    float term = product(v.x, v.y);
    exact = term + v.z;
    loose = v.y - v.z;
}
