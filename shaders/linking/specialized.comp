#version 450
// run: -V specialized-library.comp
// check: OpDecorate %_ SpecId 2
// check-not: %__0 SpecId
// check-not: %__1 SpecId
layout(local_size_x_id = 2) in;
layout(constant_id = 1) const int count = 3;
struct Row { float cells[count]; };
shared Row row;
float sum();
void main() { row.cells[gl_WorkGroupSize.x] = sum(); }
