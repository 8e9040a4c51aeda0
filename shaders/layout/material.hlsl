struct Layer { float3 color; float3x2 warp; };
cbuffer Material : register(b0) { float roughness; float3 emission; float2 scroll[2]; Layer top; };
StructuredBuffer<Layer> layers : register(t1);
float4 main() : SV_Target { return float4(emission + layers[1].color, roughness); }
