//! What the reference device offers.

use ash::vk::{self, FormatFeatureFlags2 as Feature, ShaderStageFlags as Stages};

use super::graphics::MAX_WIDTH;
use super::texture::MAX_BIAS;
use crate::DeviceInfo;
use crate::device::registry::REGISTRY;
use crate::device::{FormatSupport, REFERENCE, features};
use crate::test::Format;

pub const SUBGROUP_SIZES: [u32; 2] = [4, 128];
pub const SAMPLE_COUNTS: [u32; 5] = [1, 2, 4, 8, 16];
pub const MAX_COLORS: u32 = 8;

const FEATURES: &str = "
    robustBufferAccess robustBufferAccess2 robustImageAccess robustImageAccess2 fullDrawIndexUint32 imageCubeArray
    independentBlend sampleRateShading dualSrcBlend logicOp depthClamp depthBiasClamp fillModeNonSolid depthBounds
    wideLines largePoints multiViewport multiview indexTypeUint8 primitiveTopologyListRestart strictLines
    standardSampleLocations vertexPipelineStoresAndAtomics fragmentStoresAndAtomics samplerMirrorClampToEdge
    shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample shaderResourceMinLod
    shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat formatA4R4G4B4 formatA4B4G4R4
    shaderClipDistance shaderCullDistance shaderDrawParameters shaderOutputLayer shaderOutputViewportIndex
    shaderFloat16 shaderFloat64 shaderInt8 shaderInt16 shaderInt64 shaderIntegerDotProduct shaderFloatControls2
    storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8 storageBuffer16BitAccess
    uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16 scalarBlockLayout
    uniformBufferStandardLayout variablePointers variablePointersStorageBuffer bufferDeviceAddress descriptorIndexing
    runtimeDescriptorArray descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount mutableDescriptorType
    vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains
    shaderBufferInt64Atomics shaderSharedInt64Atomics shaderImageInt64Atomics shaderZeroInitializeWorkgroupMemory
    shaderDemoteToHelperInvocation shaderTerminateInvocation shaderExpectAssume shaderReplicatedComposites
    shaderRelaxedExtendedInstruction subgroupSizeControl computeFullSubgroups subgroupBroadcastDynamicId
    quadOperationsInAllStages shaderQuadControl shaderMaximalReconvergence shaderSubgroupExtendedTypes
    shaderSubgroupRotate shaderSubgroupRotateClustered shaderSubgroupUniformControlFlow computeDerivativeGroupQuads
    shaderResourceResidency computeDerivativeGroupLinear dynamicRenderingLocalRead maintenance4 maintenance5 maintenance8
    maintenance9";

/// It has every feature whose name begins with one of these.
const FAMILIES: &str = "
    shaderBufferFloat shaderSharedFloat shaderImageFloat32 shaderFmaFloat shaderDenormPreserve shaderRoundingModeRTE
    shaderSignedZeroInfNanPreserve workgroupMemoryExplicitLayout shaderUniformBufferArray shaderSampledImageArray
    shaderStorageBufferArray shaderStorageImageArray shaderInputAttachmentArray shaderUniformTexelBufferArray
    shaderStorageTexelBufferArray";

/// Besides those that Vulkan 1.3 took in.
const EXTENSIONS: &str = "
    VK_EXT_4444_formats VK_EXT_descriptor_indexing VK_EXT_index_type_uint8 VK_EXT_mutable_descriptor_type
    VK_EXT_primitive_topology_list_restart VK_EXT_robustness2 VK_EXT_shader_atomic_float VK_EXT_shader_atomic_float2
    VK_EXT_shader_image_atomic_int64 VK_EXT_shader_replicated_composites VK_EXT_shader_stencil_export
    VK_EXT_shader_subgroup_ballot VK_EXT_shader_subgroup_vote VK_EXT_shader_viewport_index_layer
    VK_KHR_compute_shader_derivatives VK_KHR_index_type_uint8 VK_KHR_maintenance5 VK_KHR_maintenance8 VK_KHR_maintenance9
    VK_KHR_robustness2 VK_KHR_shader_expect_assume VK_KHR_shader_float_controls2 VK_KHR_shader_fma
    VK_KHR_shader_maximal_reconvergence VK_KHR_shader_quad_control VK_KHR_shader_relaxed_extended_instruction
    VK_KHR_shader_subgroup_rotate VK_KHR_shader_subgroup_uniform_control_flow VK_KHR_workgroup_memory_explicit_layout
    VK_GOOGLE_decorate_string VK_GOOGLE_hlsl_functionality1 VK_GOOGLE_user_type
    VK_KHR_dynamic_rendering_local_read VK_NV_compute_shader_derivatives";

