//! What a shader is compiled as and for: language versions, stages, extensions, limits and settings.

mod extensions;
mod resources;
mod settings;

pub use extensions::{Extension, ExtensionSet, ExtensionStates};
pub use resources::{Resource, ResourceLimits};
pub use settings::*;

/// A source language.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub enum Language {
    /// GLSL or ESSL, as its `#version` line says.
    #[default]
    Glsl,
    /// HLSL.
    Hlsl,
}

/// A pipeline stage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
    Task,
    Mesh,
}

impl Stage {
    /// This stage's bit in a mask of stages.
    pub(crate) const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub(crate) fn is_ray_tracing(self) -> bool {
        (Stage::RayGeneration..=Stage::Callable).contains(&self)
    }

    pub(crate) fn has_workgroups(self) -> bool {
        matches!(self, Stage::Compute | Stage::Task | Stage::Mesh)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Profile {
    /// Desktop GLSL before 150, and HLSL.
    #[default]
    None,
    Core,
    Compatibility,
    Es,
}

/// What a `#version` line says. For HLSL, `number` is 500.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Version {
    pub number: u32,
    pub profile: Profile,
}

impl Version {
    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    /// Whether this is at least `desktop`, or at least `es` for ESSL. Zero means never.
    pub fn at_least(self, desktop: u32, es: u32) -> bool {
        let first = if self.is_es() { es } else { desktop };
        first != 0 && self.number >= first
    }
}

/// The API whose rules apply.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Client {
    /// Source for an OpenGL driver: validation only, no SPIR-V.
    #[default]
    None,
    /// SPIR-V for OpenGL 4.5.
    OpenGl,
    /// SPIR-V for Vulkan 1.`minor`.
    Vulkan { minor: u8 },
}

impl Client {
    pub fn is_vulkan(self) -> bool {
        matches!(self, Client::Vulkan { .. })
    }

    pub fn is_spirv(self) -> bool {
        self != Client::None
    }
}

/// A version of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
#[non_exhaustive]
pub enum SpirvVersion {
    #[default]
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

impl SpirvVersion {
    pub(crate) fn minor(self) -> u8 {
        self as u8
    }
}
