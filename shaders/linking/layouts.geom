#version 450
// run: -l
layout(points, max_vertices = 1) out;
void main() {} // error: does not declare its input primitive
