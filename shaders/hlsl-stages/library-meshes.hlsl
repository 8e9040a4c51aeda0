// Each mesh shader of a library writes its own outputs.
// run: dxc -T lib_6_6 -fspv-target-env=vulkan1.3
// check: OpEntryPoint MeshEXT %second "second" %gl_Position %out_var_SHADE_
struct Vertex { float4 position : SV_Position; float shade : SHADE; };

[shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
void first(out vertices Vertex corners[2]) { corners[0] = (Vertex)1; }

[shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
void second(out vertices Vertex corners[2]) { corners[1] = (Vertex)2; }
