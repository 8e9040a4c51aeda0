//! What stands above the tree: the version, the extensions and the stage's layout.

use std::fmt::{Display, Write};

use spirv::ExecutionMode;

use super::Printer;
use crate::hir::{BLEND_EQUATIONS, DepthLayout, ModeFlags, Modes, Primitive, Spacing, Winding};
use crate::target::Stage;

impl Printer<'_> {
    fn fact(&mut self, text: impl Display) {
        let _ = writeln!(self.text, "{text}");
    }

    fn flag(&mut self, modes: &Modes, flag: ModeFlags, text: &str) {
        if modes.flags.contains(flag) {
            self.fact(text);
        }
    }

    fn count(&mut self, name: &str, count: Option<u32>) {
        self.fact(format_args!("{name} = {}", count.map_or(-1, i64::from)));
    }

    pub(super) fn header(&mut self) {
        let unit = self.unit;
        self.fact(format_args!("Shader version: {}", unit.version.number));
        for extension in unit.extensions.iter() {
            self.fact(format_args!("Requested {}", extension.name()));
        }
        let Some(modes) = unit.entry_points.first().map(|entry| &entry.modes) else { return };
        self.flag(modes, ModeFlags::TRANSFORM_FEEDBACK, "in xfb mode");
        self.other_modes(modes, general_mode);
        match self.stage {
            Stage::TessControl => self.count("vertices", modes.vertices),
            Stage::TessEvaluation => self.tessellation(modes),
            Stage::Geometry => {
                self.count("invocations", modes.invocations.or(self.linked.then_some(1)));
                self.count("max_vertices", modes.vertices);
                self.primitive("input", modes.input_primitive);
                self.primitive("output", modes.output_primitive);
            }
            Stage::Fragment => self.fragment(modes),
            Stage::Mesh => {
                self.count("max_vertices", modes.vertices);
                self.count("max_primitives", modes.primitives);
                self.primitive("output", modes.output_primitive);
            }
            _ => {}
        }
        if self.stage.has_workgroups() {
            self.workgroup(modes);
        }
    }

    fn other_modes(&mut self, modes: &Modes, name: fn(ExecutionMode) -> Option<&'static str>) {
        for text in modes.other.iter().filter_map(|other| name(ExecutionMode::from_u32(other.mode)?)) {
            self.fact(text);
        }
    }

    fn primitive(&mut self, side: &str, primitive: Option<Primitive>) {
        let name = primitive.map_or("none", |primitive| match primitive {
            Primitive::Points => "points",
            Primitive::Lines => "lines",
            Primitive::LinesAdjacency => "lines_adjacency",
            Primitive::LineStrip => "line_strip",
            Primitive::Triangles => "triangles",
            Primitive::TrianglesAdjacency => "triangles_adjacency",
            Primitive::TriangleStrip => "triangle_strip",
            Primitive::Quads => "quads",
            Primitive::Isolines => "isolines",
        });
        self.fact(format_args!("{side} primitive = {name}"));
    }

    fn tessellation(&mut self, modes: &Modes) {
        self.primitive("input", modes.input_primitive);
        self.fact(match modes.spacing {
            None => "vertex spacing = none",
            Some(Spacing::Equal) => "vertex spacing = equal_spacing",
            Some(Spacing::FractionalEven) => "vertex spacing = fractional_even_spacing",
            Some(Spacing::FractionalOdd) => "vertex spacing = fractional_odd_spacing",
        });
        self.fact(match modes.winding {
            None => "triangle order = none",
            Some(Winding::Clockwise) => "triangle order = cw",
            Some(Winding::CounterClockwise) => "triangle order = ccw",
        });
        self.flag(modes, ModeFlags::POINT_MODE, "using point mode");
    }

    fn fragment(&mut self, modes: &Modes) {
        self.flag(modes, ModeFlags::PIXEL_CENTER_INTEGER, "gl_FragCoord pixel center is integer");
        if modes.flags.contains(ModeFlags::ORIGIN_UPPER_LEFT) || self.settings.client.is_vulkan() {
            self.fact("gl_FragCoord origin is upper left");
        }
        self.flag(modes, ModeFlags::EARLY_FRAGMENT_TESTS, "using early_fragment_tests");
        self.flag(modes, ModeFlags::POST_DEPTH_COVERAGE, "using post_depth_coverage");
        if let Some(depth) = modes.depth {
            self.fact(match depth {
                DepthLayout::Any => "using depth_any",
                DepthLayout::Greater => "using depth_greater",
                DepthLayout::Less => "using depth_less",
                DepthLayout::Unchanged => "using depth_unchanged",
            });
        }
        if modes.blend_equations != 0 {
            let used = BLEND_EQUATIONS.split(' ').enumerate().filter(|(bit, _)| modes.blend_equations >> bit & 1 != 0);
            let words: String = used.map(|(_, name)| format!(" blend_support_{name}")).collect();
            self.fact(format_args!("using{words}"));
        }
        self.other_modes(modes, fragment_mode);
    }

    /// `gl_WorkGroupSize` is listed among the globals once the shader has declared a size.
    pub(super) fn workgroup_size(&mut self, modes: &Modes) {
        let specialized = if modes.local_size_ids == [None; 3] { "" } else { " specialization-constant" };
        let precision = if self.obeys_precision() { " highp" } else { "" };
        let label =
            format!("'gl_WorkGroupSize' ({specialized} const{precision} 3-component vector of uint WorkGroupSize)");
        self.node(None, label, &mut |printer| {
            for size in modes.local_size {
                printer.line(None, format_args!("{} (const uint)", size.unwrap_or(1)));
            }
        });
    }

    fn workgroup(&mut self, modes: &Modes) {
        let [x, y, z] = modes.local_size.map(|size| size.unwrap_or(1));
        self.fact(format_args!("local_size = ({x}, {y}, {z})"));
        if modes.local_size_ids.iter().any(Option::is_some) {
            let [x, y, z] = modes.local_size_ids.map(|id| id.map_or(-1, i64::from));
            self.fact(format_args!("local_size ids = ({x}, {y}, {z})"));
        }
    }
}

fn general_mode(mode: ExecutionMode) -> Option<&'static str> {
    match mode {
        ExecutionMode::SubgroupUniformControlFlowKHR => Some("subgroup_uniform_control_flow"),
        ExecutionMode::MaximallyReconvergesKHR => Some("maximally_reconverges"),
        _ => None,
    }
}

fn fragment_mode(mode: ExecutionMode) -> Option<&'static str> {
    use ExecutionMode::*;
    Some(match mode {
        NonCoherentColorAttachmentReadEXT => "using non_coherent_color_attachment_readEXT",
        NonCoherentDepthAttachmentReadEXT => "using non_coherent_depth_attachment_readEXT",
        NonCoherentStencilAttachmentReadEXT => "using non_coherent_stencil_attachment_readEXT",
        PixelInterlockOrderedEXT => "interlock ordering = pixel_interlock_ordered",
        PixelInterlockUnorderedEXT => "interlock ordering = pixel_interlock_unordered",
        SampleInterlockOrderedEXT => "interlock ordering = sample_interlock_ordered",
        SampleInterlockUnorderedEXT => "interlock ordering = sample_interlock_unordered",
        ShadingRateInterlockOrderedEXT => "interlock ordering = shading_rate_interlock_ordered",
        ShadingRateInterlockUnorderedEXT => "interlock ordering = shading_rate_interlock_unordered",
        _ => return None,
    })
}
