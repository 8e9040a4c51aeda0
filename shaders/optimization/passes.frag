#version 450
#extension GL_EXT_control_flow_attributes : require
// run: -V -O --spirv-dis
layout(binding = 0) uniform Unused { float unused; };
layout(location = 0) in float x;
layout(location = 0) out float result;

float twice(float value, bool wanted) {
    if (!wanted) return value;
    return value + value;
}

void main() {
    float weights[3], sum = 1.0;
    float dead = sin(x);
    [[unroll]] for (int i = 0; i < 3; ++i) weights[i] = twice(float(i), i > 1);
    [[unroll]] for (int i = 0; i < 3; ++i) sum += weights[i];
    if (x > 0.0) sum += x * x + x * x;
    result = sum;
}
