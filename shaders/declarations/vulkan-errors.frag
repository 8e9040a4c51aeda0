#version 450
// run: -V -C
#extension GL_EXT_buffer_refrence : require // error: did you mean GL_EXT_buffer_reference?
#extension all : enable // error: `warn` or `disable`
uniform float loose; // error: must be in a block
uniform sampler2D unbound; // error: layout(binding = N)
in vec2 unplaced; // error: layout(location = N)
layout(location = 1) in Varyings { int id; } varyings; // warning: add `flat`
layout(location = 2) in int index; // error: add `flat`
layout(binding = 0) uniform atomic_uint counter; // error: no atomic counters
layout(binding = 1, shared) uniform Shared { int s; }; // error: SPIR-V
layout(binding = 2, std430) uniform Tight { int t; }; // error: GL_EXT_scalar_block_layout
layout(binding = 3) uniform Mixed { sampler2D image; }; // error: cannot hold
layout(binding = 4) uniform Overlap { vec4 a; layout(offset = 4) float b; }; // error: already in use
layout(push_constant, binding = 5) uniform Push { int p; }; // error: no `set` or `binding`
layout(binding = 6) uniform subpassInput previous; // error: input_attachment_index
layout(constant_id = 0) const int first = 1;
layout(constant_id = 0) const int second = 2; // error: have the id 0
layout(constant_id = 1) const vec2 pair = vec2(0); // error: `const` scalar
struct Maps { sampler2D albedo; };
uniform Maps maps; // error: cannot hold samplers
layout(pixel_center_integer) in vec4 gl_FragCoord; // error: subtract 0.5
layout(binding = 7) uniform sampler2D grid[2][2]; // error: only one dimension
subroutine void Shade(); // error: not supported
void main() {}
