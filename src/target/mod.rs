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

/// Each stage with its file suffix and its name in messages.
const STAGES: [(Stage, &str, &str); 14] = [
    (Stage::Vertex, "vert", "vertex"),
    (Stage::TessControl, "tesc", "tessellation control"),
    (Stage::TessEvaluation, "tese", "tessellation evaluation"),
    (Stage::Geometry, "geom", "geometry"),
    (Stage::Fragment, "frag", "fragment"),
    (Stage::Compute, "comp", "compute"),
    (Stage::RayGeneration, "rgen", "ray-generation"),
    (Stage::Intersection, "rint", "intersection"),
    (Stage::AnyHit, "rahit", "any-hit"),
    (Stage::ClosestHit, "rchit", "closest-hit"),
    (Stage::Miss, "rmiss", "miss"),
    (Stage::Callable, "rcall", "callable"),
    (Stage::Task, "task", "task"),
    (Stage::Mesh, "mesh", "mesh"),
];

impl Stage {
    /// The stage that a file suffix such as `frag` stands for, in either case.
    pub fn from_suffix(suffix: &str) -> Option<Stage> {
        STAGES.iter().find(|row| row.1.eq_ignore_ascii_case(suffix)).map(|row| row.0)
    }

    /// Reads a name from glslc's `-fshader-stage` or `#pragma shader_stage`.
    pub(crate) fn from_glslc_name(name: &str) -> Option<Stage> {
        Stage::from_suffix(match name {
            "vertex" => "vert",
            "tesscontrol" => "tesc",
            "tesseval" => "tese",
            "geometry" => "geom",
            "fragment" => "frag",
            "compute" => "comp",
            "raygen" => "rgen",
            "intersect" => "rint",
            "anyhit" => "rahit",
            "closest" => "rchit",
            "miss" => "rmiss",
            "callable" => "rcall",
            suffix => suffix,
        })
    }

    /// The stage's usual file suffix, such as `frag`.
    pub fn suffix(self) -> &'static str {
        STAGES[self as usize].1
    }

    /// The stage's name in messages, such as `tessellation control`.
    pub fn name(self) -> &'static str {
        STAGES[self as usize].2
    }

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
    pub const ES: [u32; 4] = [100, 300, 310, 320];
    pub const DESKTOP: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

    /// Reads a name such as `450`, `450core` or `310es`.
    pub fn from_name(name: &str) -> Option<Version> {
        let (digits, profile) = name.split_at_checked(3)?;
        let number =
            digits.parse().ok().filter(|number| Self::ES.contains(number) || Self::DESKTOP.contains(number))?;
        let version = Version::from_number(number);
        match (profile, version.profile) {
            ("", _) | ("es", Profile::Es) | ("core", Profile::Core) => Some(version),
            ("compatibility", Profile::Core) => Some(Version { number, profile: Profile::Compatibility }),
            _ => None,
        }
    }

    /// The version with this number, in its usual profile.
    pub fn from_number(number: u32) -> Version {
        let profile = match number {
            100 | 300 | 310 | 320 => Profile::Es,
            150.. => Profile::Core,
            _ => Profile::None,
        };
        Version { number, profile }
    }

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

/// Where a module will run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub enum TargetEnv {
    #[default]
    Vulkan1_0,
    Vulkan1_1,
    Vulkan1_2,
    Vulkan1_3,
    Vulkan1_4,
    OpenGl4_5,
}

impl TargetEnv {
    /// Reads a name such as `vulkan1.2` or `opengl`.
    pub fn from_name(name: &str) -> Option<TargetEnv> {
        Some(match name {
            "vulkan" | "vulkan1.0" => TargetEnv::Vulkan1_0,
            "vulkan1.1" => TargetEnv::Vulkan1_1,
            "vulkan1.2" => TargetEnv::Vulkan1_2,
            "vulkan1.3" => TargetEnv::Vulkan1_3,
            "vulkan1.4" => TargetEnv::Vulkan1_4,
            "opengl" | "opengl4.5" => TargetEnv::OpenGl4_5,
            _ => return None,
        })
    }

    /// The newest SPIR-V that every implementation of this environment takes.
    pub fn spirv_version(self) -> SpirvVersion {
        match self {
            TargetEnv::Vulkan1_0 | TargetEnv::OpenGl4_5 => SpirvVersion::V1_0,
            TargetEnv::Vulkan1_1 => SpirvVersion::V1_3,
            TargetEnv::Vulkan1_2 => SpirvVersion::V1_5,
            TargetEnv::Vulkan1_3 | TargetEnv::Vulkan1_4 => SpirvVersion::V1_6,
        }
    }

    pub(crate) fn client(self) -> Client {
        if self == TargetEnv::OpenGl4_5 { Client::OpenGl } else { Client::Vulkan { minor: self as u8 } }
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
    /// Reads a number such as `1.4`.
    pub fn from_name(name: &str) -> Option<SpirvVersion> {
        use SpirvVersion::*;
        let [b'1', b'.', minor] = name.as_bytes() else { return None };
        [V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6].get(usize::from(minor.wrapping_sub(b'0'))).copied()
    }

    pub(crate) fn minor(self) -> u8 {
        self as u8
    }
}
