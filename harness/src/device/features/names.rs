//! Vulkan's feature structures: each is a header and a row of Booleans, so the names of those say it all.

use ash::vk::StructureType as Type;

use super::Origin::{self, Extension, Since};

/// The members of `VkPhysicalDeviceFeatures`.
pub const CORE: &str = "robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader \
    tessellationShader sampleRateShading dualSrcBlend logicOp multiDrawIndirect \
    drawIndirectFirstInstance depthClamp depthBiasClamp fillModeNonSolid depthBounds wideLines \
    largePoints alphaToOne multiViewport samplerAnisotropy textureCompressionETC2 \
    textureCompressionASTC_LDR textureCompressionBC occlusionQueryPrecise pipelineStatisticsQuery \
    vertexPipelineStoresAndAtomics fragmentStoresAndAtomics shaderTessellationAndGeometryPointSize \
    shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample \
    shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat \
    shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing \
    shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance \
    shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency \
    shaderResourceMinLod sparseBinding sparseResidencyBuffer sparseResidencyImage2D \
    sparseResidencyImage3D sparseResidency2Samples sparseResidency4Samples sparseResidency8Samples \
    sparseResidency16Samples sparseResidencyAliased variableMultisampleRate inheritedQueries";

/// The type of each further structure, where it comes from, and its members in order.
#[rustfmt::skip]
pub const STRUCTURES: &[(Type, Origin, &str)] = &[
    (Type::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, Since(2),
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
        storageInputOutput16 multiview multiviewGeometryShader multiviewTessellationShader \
        variablePointersStorageBuffer variablePointers protectedMemory samplerYcbcrConversion \
        shaderDrawParameters"),
    (Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, Since(2),
        "samplerMirrorClampToEdge drawIndirectCount storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess \
        storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8 \
        descriptorIndexing shaderInputAttachmentArrayDynamicIndexing \
        shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing \
        shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing \
        shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing \
        shaderInputAttachmentArrayNonUniformIndexing shaderUniformTexelBufferArrayNonUniformIndexing \
        shaderStorageTexelBufferArrayNonUniformIndexing descriptorBindingUniformBufferUpdateAfterBind \
        descriptorBindingSampledImageUpdateAfterBind descriptorBindingStorageImageUpdateAfterBind \
        descriptorBindingStorageBufferUpdateAfterBind descriptorBindingUniformTexelBufferUpdateAfterBind \
        descriptorBindingStorageTexelBufferUpdateAfterBind descriptorBindingUpdateUnusedWhilePending \
        descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount runtimeDescriptorArray \
        samplerFilterMinmax scalarBlockLayout imagelessFramebuffer uniformBufferStandardLayout \
        shaderSubgroupExtendedTypes separateDepthStencilLayouts hostQueryReset timelineSemaphore \
        bufferDeviceAddress bufferDeviceAddressCaptureReplay bufferDeviceAddressMultiDevice \
        vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains \
        shaderOutputViewportIndex shaderOutputLayer subgroupBroadcastDynamicId"),
    (Type::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, Since(3),
        "robustImageAccess inlineUniformBlock descriptorBindingInlineUniformBlockUpdateAfterBind \
        pipelineCreationCacheControl privateData shaderDemoteToHelperInvocation shaderTerminateInvocation \
        subgroupSizeControl computeFullSubgroups synchronization2 textureCompressionASTC_HDR \
        shaderZeroInitializeWorkgroupMemory dynamicRendering shaderIntegerDotProduct maintenance4"),
    (Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, Extension("VK_KHR_16bit_storage"),
        "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
        storageInputOutput16"),
    (Type::PHYSICAL_DEVICE_MULTIVIEW_FEATURES, Extension("VK_KHR_multiview"),
        "multiview multiviewGeometryShader multiviewTessellationShader"),
    (Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, Extension("VK_KHR_variable_pointers"),
        "variablePointersStorageBuffer variablePointers"),
    (Type::PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES, Extension("VK_KHR_shader_draw_parameters"),
        "shaderDrawParameters"),
    (Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, Extension("VK_KHR_8bit_storage"),
        "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"),
    (Type::PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, Extension("VK_KHR_shader_atomic_int64"),
        "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    (Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, Extension("VK_KHR_shader_float16_int8"),
        "shaderFloat16 shaderInt8"),
    (Type::PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES, Extension("VK_EXT_descriptor_indexing"),
        "shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing \
        shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing \
        shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing \
        shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing \
        shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing \
        descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind \
        descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind \
        descriptorBindingUniformTexelBufferUpdateAfterBind \
        descriptorBindingStorageTexelBufferUpdateAfterBind descriptorBindingUpdateUnusedWhilePending \
        descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount runtimeDescriptorArray"),
    (Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, Extension("VK_EXT_scalar_block_layout"),
        "scalarBlockLayout"),
    (Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, Extension("VK_KHR_uniform_buffer_standard_layout"),
        "uniformBufferStandardLayout"),
    (Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, Extension("VK_KHR_shader_subgroup_extended_types"),
        "shaderSubgroupExtendedTypes"),
    (Type::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, Extension("VK_KHR_buffer_device_address"),
        "bufferDeviceAddress bufferDeviceAddressCaptureReplay bufferDeviceAddressMultiDevice"),
    (Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, Extension("VK_KHR_vulkan_memory_model"),
        "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"),
    (Type::PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES, Extension("VK_EXT_image_robustness"),
        "robustImageAccess"),
    (Type::PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES,
        Extension("VK_EXT_shader_demote_to_helper_invocation"),
        "shaderDemoteToHelperInvocation"),
    (Type::PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES, Extension("VK_KHR_shader_terminate_invocation"),
        "shaderTerminateInvocation"),
    (Type::PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES, Extension("VK_EXT_subgroup_size_control"),
        "subgroupSizeControl computeFullSubgroups"),
    (Type::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES,
        Extension("VK_KHR_zero_initialize_workgroup_memory"),
        "shaderZeroInitializeWorkgroupMemory"),
    (Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, Extension("VK_KHR_shader_integer_dot_product"),
        "shaderIntegerDotProduct"),
    (Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, Extension("VK_KHR_maintenance4"),
        "maintenance4"),
    (Type::PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, Extension("VK_KHR_acceleration_structure"),
        "accelerationStructure accelerationStructureCaptureReplay accelerationStructureIndirectBuild \
        accelerationStructureHostCommands descriptorBindingAccelerationStructureUpdateAfterBind"),
    (Type::PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, Extension("VK_KHR_ray_tracing_pipeline"),
        "rayTracingPipeline rayTracingPipelineShaderGroupHandleCaptureReplay \
        rayTracingPipelineShaderGroupHandleCaptureReplayMixed rayTracingPipelineTraceRaysIndirect \
        rayTraversalPrimitiveCulling"),
    (Type::PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR, Extension("VK_KHR_ray_query"),
        "rayQuery"),
    (Type::PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR, Extension("VK_KHR_ray_tracing_maintenance1"),
        "rayTracingMaintenance1 rayTracingPipelineTraceRaysIndirect2"),
    (Type::PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR, Extension("VK_KHR_ray_tracing_position_fetch"),
        "rayTracingPositionFetch"),
    (Type::PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, Extension("VK_EXT_mesh_shader"),
        "taskShader meshShader multiviewMeshShader primitiveFragmentShadingRateMeshShader meshShaderQueries"),
    (Type::PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, Extension("VK_KHR_cooperative_matrix"),
        "cooperativeMatrix cooperativeMatrixRobustBufferAccess"),
    (Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, Extension("VK_EXT_shader_atomic_float"),
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics \
        shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd \
        shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics \
        shaderImageFloat32AtomicAdd sparseImageFloat32Atomics sparseImageFloat32AtomicAdd"),
    (Type::PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, Extension("VK_EXT_shader_atomic_float2"),
        "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax \
        shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics \
        shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax \
        shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax sparseImageFloat32AtomicMinMax"),
    (Type::PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, Extension("VK_EXT_shader_image_atomic_int64"),
        "shaderImageInt64Atomics sparseImageInt64Atomics"),
    (Type::PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, Extension("VK_KHR_shader_clock"),
        "shaderSubgroupClock shaderDeviceClock"),
    (Type::PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
        Extension("VK_KHR_workgroup_memory_explicit_layout"),
        "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout \
        workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"),
    (Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR,
        Extension("VK_KHR_shader_subgroup_uniform_control_flow"),
        "shaderSubgroupUniformControlFlow"),
    (Type::PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, Extension("VK_KHR_shader_maximal_reconvergence"),
        "shaderMaximalReconvergence"),
    (Type::PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES_KHR, Extension("VK_KHR_dynamic_rendering_local_read"),
        "dynamicRenderingLocalRead"),
    (Type::PHYSICAL_DEVICE_SHADER_QUAD_CONTROL_FEATURES_KHR, Extension("VK_KHR_shader_quad_control"),
        "shaderQuadControl"),
    (Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR, Extension("VK_KHR_shader_subgroup_rotate"),
        "shaderSubgroupRotate shaderSubgroupRotateClustered"),
    (Type::PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR, Extension("VK_KHR_shader_expect_assume"),
        "shaderExpectAssume"),
    (Type::PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, Extension("VK_KHR_shader_float_controls2"),
        "shaderFloatControls2"),
    (Type::PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR, Extension("VK_KHR_fragment_shader_barycentric"),
        "fragmentShaderBarycentric"),
    (Type::PHYSICAL_DEVICE_FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, Extension("VK_EXT_fragment_shader_interlock"),
        "fragmentShaderSampleInterlock fragmentShaderPixelInterlock fragmentShaderShadingRateInterlock"),
    (Type::PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR, Extension("VK_KHR_fragment_shading_rate"),
        "pipelineFragmentShadingRate primitiveFragmentShadingRate attachmentFragmentShadingRate"),
    (Type::PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV, Extension("VK_KHR_compute_shader_derivatives"),
        "computeDerivativeGroupQuads computeDerivativeGroupLinear"),
    (Type::PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, Extension("VK_EXT_transform_feedback"),
        "transformFeedback geometryStreams"),
    (Type::PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_KHR, Extension("VK_EXT_index_type_uint8"),
        "indexTypeUint8"),
    (Type::PHYSICAL_DEVICE_PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT,
        Extension("VK_EXT_primitive_topology_list_restart"),
        "primitiveTopologyListRestart primitiveTopologyPatchListRestart"),
    (Type::PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, Extension("VK_EXT_robustness2"),
        "robustBufferAccess2 robustImageAccess2 nullDescriptor"),
    (Type::PHYSICAL_DEVICE_DEPTH_CLAMP_ZERO_ONE_FEATURES_EXT, Extension("VK_EXT_depth_clamp_zero_one"),
        "depthClampZeroOne"),
    (Type::PHYSICAL_DEVICE_BLEND_OPERATION_ADVANCED_FEATURES_EXT, Extension("VK_EXT_blend_operation_advanced"),
        "advancedBlendCoherentOperations"),
    (Type::PHYSICAL_DEVICE_4444_FORMATS_FEATURES_EXT, Extension("VK_EXT_4444_formats"),
        "formatA4r4g4b4 formatA4b4g4r4"),
    (Type::PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, Extension("VK_KHR_maintenance5"),
        "maintenance5"),
    (Type::PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT, Extension("VK_EXT_mutable_descriptor_type"),
        "mutableDescriptorType"),
    // These are newer than the bindings.
    (Type::from_raw(1_000_135_009), Extension("VK_EXT_descriptor_heap"), "descriptorHeap descriptorHeapCaptureReplay"),
    (Type::from_raw(1_000_141_000), Extension("VK_KHR_shader_bfloat16"),
        "shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix"),
    (Type::from_raw(1_000_387_000), Extension("VK_KHR_shader_untyped_pointers"), "shaderUntypedPointers"),
    (Type::from_raw(1_000_558_000), Extension("VK_KHR_shader_relaxed_extended_instruction"),
        "shaderRelaxedExtendedInstruction"),
    (Type::from_raw(1_000_564_000), Extension("VK_EXT_shader_replicated_composites"), "shaderReplicatedComposites"),
    (Type::from_raw(1_000_567_000), Extension("VK_EXT_shader_float8"), "shaderFloat8 shaderFloat8CooperativeMatrix"),
    (Type::from_raw(1_000_579_000), Extension("VK_KHR_shader_fma"), "shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64"),
    (Type::from_raw(1_000_574_000), Extension("VK_KHR_maintenance8"), "maintenance8"),
    (Type::from_raw(1_000_593_000), Extension("VK_NV_cooperative_matrix2"),
        "cooperativeMatrixWorkgroupScope cooperativeMatrixFlexibleDimensions cooperativeMatrixReductions \
        cooperativeMatrixConversions cooperativeMatrixPerElementOperations cooperativeMatrixTensorAddressing \
        cooperativeMatrixBlockLoads"),
    (Type::from_raw(1_000_635_000), Extension("VK_EXT_shader_long_vector"), "longVector"),
];

/// The Boolean members of `VkPhysicalDeviceFloatControlsProperties`.
pub const FLOAT_CONTROLS: &str = "shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32 \
    shaderSignedZeroInfNanPreserveFloat64 shaderDenormPreserveFloat16 shaderDenormPreserveFloat32 \
    shaderDenormPreserveFloat64 shaderDenormFlushToZeroFloat16 shaderDenormFlushToZeroFloat32 \
    shaderDenormFlushToZeroFloat64 shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat32 \
    shaderRoundingModeRTEFloat64 shaderRoundingModeRTZFloat16 shaderRoundingModeRTZFloat32 \
    shaderRoundingModeRTZFloat64";

/// Our names for the bits of `VkSubgroupFeatureFlags`, from the lowest.
pub const SUBGROUP_OPERATIONS: &str = "SubgroupSupportedOperations.basic SubgroupSupportedOperations.vote \
    SubgroupSupportedOperations.arithmetic SubgroupSupportedOperations.ballot SubgroupSupportedOperations.shuffle \
    SubgroupSupportedOperations.shuffleRelative SubgroupSupportedOperations.clustered SubgroupSupportedOperations.quad";

/// Our names for the bits of the stages that have subgroup operations, from the lowest.
pub const SUBGROUP_STAGES: &str = "SubgroupSupportedStages.vertex SubgroupSupportedStages.tessellationControl \
    SubgroupSupportedStages.tessellationEvaluation SubgroupSupportedStages.geometry SubgroupSupportedStages.fragment \
    SubgroupSupportedStages.compute";
