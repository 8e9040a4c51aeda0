//! An entry point's attributes, as execution modes.

use std::ops::RangeInclusive;

use spirv::ExecutionMode as Mode;

use super::factors::Partitioning;
use super::interface::Interface;
use super::{EntryPoints, StageIo};
use crate::diag::Code;
use crate::hir::{self, ModeFlags, Primitive, Winding};
use crate::hlsl::check::{Call, Checked, Declaration, Ty, Value};
use crate::hlsl::syntax::ast;
use crate::source::Span;
use crate::target::Stage;

/// The fragment modes that a `vk` attribute without arguments asks for.
fn fragment_mode(name: &str) -> Option<Mode> {
    Some(match name {
        "early_and_late_tests" => Mode::EarlyAndLateFragmentTestsAMD,
        "stencil_ref_unchanged_front" => Mode::StencilRefUnchangedFrontAMD,
        "stencil_ref_greater_equal_front" => Mode::StencilRefGreaterFrontAMD,
        "stencil_ref_less_equal_front" => Mode::StencilRefLessFrontAMD,
        "stencil_ref_unchanged_back" => Mode::StencilRefUnchangedBackAMD,
        "stencil_ref_greater_equal_back" => Mode::StencilRefGreaterBackAMD,
        "stencil_ref_less_equal_back" => Mode::StencilRefLessBackAMD,
        _ => return None,
    })
}

fn domain(name: &str) -> Option<Primitive> {
    match name {
        "tri" => Some(Primitive::Triangles),
        "quad" => Some(Primitive::Quads),
        "isoline" => Some(Primitive::Isolines),
        _ => None,
    }
}

fn topology(name: &str) -> Option<(Primitive, Option<Winding>)> {
    match name {
        "point" => Some((Primitive::Points, None)),
        "line" => Some((Primitive::Lines, None)),
        "triangle" => Some((Primitive::Triangles, None)),
        "triangle_cw" => Some((Primitive::Triangles, Some(Winding::Clockwise))),
        "triangle_ccw" => Some((Primitive::Triangles, Some(Winding::CounterClockwise))),
        _ => None,
    }
}

