//! What a device offers, and what a test needs of it.

pub(crate) mod features;
pub(crate) mod interface;
pub(crate) mod needs;
pub(crate) mod registry;
#[cfg(test)]
mod tests;
pub(crate) mod views;

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;

use self::registry::REGISTRY;
use crate::test::Stage;

/// The selector and the driver's name of the reference device, which is in no loader's list.
pub(crate) const REFERENCE: &str = "reference";

/// A Vulkan device, as its driver describes it.
#[derive(Clone, Debug, Default)]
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
    /// Limits and other numeric properties. Floats have lost their fractions.
    pub(crate) limits: BTreeMap<&'static str, i64>,
    pub(crate) features: BTreeSet<&'static str>,
    /// Those that the driver lists.
    pub(crate) extensions: BTreeSet<String>,
    pub(crate) formats: BTreeMap<vk::Format, FormatSupport>,
    pub(crate) matrices: Vec<MatrixShape>,
}

/// What a device can do with a format.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FormatSupport {
    pub image: vk::FormatFeatureFlags2,
    pub buffer: vk::FormatFeatureFlags2,
}

/// A product of cooperative matrices that a device computes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MatrixShape {
    /// M, N and K.
    pub size: [u32; 3],
    /// Of A, B, C and the result.
    pub types: [vk::ComponentTypeKHR; 4],
    pub saturates: bool,
    pub scope: vk::ScopeKHR,
    /// Every multiple of the size will do, with `cooperativeMatrixFlexibleDimensions`.
    pub is_flexible: bool,
    /// The size of the workgroup, for that scope.
    pub invocations: u32,
}

impl DeviceInfo {
    /// Whether the device has a feature, such as `shaderInt16`, or a Boolean property.
    pub fn has_feature(&self, name: &str) -> bool {
        self.features.contains(name)
    }

    /// Whether the device lists an extension, or has the version of Vulkan that took it in and the features that stand
    /// for it there.
    pub fn has_extension(&self, name: &str) -> bool {
        let has_any = |choices: &&str| choices.split(',').any(|feature| self.has_feature(feature));
        self.extensions.contains(name)
            || features::is_core(name, self.used_minor()) && REGISTRY.extensions[name].features.iter().all(has_any)
    }

    /// A member of `VkPhysicalDeviceLimits`, such as `maxComputeWorkGroupSize[2]`, or a property such as `subgroupSize`.
    /// It is 0 if it belongs to an extension that the device lacks, and `None` if the name is unknown.
    pub fn limit(&self, name: &str) -> Option<i64> {
        self.limits.get(name).copied().or_else(|| {
            let mut numbers = REGISTRY.typed_properties().filter(|&(_, ty)| ty != "bool");
            let (known, _) = numbers.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
            Some(self.limits.get(known).copied().unwrap_or(0))
        })
    }

    /// What selects it among all devices.
    pub(crate) fn selector(&self) -> String {
        if self.driver == REFERENCE { REFERENCE.to_owned() } else { self.index.to_string() }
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

pub(crate) fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flags;
    match stage {
        Stage::Vertex => Flags::VERTEX,
        Stage::TessControl => Flags::TESSELLATION_CONTROL,
        Stage::TessEvaluation => Flags::TESSELLATION_EVALUATION,
        Stage::Geometry => Flags::GEOMETRY,
        Stage::Fragment => Flags::FRAGMENT,
        Stage::RayGeneration => Flags::RAYGEN_KHR,
        Stage::Intersection => Flags::INTERSECTION_KHR,
        Stage::AnyHit => Flags::ANY_HIT_KHR,
        Stage::ClosestHit => Flags::CLOSEST_HIT_KHR,
        Stage::Miss => Flags::MISS_KHR,
        Stage::Callable => Flags::CALLABLE_KHR,
        Stage::Task => Flags::TASK_EXT,
        Stage::Mesh => Flags::MESH_EXT,
        _ => Flags::COMPUTE,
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
        return Err(format!("no device matches '{selector}'. The devices are:{list}\n  {REFERENCE}"));
    }
    Ok(chosen)
}
