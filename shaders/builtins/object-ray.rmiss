#version 460
// run: -V --target-env vulkan1.2
#extension GL_NV_ray_tracing : require
layout(location = 0) rayPayloadInNV vec3 seen;
void main() {
    seen = gl_WorldRayOriginNV;
    seen = gl_ObjectRayOriginNV; // error: gl_ObjectRayOriginNV
}
