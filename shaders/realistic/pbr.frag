#version 460
// run: --target-env vulkan1.2
// check: OpImageSampleDrefExplicitLod
// check: OpDecorate * NonUniform
// Forward physically based shading with clustered lights, cascaded shadows and image-based lighting.
#extension GL_EXT_nonuniform_qualifier : require

const float PI = 3.14159265359;
const int CASCADES = 4;
const uint DIRECTIONAL = 0u, POINT = 1u, SPOT = 2u;

layout(constant_id = 0) const bool ALPHA_MASK = false;
layout(constant_id = 1) const int SHADOW_TAPS = 12;

struct Light {
    vec3 position;
    float range;
    vec3 direction;
    uint kind;
    vec3 color;
    float intensity;
    vec2 cone;
};

struct Material {
    vec4 baseColor;
    vec3 emissive;
    float alphaCutoff;
    float metallic;
    float roughness;
    float clearCoat;
    float clearCoatRoughness;
    int baseColorMap;
    int surfaceMap;
    int normalMap;
    int emissiveMap;
};

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 view;
    vec3 diffuse;
    vec3 f0;
    float roughness;
    float clearCoat;
    float clearCoatRoughness;
};

layout(set = 0, binding = 0) uniform Frame {
    mat4 view;
    mat4 shadowMatrices[CASCADES];
    vec4 cascadeEnds;
    vec4 irradiance[9];
    vec3 eye;
    float exposure;
    uvec3 clusterCounts;
    float environmentLevels;
    vec2 clusterDepthScaleBias;
    vec2 viewport;
    vec4 fog;
} frame;

layout(set = 0, binding = 1) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 2) readonly buffer Clusters { uvec2 clusters[]; };
layout(set = 0, binding = 3) readonly buffer LightIndices { uint lightIndices[]; };
layout(set = 0, binding = 4) uniform sampler2DArrayShadow shadowMap;
layout(set = 0, binding = 5) uniform samplerCube environment;
layout(set = 0, binding = 6) uniform sampler2D brdfTable;
layout(set = 1, binding = 0) readonly buffer Materials { Material materials[]; };
layout(set = 1, binding = 1) uniform sampler2D textures[];

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec4 worldTangent;
layout(location = 3) in vec2 uv;
layout(location = 4) flat in uint materialIndex;
layout(location = 0) out vec4 color;

float saturate(float x) { return clamp(x, 0.0, 1.0); }

vec4 sampleOr(int index, vec4 absent) {
    return index < 0 ? absent : texture(textures[nonuniformEXT(index)], uv);
}

float distribution(float nDotH, float roughness) {
    float a = roughness * roughness;
    float d = nDotH * nDotH * (a * a - 1.0) + 1.0;
    return a * a / (PI * d * d);
}

float visibility(float nDotV, float nDotL, float roughness) {
    float a2 = pow(roughness, 4.0);
    float v = nDotL * sqrt(nDotV * nDotV * (1.0 - a2) + a2);
    float l = nDotV * sqrt(nDotL * nDotL * (1.0 - a2) + a2);
    return 0.5 / max(v + l, 1e-5);
}

vec3 fresnel(vec3 f0, float cosine) { return f0 + (1.0 - f0) * pow(1.0 - cosine, 5.0); }

vec3 shade(Surface s, vec3 toLight) {
    vec3 halfway = normalize(s.view + toLight);
    float nDotL = saturate(dot(s.normal, toLight));
    float nDotV = abs(dot(s.normal, s.view)) + 1e-5;
    float nDotH = saturate(dot(s.normal, halfway));
    float lDotH = saturate(dot(toLight, halfway));
    vec3 f = fresnel(s.f0, lDotH);
    vec3 base = (1.0 - f) * s.diffuse / PI + f * distribution(nDotH, s.roughness) * visibility(nDotV, nDotL, s.roughness);
    float coatFresnel = fresnel(vec3(0.04), lDotH).x * s.clearCoat;
    float coat = distribution(nDotH, s.clearCoatRoughness) * 0.25 / max(lDotH * lDotH, 1e-4);
    return (base * (1.0 - coatFresnel) + coat * coatFresnel) * nDotL;
}

