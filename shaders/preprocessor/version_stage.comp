#version 330 // error: the compute stage needs at least GLSL 420
// run: -C
void main() {}
