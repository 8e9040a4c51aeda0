//! What each SPIR-V capability and extension asks of a Vulkan device, from the specification's appendix.

/// Capabilities that every device has.
const FREE: &str = "Matrix Shader InputAttachment Sampled1D Image1D SampledBuffer ImageBuffer ImageQuery \
    DerivativeControl StorageImageExtendedFormats DeviceGroup";

/// Capabilities, each with the features or extensions of which the device needs one.
#[rustfmt::skip]
const CAPABILITIES: &[(&str, &str)] = &[
    ("Geometry", "geometryShader"),
    ("Tessellation", "tessellationShader"),
    ("Float64", "shaderFloat64"),
    ("Float16", "shaderFloat16"),
    ("Int64", "shaderInt64"),
    ("Int16", "shaderInt16"),
    ("Int8", "shaderInt8"),
    ("Int64Atomics", "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    ("Int64ImageEXT", "shaderImageInt64Atomics"),
    ("AtomicFloat16AddEXT", "shaderBufferFloat16AtomicAdd shaderSharedFloat16AtomicAdd"),
    ("AtomicFloat32AddEXT", "shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd shaderImageFloat32AtomicAdd"),
    ("AtomicFloat64AddEXT", "shaderBufferFloat64AtomicAdd shaderSharedFloat64AtomicAdd"),
    ("AtomicFloat16MinMaxEXT", "shaderBufferFloat16AtomicMinMax shaderSharedFloat16AtomicMinMax"),
    ("AtomicFloat32MinMaxEXT",
        "shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicMinMax shaderImageFloat32AtomicMinMax"),
    ("AtomicFloat64MinMaxEXT", "shaderBufferFloat64AtomicMinMax shaderSharedFloat64AtomicMinMax"),
    ("TessellationPointSize GeometryPointSize", "shaderTessellationAndGeometryPointSize"),
    ("ImageGatherExtended", "shaderImageGatherExtended"),
    ("StorageImageMultisample ImageMSArray", "shaderStorageImageMultisample"),
    ("UniformBufferArrayDynamicIndexing", "shaderUniformBufferArrayDynamicIndexing"),
    ("SampledImageArrayDynamicIndexing", "shaderSampledImageArrayDynamicIndexing"),
    ("StorageBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing"),
    ("StorageImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing"),
    ("ClipDistance", "shaderClipDistance"),
    ("CullDistance", "shaderCullDistance"),
    ("ImageCubeArray SampledCubeArray", "imageCubeArray"),
    ("SampleRateShading InterpolationFunction", "sampleRateShading"),
    ("SparseResidency", "shaderResourceResidency"),
    ("MinLod", "shaderResourceMinLod"),
    ("StorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat VK_KHR_format_feature_flags2"),
    ("StorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat VK_KHR_format_feature_flags2"),
    ("MultiViewport", "multiViewport"),
    ("DrawParameters", "shaderDrawParameters"),
    ("MultiView", "multiview"),
    ("VariablePointersStorageBuffer", "variablePointersStorageBuffer"),
    ("VariablePointers", "variablePointers"),
    ("StencilExportEXT", "VK_EXT_shader_stencil_export"),
    ("SubgroupBallotKHR", "VK_EXT_shader_subgroup_ballot"),
    ("SubgroupVoteKHR", "VK_EXT_shader_subgroup_vote"),
    ("ShaderClockKHR", "shaderSubgroupClock shaderDeviceClock"),
    ("ShaderViewportIndex", "shaderOutputViewportIndex"),
    ("ShaderLayer", "shaderOutputLayer"),
    ("ShaderViewportIndexLayerEXT", "VK_EXT_shader_viewport_index_layer"),
    ("StorageBuffer16BitAccess", "storageBuffer16BitAccess"),
    ("UniformAndStorageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"),
    ("StoragePushConstant16", "storagePushConstant16"),
    ("StorageInputOutput16", "storageInputOutput16"),
    ("StorageBuffer8BitAccess", "storageBuffer8BitAccess"),
    ("UniformAndStorageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess"),
    ("StoragePushConstant8", "storagePushConstant8"),
    ("GroupNonUniform", "SubgroupSupportedOperations.basic"),
    ("GroupNonUniformVote", "SubgroupSupportedOperations.vote"),
    ("GroupNonUniformArithmetic", "SubgroupSupportedOperations.arithmetic"),
    ("GroupNonUniformBallot", "SubgroupSupportedOperations.ballot"),
    ("GroupNonUniformShuffle", "SubgroupSupportedOperations.shuffle"),
    ("GroupNonUniformShuffleRelative", "SubgroupSupportedOperations.shuffleRelative"),
    ("GroupNonUniformClustered", "SubgroupSupportedOperations.clustered"),
    ("GroupNonUniformQuad", "SubgroupSupportedOperations.quad"),
    ("GroupNonUniformRotateKHR", "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    ("SampleMaskPostDepthCoverage", "VK_EXT_post_depth_coverage"),
    ("ShaderNonUniform", "VK_EXT_descriptor_indexing"),
    ("RuntimeDescriptorArray", "runtimeDescriptorArray"),
    ("InputAttachmentArrayDynamicIndexing", "shaderInputAttachmentArrayDynamicIndexing"),
    ("UniformTexelBufferArrayDynamicIndexing", "shaderUniformTexelBufferArrayDynamicIndexing"),
    ("StorageTexelBufferArrayDynamicIndexing", "shaderStorageTexelBufferArrayDynamicIndexing"),
    ("UniformBufferArrayNonUniformIndexing", "shaderUniformBufferArrayNonUniformIndexing"),
    ("SampledImageArrayNonUniformIndexing", "shaderSampledImageArrayNonUniformIndexing"),
    ("StorageBufferArrayNonUniformIndexing", "shaderStorageBufferArrayNonUniformIndexing"),
    ("StorageImageArrayNonUniformIndexing", "shaderStorageImageArrayNonUniformIndexing"),
    ("InputAttachmentArrayNonUniformIndexing", "shaderInputAttachmentArrayNonUniformIndexing"),
    ("UniformTexelBufferArrayNonUniformIndexing", "shaderUniformTexelBufferArrayNonUniformIndexing"),
    ("StorageTexelBufferArrayNonUniformIndexing", "shaderStorageTexelBufferArrayNonUniformIndexing"),
    ("VulkanMemoryModel", "vulkanMemoryModel"),
    ("VulkanMemoryModelDeviceScope", "vulkanMemoryModelDeviceScope"),
    ("DenormPreserve", "shaderDenormPreserveFloat16 shaderDenormPreserveFloat32 shaderDenormPreserveFloat64"),
    ("DenormFlushToZero",
        "shaderDenormFlushToZeroFloat16 shaderDenormFlushToZeroFloat32 shaderDenormFlushToZeroFloat64"),
    ("SignedZeroInfNanPreserve", "shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32 \
        shaderSignedZeroInfNanPreserveFloat64"),
    ("RoundingModeRTE", "shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat32 shaderRoundingModeRTEFloat64"),
    ("RoundingModeRTZ", "shaderRoundingModeRTZFloat16 shaderRoundingModeRTZFloat32 shaderRoundingModeRTZFloat64"),
    ("ComputeDerivativeGroupQuadsKHR", "computeDerivativeGroupQuads"),
    ("ComputeDerivativeGroupLinearKHR", "computeDerivativeGroupLinear"),
    ("FragmentBarycentricKHR", "fragmentShaderBarycentric"),
    ("FragmentShadingRateKHR", "pipelineFragmentShadingRate primitiveFragmentShadingRate"),
    ("FragmentShaderSampleInterlockEXT", "fragmentShaderSampleInterlock"),
    ("FragmentShaderPixelInterlockEXT", "fragmentShaderPixelInterlock"),
    ("MeshShadingEXT", "meshShader taskShader"),
    ("RayTracingKHR", "rayTracingPipeline"),
    ("RayQueryKHR", "rayQuery"),
    ("RayTraversalPrimitiveCullingKHR", "rayTraversalPrimitiveCulling rayQuery"),
    ("RayCullMaskKHR", "rayTracingMaintenance1"),
    ("RayTracingPositionFetchKHR RayQueryPositionFetchKHR", "rayTracingPositionFetch"),
    ("TransformFeedback", "transformFeedback"),
    ("GeometryStreams", "geometryStreams"),
    ("PhysicalStorageBufferAddresses", "bufferDeviceAddress"),
    ("DemoteToHelperInvocation", "shaderDemoteToHelperInvocation"),
    ("WorkgroupMemoryExplicitLayoutKHR", "workgroupMemoryExplicitLayout"),
    ("WorkgroupMemoryExplicitLayout8BitAccessKHR", "workgroupMemoryExplicitLayout8BitAccess"),
    ("WorkgroupMemoryExplicitLayout16BitAccessKHR", "workgroupMemoryExplicitLayout16BitAccess"),
    ("DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked DotProduct", "shaderIntegerDotProduct"),
    ("CooperativeMatrixKHR", "cooperativeMatrix"),
    ("CooperativeMatrixReductionsNV", "cooperativeMatrixReductions"),
    ("CooperativeMatrixConversionsNV", "cooperativeMatrixConversions"),
    ("CooperativeMatrixPerElementOperationsNV", "cooperativeMatrixPerElementOperations"),
    ("CooperativeMatrixTensorAddressingNV TensorAddressingNV", "cooperativeMatrixTensorAddressing"),
    ("CooperativeMatrixBlockLoadsNV", "cooperativeMatrixBlockLoads"),
    ("ExpectAssumeKHR", "shaderExpectAssume"),
    ("FloatControls2", "shaderFloatControls2"),
    ("QuadControlKHR", "shaderQuadControl"),
    ("ReplicatedCompositesEXT", "shaderReplicatedComposites"),
    ("BFloat16TypeKHR", "shaderBFloat16Type"),
    ("BFloat16DotProductKHR", "shaderBFloat16DotProduct"),
    ("BFloat16CooperativeMatrixKHR", "shaderBFloat16CooperativeMatrix"),
    ("Float8EXT", "shaderFloat8"),
    ("Float8CooperativeMatrixEXT", "shaderFloat8CooperativeMatrix"),
    ("UntypedPointersKHR", "shaderUntypedPointers"),
    ("DescriptorHeapEXT", "descriptorHeap"),
    ("FMAKHR", "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64"),
    ("LongVectorEXT", "longVector"),
];

/// Extensions that come with no capability, each with what the device needs.
const EXTENSIONS: &[(&str, &str)] = &[
    ("SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"),
    ("SPV_KHR_float_controls", "VK_KHR_shader_float_controls"),
    ("SPV_KHR_terminate_invocation", "shaderTerminateInvocation"),
    ("SPV_KHR_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"),
    ("SPV_KHR_maximal_reconvergence", "shaderMaximalReconvergence"),
    ("SPV_KHR_relaxed_extended_instruction", "shaderRelaxedExtendedInstruction"),
    ("SPV_GOOGLE_decorate_string", "VK_GOOGLE_decorate_string"),
    ("SPV_GOOGLE_hlsl_functionality1", "VK_GOOGLE_hlsl_functionality1"),
    ("SPV_GOOGLE_user_type", "VK_GOOGLE_user_type"),
    ("SPV_AMD_gcn_shader", "VK_AMD_gcn_shader"),
    ("SPV_AMD_shader_ballot", "VK_AMD_shader_ballot"),
    ("SPV_AMD_shader_trinary_minmax", "VK_AMD_shader_trinary_minmax"),
    ("SPV_AMD_shader_explicit_vertex_parameter", "VK_AMD_shader_explicit_vertex_parameter"),
];

/// The names of which a device needs one for a capability: none when it is free, and `None` when it is not known.
pub fn for_capability(name: &str) -> Option<&'static str> {
    let listed = |list: &str| list.split_whitespace().any(|known| known == name);
    if listed(FREE) { Some("") } else { CAPABILITIES.iter().find(|row| listed(row.0)).map(|row| row.1) }
}

/// What a device needs for a SPIR-V extension, beyond what its capabilities need.
pub fn for_extension(name: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|row| row.0 == name).map(|row| row.1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::features;

    #[test]
    fn the_tables_name_real_capabilities_and_features() {
        for name in CAPABILITIES.iter().map(|row| row.0).chain([FREE]).flat_map(str::split_whitespace) {
            let capability: spirv::Capability = name.parse().expect(name);
            assert_eq!(format!("{capability:?}"), name);
        }
        for name in CAPABILITIES.iter().chain(EXTENSIONS).flat_map(|row| row.1.split_whitespace()) {
            assert!(name.starts_with("VK_") || features::find(name) == Some(name), "{name}");
        }
    }
}
