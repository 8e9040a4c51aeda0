//! What a shader says about its stage as a whole.

use super::{ExprId, VariableId};
use crate::source::Span;

pub const BLEND_EQUATIONS: &str = "multiply screen overlay darken lighten colordodge colorburn hardlight softlight \
    difference exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations";

#[derive(Clone, Debug, Default)]
pub struct Modes {
    pub flags: ModeFlags,
    pub local_size: [Option<u32>; 3],
    /// Where the size is first declared.
    pub local_size_span: Span,
    /// The specialization ids of `local_size_x_id` and its siblings.
    pub local_size_ids: [Option<u32>; 3],
    /// Sizes that are specialization expressions, as HLSL's `numthreads` allows.
    pub local_size_exprs: [Option<ExprId>; 3],
    /// `gl_WorkGroupSize`, where the shader names it.
    pub workgroup_size: Option<VariableId>,
    pub invocations: Option<u32>,
    /// `vertices` or `max_vertices`.
    pub vertices: Option<u32>,
    /// `max_primitives`.
    pub primitives: Option<u32>,
    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub depth: Option<DepthLayout>,
    /// `num_views`.
    pub views: Option<u32>,
    /// A bit for each `blend_support_*`, in the order of [`BLEND_EQUATIONS`].
    pub blend_equations: u16,
    /// The `xfb_stride` of each buffer that declares one.
    pub xfb_strides: Vec<(u32, u32)>,
    /// Execution modes that are passed to SPIR-V as they are.
    pub other: Vec<ExecutionMode>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct ModeFlags: u32 {
        /// Implied for Vulkan.
        const ORIGIN_UPPER_LEFT = 1 << 0;
        const PIXEL_CENTER_INTEGER = 1 << 1;
        const EARLY_FRAGMENT_TESTS = 1 << 2;
        const POST_DEPTH_COVERAGE = 1 << 3;
        const POINT_MODE = 1 << 4;
        const TRANSFORM_FEEDBACK = 1 << 5;
        const DERIVATIVE_GROUP_QUADS = 1 << 6;
        const DERIVATIVE_GROUP_LINEAR = 1 << 7;
        /// The code has a critical section, so the stage needs a kind of interlock.
        const INTERLOCKED = 1 << 8;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    LineStrip,
    Triangles,
    TrianglesAdjacency,
    TriangleStrip,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Winding {
    Clockwise,
    CounterClockwise,
}

/// `DepthReplacing` needs no declaration: it follows from writing the depth.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DepthLayout {
    Any,
    Greater,
    Less,
    Unchanged,
}

#[derive(Clone, PartialEq, Debug)]
pub struct ExecutionMode {
    pub mode: u32,
    pub literals: Vec<u32>,
    /// Constants, for `OpExecutionModeId`.
    pub ids: Vec<ExprId>,
}
