//! The meanings of the header's enumerations.

use std::ffi::c_int;

use shaderproof::{Options, Stage};

/// `shaderc_profile`, as `#version` spells it.
pub const PROFILES: [&str; 4] = ["", "core", "compatibility", "es"];

/// `shaderc_uniform_kind`, as in glslc's `-fKIND-binding-base`.
pub const UNIFORM_KINDS: [&str; 6] = ["image", "sampler", "texture", "ubo", "ssbo", "uav"];

/// The row of `table` for an enumeration's value, which C does not keep in range.
pub fn row<T: Copy>(table: &[T], value: c_int) -> Option<T> {
    table.get(usize::try_from(value).ok()?).copied()
}

/// `shaderc_shader_kind`
#[derive(Clone, Copy)]
pub enum Kind {
    Forced(Stage),
    /// Unless `#pragma shader_stage` names another.
    Default(Stage),
    Inferred,
    Assembly,
}

impl Kind {
    pub fn from_c(value: c_int) -> Option<Kind> {
        use Stage::*;
        const CLASSIC: [Stage; 6] = [Vertex, Fragment, Compute, Geometry, TessControl, TessEvaluation];
        const RAYS: [Stage; 6] = [RayGeneration, AnyHit, ClosestHit, Miss, Intersection, Callable];
        const MESHES: [Stage; 2] = [Task, Mesh];
        match value {
            ..6 => row(&CLASSIC, value).map(Kind::Forced),
            6 => Some(Kind::Inferred),
            7..13 => row(&CLASSIC, value - 7).map(Kind::Default),
            13 => Some(Kind::Assembly),
            14..20 => row(&RAYS, value - 14).map(Kind::Forced),
            20..26 => row(&RAYS, value - 20).map(Kind::Default),
            26..28 => row(&MESHES, value - 26).map(Kind::Forced),
            28.. => row(&MESHES, value - 28).map(Kind::Default),
        }
    }

    pub fn stage(self) -> Option<Stage> {
        match self {
            Kind::Forced(stage) | Kind::Default(stage) => Some(stage),
            Kind::Inferred | Kind::Assembly => None,
        }
    }
}

/// Reads `450core` as a version and a `shaderc_profile`. Whether they fit each other is decided when they are used.
pub fn parse_version(text: &str) -> Option<(c_int, c_int)> {
    let (digits, profile) = text.split_at_checked(3)?;
    Options::from_glslc_flags(&[format!("-std={digits}")]).ok()?;
    let (index, _) = (0..).zip(PROFILES).find(|&(_, name)| name == profile.trim_start())?;
    Some((digits.parse().ok()?, index))
}
