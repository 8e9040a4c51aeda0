// A count that only optimization makes a constant is held to the outputs' sizes too.
// run: dxc -T ms_6_5 -fspv-target-env=vulkan1.3 -O3
struct Vertex { float4 position : SV_Position; };

[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices Vertex corners[2], out indices uint2 lines[1]) {
    uint count = 2;
    SetMeshOutputCounts(count, count);  // error: 2 primitives
}
