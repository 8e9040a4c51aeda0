#version 450
// run: -V
layout(location = 0, component = 1) in float grid[2][2]; // error: an array of arrays cannot have a component
layout(location = 0) out float color;
void main() { color = grid[1][1]; }
