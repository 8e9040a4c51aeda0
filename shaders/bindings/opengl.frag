#version 450
// run: -G --amb --aml --uniform-base 4 -uchosen:20
// check: OpDecorate %after Binding 3
// check: OpDecorate %after Location 7
// check: OpDecorate %chosen Location 20
// check-not: DescriptorSet
uniform sampler2D several[3];
uniform sampler2D after;
uniform vec2 chosen;
out vec4 color;
void main() { color = texture(several[2], chosen) + texture(after, chosen); }
