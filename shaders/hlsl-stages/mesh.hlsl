// run: dxc -T ms_6_5 -fspv-target-env=vulkan1.3
// check: OpEntryPoint MeshEXT
// check: OpExecutionMode %main OutputPrimitivesEXT 8
// check: BuiltIn PrimitiveTriangleIndicesEXT
// check: OpDecorate %out_var_MATERIAL PerPrimitiveEXT
// check: BuiltIn CullPrimitiveEXT
// check: OpVariable * TaskPayloadWorkgroupEXT
// check: OpSetMeshOutputsEXT
// run: dxc -T ms_6_5 -fspv-target-env=vulkan1.3 -Od
// check-not: %payload
// run: dxc -T as_6_5 -E amplify -fspv-target-env=vulkan1.3
// check: OpEmitMeshTasksEXT * %shared_work
// check: %shared_work = OpVariable * TaskPayloadWorkgroupEXT
// run: dxc -T as_6_5 -E amplify -fspv-target-env=vulkan1.1
// check: OpEntryPoint TaskNV
// check: BuiltIn TaskCountNV
// check: OpMemberDecorate %Work* 1 Offset 16
struct Work { uint first; float4 tint; };
struct Vertex { float4 position : SV_Position; float2 clip : SV_ClipDistance; float4 color : COLOR; };
struct Primitive { uint material : MATERIAL; bool culled : SV_CullPrimitive; };

void fill(out Primitive primitive, uint material) { primitive.material = material; primitive.culled = material == 0; }
void paint(out vertices Vertex corners[24], uint at, float4 color) { corners[at].color = color; }

[outputtopology("triangle")] [numthreads(24, 1, 1)]
void main(uint id : SV_GroupIndex, in payload Work work, out vertices Vertex corners[24], out indices uint3 triangles[8], out primitives Primitive faces[8]) {
    SetMeshOutputCounts(24, 8);
    corners[id] = (Vertex)id;
    corners[id].position.zw = float2(0, 1);
    corners[id].clip.y = 1;
    paint(corners, id, work.tint);
    if (id < 8) {
        triangles[id] = id * 3 + uint3(0, 1, 2);
        fill(faces[id], work.first + id);
    }
}

groupshared Work shared_work;

[numthreads(4, 1, 1)]
void amplify(uint group : SV_GroupID) {
    shared_work.first = group;
    DispatchMesh(2, 1, 1, shared_work);
}
