#version 450
// run: -V
// check: OpExecutionMode %main SpacingEqual
// check: OpExecutionMode %main VertexOrderCcw
layout(triangles) in;
void main() { gl_Position = gl_in[0].gl_Position; }
