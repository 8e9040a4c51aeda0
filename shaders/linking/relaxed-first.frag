#version 450
uniform vec4 base;
uniform float both;
out vec4 color;
float more();
void main() { color = base * both * more(); }
