#version 450
// run: -C
layout(location = 0) out mat3 basis;
layout(location = 2) out vec4 inside; // error: location 2 is already in use
layout(location = 3) out dvec3 wide;
layout(location = 4, component = 2) out double beside;
layout(location = 4, component = 0) out double under; // error: location 4 is already in use
layout(location = 5, component = 0) flat out int signedPart;
layout(location = 5, component = 1) flat out uint unsignedPart;
layout(location = 5, component = 2) flat out float floatPart; // error: same component type
layout(location = 6, component = 2) out vec3 tooLong; // error: does not fit
layout(location = 8) out Members { vec4 first; layout(location = 20) vec4 second; vec4 third; };
layout(location = 21) out vec4 afterSecond; // error: location 21 is already in use

layout(xfb_buffer = 1, xfb_stride = 32) out;
layout(location = 30, xfb_offset = 0) out vec3 captured;
layout(location = 31, xfb_offset = 8) out float clash; // error: offset 8 of feedback buffer 1
layout(location = 32, xfb_offset = 20) out double odd; // error: multiple of 8
layout(xfb_buffer = 1, xfb_stride = 64) out; // error: stride of 32

layout(binding = 0, offset = 4) uniform atomic_uint counters[2];
layout(binding = 0) uniform atomic_uint next;
layout(binding = 0, offset = 12) uniform atomic_uint same; // error: offset 12

layout(std140) uniform Offsets {
    vec4 a;
    layout(offset = 8) float b; // error: reach to offset 16
    layout(offset = 36) vec2 c; // error: the next offset that fits is 40
};
uniform Unpacked { layout(offset = 0) float d; }; // error: `std140`
void main() {}
