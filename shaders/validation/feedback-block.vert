#version 450
// run: -V
layout(location = 0, xfb_buffer = 0) out Captured { // error: must begin at a multiple of 8
    layout(xfb_offset = 4) float narrow;
    layout(xfb_offset = 8) double wide;
};
void main() { narrow = 1; wide = 2; }
