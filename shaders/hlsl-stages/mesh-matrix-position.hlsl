// run: -D -V -e main -S mesh --target-env vulkan1.3
struct Vertex { float2x2 position : SV_Position; };

[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices Vertex corners[2], out indices uint2 lines[1]) {
    SetMeshOutputCounts(2, 1);
    corners[0].position = 0;
    corners[1].position[1] = 1;  // error: cannot be written on its own
}
