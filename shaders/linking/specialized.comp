#version 450
// run: -V specialized-library.comp
// check: OpDecorate %count SpecId 1
// check-not: %count_0
layout(local_size_x_id = 2) in;
layout(constant_id = 1) const int count = 3;
struct Row { float cells[count]; };
shared Row row;
float sum();
void main() { row.cells[gl_WorkGroupSize.x] = sum(); }
