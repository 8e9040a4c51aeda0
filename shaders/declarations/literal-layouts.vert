#version 330
// run:
layout(location = 1) in vec4 plain;
layout(location = (2)) in vec4 enclosed; // error: not a literal

struct Light { float gain; };

void main() {
    Light;
    Light + 1; // error: is a type
    gl_Position = plain + enclosed;
}
