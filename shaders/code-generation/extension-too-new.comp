#version 460
// run: --target-env vulkan1.1
#extension GL_EXT_ray_query : require
#extension GL_NV_cluster_acceleration_structure : require
layout(binding = 0) buffer Result { int cluster; };
void main() {
    rayQueryEXT query;
    cluster = rayQueryGetIntersectionClusterIdNV(query, true); // error: needs SPIR-V 1.4
}
