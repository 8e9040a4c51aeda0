// run: -C
// run: -V
#version 310 es // error: must be on the first line
void main() {}
