//! Features and extensions by name.

use std::collections::BTreeSet;

use super::registry::REGISTRY;

/// The newest minor version of Vulkan that the harness asks for. Later additions are used as extensions.
pub const NEWEST_MINOR: u32 = 3;

/// Every name that [`DeviceInfo::has_feature`](super::DeviceInfo::has_feature) knows.
pub fn all() -> impl Iterator<Item = &'static str> {
    let members = REGISTRY.features.iter().flat_map(|structure| structure.members.iter().copied());
    let properties = REGISTRY.typed_properties().filter(|&(_, ty)| ty == "bool").map(|(name, _)| name);
    members.chain(properties).chain(REGISTRY.flags.iter().map(|flag| flag.2))
}

/// The feature that a script means: it may put the name of a structure and a dot in front.
pub fn find(name: &str) -> Option<&'static str> {
    let named = |name: &str| all().find(|known| known.eq_ignore_ascii_case(name));
    named(name).or_else(|| named(name.rsplit_once('.')?.1))
}

/// Whether `VkPhysicalDeviceFeatures` has it.
pub fn is_basic(feature: &str) -> bool {
    REGISTRY.features[0].members.contains(&feature)
}

/// The extension that an unknown name is a slip for. With another author or number, it may just be a newer one.
pub fn meant_extension(name: &str) -> Option<&'static str> {
    let marks = |name: &str| {
        let digits: String = name.chars().filter(char::is_ascii_digit).collect();
        (name.split('_').nth(1).map(str::to_uppercase), digits)
    };
    let distance = |known: &str| strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase());
    let related = REGISTRY.extensions.keys().copied().filter(|known| marks(known) == marks(name));
    let (distance, nearest) = related.map(|known| (distance(known), known)).min()?;
    (distance <= 1 && nearest != name).then_some(nearest)
}

/// Whether Vulkan 1.`minor` took an extension in.
pub fn is_core(extension: &str, minor: u32) -> bool {
    REGISTRY.extensions.get(extension).and_then(|it| it.promoted).is_some_and(|promoted| promoted <= minor)
}

/// Whether a feature changes what an out-of-bounds access does.
pub fn is_robustness(feature: &str) -> bool {
    feature.starts_with("robust")
}

/// Whether a feature or extension changes the results of tests that do not ask for it, or excludes another.
fn stands_alone(name: &str) -> bool {
    const LISTED: [&str; 7] = [
        "depthClampZeroOne",
        "fragmentDensityMap",
        "shadingRateImage",
        "VK_AMD_negative_viewport_height",
        "VK_AMD_shader_fragment_mask",
        "VK_EXT_buffer_device_address",
        "VK_EXT_depth_range_unrestricted",
    ];
    is_robustness(name) || LISTED.contains(&name)
}

/// What the next logical device has, after one with `old`. Features pile up where that is safe, so that few devices
/// are made.
pub fn accumulate(old: &BTreeSet<String>, wanted: &BTreeSet<String>) -> BTreeSet<String> {
    let is_safe = !old.symmetric_difference(wanted).any(|name| stands_alone(name));
    if is_safe { old | wanted } else { wanted.clone() }
}
