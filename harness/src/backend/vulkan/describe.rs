//! Asks a driver what one of its physical devices offers.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::ptr::null_mut;

use ash::vk::{self, FormatFeatureFlags2 as Feature};

use super::chain::{self, Chain};
use super::instance::{extension_names, text};
use crate::DeviceInfo;
use crate::device::registry::REGISTRY;
use crate::device::{FormatSupport, MatrixShape};
use crate::test::Format;

/// A physical device with the loader and instance that it belongs to.
pub struct Physical<'a> {
    pub entry: &'a ash::Entry,
    pub instance: &'a ash::Instance,
    pub raw: vk::PhysicalDevice,
}

/// `VkCooperativeMatrixFlexibleDimensionsPropertiesNV`, which is newer than the bindings.
#[repr(C)]
#[derive(Clone, Copy)]
struct FlexibleShape {
    kind: vk::StructureType,
    next: *mut c_void,
    size: [u32; 3],
    types: [vk::ComponentTypeKHR; 4],
    saturates: vk::Bool32,
    scope: vk::ScopeKHR,
    invocations: u32,
}

type ListFlexibleShapes = unsafe extern "system" fn(vk::PhysicalDevice, *mut u32, *mut FlexibleShape) -> vk::Result;

fn split_version(version: u32) -> [u32; 3] {
    [version >> 22, vk::api_version_minor(version), vk::api_version_patch(version)]
}

