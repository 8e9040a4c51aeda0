#version 450
// run: -V -C
#extension GL_KHR_memory_scope_semantics : require
#extension GL_ARB_fragment_shader_interlock : require
layout(location = 0) in vec2 at;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform texture2D bare;
layout(binding = 2, rgba8) readonly uniform image2D source;
layout(binding = 3, rg32i) uniform iimage2D pairs;
layout(binding = 4) buffer Memory { int count; float total; };

void main() {
    int local = 1;
    textureOffset(picture, at, ivec2(8, 0)); // error: offsets from -8 to 7
    textureOffset(picture, at, ivec2(local)); // error: GL_EXT_texture_offset_non_const
    textureGatherOffset(picture, at, ivec2(local));
    textureGather(picture, at, 4); // error: component 0, 1, 2 or 3
    textureGather(picture, at, local); // error: constant expression as argument 3
    textureSize(bare, 0); // error: GL_EXT_samplerless_texture_functions
    imageStore(source, ivec2(0), vec4(1)); // error: `readonly`
    imageAtomicAdd(pairs, ivec2(0), 1); // error: layout(r32i)
    interpolateAtCentroid(at * 2.0); // error: an input variable
    atomicAdd(local, 1); // error: storage block
    atomicAdd(total, 1.0); // error: GL_EXT_shader_atomic_float
    atomicLoad(count, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease); // error: cannot release
    memoryBarrier(gl_ScopeDevice, 0, gl_SemanticsAcquire); // error: needs storage semantics
    subgroupElect(); // error: GL_KHR_shader_subgroup_basic
    if (local > 0)
        beginInvocationInterlockARB(); // error: in a branch
    barrier(); // error: no function `barrier`
}
