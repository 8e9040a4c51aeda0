// run: dxc -T cs_6_6 -fspv-target-env=vulkan1.3
// check: OpCapability CooperativeMatrixKHR
// check: OpMemoryModel Logical Vulkan
// check: OpTypeCooperativeMatrixKHR %float %int_3 %int_16 %int_16 %uint_2
// check: OpMemberDecorate %Padded* 0 RelaxedPrecision
// check: OpMemberDecorate %Padded* 1 Offset 32
// check: OpDecorate %scene Binding 5
// check-not: Int64ImageEXT
enum class Scope { Subgroup = 3 };
template<class T, uint Use> struct Matrix {
    using Type = vk::SpirvOpaqueType<4456, T, Scope::Subgroup, 16, 16, vk::integral_constant<uint, Use>>;
    [[vk::ext_extension("SPV_KHR_cooperative_matrix"), vk::ext_capability(6022), vk::ext_capability(5345)]] Type value;
};
template<class M, class T> [[vk::ext_instruction(4457)]] M load([[vk::ext_reference]] T from, uint order, uint stride);
template<class M, class T> [[vk::ext_instruction(4458)]] void store([[vk::ext_reference]] T to, M value, uint order, uint stride);

[[vk::ext_capability(4472), vk::ext_extension("SPV_KHR_ray_query"), vk::ext_type_def(1, 4472)]] void define_query();
using Scene = vk::SpirvOpaqueType<5341>;
[[vk::ext_instruction(4473)]] void begin([[vk::ext_reference]] vk::ext_type<1> query, Scene scene, uint flags, uint mask,
                                         float3 origin, float near, float3 direction, float far);
[[vk::ext_instruction(4477)]] bool proceed([[vk::ext_reference]] vk::ext_type<1> query);

// Nothing calls this, so the module does not ask for it.
[[vk::ext_capability(5016), vk::ext_instruction(0)]] void nothing();
void unused() { nothing(); }

struct Padded { [[vk::ext_decorate(0)]] float first; [[vk::ext_decorate(35, 32)]] float second; };
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> target : register(u1);
RWStructuredBuffer<Padded> padded : register(u2);
Scene scene : register(t5);

[numthreads(32, 1, 1)]
void main() {
    Matrix<float, 2> sums;
    sums.value = load<Matrix<float, 2>::Type>(source[0], 0, 16);
    store(target[0], sums.value, 0, 16);

    define_query();
    vk::ext_type<1> query;
    begin(query, scene, 0, 255, 0, 0, 1, 10);
    padded[0].second = proceed(query);
}
