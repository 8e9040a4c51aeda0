#version 450
// run: -V -i
// An operation has its highest operand's precision. Built-in variables are highp.
layout(location = 0) in mediump float weight;
layout(location = 0) out mediump vec2 color;

void main() {
    color.x = weight * 2.0;
    color.y = weight * gl_FragCoord.x;
}
