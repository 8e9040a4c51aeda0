// run: dxc -T lib_6_6 -fspv-target-env=vulkan1.2
struct Vertex { float4 position : SV_Position; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
Factors factors() { return (Factors)0; }

[shader("vertex")] float4 misspelt() : SV_Postion { return 0; }  // error: did you mean `SV_Position`
[shader("vertex")] float3 narrow() : SV_Position { return 0; }  // error: must be a `float4`
[shader("vertex")] void bare(float weight) {}  // error: needs a semantic
[shader("vertex")] void twice(float a : WEIGHT, float b : WEIGHT) {}  // error: used twice
[shader("vertex")] void foreign(bool front : SV_IsFrontFace) {}  // error: cannot be an input
[shader("pixel")] float4 legacy() : COLOR { return 0; }  // error: SV_Target
[shader("pixel")] float4 unnamed() { return 0; }  // error: the result
[shader("pixel")] void bound(Texture2D image) {}  // error: global variable
[shader("pixel")] void blended(centroid int index : INDEX) {}  // error: interpolated
[shader("compute")] [numthreads(1, 1, 1)] void repeated(uint first : SV_GroupID, uint second : SV_GroupID) {}
[shader("compute")] void uncounted() {}  // error: numthreads
[shader("compute")] [numthreads(64, 64, 1)] void crowded() {}  // error: 1024
[shader("compute")] [numthreads(1, 1, 1)] void connected(float weight : WEIGHT) {}  // error: cannot be an input
[shader("geometry")] [maxvertexcount(1)] void copied(point Vertex v[1], PointStream<Vertex> s) {}  // error: inout
[shader("hull")] [domain("tri")] [outputcontrolpoints(3)] [outputtopology("point")]
Vertex alone() { return (Vertex)0; }  // error: patchconstantfunc
[shader("hull")] [domain("tri")] [outputcontrolpoints(3)] [outputtopology("line")] [patchconstantfunc("factors")]
Vertex lines() { return (Vertex)0; }  // error: topology
[shader("miss")] void scalar(inout float payload) {}  // error: structure
[shader("closesthit")] void lone(inout Vertex payload) {}  // error: attributes
