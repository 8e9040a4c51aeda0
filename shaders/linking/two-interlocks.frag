#version 450
// run: -V two-interlocks.frag sample-interlock.frag
#extension GL_ARB_fragment_shader_interlock : require
layout(pixel_interlock_ordered) in;
void main() {} // error: kinds of interlock
