#version 450
layout(binding = 0) buffer Numbers { int numbers[]; };
void main() { numbers[gl_WorkGroupID.x] *= numbers[gl_WorkGroupID.x]; }
