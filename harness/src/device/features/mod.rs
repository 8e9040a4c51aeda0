//! Features and extensions by name, and how they depend on each other and on the version of Vulkan.

pub mod names;

use ash::vk;

/// The newest minor version of Vulkan that the harness asks for. Later additions are used as extensions.
pub const NEWEST_MINOR: u32 = 3;

/// What makes a feature structure available.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Origin {
    /// This minor version of Vulkan.
    Since(u32),
    Extension(&'static str),
}

/// The extensions that each minor version took in, from 1.1, without their `VK_`.
const PROMOTED: [&str; 3] = [
    "KHR_16bit_storage KHR_bind_memory2 KHR_dedicated_allocation KHR_device_group KHR_get_memory_requirements2 \
    KHR_maintenance1 KHR_maintenance2 KHR_maintenance3 KHR_multiview KHR_relaxed_block_layout \
    KHR_shader_draw_parameters KHR_storage_buffer_storage_class KHR_variable_pointers \
    KHR_get_physical_device_properties2",
    "KHR_8bit_storage KHR_buffer_device_address KHR_create_renderpass2 KHR_depth_stencil_resolve \
    KHR_draw_indirect_count KHR_driver_properties KHR_sampler_mirror_clamp_to_edge KHR_shader_atomic_int64 \
    KHR_shader_float16_int8 KHR_shader_float_controls KHR_shader_subgroup_extended_types KHR_spirv_1_4 \
    KHR_uniform_buffer_standard_layout KHR_vulkan_memory_model EXT_descriptor_indexing EXT_sampler_filter_minmax \
    EXT_scalar_block_layout EXT_shader_viewport_index_layer",
    "KHR_format_feature_flags2 KHR_maintenance4 KHR_shader_integer_dot_product KHR_shader_non_semantic_info \
    KHR_shader_terminate_invocation KHR_zero_initialize_workgroup_memory EXT_image_robustness \
    EXT_shader_demote_to_helper_invocation EXT_subgroup_size_control",
];

/// Features and extensions, each with the others that must be enabled beside it.
const DEPENDENCIES: &[(&str, &str)] = &[
    ("VK_KHR_spirv_1_4", "VK_KHR_shader_float_controls"),
    ("VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations VK_EXT_descriptor_indexing bufferDeviceAddress"),
    ("VK_KHR_ray_tracing_pipeline", "accelerationStructure VK_KHR_spirv_1_4"),
    ("VK_KHR_ray_query", "accelerationStructure VK_KHR_spirv_1_4"),
    ("VK_KHR_ray_tracing_maintenance1", "accelerationStructure"),
    ("VK_KHR_ray_tracing_position_fetch", "accelerationStructure"),
    ("VK_EXT_mesh_shader", "VK_KHR_spirv_1_4"),
    ("VK_EXT_shader_atomic_float2", "VK_EXT_shader_atomic_float"),
    ("VK_KHR_shader_quad_control", "vulkanMemoryModel shaderMaximalReconvergence"),
    ("VK_KHR_shader_float_controls2", "VK_KHR_shader_float_controls"),
    ("VK_KHR_fragment_shading_rate", "VK_KHR_create_renderpass2"),
    ("VK_NV_cooperative_matrix2", "cooperativeMatrix"),
    ("VK_EXT_descriptor_heap", "maintenance5 bufferDeviceAddress shaderUntypedPointers"),
    ("sparseResidencyImage2D", "sparseBinding"),
    ("geometryStreams", "transformFeedback"),
    ("shaderImageInt64Atomics", "shaderInt64"),
    ("variablePointers", "variablePointersStorageBuffer"),
    ("vulkanMemoryModelDeviceScope", "vulkanMemoryModel"),
    ("robustBufferAccess2", "robustBufferAccess"),
    ("workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout"),
    ("workgroupMemoryExplicitLayout16BitAccess", "workgroupMemoryExplicitLayout"),
    ("workgroupMemoryExplicitLayoutScalarBlockLayout", "workgroupMemoryExplicitLayout"),
];

/// Whether Vulkan 1.`minor` holds an extension.
pub fn is_core(extension: &str, minor: u32) -> bool {
    let listed = |list: &&str| list.split_whitespace().any(|name| Some(name) == extension.strip_prefix("VK_"));
    PROMOTED.iter().take(minor as usize).any(listed)
}

/// The feature structures that a device is asked with, and created with. From 1.2 on, one structure for each version
/// stands in for those of the extensions that it took in.
pub fn structures(
    minor: u32,
    has_extension: impl Fn(&str) -> bool,
) -> impl Iterator<Item = (vk::StructureType, Origin, &'static str)> {
    names::STRUCTURES.iter().copied().filter(move |(_, origin, _)| match *origin {
        Origin::Since(first) => minor >= first,
        Origin::Extension(name) if is_core(name, minor) => minor < 2,
        Origin::Extension(name) => has_extension(name),
    })
}

/// Every name that [`DeviceInfo::has_feature`](super::DeviceInfo::has_feature) knows.
pub fn all() -> impl Iterator<Item = &'static str> {
    let others = [names::CORE, names::FLOAT_CONTROLS, names::SUBGROUP_OPERATIONS, names::SUBGROUP_STAGES];
    others.into_iter().chain(names::STRUCTURES.iter().map(|row| row.2)).flat_map(str::split_whitespace)
}

/// The feature that a script means: it may put the name of a structure and a dot in front.
pub fn find(name: &str) -> Option<&'static str> {
    let member = name.rsplit('.').next().unwrap_or(name);
    all().find(|&known| known == name || known == member)
}

fn extension_rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    names::STRUCTURES.iter().filter_map(|&(_, origin, members)| match origin {
        Origin::Extension(name) => Some((name, members)),
        Origin::Since(_) => None,
    })
}

/// The feature that turns an extension on, if it has one.
pub fn main_feature(extension: &str) -> Option<&'static str> {
    extension_rows().find(|&(name, _)| name == extension)?.1.split_whitespace().next()
}

/// The features and extensions that must be enabled beside `name`.
pub fn dependencies(name: &str) -> impl Iterator<Item = &'static str> {
    let listed = DEPENDENCIES.iter().filter(move |row| row.0 == name).flat_map(|row| row.1.split_whitespace());
    let home = extension_rows().filter(move |row| row.1.split_whitespace().any(|member| member == name));
    listed.chain(home.map(|row| row.0))
}
