// run: dxc -spirv -T ps_6_0
struct Sources {
    [[vk::location(0), vk::index(0)]] float4 color : SV_Target0;
    [[vk::location(0), vk::index(2)]] float4 weight : SV_Target1; // error: must be 0 or 1
};
Sources main() { return (Sources)0; }
