#version 450
// run: -V --target-env vulkan1.1
// check: OpCapability StencilExportEXT
// check: OpExecutionMode %main StencilRefReplacingEXT
// check: OpDecorate %stencil BuiltIn FragStencilRefEXT
// check: OpDecorate %color Location 1
// check: OpExtInst * Modf
// check: OpCompositeExtract %float * 2
// check-not: OpCapability ShaderClockKHR
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(extensions = ["SPV_EXT_shader_stencil_export"], capabilities = [5013], 5027);
spirv_decorate(11, 5014) out int stencil;
spirv_decorate(30, 1) out vec4 color;
spirv_instruction(set = "GLSL.std.450", id = 35) float split(float x, spirv_by_reference float whole);
spirv_instruction(id = 81) float component(vec4 v, spirv_literal int index);
spirv_instruction(extensions = ["SPV_KHR_shader_clock"], capabilities = [5055], id = 5056) uvec2 neverCalled(int scope);

void main() {
    float whole;
    color = vec4(split(component(gl_FragCoord, 2), whole), whole, 0, 1);
    stencil = 1;
}
