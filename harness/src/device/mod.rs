//! What a device offers, and what a test needs of it.

mod capabilities;
pub(crate) mod features;
pub(crate) mod module;
pub(crate) mod needs;

use std::collections::BTreeSet;

use ash::vk;

/// A Vulkan device, as its driver describes it.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// Its place in the loader's list.
    pub index: usize,
    pub name: String,
    /// A short lower-case name of the driver, such as `llvmpipe` or `radv`.
    pub driver: String,
    pub driver_version: String,
    /// The major, minor and patch version of Vulkan.
    pub vulkan: [u32; 3],
    pub kind: vk::PhysicalDeviceType,
    /// The vendor's number for the model; on a PCI device, its device ID.
    pub device_id: u32,
    pub subgroup_size: u32,
    /// The least and greatest size that a pipeline may ask for.
    pub subgroup_size_range: [u32; 2],
    /// How the reason for a skip calls it.
    pub(crate) subject: &'static str,
    pub(crate) limits: vk::PhysicalDeviceLimits,
    pub(crate) features: BTreeSet<&'static str>,
    pub(crate) extensions: BTreeSet<String>,
}

macro_rules! limits {
    ($limits:expr; $($scalar:ident)*; $($vector:ident)*) => {
        [
            $((stringify!($scalar), $limits.$scalar as i64),)*
            $(
                (concat!(stringify!($vector), "[0]"), $limits.$vector[0] as i64),
                (concat!(stringify!($vector), "[1]"), $limits.$vector[1] as i64),
                (concat!(stringify!($vector), "[2]"), $limits.$vector[2] as i64),
            )*
        ]
    };
}

impl DeviceInfo {
    /// Whether the device has a feature, such as `shaderInt16`, or a Boolean property.
    pub fn has_feature(&self, name: &str) -> bool {
        self.features.contains(name)
    }

    /// Whether the device has an extension, or a version of Vulkan that took it in.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name) || features::is_core(name, self.used_minor())
    }

    /// An integer member of `VkPhysicalDeviceLimits`, such as `maxComputeWorkGroupSize[2]`, or `subgroupSize`.
    pub fn limit(&self, name: &str) -> Option<i64> {
        let known = limits!(self.limits;
            max_image_dimension1_d max_image_dimension2_d max_image_dimension3_d max_image_dimension_cube
            max_image_array_layers max_texel_buffer_elements max_uniform_buffer_range max_storage_buffer_range
            max_push_constants_size max_bound_descriptor_sets max_per_stage_descriptor_samplers
            max_per_stage_descriptor_uniform_buffers max_per_stage_descriptor_storage_buffers
            max_per_stage_descriptor_sampled_images max_per_stage_descriptor_storage_images max_per_stage_resources
            max_per_stage_descriptor_input_attachments
            max_descriptor_set_uniform_buffers_dynamic max_descriptor_set_storage_buffers_dynamic
            max_vertex_input_attributes max_vertex_input_bindings max_vertex_input_attribute_offset
            max_vertex_input_binding_stride max_vertex_output_components max_tessellation_generation_level
            max_tessellation_patch_size max_geometry_shader_invocations max_geometry_input_components
            max_geometry_output_components max_geometry_output_vertices max_geometry_total_output_components
            max_fragment_input_components max_fragment_output_attachments max_compute_shared_memory_size
            max_compute_work_group_invocations sub_pixel_precision_bits sub_texel_precision_bits mipmap_precision_bits
            max_viewports min_texel_buffer_offset_alignment min_uniform_buffer_offset_alignment
            min_storage_buffer_offset_alignment min_texel_offset max_texel_offset min_texel_gather_offset
            max_texel_gather_offset max_framebuffer_width max_framebuffer_height max_framebuffer_layers
            max_color_attachments max_clip_distances max_cull_distances max_combined_clip_and_cull_distances;
            max_compute_work_group_count max_compute_work_group_size
        );
        let same = |field: &str| {
            field.bytes().filter(|&byte| byte != b'_').eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
        };
        let subgroup = ("subgroup_size", self.subgroup_size.into());
        known.into_iter().chain([subgroup]).find(|(field, _)| same(field)).map(|(_, value)| value)
    }

    /// The driver and its version, such as `llvmpipe-26.2.3`.
    pub fn driver_label(&self) -> String {
        format!("{}-{}", self.driver, self.driver_version)
    }

    /// The minor version of Vulkan whose commands and structures the harness uses on this device.
    pub(crate) fn used_minor(&self) -> u32 {
        self.vulkan[1].min(features::NEWEST_MINOR)
    }
}

/// The devices that `selector` names: an index, part of a name, a driver, or `all`. Without one, the first of the
/// most capable kind.
pub(crate) fn select<'a>(devices: &'a [DeviceInfo], selector: Option<&str>) -> Result<Vec<&'a DeviceInfo>, String> {
    let Some(selector) = selector else {
        let kinds = [vk::PhysicalDeviceType::DISCRETE_GPU, vk::PhysicalDeviceType::INTEGRATED_GPU];
        let rank = |device: &&DeviceInfo| kinds.iter().position(|&kind| kind == device.kind).unwrap_or(kinds.len());
        return Ok(devices.iter().min_by_key(rank).into_iter().collect());
    };
    let wanted = selector.to_lowercase();
    let matches = |device: &&DeviceInfo| match wanted.parse::<usize>() {
        Ok(index) => device.index == index,
        Err(_) => {
            wanted == "all" || device.name.to_lowercase().contains(&wanted) || device.driver_label().contains(&wanted)
        }
    };
    let chosen: Vec<_> = devices.iter().filter(matches).collect();
    if chosen.is_empty() {
        let list: String =
            devices.iter().map(|d| format!("\n  {}: {} ({})", d.index, d.name, d.driver_label())).collect();
        return Err(format!("no device matches '{selector}'. The devices are:{list}"));
    }
    Ok(chosen)
}
