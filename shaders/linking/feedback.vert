#version 450
// run: -V
// check: OpDecorate %narrow XfbStride 24
layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out dvec2 wide;
layout(location = 1, xfb_buffer = 1, xfb_offset = 16) out float narrow;
void main() { wide = dvec2(1); narrow = 2.0; }
