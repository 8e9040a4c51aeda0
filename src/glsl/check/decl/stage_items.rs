//! The names inside `layout(...)` that speak of the whole stage, such as `triangles` and `local_size_x`.

use spirv::ExecutionMode;

use super::layout_items::{Named, needs, power_of_two};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::hir::{BLEND_EQUATIONS, DepthLayout, ModeFlags, Primitive, Spacing, Winding};
use crate::target::Extension::{self, *};
use crate::target::{Resource, Stage};

/// A layout qualifier that speaks of the whole stage.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum StageItem {
    Primitive(Primitive),
    Spacing(Spacing),
    Winding(Winding),
    Flag(ModeFlags),
    Vertices(u32),
    Primitives(u32),
    Invocations(u32),
    LocalSize(usize, u32),
    LocalSizeId(usize, u32),
    Depth(DepthLayout),
    Interlock(ExecutionMode),
    Stencil(ExecutionMode),
    Mode(ExecutionMode),
    TileRate(usize, u32),
    /// Bits in the order of [`BLEND_EQUATIONS`].
    Blend(u16),
    Views(u32),
    PrimitiveCulling,
}

impl StageItem {
    pub fn is_coordinate_convention(self) -> bool {
        matches!(self, StageItem::Flag(ModeFlags::ORIGIN_UPPER_LEFT | ModeFlags::PIXEL_CENTER_INTEGER))
    }

    pub fn replaces(self, earlier: StageItem) -> bool {
        use StageItem::*;
        match (self, earlier) {
            (LocalSize(a, _), LocalSize(b, _))
            | (LocalSizeId(a, _), LocalSizeId(b, _))
            | (TileRate(a, _), TileRate(b, _)) => a == b,
            (Flag(_) | Mode(_) | Stencil(_) | Blend(_), _) => self == earlier,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&earlier),
        }
    }
}

pub fn stage_word(env: &mut Env, named: &Named) -> Option<StageItem> {
    use Stage::{Geometry, Mesh, TessEvaluation};
    use StageItem::{Flag, Primitive as Shape};
    Some(match (named.name, env.stage) {
        ("triangles", Geometry | TessEvaluation | Mesh) => Shape(Primitive::Triangles),
        ("points", Geometry | Mesh) => Shape(Primitive::Points),
        ("lines", Geometry | Mesh) => Shape(Primitive::Lines),
        ("line_strip", Geometry) => Shape(Primitive::LineStrip),
        ("lines_adjacency", Geometry) => Shape(Primitive::LinesAdjacency),
        ("triangles_adjacency", Geometry) => Shape(Primitive::TrianglesAdjacency),
        ("triangle_strip", Geometry) => Shape(Primitive::TriangleStrip),
        ("quads", TessEvaluation) => Shape(Primitive::Quads),
        ("isolines", TessEvaluation) => Shape(Primitive::Isolines),
        ("equal_spacing", TessEvaluation) => StageItem::Spacing(Spacing::Equal),
        ("fractional_even_spacing", TessEvaluation) => StageItem::Spacing(Spacing::FractionalEven),
        ("fractional_odd_spacing", TessEvaluation) => StageItem::Spacing(Spacing::FractionalOdd),
        ("cw", TessEvaluation) => StageItem::Winding(Winding::Clockwise),
        ("ccw", TessEvaluation) => StageItem::Winding(Winding::CounterClockwise),
        ("point_mode", TessEvaluation) => Flag(ModeFlags::POINT_MODE),
        (
            "derivative_group_quadsnv"
            | "derivative_group_quadskhr"
            | "derivative_group_linearnv"
            | "derivative_group_linearkhr",
            stage,
        ) if stage.has_workgroups() => {
            let nv = named.name.ends_with("nv");
            needs(env, named, &[if nv { GL_NV_compute_shader_derivatives } else { GL_KHR_compute_shader_derivatives }]);
            if nv {
                env.require_stage(named.span, named, &[Stage::Compute]);
            }
            Flag(if named.name.contains("quads") {
                ModeFlags::DERIVATIVE_GROUP_QUADS
            } else {
                ModeFlags::DERIVATIVE_GROUP_LINEAR
            })
        }
        ("primitive_culling", _) => {
            needs(env, named, &[GL_EXT_ray_flags_primitive_culling]);
            StageItem::PrimitiveCulling
        }
        ("quad_derivatives", _) => {
            extension_mode(env, named, GL_EXT_shader_quad_control, ExecutionMode::QuadDerivativesKHR)
        }
        (_, Stage::Fragment) => return fragment_word(env, named),
        _ => return None,
    })
}

