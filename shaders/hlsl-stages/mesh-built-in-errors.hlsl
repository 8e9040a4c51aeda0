// run: dxc -T ms_6_5 -fspv-target-env=vulkan1.3
struct Vertex {
    float4 position : SV_Position;
    [[vk::builtin("DrawIndex")]] int draw : DRAW;  // error: is an input
};

[outputtopology("line")] [numthreads(1, 1, 1)]
void main(out vertices Vertex corners[2], out indices uint2 lines[1]) {
    SetMeshOutputCounts(2, 1);
    corners[0].draw = 1;
}
