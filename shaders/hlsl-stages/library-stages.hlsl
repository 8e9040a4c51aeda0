// What one entry point of a file needs is not forced on the others.
// run: dxc -T lib_6_6 -fspv-target-env=vulkan1.3
// check: OpExecutionMode %ordered PixelInterlockOrderedEXT
// check: OpExecutionMode %plain EarlyFragmentTests
// check-not: OpExecutionMode %plain PixelInterlockOrderedEXT
// check-not: OpExecutionMode %ordered EarlyFragmentTests
// check: OpEntryPoint Geometry %shaded * %out_var_SHADE
// check: OpEntryPoint Geometry %tinted * %out_var_TINT
// run: dxc -T cs_6_6 -E count -fspv-target-env=vulkan1.3 -Od
// check: %work = OpVariable * Workgroup
struct Work { uint count; };
struct Shaded { float shade : SHADE; };
struct Tinted { float3 tint : TINT; };
groupshared Work work;
[[vk::push_constant]] Work first_constants;
[[vk::push_constant]] Work second_constants;

[shader("amplification")] [numthreads(1, 1, 1)] void amplify() { DispatchMesh(1, 1, 1, work); }
[shader("compute")] [numthreads(1, 1, 1)] void count() { work = second_constants; }

[shader("pixel")] void ordered() { RasterizerOrderedBuffer<uint> view = ResourceDescriptorHeap[0]; view[0] += 1; }
[shader("pixel")] void plain() { vk::ext_execution_mode(9); }

[shader("geometry")] [maxvertexcount(1)]
void shaded(point float value[1] : VALUE, inout PointStream<Shaded> stream) { stream.Append((Shaded)value[0]); }
[shader("geometry")] [maxvertexcount(1)]
void tinted(point float value[1] : VALUE, inout PointStream<Tinted> stream) { stream.Append((Tinted)value[0]); }