/// By the beginning of a limit's name. The first that fits counts, and a limit that none fits is 0.
const LIMITS: &[(&str, i64)] = &[
    ("maxImageDimension", 1 << 14),
    ("maxImageArrayLayers", 2048),
    ("maxFramebufferLayers", 2048),
    ("maxFramebuffer", 1 << 14),
    ("maxViewportDimensions", 1 << 14),
    ("maxViewports", 16),
    ("maxMultiviewViewCount", 32),
    ("maxTexelBufferElements", 1 << 29),
    ("maxUniformBufferRange", 1 << 29),
    ("maxStorageBufferRange", 1 << 29),
    ("maxMemoryAllocationSize", 1 << 30),
    ("maxPushConstantsSize", 256),
    ("maxBoundDescriptorSets", 32),
    ("maxPerStage", 1 << 20),
    ("maxDescriptorSet", 1 << 20),
    ("maxSamplerAllocationCount", 1 << 20),
    ("maxSamplerLodBias", MAX_BIAS as i64),
    ("maxVertexInputAttributeOffset", 1 << 16),
    ("maxVertexInputBindingStride", 1 << 16),
    ("maxVertexInput", 32),
    ("maxVertexOutputComponents", 128),
    ("maxFragmentInputComponents", 128),
    ("maxFragmentOutputAttachments", MAX_COLORS as i64),
    ("maxFragmentDualSrcAttachments", 1),
    ("maxColorAttachments", MAX_COLORS as i64),
    ("maxClipDistances", 8),
    ("maxCullDistances", 8),
    ("maxCombinedClipAndCullDistances", 8),
    ("maxDrawIndexedIndexValue", u32::MAX as i64),
    ("maxSampleMaskWords", 1),
    ("maxComputeSharedMemorySize", 1 << 16),
    ("maxComputeWorkGroupCount", u16::MAX as i64),
    ("maxComputeWorkGroup", 1024),
    ("maxComputeWorkgroupSubgroups", 256),
    ("minSubgroupSize", SUBGROUP_SIZES[0] as i64),
    ("maxSubgroupSize", SUBGROUP_SIZES[1] as i64),
    ("minTexelBufferOffsetAlignment", 4),
    ("minUniformBufferOffsetAlignment", 4),
    ("minStorageBufferOffsetAlignment", 4),
    ("minTexel", -32),
    ("maxTexel", 31),
    ("subPixelPrecisionBits", 8),
    ("subTexelPrecisionBits", 16),
    ("mipmapPrecisionBits", 16),
    ("pointSizeRange[0]", 1),
    ("pointSizeRange[1]", MAX_WIDTH as i64),
    ("lineWidthRange[0]", 1),
    ("lineWidthRange[1]", MAX_WIDTH as i64),
    // Every kind of subgroup operation but the partitioned ones.
    ("supportedOperations", 0b110_1111_1111),
    ("supportedStages", STAGES),
    ("requiredSubgroupSizeStages", STAGES),
];

const STAGES: i64 = (Stages::VERTEX.as_raw() | Stages::FRAGMENT.as_raw() | Stages::COMPUTE.as_raw()) as i64;

pub fn describe(subgroup_size: u32) -> DeviceInfo {
    let limit = |(name, _): (&'static str, _)| Some((name, LIMITS.iter().find(|row| name.starts_with(row.0))?.1));
    let numbers = REGISTRY.typed_properties().filter(|&(_, ty)| ty != "bool");
    let mut info = DeviceInfo {
        name: "Reference device (shaderproof's interpreter)".to_owned(),
        driver: REFERENCE.to_owned(),
        driver_version: env!("CARGO_PKG_VERSION").to_owned(),
        vulkan: [1, 3, 0],
        kind: vk::PhysicalDeviceType::CPU,
        subgroup_size,
        subgroup_size_range: SUBGROUP_SIZES,
        limits: numbers.filter_map(limit).chain([("subgroupSize", subgroup_size.into())]).collect(),
        extensions: EXTENSIONS.split_whitespace().map(str::to_owned).collect(),
        formats: Format::all().map(|format| (format.raw(), support(format))).collect(),
        ..DeviceInfo::default()
    };
    info.features.extend(FEATURES.split_whitespace());
    info.features.extend(features::all().filter(|name| FAMILIES.split_whitespace().any(|it| name.starts_with(it))));
    let has_flag = |&&(property, bit, _): &&(&str, u32, &str)| {
        info.limits.get(property).is_some_and(|all| all & i64::from(bit) != 0)
    };
    info.features.extend(REGISTRY.flags.iter().filter(has_flag).map(|flag| flag.2));
    info
}

fn support(format: Format) -> FormatSupport {
    let only_for_floats = Feature::SAMPLED_IMAGE_FILTER_LINEAR | Feature::COLOR_ATTACHMENT_BLEND;
    let image = if format.is_integer() { !only_for_floats } else { !Feature::empty() };
    FormatSupport { image, buffer: if format.is_color() { !Feature::empty() } else { Feature::empty() } }
}

#[test]
fn every_name_is_in_the_registry() {
    for name in FEATURES.split_whitespace() {
        assert_eq!(features::find(name), Some(name));
    }
    for name in EXTENSIONS.split_whitespace() {
        assert!(REGISTRY.extensions.contains_key(name), "{name}");
    }
    for prefix in FAMILIES.split_whitespace().chain(LIMITS.iter().map(|row| row.0)) {
        let mut names = features::all().chain(REGISTRY.typed_properties().map(|it| it.0));
        assert!(names.any(|name| name.starts_with(prefix)), "{prefix}");
    }
}
