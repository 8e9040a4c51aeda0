#version 450
// run: -V --target-env vulkan1.1
// check: OpMemberDecorate %Push 1 Offset 4
// check: OpSpecConstantOp %uint UDiv
// Arrays whose sizes are equal expressions have one type.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint count = 8;
const uint alias = count, halved = alias / 2;
layout(push_constant) uniform Push { float scale; layout(offset = 4) vec3 bias; } push;
layout(binding = 0) buffer Results { float result; };

float first(inout float values[count / 2]) { return values[0]; }
float last(inout float values[gl_WorkGroupSize.x]) { return values[gl_WorkGroupSize.x - 1]; }

void main() {
    float named[halved], spelled[count / 2], wide[gl_WorkGroupSize.x];
    named[0] = spelled[0] = wide[0] = push.bias.x;
    result = first(named) + first(spelled) + last(wide);
}
