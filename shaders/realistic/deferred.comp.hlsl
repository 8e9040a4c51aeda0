// run: -V -e main
// check: OpAtomicUMin
// run: dxc -T cs_6_0
// check: OpImageSampleDrefExplicitLod
// Tiled deferred lighting: each group finds the lights that touch its tile, then shades the G-buffer with them.
#define TILE 16
#define MAX_TILE_LIGHTS 256
static const float PI = 3.14159265;

struct Light {
    float3 position;
    float radius;
    float3 color;
    int shadowLayer;
    float3 direction;
    float cosOuter;
    float4x4 toShadow;
};

struct Surface {
    float3 position;
    float3 normal;
    float3 albedo;
    float3 f0;
    float roughness;
    float occlusion;
};

cbuffer Frame : register(b0) {
    float4x4 inverseProjection;
    float4x4 inverseView;
    uint2 size;
    uint lightCount;
    float exposure;
    float3 skyColor;
    float fogDensity;
    float3 groundColor;
    float shadowTexel;
};

StructuredBuffer<Light> lights : register(t1);
Texture2D<float> depthBuffer : register(t2);
Texture2D<float4> albedoBuffer : register(t3);
Texture2D<float4> normalBuffer : register(t4);
Texture2DArray<float> shadowMaps : register(t5);
TextureCube<float4> reflections : register(t6);
SamplerComparisonState shadowSampler : register(s7);
SamplerState linearSampler : register(s8);
RWTexture2D<float4> result : register(u9);

groupshared uint nearestBits;
groupshared uint farthestBits;
groupshared uint tileLightCount;
groupshared uint tileLights[MAX_TILE_LIGHTS];

float3 unproject(float2 pixel, float depth) {
    float4 view = mul(inverseProjection, float4(pixel / size * float2(2, -2) + float2(-1, 1), depth, 1));
    return view.xyz / view.w;
}

float3 decodeNormal(float2 encoded) {
    float2 f = encoded * 2 - 1;
    float3 n = float3(f, 1 - abs(f.x) - abs(f.y));
    n.xy -= sign(n.xy) * saturate(-n.z);
    return normalize(n);
}

Surface readSurface(uint2 pixel, float depth) {
    float4 albedo = albedoBuffer.Load(int3(pixel, 0));
    float4 packed = normalBuffer[pixel];
    Surface s;
    s.position = unproject(pixel + 0.5, depth);
    s.normal = decodeNormal(packed.xy);
    s.albedo = albedo.rgb * (1 - packed.w);
    s.f0 = lerp((float3)0.04, albedo.rgb, packed.w);
    s.roughness = max(packed.z, 0.045);
    s.occlusion = albedo.a;
    return s;
}

bool touches(Light light, float3 planes[4], float nearest, float farthest) {
    bool inside = light.position.z + light.radius > nearest && light.position.z - light.radius < farthest;
    [unroll] for (int i = 0; i < 4; ++i) {
        inside = inside && dot(planes[i], light.position) > -light.radius;
    }
    return inside;
}

float shadow(Light light, float3 position) {
    if (light.shadowLayer < 0) return 1;
    float4 clip = mul(light.toShadow, float4(position, 1));
    float3 place = clip.xyz / clip.w;
    float lit = 0;
    [unroll] for (int y = -1; y <= 1; ++y) {
        [unroll] for (int x = -1; x <= 1; ++x) {
            float2 uv = place.xy * float2(0.5, -0.5) + 0.5 + float2(x, y) * shadowTexel;
            lit += shadowMaps.SampleCmpLevelZero(shadowSampler, float3(uv, light.shadowLayer), place.z);
        }
    }
    return lit / 9;
}

float3 brdf(Surface s, float3 view, float3 toLight) {
    float3 halfway = normalize(view + toLight);
    float nDotL = saturate(dot(s.normal, toLight));
    float nDotV = saturate(dot(s.normal, view)) + 1e-4;
    float nDotH = saturate(dot(s.normal, halfway));
    float a2 = pow(s.roughness, 4);
    float d = nDotH * nDotH * (a2 - 1) + 1;
    float k = (s.roughness + 1) * (s.roughness + 1) / 8;
    float visibility = 0.25 / ((nDotL * (1 - k) + k) * (nDotV * (1 - k) + k));
    float3 fresnel = s.f0 + (1 - s.f0) * pow(1 - saturate(dot(view, halfway)), 5);
    return ((1 - fresnel) * s.albedo / PI + fresnel * visibility * a2 / (PI * d * d)) * nDotL;
}

float3 direct(Light light, Surface s, float3 view) {
    float3 offset = light.position - s.position;
    float range = length(offset);
    float3 toLight = offset / range;
    float falloff = saturate(1 - pow(range / light.radius, 4));
    float cone = smoothstep(light.cosOuter, light.cosOuter + 0.05, dot(-toLight, light.direction));
    float strength = cone * falloff * falloff / (range * range + 1);
    [branch] if (strength <= 0) return 0;
    return light.color * strength * shadow(light, s.position) * brdf(s, view, toLight);
}

float3 ambient(Surface s, float3 view) {
    uint width, height, levels;
    reflections.GetDimensions(0, width, height, levels);
    float3 up = mul((float3x3)inverseView, s.normal);
    float3 mirrored = mul((float3x3)inverseView, reflect(-view, s.normal));
    float3 specular = reflections.SampleLevel(linearSampler, mirrored, s.roughness * (levels - 1)).rgb;
    return (lerp(groundColor, skyColor, up.y * 0.5 + 0.5) * s.albedo + specular * s.f0) * s.occlusion;
}

[numthreads(TILE, TILE, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    if (thread == 0) {
        nearestBits = 0x7F7FFFFF;
        farthestBits = 0;
        tileLightCount = 0;
    }
    GroupMemoryBarrierWithGroupSync();

    uint2 pixel = min(id.xy, size - 1);
    Surface s = readSurface(pixel, depthBuffer[pixel]);
    InterlockedMin(nearestBits, asuint(s.position.z));
    InterlockedMax(farthestBits, asuint(s.position.z));
    GroupMemoryBarrierWithGroupSync();

    const uint2 corners[4] = { uint2(0, 0), uint2(0, 1), uint2(1, 1), uint2(1, 0) };
    float3 planes[4];
    [unroll] for (uint side = 0; side < 4; ++side) {
        float3 from = unproject((group.xy + corners[side]) * TILE, 1);
        float3 to = unproject((group.xy + corners[(side + 1) & 3]) * TILE, 1);
        planes[side] = normalize(cross(from, to));
    }
    for (uint i = thread; i < lightCount; i += TILE * TILE) {
        if (touches(lights[i], planes, asfloat(nearestBits), asfloat(farthestBits))) {
            uint slot;
            InterlockedAdd(tileLightCount, 1, slot);
            if (slot < MAX_TILE_LIGHTS) tileLights[slot] = i;
        }
    }
    GroupMemoryBarrierWithGroupSync();

    float3 view = -normalize(s.position);
    float3 color = ambient(s, view);
    for (uint j = 0; j < min(tileLightCount, MAX_TILE_LIGHTS); ++j) {
        color += direct(lights[tileLights[j]], s, view);
    }
    color = lerp(skyColor, color, exp(-fogDensity * length(s.position))) * exposure;
    if (all(id.xy < size)) result[id.xy] = float4(color / (1 + color), 1);
}
