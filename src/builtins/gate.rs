//! Where a row of a table is visible, and which extensions it then needs.

use super::table::{EXTENSIONS, Run};
use crate::target::{Client, Extension, Profile, Settings, Stage, Version};

/// What decides which built-ins a shader sees.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    pub version: Version,
    pub stage: Stage,
    conditions: Conditions,
}

impl Environment {
    pub fn new(version: Version, stage: Stage, settings: &Settings) -> Self {
        Self::with_client(version, stage, settings.client, settings.glsl.relaxed_vulkan)
    }

    pub(super) fn with_client(version: Version, stage: Stage, client: Client, relaxed: bool) -> Self {
        let either = |holds, yes, no| if holds { yes } else { no };
        let (vulkan, none) = (client.is_vulkan(), Conditions::empty());
        let compatibility = version.profile == Profile::Compatibility;
        let conditions = either(vulkan, Conditions::VULKAN, Conditions::NOT_VULKAN)
            | either(client.is_spirv(), Conditions::SPIRV, Conditions::NOT_SPIRV)
            | either(compatibility, Conditions::COMPATIBILITY, Conditions::NOT_COMPATIBILITY)
            | either(vulkan && relaxed, Conditions::RELAXED, none)
            | either(!vulkan || relaxed, Conditions::COUNTERS, none);
        Self { version, stage, conditions }
    }

    pub(super) fn holds(&self, conditions: Conditions) -> bool {
        self.conditions.contains(conditions)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct Conditions: u8 {
        const VULKAN = 1 << 0;
        const NOT_VULKAN = 1 << 1;
        const SPIRV = 1 << 2;
        const NOT_SPIRV = 1 << 3;
        const COMPATIBILITY = 1 << 4;
        const NOT_COMPATIBILITY = 1 << 5;
        /// Vulkan with OpenGL's rules.
        const RELAXED = 1 << 6;
        /// Atomic counters exist.
        const COUNTERS = 1 << 7;
    }
}

pub struct Versions {
    pub first: u16,
    /// From here on no extension is needed. Zero means never.
    pub core: u16,
    /// The compatibility profile keeps what others remove.
    pub removed: u16,
}

pub struct Gate {
    pub(super) desktop: Versions,
    pub(super) es: Versions,
    pub(super) stages: u16,
    pub(super) conditions: Conditions,
    pub(super) extensions: Run,
}

impl Gate {
    pub(super) fn is_open(&self, environment: &Environment) -> bool {
        let Version { number, profile } = environment.version;
        let versions = if profile == Profile::Es { &self.es } else { &self.desktop };
        number >= versions.first.into()
            && (number < versions.removed.into() || profile == Profile::Compatibility)
            && self.stages & environment.stage.bit() != 0
            && environment.holds(self.conditions)
    }

    /// One of these is needed, before the versions that [`Self::core_versions`] gives.
    pub fn extensions(&self) -> &'static [Extension] {
        &EXTENSIONS[self.extensions.range()]
    }

    /// The GLSL and ESSL versions that need no extension. Zero means none.
    pub fn core_versions(&self) -> (u32, u32) {
        (self.desktop.core.into(), self.es.core.into())
    }
}
