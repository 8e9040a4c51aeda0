#version 450
layout(local_size_x_id = 2) in;
layout(constant_id = 1) const int count = 3;
struct Row { float cells[count]; };
shared Row row;
shared float partial[gl_WorkGroupSize.x];
float sum() { return row.cells[1] + row.cells[2] + partial[0] + row.cells.length(); }
