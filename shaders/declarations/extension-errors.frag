// run: --target-env vulkan1.3
#version 460
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_shader_explicit_vertex_parameter : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_shader_tile_image : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_ray_flags_primitive_culling : require
#extension GL_EXT_uniform_buffer_unsized_array : require
#extension GL_NV_push_constant_bank : require

layout(std430) uniform; // error: GL_EXT_scalar_block_layout
layout(binding = 0, bank = 1) uniform Banked { int banked; }; // error: `push_constant` block
layout(location = 0, binding = 1) tileImageEXT attachmentEXT bound; // error: `layout(binding)`
layout(location = 1) coherent tileImageEXT attachmentEXT qualified; // error: memory qualifiers
layout(binding = 2, input_attachment_index = 0) uniform subpassInput pass; // error: cannot have subpass inputs
layout(location = 40) tileImageEXT attachmentEXT far; // error: gl_MaxDrawBuffers
layout(primitive_culling, std140); // error: must stand alone
layout(binding = 5) uniform Table { vec4 rows[]; };
layout(binding = 3) uniform sampler2D image;
layout(binding = 4) uniform textureBuffer texels;
layout(location = 0) __explicitInterpAMD in float corner;
layout(buffer_reference) buffer Open { int values[]; };
layout(constant_id = 0) const int size = 2;

struct Light { vec3 color; };
invariant Light; // error: no variable
float weights[];
const float weights[2] = float[](1, 2); // error: other qualifiers
uniform spirv_storage_class(0) int twice; // error: only one storage qualifier
spirv_instruction(id = 1, id = 2) void repeated(); // error: given twice

void constant(const in const int value) {} // error: only one storage qualifier
void literal(spirv_literal int value) {} // error: only for a function that is a `spirv_instruction`
void query(inout rayQueryEXT ray) {} // error: cannot be an `out` or `inout` parameter
coherent int result() { return 1; } // error: no qualifier but a precision
sampler2D choose() { return image; } // error: cannot return `sampler2D`

void main() {
    Open open;
    int count = open.values.length(); // error: behind a buffer reference
    count = rows.length(); // error: in a uniform block has no length
    int sized[size], inputs[gl_MaxInputAttachments];
    int scope = gl_ScopeDevice; // error: GL_KHR_memory_scope_semantics
    sized[2] = 1; // error: out of range
    textureSize(texels); // error: GL_EXT_samplerless_texture_functions
    interpolateAtVertexAMD(corner, 3); // error: vertex 0, 1 or 2
    interpolateAtCentroid(gl_FragCoord); // error: needs an input variable
    swizzleInvocationsAMD(1.0, uvec4(count)); // error: constant expression
    [[dependency_length(count)]] for (int i = 0; i < 4; i++) {} // error: must be a constant
}