fn extension_mode(env: &mut Env, named: &Named, extension: Extension, mode: ExecutionMode) -> StageItem {
    needs(env, named, &[extension]);
    StageItem::Mode(mode)
}

fn fragment_word(env: &mut Env, named: &Named) -> Option<StageItem> {
    use ExecutionMode::*;
    let (span, tiles) = (named.span, GL_EXT_shader_tile_image);
    Some(match named.name {
        "origin_upper_left" | "pixel_center_integer" => {
            env.require_by_profile(span, named, (140, &[GL_ARB_fragment_coord_conventions]), (0, &[]));
            StageItem::Flag(if named.name.starts_with('o') {
                ModeFlags::ORIGIN_UPPER_LEFT
            } else {
                ModeFlags::PIXEL_CENTER_INTEGER
            })
        }
        "early_fragment_tests" => {
            env.require_by_profile(span, named, (420, &[GL_ARB_shader_image_load_store]), (310, &[]));
            StageItem::Flag(ModeFlags::EARLY_FRAGMENT_TESTS)
        }
        "post_depth_coverage" => {
            needs(env, named, &[GL_ARB_post_depth_coverage, GL_EXT_post_depth_coverage]);
            let implied =
                if env.has(GL_ARB_post_depth_coverage) { ModeFlags::EARLY_FRAGMENT_TESTS } else { ModeFlags::empty() };
            StageItem::Flag(ModeFlags::POST_DEPTH_COVERAGE | implied)
        }
        "early_and_late_fragment_tests_amd" => {
            extension_mode(env, named, GL_AMD_shader_early_and_late_fragment_tests, EarlyAndLateFragmentTestsAMD)
        }
        "non_coherent_color_attachment_readext" => extension_mode(env, named, tiles, NonCoherentColorAttachmentReadEXT),
        "non_coherent_depth_attachment_readext" => extension_mode(env, named, tiles, NonCoherentDepthAttachmentReadEXT),
        "non_coherent_stencil_attachment_readext" => {
            extension_mode(env, named, tiles, NonCoherentStencilAttachmentReadEXT)
        }
        "non_coherent_attachment_readqcom" => {
            extension_mode(env, named, GL_QCOM_tile_shading, NonCoherentTileAttachmentReadQCOM)
        }
        "full_quads" => extension_mode(env, named, GL_EXT_shader_quad_control, RequireFullQuadsKHR),
        name if let Some(equation) = name.strip_prefix("blend_support_") => {
            let index = BLEND_EQUATIONS.split(' ').position(|known| known == equation)?;
            env.require(span, named, 0, 320, &[GL_KHR_blend_equation_advanced]);
            StageItem::Blend(1 << index)
        }
        _ => {
            return depth_word(env, named).or_else(|| stencil_word(env, named)).or_else(|| interlock_word(env, named));
        }
    })
}

fn depth_word(env: &mut Env, named: &Named) -> Option<StageItem> {
    let depth = match named.name {
        "depth_any" => DepthLayout::Any,
        "depth_greater" => DepthLayout::Greater,
        "depth_less" => DepthLayout::Less,
        "depth_unchanged" => DepthLayout::Unchanged,
        _ => return None,
    };
    env.require_by_profile(named.span, named, (420, &[GL_ARB_conservative_depth]), (0, &[GL_EXT_conservative_depth]));
    Some(StageItem::Depth(depth))
}

fn stencil_word(env: &mut Env, named: &Named) -> Option<StageItem> {
    let mode = match named.name.strip_prefix("stencil_ref_")? {
        "unchanged_front_amd" => ExecutionMode::StencilRefUnchangedFrontAMD,
        "greater_front_amd" => ExecutionMode::StencilRefGreaterFrontAMD,
        "less_front_amd" => ExecutionMode::StencilRefLessFrontAMD,
        "unchanged_back_amd" => ExecutionMode::StencilRefUnchangedBackAMD,
        "greater_back_amd" => ExecutionMode::StencilRefGreaterBackAMD,
        "less_back_amd" => ExecutionMode::StencilRefLessBackAMD,
        _ => return None,
    };
    env.require(named.span, named, 420, 0, &[]);
    Some(StageItem::Stencil(mode))
}