float shadow(vec3 position, float depth) {
    int cascade = 0;
    for (int i = 0; i < CASCADES - 1; ++i) {
        if (depth > frame.cascadeEnds[i]) cascade = i + 1;
    }
    vec4 clip = frame.shadowMatrices[cascade] * vec4(position, 1.0);
    vec3 place = clip.xyz / clip.w;
    vec2 texel = 1.5 / vec2(textureSize(shadowMap, 0).xy);
    float turn = 2.0 * PI * fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    float lit = 0.0;
    for (int i = 0; i < SHADOW_TAPS; ++i) {
        float angle = float(i) * 2.39996323 + turn;
        vec2 offset = sqrt((float(i) + 0.5) / float(SHADOW_TAPS)) * vec2(cos(angle), sin(angle)) * texel;
        lit += textureGrad(shadowMap, vec4(place.xy * 0.5 + 0.5 + offset, cascade, place.z), vec2(0), vec2(0));
    }
    return lit / float(SHADOW_TAPS);
}

vec3 incoming(Light light, vec3 position, float depth, out vec3 toLight) {
    vec3 offset = light.position - position;
    float squared = dot(offset, offset);
    float window = saturate(1.0 - pow(squared / (light.range * light.range), 2.0));
    float strength = window * window / max(squared, 1e-4);
    toLight = offset * inversesqrt(squared);
    switch (light.kind) {
    case DIRECTIONAL:
        toLight = -light.direction;
        strength = shadow(position, depth);
        break;
    case SPOT:
        strength *= smoothstep(light.cone.y, light.cone.x, dot(-toLight, light.direction));
        break;
    case POINT:
    default:
        break;
    }
    return light.color * light.intensity * strength;
}

vec3 ambient(Surface s) {
    vec3 n = s.normal;
    float basis[9] = float[](1.0, n.y, n.z, n.x, n.x * n.y, n.y * n.z, 3.0 * n.z * n.z - 1.0, n.x * n.z,
                             n.x * n.x - n.y * n.y);
    vec3 irradiance = vec3(0);
    for (int i = 0; i < basis.length(); ++i) irradiance += frame.irradiance[i].rgb * basis[i];
    vec2 split = texture(brdfTable, vec2(saturate(dot(n, s.view)), s.roughness)).rg;
    vec3 reflection = textureLod(environment, reflect(-s.view, n), s.roughness * frame.environmentLevels).rgb;
    return s.diffuse * max(irradiance, 0.0) + reflection * (s.f0 * split.x + split.y);
}

uint clusterIndex(float depth) {
    uvec2 tile = uvec2(gl_FragCoord.xy / frame.viewport * vec2(frame.clusterCounts.xy));
    uint slice = uint(max(log2(depth) * frame.clusterDepthScaleBias.x + frame.clusterDepthScaleBias.y, 0.0));
    return tile.x + frame.clusterCounts.x * (tile.y + frame.clusterCounts.y * min(slice, frame.clusterCounts.z - 1u));
}

vec3 toneMap(vec3 x) { return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0); }

void main() {
    Material material = materials[materialIndex];
    vec4 base = material.baseColor * sampleOr(material.baseColorMap, vec4(1));
    if (ALPHA_MASK && base.a < material.alphaCutoff) discard;

    vec3 properties = sampleOr(material.surfaceMap, vec4(1)).rgb;
    float metallic = material.metallic * properties.b;
    vec3 normal = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
    vec3 tangent = normalize(worldTangent.xyz - normal * dot(normal, worldTangent.xyz));
    mat3 toWorld = mat3(tangent, cross(normal, tangent) * worldTangent.w, normal);
    normal = normalize(toWorld * (sampleOr(material.normalMap, vec4(0.5, 0.5, 1, 0)).xyz * 2.0 - 1.0));
    float variance = dot(dFdx(normal), dFdx(normal)) + dot(dFdy(normal), dFdy(normal));
    float roughness = clamp(material.roughness * properties.g + min(variance, 0.18), 0.045, 1.0);
    Surface s = Surface(worldPosition, normal, normalize(frame.eye - worldPosition), base.rgb * (1.0 - metallic),
                        mix(vec3(0.04), base.rgb, metallic), roughness, material.clearCoat,
                        max(material.clearCoatRoughness, 0.045));

    float depth = -(frame.view * vec4(worldPosition, 1.0)).z;
    vec3 radiance = ambient(s) * properties.r + material.emissive * sampleOr(material.emissiveMap, vec4(1)).rgb;
    uvec2 cluster = clusters[clusterIndex(depth)];
    for (uint i = cluster.x; i < cluster.x + cluster.y; ++i) {
        vec3 toLight;
        vec3 arriving = incoming(lights[lightIndices[i]], s.position, depth, toLight);
        radiance += arriving * shade(s, toLight);
    }
    radiance = mix(frame.fog.rgb, radiance, exp(-frame.fog.a * depth));
    color = vec4(toneMap(radiance * frame.exposure), base.a);
}
