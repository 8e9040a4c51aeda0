#version 460
// run: -V --target-env vulkan1.2
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_float : require
layout(buffer_reference) buffer Sums { mat4 columns; layout(row_major) mat4 rows; };
layout(push_constant) uniform Push { Sums sums; };
void main() {
    atomicAdd(sums.columns[1][2], 1.0);
    atomicAdd(sums.rows[1][2], 1.0); // error: a row-major matrix can only be loaded and stored
}
