#version 460
// Two names for one SPIR-V built-in share a variable, even where their types differ.
// run: -V --target-env vulkan1.2
// check: OpTranspose %mat3v4float
// check: OpBitcast %uint64
// check: OpDecorate %gl_HitTEXT BuiltIn RayTmaxKHR
// check-not: %gl_RayTmaxEXT
#extension GL_EXT_ray_tracing : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(location = 0) rayPayloadInEXT vec4 color;

void main() {
    color = gl_ObjectToWorld3x4EXT * gl_ObjectToWorldEXT[3] * gl_HitTEXT / gl_RayTmaxEXT;
    color.x += float(gl_SubGroupEqMaskARB) + float(gl_SubgroupEqMask.z);
}
