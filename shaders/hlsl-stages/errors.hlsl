// run: dxc -T lib_6_5 -fspv-target-env=vulkan1.3
struct Vertex { float4 position : SV_Position; };

[shader("geometry")]
void no_count(point Vertex corners[1], inout PointStream<Vertex> stream) {}  // error: maxvertexcount

[shader("geometry")] [maxvertexcount(1)]
void wrong_size(triangle Vertex corners[2], inout PointStream<Vertex> stream) {}  // error: 3 vertices

[shader("hull")] [domain("tri")] [outputcontrolpoints(3)]
[partitioning("thirds")]  // error: thirds
Vertex odd_spacing() { return (Vertex)0; }

[shader("hull")] [domain("tri")] [outputcontrolpoints(3)] [outputtopology("point")]
[patchconstantfunc("absent")]  // error: no function `absent`
Vertex no_constants() { return (Vertex)0; }

[shader("pixel")]
void twice(out float4 first : SV_Target1, out float4 second : SV_TARGET1) { first = second = 0; }  // error: already in use

[shader("pixel")]
float computed(float value : VALUE) : SV_Target { return GetAttributeAtVertex(value * 2, 0); }  // error: own inputs

[shader("compute")]
[numthreads(0, 1, 1)]  // error: at least one thread
void no_threads() {}

[shader("raygeneration")]
void with_parameter(Vertex index) {}  // error: no such parameter

[shader("tile")]  // error: tile
void unknown_stage() {}

[shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
void reads_output(out vertices Vertex corners[2], out indices uint2 lines[1]) {
    corners[0].position.x += 1;  // error: only be written
}

[shader("geometry")] [maxvertexcount(1)]
void no_primitive(inout PointStream<Vertex> stream) {}  // error: needs a `point`

float hit_distance() { return RayTCurrent(); }  // error: RayTmaxKHR

[shader("pixel")]
float no_ray() : SV_Target { return hit_distance(); }

[shader("pixel")]
float2 no_patch(float2 raw : RAW) : SV_Target {
    ProcessIsolineTessFactors(raw.x, raw.y, raw.x, raw.y);  // error: partitioning
    return raw;
}

[shader("pixel")]
float4 two_positions(float4 center : SV_Position,
                     centroid float4 covered : SV_Position) : SV_Target { return center + covered; }  // error: twice

struct Layered { uint layer : SV_RenderTargetArrayIndex; };  // error: `primitives`

[shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
void layer_of_vertex(out vertices Layered corners[2]) {}

void clear(out Vertex all[2]) { all[0].position = 0; }

[shader("mesh")] [outputtopology("line")] [numthreads(1, 1, 1)]
void mixes_arrays(out vertices Vertex corners[2]) {
    Vertex local[2];
    clear(corners);
    clear(local);  // error: takes only that
}

float second_vertex(float value) { return GetAttributeAtVertex(value, 1); }  // error: only one entry point

[shader("pixel")] float one_reader(float value : VALUE) : SV_Target { return second_vertex(value); }
[shader("pixel")] float another_reader(float value : VALUE) : SV_Target { return second_vertex(value); }

[shader("geometry")] [maxvertexcount(1)]
void one_writer(point Vertex corners[1], inout PointStream<Vertex> stream) { stream.Append(corners[0]); }
[shader("geometry")] [maxvertexcount(1)]
void another_writer(point Vertex corners[1], inout PointStream<Vertex> stream) {}  // error: its own type
