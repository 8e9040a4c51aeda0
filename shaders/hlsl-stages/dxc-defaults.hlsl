// Optimization is the default, so what only dead code names is dropped.
// run: dxc -T ps_6_0 -Gfa -Zs -pack-optimized -encoding utf8 -flegacy-resource-reservation
// check-not: %fog
// check-not: in.var.SPARE
// run: dxc -T ps_6_0 -O0
// check: %fog Binding 0
// check: in.var.SPARE
// run: dxc -T ps_6_0 -fspv-preserve-bindings -auto-binding-space 3
// check: %fog DescriptorSet 3
// check: %numbered DescriptorSet 3
// check: %placed DescriptorSet 0
// check-not: PushConstant
// check-not: in.var.SPARE
// run: dxc -T ps_6_2 -denorm ftz
// check: DenormFlushToZero 32
// run: dxc -T ps_6_2 -denorm preserve -fspv-target-env=universal1.5
// val: --target-env vulkan1.2
// check: DenormPreserve 32
// check: Version: 1.5
// run: dxc -T ps_6_0 -fspv-debug=rich
// check: NonSemantic.Shader.DebugInfo.100
// run: dxc -T ps_6_0 -flegacy-macro-expansion
// check: OpConstant %float 3
#define ONE 1
#define PASTE(a, b) a##b
static const float gainONE = 2, gain1 = 3;

Texture2D fog;
[[vk::binding(7)]] Texture2D numbered;
[[vk::binding(7, 0)]] Texture2D placed;
struct Knobs { float gain; };
[[vk::push_constant]] Knobs knobs;

float4 tinted(float4 color, bool hazy) { return hazy ? fog[uint2(0, 0)] : color; }

float4 main(float4 color : COLOR, float4 spare : SPARE) : SV_Target { return tinted(color, false) * PASTE(gain, ONE); }