impl<'a> EntryPoints<'_, 'a> {
    pub(super) fn read_modes(&mut self, interface: &mut Interface, function: &Declaration<'a>) -> Checked<()> {
        match interface.stage {
            Stage::Fragment => interface.modes.flags |= ModeFlags::ORIGIN_UPPER_LEFT,
            Stage::Geometry => interface.modes.invocations = Some(1),
            stage if stage.has_workgroups() => interface.modes.local_size = [Some(1); 3],
            _ => {}
        }
        self.checker.inline_spirv().require_from_attributes(function.attributes)?;
        for attribute in function.attributes {
            self.read_mode(interface, attribute)?;
        }
        let needed = match (interface.stage, &interface.modes) {
            (Stage::TessControl, hir::Modes { vertices: None, .. }) => "outputcontrolpoints",
            (Stage::Geometry, hir::Modes { vertices: None, .. }) => "maxvertexcount",
            (Stage::Mesh, hir::Modes { output_primitive: None, .. }) => "outputtopology",
            _ => return Ok(()),
        };
        self.checker.tree.fail(
            function.ident.span,
            Code::MissingAttribute,
            format!("this entry point needs the attribute `{needed}`"),
        )
    }

    /// The modes that parameters give. A shader without an output parameter gets the least that Vulkan allows.
    pub(super) fn complete_modes(&mut self, interface: &mut Interface, span: Span) -> Checked<()> {
        let modes = &mut interface.modes;
        match interface.stage {
            Stage::Geometry if modes.input_primitive.is_none() => {
                let message =
                    "a geometry shader needs a `point`, `line`, `triangle`, `lineadj` or `triangleadj` parameter";
                return self.checker.tree.fail(span, Code::EntryParameter, message);
            }
            Stage::Geometry => modes.output_primitive = modes.output_primitive.or(Some(Primitive::Points)),
            Stage::Mesh => {
                (modes.vertices, modes.primitives) = (modes.vertices.or(Some(1)), modes.primitives.or(Some(1)))
            }
            _ => {}
        }
        Ok(())
    }

    fn read_mode(&mut self, interface: &mut Interface, attribute: &'a ast::Attribute) -> Checked<()> {
        use Stage::*;
        let modes = &mut interface.modes;
        match (self.checker.tree.text(attribute.name), interface.stage) {
            ("numthreads", Compute | Task | Mesh) => self.read_thread_counts(modes, attribute)?,
            ("domain", TessControl | TessEvaluation) => {
                modes.input_primitive = Some(self.checker.attribute_choice(attribute, domain)?)
            }
            ("partitioning", TessControl | TessEvaluation) => {
                interface.partitioning = self.checker.attribute_choice(attribute, Partitioning::from_name)?;
                modes.spacing = Some(interface.partitioning.spacing());
            }
            ("outputtopology", TessControl | TessEvaluation) => {
                let (primitive, winding) = self.checker.attribute_choice(attribute, topology)?;
                modes.winding = winding;
                modes.flags.set(ModeFlags::POINT_MODE, primitive == Primitive::Points);
            }
            ("outputtopology", Mesh) => {
                modes.output_primitive = Some(self.checker.attribute_choice(attribute, topology)?.0)
            }
            // Shader Model 5 allows a patch of constants alone, and Vulkan does not.
            ("outputcontrolpoints", TessControl) => {
                let least = self.checker.tree.is_dxc().into();
                modes.vertices = Some(self.count_in(attribute, least..=32)?.max(1))
            }
            ("maxvertexcount", Geometry) => modes.vertices = Some(self.count_in(attribute, 1..=1024)?),
            ("instance", Geometry) => modes.invocations = Some(self.count_in(attribute, 1..=127)?),
            ("earlydepthstencil", Fragment) => modes.flags |= ModeFlags::EARLY_FRAGMENT_TESTS,
            ("post_depth_coverage", Fragment) => {
                modes.flags |= ModeFlags::POST_DEPTH_COVERAGE | ModeFlags::EARLY_FRAGMENT_TESTS
            }
            ("depth_unchanged", Fragment) => modes.depth = Some(hir::DepthLayout::Unchanged),
            ("waveopsincludehelperlanes", Fragment) => {
                interface.add_mode(Mode::MaximallyReconvergesKHR);
                interface.add_mode(Mode::RequireFullQuadsKHR);
            }
            ("wavesize", _) => {
                self.checker.tree.warn(
                    attribute.span,
                    Code::IgnoredAttribute,
                    "Vulkan takes the wave size from the pipeline, not from the shader",
                );
            }
            ("spvexecutionmode", _) => {
                let mode = self.checker.argument_number(attribute, 0)?;
                modes.other.push(hir::ExecutionMode {
                    mode,
                    literals: self.checker.literal_operands(&attribute.arguments[1..])?,
                    ids: Vec::new(),
                });
            }
            (name, Fragment) => fragment_mode(name).into_iter().for_each(|mode| interface.add_mode(mode)),
            _ => {}
        }
        Ok(())
    }

    fn count_in(&mut self, attribute: &'a ast::Attribute, range: RangeInclusive<u32>) -> Checked<u32> {
        let count = self.checker.argument_number(attribute, 0)?;
        if !range.contains(&count) {
            let message = format!(
                "`{}` must be from {} to {}",
                self.checker.tree.text(attribute.name),
                range.start(),
                range.end()
            );
            return self.checker.tree.fail(attribute.span, Code::BadAttribute, message);
        }
        Ok(count)
    }

    fn read_thread_counts(&mut self, modes: &mut hir::Modes, attribute: &'a ast::Attribute) -> Checked<()> {
        if !(1..=3).contains(&attribute.arguments.len()) {
            return self.checker.tree.fail(attribute.span, Code::BadAttribute, "`numthreads` takes three sizes");
        }
        for (axis, argument) in attribute.arguments.iter().enumerate() {
            let size = self.checker.constant_argument(argument)?;
            let size = self.checker.tree.convert(size, Ty::UINT)?;
            let default = self
                .checker
                .tree
                .cx
                .default_value(size.expr)
                .map_or(1, |value| self.checker.tree.cx.constants[value][0].as_u64() as u32);
            if default == 0 || default > i32::MAX as u32 {
                return self.checker.tree.fail(
                    argument.span,
                    Code::BadAttribute,
                    "a thread group has at least one thread in each dimension",
                );
            }
            modes.local_size[axis] = Some(default);
            modes.local_size_exprs[axis] = self.checker.tree.cx.is_specialized(size.expr).then_some(size.expr);
        }
        Ok(())
    }
}

impl StageIo<'_, '_> {
    /// With the KHR extension a ray query heeds opacity micromaps only if a mode says so. With the EXT one it always does.
    pub fn enable_micromaps(&mut self, span: Span) {
        let mut allowed = self.tree.settings.hlsl.allowed_extensions.iter().flatten();
        if !allowed.any(|name| name == "SPV_KHR_opacity_micromap") {
            let requirements = &mut self.tree.unit.requirements;
            requirements.extensions.push(self.tree.cx.names.intern("SPV_EXT_opacity_micromap"));
            return requirements.capabilities.push(spirv::Capability::RayTracingOpacityMicromapEXT as u32);
        }
        let (function, mode) = (self.tree.frame.function, Mode::OpacityMicromapIdKHR as u32);
        let enabled = match self.state.modes.iter().find(|asked| asked.1.mode == mode) {
            Some(asked) => asked.1.ids.clone(),
            None => vec![self.tree.boolean(true, span).expr],
        };
        self.state.modes.push((function, hir::ExecutionMode { mode, literals: Vec::new(), ids: enabled }));
    }

    /// `vk::ext_execution_mode`, or with `by_id` `vk::ext_execution_mode_id`.
    pub fn request_mode(&mut self, call: &Call, by_id: bool) -> Checked<Value> {
        self.tree.expect_arguments(call, 1..=usize::MAX)?;
        let mut mode = hir::ExecutionMode {
            mode: self.tree.literal_operand(call.arguments[0])?,
            literals: Vec::new(),
            ids: Vec::new(),
        };
        for &argument in &call.arguments[1..] {
            if !by_id || !self.tree.cx.is_specialized(argument.expr) {
                mode.literals.extend(Some(self.tree.literal_operand(argument)?).filter(|_| !by_id));
            }
            mode.ids.extend(by_id.then(|| self.tree.concrete(argument).expr));
        }
        self.state.modes.push((self.tree.frame.function, mode));
        Ok(self.tree.sequence(&[], call.span))
    }
}