fn interlock_word(env: &mut Env, named: &Named) -> Option<StageItem> {
    let mode = match named.name {
        "pixel_interlock_ordered" => ExecutionMode::PixelInterlockOrderedEXT,
        "pixel_interlock_unordered" => ExecutionMode::PixelInterlockUnorderedEXT,
        "sample_interlock_ordered" => ExecutionMode::SampleInterlockOrderedEXT,
        "sample_interlock_unordered" => ExecutionMode::SampleInterlockUnorderedEXT,
        "shading_rate_interlock_ordered" => ExecutionMode::ShadingRateInterlockOrderedEXT,
        "shading_rate_interlock_unordered" => ExecutionMode::ShadingRateInterlockUnorderedEXT,
        _ => return None,
    };
    env.require(named.span, named, 450, 0, &[]);
    needs(env, named, &[GL_ARB_fragment_shader_interlock]);
    if named.name.starts_with("shading_rate") {
        needs(env, named, &[GL_NV_shading_rate_image]);
    }
    Some(StageItem::Interlock(mode))
}

fn at_least_one(env: &mut Env, named: &Named, value: u32) -> u32 {
    if value == 0 {
        env.error(named.span, Code::BadLayoutValue, format!("{named} must be at least 1"));
    }
    value.max(1)
}

pub fn stage_number(env: &mut Env, named: &Named, value: u32) -> Option<StageItem> {
    let (span, is_nv_mesh) = (named.span, env.has(GL_NV_mesh_shader));
    let what = named.to_string();
    Some(match (named.name, env.stage) {
        ("vertices", Stage::TessControl) => StageItem::Vertices(at_least_one(env, named, value)),
        ("invocations", Stage::Geometry) => {
            env.require_on_desktop(span, named, 400, &[GL_ARB_gpu_shader5, GL_NV_gpu_shader5]);
            StageItem::Invocations(at_least_one(env, named, value))
        }
        ("max_vertices", Stage::Geometry) => {
            env.check_limit(span, &what, value, Resource::MaxGeometryOutputVertices, "gl_MaxGeometryOutputVertices");
            StageItem::Vertices(value)
        }
        ("max_vertices", Stage::Mesh) => {
            let resource =
                if is_nv_mesh { Resource::MaxMeshOutputVerticesNV } else { Resource::MaxMeshOutputVerticesEXT };
            env.check_limit(span, &what, value, resource, "the limit");
            StageItem::Vertices(value)
        }
        ("max_primitives", Stage::Mesh) => {
            let resource =
                if is_nv_mesh { Resource::MaxMeshOutputPrimitivesNV } else { Resource::MaxMeshOutputPrimitivesEXT };
            env.check_limit(span, &what, value, resource, "the limit");
            StageItem::Primitives(value)
        }
        ("num_views", _) => {
            needs(env, named, &[GL_OVR_multiview, GL_OVR_multiview2]);
            StageItem::Views(value)
        }
        (name, Stage::Compute) if let Some((axis, "qcom")) = split_axis(name, "shading_rate_") => {
            needs(env, named, &[GL_QCOM_tile_shading]);
            let rate =
                if axis < 2 { power_of_two(env, named, value).unwrap_or(1) } else { at_least_one(env, named, value) };
            StageItem::TileRate(axis, rate)
        }
        (name, stage) if stage.has_workgroups() => {
            let item = match split_axis(name, "local_size_")? {
                (axis, "") => StageItem::LocalSize(axis, at_least_one(env, named, value)),
                (axis, "_id") if env.is_spirv() => StageItem::LocalSizeId(axis, value),
                _ => return None,
            };
            if stage == Stage::Compute {
                env.require_on_desktop(span, named, 430, &[GL_ARB_compute_shader]);
            } else {
                needs(env, named, &[GL_EXT_mesh_shader, GL_NV_mesh_shader]);
            }
            item
        }
        _ => return None,
    })
}

/// The axis that follows `prefix`, and the rest of the name.
fn split_axis<'a>(name: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    let (axis, rest) = name.strip_prefix(prefix)?.split_at_checked(1)?;
    Some(("xyz".find(axis)?, rest))
}
