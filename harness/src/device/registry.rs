//! Vulkan's registry, and the specification's rules for SPIR-V. `scripts/vulkan-registry` makes the table, whose first
//! lines describe its rows.

use std::collections::HashMap;
use std::sync::LazyLock;

use ash::vk;

use crate::test::Format;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| Registry::parse(include_str!("registry.txt")));

type Name = &'static str;

/// Features, extensions or versions, separated by commas, of which a device needs one.
pub type Choices = &'static str;

#[derive(Default)]
pub struct Registry {
    pub extensions: HashMap<Name, Extension>,
    /// `VkPhysicalDeviceFeatures2` comes first.
    pub features: Vec<Structure>,
    /// Their members, like the limits, are a name, a colon and a type.
    pub properties: Vec<Structure>,
    pub limits: Vec<Name>,
    /// A property, one of its bits, and the name under which that counts as a feature.
    pub flags: Vec<(Name, u32, Name)>,
    /// By number, with their names.
    pub capabilities: HashMap<u32, (Name, Choices)>,
    pub spirv_extensions: HashMap<Name, Choices>,
    /// By the number of an `ImageFormat`.
    pub image_formats: HashMap<u32, Format>,
    /// The feature for a use that no capability tells apart, such as `AtomicAdd/Image/Float32`.
    pub rules: HashMap<Name, Name>,
}

pub struct Extension {
    /// The minor version of Vulkan that took it in.
    pub promoted: Option<u32>,
    /// Each choice is names joined by `+`.
    pub dependencies: Choices,
    /// What every device that offers it has.
    pub features: Vec<Choices>,
}

/// A structure of features or properties.
pub struct Structure {
    pub kind: vk::StructureType,
    core: Option<u32>,
    /// The version from which a structure for that whole version is used in its place.
    replaced: Option<u32>,
    extensions: Choices,
    pub members: Vec<Name>,
}

impl Structure {
    pub fn is_core(&self, minor: u32) -> bool {
        self.core.is_some_and(|first| first <= minor)
    }

    /// The extensions that bring it.
    pub fn extensions(&self) -> impl Iterator<Item = Name> + use<> {
        self.extensions.split_terminator(',')
    }

    /// Whether it belongs in a chain for Vulkan 1.`minor` with some extensions.
    pub fn applies(&self, minor: u32, has_extension: impl Fn(&str) -> bool) -> bool {
        self.replaced.is_none_or(|first| minor < first) && (self.is_core(minor) || self.extensions().any(has_extension))
    }
}

impl Registry {
    fn parse(table: &'static str) -> Registry {
        let mut registry = Registry::default();
        let number = |cell: &str| cell.parse::<u32>().expect("the table has a number here");
        for line in table.lines().filter(|line| !line.starts_with('#')) {
            let cells: Vec<_> = line.split(' ').map(|cell| if cell == "-" { "" } else { cell }).collect();
            match cells[..] {
                ["extension", name, promoted, dependencies, ref features @ ..] => {
                    let (promoted, features) = (promoted.parse().ok(), features.to_vec());
                    registry.extensions.insert(name, Extension { promoted, dependencies, features });
                }
                [list @ ("features" | "properties"), kind, core, replaced, extensions, ref members @ ..] => {
                    let list = if list == "features" { &mut registry.features } else { &mut registry.properties };
                    let (kind, members) = (vk::StructureType::from_raw(number(kind) as i32), members.to_vec());
                    let (core, replaced) = (core.parse().ok(), replaced.parse().ok());
                    list.push(Structure { kind, core, replaced, extensions, members });
                }
                ["limits", ref members @ ..] => registry.limits = members.to_vec(),
                ["flag", property, bit, name] => registry.flags.push((property, number(bit), name)),
                ["capability", value, name, choices] => {
                    _ = registry.capabilities.insert(number(value), (name, choices))
                }
                ["spirv-extension", name, choices] => _ = registry.spirv_extensions.insert(name, choices),
                ["image-format", value, name] => _ = registry.image_formats.insert(number(value), Format::named(name)),
                ["rule", usage, feature, _source] => _ = registry.rules.insert(usage, feature),
                _ => unreachable!("the table has no such row: {line}"),
            }
        }
        registry
    }

    /// The name and type of each limit and property.
    pub fn typed_properties(&self) -> impl Iterator<Item = (Name, Name)> {
        let members = self.limits.iter().chain(self.properties.iter().flat_map(|structure| &structure.members));
        members.filter_map(|member| member.split_once(':'))
    }
}
