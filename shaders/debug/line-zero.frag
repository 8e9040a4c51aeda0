#version 450
// run: -V -gV
layout(location = 0) out vec4 color;
void main() {
#line 0
    color = vec4(1.0);
}
