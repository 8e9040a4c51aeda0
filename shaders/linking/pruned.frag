#version 450
// run: -V -l --lto interface.vert pruned.frag
// check: %first = OpVariable * Input
// check-not: %second = OpVariable * Input
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 0) out vec4 color;
void main() {
    color = first;
    if (false) color = second;
}
