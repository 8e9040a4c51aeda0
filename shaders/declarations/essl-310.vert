#version 310 es
// run: -C
out Early { float f; } early; // error: GL_EXT_shader_io_blocks
#extension GL_OES_shader_io_blocks : enable
out Late { float f; } late;
in Attributes { vec4 v; } attributes; // error: not allowed in vertex shaders
flat out Flat { int i; } flattened; // error: belong on the members
in vec4 many[2]; // error: not available in ESSL
out float grid[2][2]; // error: array of arrays
out bool visible; // error: `bool`
flat in int index; // error: only a layout and a precision
shared float tile; // error: not allowed in vertex shaders
buffer float loose; // error: can only declare a block
buffer Tail { float head[]; float tail[]; }; // error: needs a size
layout(rgba8) uniform highp image2D both; // error: `readonly` or `writeonly`
layout(rg32f) readonly uniform highp image2D wide; // error: not available in ESSL
layout(r32f) uniform highp iimage2D mixed; // error: does not suit
float max; // error: built-in function

out gl_PerVertex { highp vec4 gl_Position; };
void main() {
    gl_Position = vec4(0);
    gl_PointSize = 1.0; // error: left out
}
