// run: dxc -T ps_6_0 -Od
// check: OpImageSampleImplicitLod * ConstOffset
// check: OpSelect %uint
// check-not: OpFunctionCall
// check-not: OpCapability ImageGatherExtended
Texture2D maps[4];
SamplerState nearest;

struct Material {
    Texture2D map;
    SamplerState state;
    float weights[3];
};

static Material current;

Texture2D choose(uint index) {
    if (index > 2) return maps[3];
    return maps[index];
}

float4 blur(Material material, float2 uv, uint pick) {
    float4 sum = 0;
    for (int x = -1; x <= 1; ++x) sum += material.map.Sample(material.state, uv, int2(x, 0)) * material.weights[pick];
    return sum;
}

float4 main(float2 uv : UV, nointerpolation uint index : INDEX) : SV_Target {
    Material material = { choose(index), nearest, { 1, 2, 3 } };
    current = material;
    return blur(current, uv, index);
}
