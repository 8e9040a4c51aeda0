// Passing a constant buffer's array by value copies nothing.
// run: dxc -T ps_6_0
// check-not: OpVariable * Function
// run: dxc -T ps_6_0 -fspv-target-env=vulkan1.3
// check-not: OpVariable * Function
struct Light { float4 color; float3x3 frame; };
struct Scene { uint count; Light lights[300]; };
ConstantBuffer<Scene> scene;

float4 shade(Scene copy, uint at) { Light light = copy.lights[at]; return light.color * light.frame[1].z; }

float4 main(nointerpolation uint at : INDEX) : SV_Target { return shade(scene, at); }
