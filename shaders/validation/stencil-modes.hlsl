// run: dxc -spirv -T ps_6_0
[[vk::early_and_late_tests]] [[vk::stencil_ref_greater_equal_back]] [[vk::stencil_ref_less_equal_back]]
uint main() : SV_StencilRef { return 1; } // error: only one promise about the stencil reference of back faces
