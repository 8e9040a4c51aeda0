// run: dxc -T ps_6_6 -fvk-t-shift 10 0 -fvk-auto-shift-bindings -fvk-stage-io-order=alpha
// check: OpDecorate %unregistered Binding 10
// check: OpDecorate %in_var_TEXCOORD Location 1
// check: OpDecorate %in_var_INDEX Location 0
// run: dxc -T ps_6_6 -fvk-t-shift 10 0 -fvk-bind-resource-heap 3 4 -fvk-bind-sampler-heap 5 6 -fvk-bind-counter-heap 7 8
// check: OpDecorate %unregistered Binding 0
// check: OpDecorate %in_var_TEXCOORD Location 0
// check: OpDecorate %ResourceDescriptorHeap Binding 3
// check: OpDecorate %ResourceDescriptorHeap DescriptorSet 4
// check: OpDecorate %SamplerDescriptorHeap Binding 5
// check: OpDecorate %counter_ResourceDescriptorHeap DescriptorSet 8
Texture2D unregistered;

float4 main(float2 uv : TEXCOORD, uint index : INDEX) : SV_Target {
    AppendStructuredBuffer<float2> seen = ResourceDescriptorHeap[index];
    seen.Append(uv);
    return unregistered.Sample(SamplerDescriptorHeap[index], uv);
}
