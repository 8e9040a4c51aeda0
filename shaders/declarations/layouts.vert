#version 450
// run: -V
// check: OpMemberDecorate %Camera 1 Offset 64
// check: OpMemberDecorate %Camera 0 RowMajor
// check: OpMemberDecorate %Camera 2 Offset 128
// check: OpMemberDecorate %Camera 3 Offset 32
// check: OpMemberDecorate %Push 1 Offset 8
// check: OpMemberDecorate %Varyings 0 Location 2
// check: OpMemberDecorate %Varyings 2 Location 9
// check: OpDecorate %captured XfbBuffer 1
// check: OpDecorate %captured Offset 16
// check: OpDecorate %captured Invariant
// check: OpTypeImage %uint 2D 0 0 0 2 R32ui
layout(row_major) uniform;
layout(binding = 0) uniform Camera {
    mat2 rotation;
    layout(offset = 64) vec3 eye;
    layout(align = 128) float far;
    layout(offset = 32) float early;
} camera;
layout(push_constant) uniform Push { float scales[2]; float bias; } push;
layout(binding = 1, size1x32) readonly uniform uimage2D ids;
layout(location = 2) out Varyings { vec4 a; layout(location = 6) mat3 b; vec2 c; } varyings;
layout(xfb_buffer = 1) out;
layout(location = 0, xfb_offset = 16) out vec4 captured;
invariant captured;

void main() {
    varyings.c = camera.rotation * camera.eye.xy * push.bias;
    captured = vec4(imageLoad(ids, ivec2(0)));
}
