#version 460
// run: -V -C --target-env vulkan1.2
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_ray_query : require
layout(constant_id = 0) const int count = 2;
layout(buffer_reference) buffer Node { int value; };
shared Tile { int cell; } tiles[2]; // error: no arrays of shared blocks
layout(binding = 0) buffer Backwards {
    layout(offset = 64) int later;
    layout(offset = 0) int endless[]; // error: already in use
};

void main() {
    Node nowhere = {}; // error: no null value
    const int zeros[count] = {}; // error: cannot be set to zero
    rayQueryEXT queries[];
    rayQueryProceedEXT(queries[later]); // error: index must be constant
}
