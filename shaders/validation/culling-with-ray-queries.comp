#version 460
// run: -V --target-env vulkan1.2
// check: OpCapability RayTraversalPrimitiveCullingKHR
// check: OpExtension "SPV_KHR_ray_query"
// check-not: SPV_KHR_ray_tracing
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
layout(binding = 0) uniform accelerationStructureEXT scene;
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsSkipTrianglesEXT, 1, vec3(0), 0.0, vec3(1), 9.0);
}
