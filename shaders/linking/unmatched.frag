#version 450
// run: -l --validate-io interface.vert unmatched.frag
layout(location = 0) in vec4 renamed;
layout(location = 5) in vec4 absent; // error: has no output for it
layout(location = 6) in vec4 absent_and_unused;
layout(location = 0) out vec4 color;
void main() { color = renamed + absent; }
