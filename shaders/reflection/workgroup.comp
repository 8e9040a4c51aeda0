#version 450
// run: -V -q
layout(local_size_x = 8, local_size_z = 2) in;
layout(push_constant) uniform Push { layout(offset = 32) dvec3 scale; } push;
layout(binding = 4, r32ui) uniform uimage3D volume;
void main() { imageStore(volume, ivec3(push.scale), uvec4(1)); }
