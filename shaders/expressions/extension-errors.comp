// run: --target-env vulkan1.3
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require

layout(buffer_reference) buffer Node;
Node next(Node node) { return node + 1; } // error: no fixed size
layout(buffer_reference) buffer Node { int value; };

void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> matrix;
    matrix = 2.0 * matrix;
    matrix = matrix * 2; // error: does not apply
    coopvecNV<float, 4> values = coopvecNV<float, 4>(vec4(1));
    vec4 plain = vec4(values); // error: components of a cooperative vector
    debugPrintfEXT("\\q \x41\101\n");
    debugPrintfEXT("\q"); // error: unknown escape
}