impl Physical<'_> {
    /// `None` for a device that is too old.
    pub fn describe(&self, index: usize) -> Option<DeviceInfo> {
        // SAFETY: the device belongs to the instance.
        let basics = unsafe { self.instance.get_physical_device_properties(self.raw) };
        // SAFETY: as above.
        let extensions =
            extension_names(&unsafe { self.instance.enumerate_device_extension_properties(self.raw) }.ok()?);
        if basics.api_version < vk::API_VERSION_1_1 {
            return None;
        }
        let mut info = DeviceInfo {
            index,
            name: text(basics.device_name_as_c_str().ok()),
            driver: format!("vendor{:x}", basics.vendor_id),
            driver_version: split_version(basics.driver_version).map(|part| part.to_string()).join("."),
            vulkan: split_version(basics.api_version),
            kind: basics.device_type,
            device_id: basics.device_id,
            extensions,
            ..DeviceInfo::default()
        };
        info.features = self.features(&info);
        chain::add_limits(&basics.limits, &mut info);
        self.add_properties(&mut info);
        let formats = Format::all().chain(Format::compressed());
        info.formats = formats.filter_map(|format| Some((format.raw(), self.format(&info, format)?))).collect();
        if info.has_feature("cooperativeMatrix") {
            info.matrices = self.matrices();
        }
        if info.has_feature("cooperativeMatrixFlexibleDimensions") {
            info.matrices.extend(self.flexible_matrices().unwrap_or_default());
        }
        Some(info)
    }

    fn features(&self, info: &DeviceInfo) -> BTreeSet<&'static str> {
        let mut chain = Chain::new(&REGISTRY.features, info, |name| info.extensions.contains(name));
        // SAFETY: the chain begins with `VkPhysicalDeviceFeatures2`, and holds only structures that the device knows.
        unsafe { (self.instance.fp_v1_1().get_physical_device_features2)(self.raw, chain.head().cast()) };
        chain.features().collect()
    }

    fn add_properties(&self, info: &mut DeviceInfo) {
        let mut chain = Chain::new(&REGISTRY.properties, info, |name| info.extensions.contains(name));
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut all = vk::PhysicalDeviceProperties2 { p_next: chain.head(), ..Default::default() };
        if info.has_extension("VK_KHR_driver_properties") {
            all = all.push_next(&mut driver);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { self.instance.get_physical_device_properties2(self.raw, &mut all) };
        chain.add_properties(info);

        let number = |name| info.limits.get(name).map(|&value| value as u32).filter(|&value| value != 0);
        let flags = REGISTRY.flags.iter().filter(|&&(property, bit, _)| number(property).unwrap_or(0) & bit != 0);
        info.features.extend(flags.map(|flag| flag.2));
        info.subgroup_size = number("subgroupSize").unwrap_or(1);
        let usual = info.subgroup_size;
        info.subgroup_size_range = ["minSubgroupSize", "maxSubgroupSize"].map(|name| number(name).unwrap_or(usual));

        if let Some(word) = text(driver.driver_name_as_c_str().ok()).split_whitespace().next() {
            info.driver = word.to_lowercase();
        }
        // The packed version has a different layout for each vendor, and some drivers leave it at 0.0.1.
        let details = text(driver.driver_info_as_c_str().ok());
        let mut numbers = details.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        if let Some(version) = numbers.find(|number| number.trim_matches('.').contains('.')) {
            info.driver_version = version.trim_matches('.').to_owned();
        }
    }

    /// `None` for a format that the device must not be asked about.
    fn format(&self, info: &DeviceInfo, format: Format) -> Option<FormatSupport> {
        if format.name().starts_with("A4") && !info.has_extension("VK_EXT_4444_formats") {
            return None;
        }
        let (mut wide, mut all) = (vk::FormatProperties3::default(), vk::FormatProperties2::default());
        let has_wide_flags = info.has_extension("VK_KHR_format_feature_flags2");
        if has_wide_flags {
            all = all.push_next(&mut wide);
        }
        // SAFETY: the device knows the format and the structures.
        unsafe { self.instance.get_physical_device_format_properties2(self.raw, format.raw(), &mut all) };
        let narrow = all.format_properties;
        // Before the wide flags, these came with the features, or with every depth format.
        let implied = [
            (info.has_feature("shaderStorageImageReadWithoutFormat"), Feature::STORAGE_READ_WITHOUT_FORMAT),
            (info.has_feature("shaderStorageImageWriteWithoutFormat"), Feature::STORAGE_WRITE_WITHOUT_FORMAT),
            (format.has_depth(), Feature::SAMPLED_IMAGE_DEPTH_COMPARISON),
        ];
        let implied =
            implied.into_iter().filter(|row| row.0 && !has_wide_flags).fold(Feature::empty(), |all, it| all | it.1);
        let widen = |flags: vk::FormatFeatureFlags| Feature::from_raw(flags.as_raw().into()) | implied;
        Some(FormatSupport {
            image: widen(narrow.optimal_tiling_features) | wide.optimal_tiling_features,
            buffer: widen(narrow.buffer_features) | wide.buffer_features,
        })
    }

    fn matrices(&self) -> Vec<MatrixShape> {
        let api = ash::khr::cooperative_matrix::Instance::new(self.entry, self.instance);
        // SAFETY: the device has the extension.
        let listed = unsafe { api.get_physical_device_cooperative_matrix_properties(self.raw) };
        let shape = |it: vk::CooperativeMatrixPropertiesKHR| MatrixShape {
            size: [it.m_size, it.n_size, it.k_size],
            types: [it.a_type, it.b_type, it.c_type, it.result_type],
            saturates: it.saturating_accumulation != vk::FALSE,
            scope: it.scope,
            is_flexible: false,
            invocations: 0,
        };
        listed.unwrap_or_default().into_iter().map(shape).collect()
    }

    fn flexible_matrices(&self) -> Option<Vec<MatrixShape>> {
        let name = c"vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV";
        // SAFETY: this is the command's type, the structure may be all zeros, and the list is as long as it is told.
        let listed = unsafe {
            let command = self.entry.get_instance_proc_addr(self.instance.handle(), name.as_ptr())?;
            let (list, mut count) =
                (std::mem::transmute::<unsafe extern "system" fn(), ListFlexibleShapes>(command), 0);
            list(self.raw, &mut count, null_mut()).result().ok()?;
            let blank = FlexibleShape { kind: vk::StructureType::from_raw(1_000_593_001), ..std::mem::zeroed() };
            let mut listed = vec![blank; count as usize];
            list(self.raw, &mut count, listed.as_mut_ptr()).result_with_success(listed).ok()?
        };
        let shape = |FlexibleShape { size, types, saturates, scope, invocations, .. }| MatrixShape {
            size,
            types,
            saturates: saturates != vk::FALSE,
            scope,
            is_flexible: true,
            invocations,
        };
        Some(listed.into_iter().map(shape).collect())
    }
}
