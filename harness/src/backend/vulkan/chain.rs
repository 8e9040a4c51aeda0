//! Chains of feature and property structures, laid out from the registry so that the bindings need not know them.

use std::ffi::c_void;
use std::ptr::null_mut;

use ash::vk;

use crate::DeviceInfo;
use crate::device::registry::{REGISTRY, Structure};

/// The header that all structures share, with room for the members of the longest.
#[repr(C)]
struct Link {
    kind: vk::StructureType,
    next: *mut c_void,
    body: [u32; 96],
}

pub struct Chain {
    links: Vec<Link>,
    structures: Vec<&'static Structure>,
}

impl Chain {
    /// Those of `all` that a device knows if it has some extensions, with every member zero.
    pub fn new(all: &'static [Structure], info: &DeviceInfo, has_extension: impl Fn(&str) -> bool) -> Chain {
        let structures: Vec<_> = all.iter().filter(|it| it.applies(info.used_minor(), &has_extension)).collect();
        let links = structures.iter().map(|it| Link { kind: it.kind, next: null_mut(), body: [0; 96] }).collect();
        Chain { links, structures }
    }

    /// Links the structures, and gives the first.
    pub fn head(&mut self) -> *mut c_void {
        let first = self.links.as_mut_ptr();
        for index in 1..self.links.len() {
            // SAFETY: both indices are in range.
            unsafe { (*first.add(index - 1)).next = first.add(index).cast() };
        }
        first.cast()
    }

    pub fn set_features(&mut self, is_set: impl Fn(&str) -> bool) {
        for (link, structure) in self.links.iter_mut().zip(&self.structures) {
            link.body.iter_mut().zip(&structure.members).for_each(|(member, name)| *member = is_set(name).into());
        }
    }

    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.links.iter().zip(&self.structures).flat_map(|(link, structure)| set_members(structure, &link.body))
    }

    pub fn add_properties(&self, info: &mut DeviceInfo) {
        for (link, structure) in self.links.iter().zip(&self.structures) {
            // SAFETY: the body has room for all the members, and a value in every byte.
            unsafe { add_properties(&structure.members, link.body.as_ptr().cast(), info) };
        }
    }
}

fn set_members(structure: &'static Structure, body: &[vk::Bool32]) -> impl Iterator<Item = &'static str> {
    structure.members.iter().zip(body).filter(|&(_, &value)| value != vk::FALSE).map(|(&name, _)| name)
}

/// The features that are on in somebody else's description of a device.
///
/// # Safety
/// `info` is valid for `vkCreateDevice`, and gives the core features in `pEnabledFeatures`.
#[cfg(feature = "wgpu")]
pub unsafe fn enabled_features(info: &vk::DeviceCreateInfo) -> Vec<&'static str> {
    let mut bodies =
        vec![(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2, info.p_enabled_features.cast::<vk::Bool32>())];
    let mut next = info.p_next.cast::<vk::BaseInStructure>();
    // SAFETY: each structure has this header, and a feature structure has as many Booleans after it as the registry says.
    unsafe {
        while let Some(header) = next.as_ref() {
            bodies.push((header.s_type, next.add(1).cast()));
            next = header.p_next;
        }
        let known = bodies.into_iter().filter_map(|(kind, body)| {
            let structure = REGISTRY.features.iter().find(|it| it.kind == kind)?;
            Some(set_members(structure, std::slice::from_raw_parts(body, structure.members.len())))
        });
        known.flatten().collect()
    }
}

pub fn add_limits(limits: &vk::PhysicalDeviceLimits, info: &mut DeviceInfo) {
    // SAFETY: these are the members of that structure, which no version of Vulkan changes.
    unsafe { add_properties(&REGISTRY.limits, std::ptr::from_ref(limits).cast(), info) };
}

/// # Safety
/// `body` points to `members`, laid out as in C.
unsafe fn add_properties(members: &[&'static str], body: *const u8, info: &mut DeviceInfo) {
    unsafe fn next<T>(body: *const u8, offset: &mut usize) -> T {
        let start = offset.next_multiple_of(align_of::<T>());
        *offset = start + size_of::<T>();
        // SAFETY: the caller has a member of this type there.
        unsafe { body.add(start).cast::<T>().read_unaligned() }
    }
    let offset = &mut 0;
    for (name, ty) in members.iter().filter_map(|member| member.split_once(':')) {
        // SAFETY: the member has this type.
        let value = unsafe {
            match ty {
                "f32" => next::<f32>(body, offset) as i64,
                "i32" => next::<i32>(body, offset).into(),
                "u64" => next::<u64>(body, offset).try_into().unwrap_or(i64::MAX),
                "usize" => next::<usize>(body, offset).try_into().unwrap_or(i64::MAX),
                _ => next::<u32>(body, offset).into(),
            }
        };
        match ty {
            "bool" => info.features.extend((value != 0).then_some(name)),
            _ => _ = info.limits.insert(name, value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_has_room_for_every_structure() {
        assert!(REGISTRY.features.iter().all(|structure| structure.members.len() <= 96));
        assert!(REGISTRY.properties.iter().all(|structure| 2 * structure.members.len() <= 96));
    }

    #[test]
    fn limits_are_read_from_where_the_bindings_have_them() {
        let limits = vk::PhysicalDeviceLimits {
            max_compute_work_group_size: [1, 2, 3],
            min_texel_gather_offset: -32,
            line_width_range: [1.0, 7.5],
            strict_lines: vk::TRUE,
            non_coherent_atom_size: 1 << 40,
            ..Default::default()
        };
        let mut info = DeviceInfo::default();
        add_limits(&limits, &mut info);
        let names = ["maxComputeWorkGroupSize[2]", "minTexelGatherOffset", "lineWidthRange[1]", "nonCoherentAtomSize"];
        assert_eq!(names.map(|name| info.limit(name)), [3, -32, 7, 1 << 40].map(Some));
        assert_eq!(info.features, ["strictLines"].into());
    }
}
