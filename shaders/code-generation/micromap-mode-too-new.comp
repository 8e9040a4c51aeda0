#version 460
// run: --target-env vulkan1.1
#extension GL_EXT_opacity_micromap_ray_query_mode : require
layout(constant_id = 2) gl_EnableOpacityMicromapEXT;
void main() {} // error: needs SPIR-V 1.4
