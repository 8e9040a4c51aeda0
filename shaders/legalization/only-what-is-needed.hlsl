// Only the call that carries a resource is inlined, and nothing is folded.
// run: dxc -T ps_6_0 -Od
// check: OpFunctionCall %float
// check: OpExtInst * Sin
// check-not: OpFunctionCall %v4float
Texture2D map;

float wave(float x) { float one = 1; return x * sin(one); }
float4 fetch(Texture2D from, int2 at) { return from[at]; }

void main(float4 position : SV_Position, out float4 color : SV_Target) {
    color = fetch(map, int2(position.xy)) * wave(position.z);
}
