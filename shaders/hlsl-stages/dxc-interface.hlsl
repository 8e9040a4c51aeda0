// What an application sees of a shader under DXC's flags.
// run: dxc -T ps_6_0 -fspv-reflect -fspv-preserve-bindings
// check: %words UserTypeGOOGLE "byteaddressbuffer"
// check: %words Binding 9
// check: %coarse UserTypeGOOGLE "rwtexture2d:<min16float2>"
// check: %Tint* UserTypeGOOGLE "cbuffer"
// check-not: %smooth UserTypeGOOGLE
// check: 2D 0 0 0 2 Rg16f
// check: Buffer 0 0 0 2 R16ui
// check: %in_var_FAR Component 2
// check: %in_var_OUTER Flat
// check: %in_var_INNER NoPerspective
// check-not: %in_var_INNER Flat
// check-not: PointSize
// check: PushConstant
// run: dxc -T ps_6_0 -fspv-extension=SPV_KHR_non_semantic_info
// check: OpExtension "SPV_KHR_shader_clock"
// check-not: UserTypeGOOGLE
// run: dxc -T cs_6_6 -E quads -fspv-target-env=vulkan1.1
// check: DerivativeGroupQuads
// run: dxc -T cs_6_5 -E quads -fspv-target-env=vulkan1.1
// check-not: DerivativeGroupQuads
ByteAddressBuffer words : register(t9[2]); // warning: subscript is ignored
RWTexture2D<min16float2> coarse;
RWBuffer<min16uint> counts;
SamplerState smooth;
cbuffer Tint { float tint; };

struct Gain { float value; };
[[vk::push_constant]] ConstantBuffer<Gain> gain;
float amplified(ConstantBuffer<Gain> by, float x) { return by.value * x; }

[[vk::ext_capability(5055), vk::ext_extension("SPV_KHR_shader_clock"), vk::ext_instruction(5056)]]
uint2 clock(uint scope);

struct Mixed {
    [[vk::location(1)]] float outer : OUTER;
    [[vk::location(2)]] noperspective float inner : INNER;
    [[vk::builtin("PointSize")]] float size : PSIZE;
};

float4 main([[vk::location(0)]] float2 near : NEAR, [[vk::location(0), vk::ext_decorate(31, 2)]] float2 far : FAR,
            nointerpolation Mixed mixed) : SV_Target {
    return float4(near, far) * amplified(gain, mixed.outer + mixed.inner) * tint + clock(3).x;
}

[numthreads(2, 2, 1)]
void quads(uint thread : SV_GroupIndex) { counts[thread] = QuadReadAcrossY(thread); }
