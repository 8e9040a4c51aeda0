//! Patches, and a hull shader's patch constant function.

use super::interface::{Direction, Interface, Varying, VaryingId, VaryingKind};
use super::{Binding, EntryPoints, Source};
use crate::diag::Code;
use crate::hir::{Barrier, BinaryOp, Operation};
use crate::hlsl::check::resources::{Object, ObjectKind};
use crate::hlsl::check::{Checked, Declaration, Ty, Value};
use crate::target::Stage;
use crate::types::{ArrayLength, Flags};

impl<'a> EntryPoints<'_, 'a> {
    /// `output` tells the patch constant function from the hull shader's own.
    pub(super) fn bind_patch(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        patch: Object,
        output: Direction,
    ) -> Checked<Source> {
        let ty = self.checker.tree.array(self.checker.tree.plain(patch.element), ArrayLength::fixed(patch.number));
        let in_constants = output.flags.contains(Flags::PATCH);
        let varying = match (interface.stage, patch.kind, interface.input_patch) {
            (Stage::TessControl, ObjectKind::OutputPatch, _) if in_constants => {
                let is_same = |&point: &VaryingId| {
                    interface.varyings[point].ty == self.checker.tree.plain(patch.element)
                        && interface.modes.vertices == Some(patch.number)
                };
                interface
                    .output_point
                    .filter(is_same)
                    .map(|point| interface.varyings.push(Varying { ty, kind: VaryingKind::Vertices(point) }))
            }
            (Stage::TessControl, ObjectKind::OutputPatch, _) if self.checker.tree.is_dxc() => None,
            (_, _, Some(known)) => Some(known).filter(|&known| interface.varyings[known].ty == ty),
            (Stage::TessControl | Stage::TessEvaluation, _, None) => {
                let direction = Direction { arrayed: Some(patch.number), ..Direction::INPUT };
                interface.input_patch =
                    Some(self.declare_vertices(interface, declaration, patch.element, direction)?);
                interface.input_patch
            }
            _ => None,
        };
        if varying.is_none() {
            let message =
                format!("this shader has no control points that fit `{}`", self.checker.tree.type_name(declaration.ty));
            return self.checker.tree.fail(declaration.ident.span, Code::EntryParameter, message);
        }
        Ok(Source::Varyings { input: varying, output: None })
    }

    pub(super) fn bind_patch_constants(
        &mut self,
        interface: &mut Interface,
        hull: &Declaration<'a>,
    ) -> Checked<Option<Binding>> {
        let Some(attribute) = self.checker.tree.attribute(hull.attributes, "", "patchconstantfunc") else {
            return Ok(None);
        };
        let name = self.checker.attribute_string(attribute, 0)?;
        let Some(function) = self.defined_function(name) else {
            return self.checker.tree.fail(
                attribute.span,
                Code::UndeclaredName,
                format!("no function `{}` is defined", self.checker.tree.text(name)),
            );
        };
        if self.checker.tree.is_dxc() && self.checker.functions[function].result.ident.span == hull.ident.span {
            return self.checker.tree.fail(
                attribute.span,
                Code::BadAttribute,
                "a hull shader cannot be its own patch constant function",
            );
        }
        self.bind_function(interface, function, Direction { flags: Flags::PATCH, ..Direction::OUTPUT }).map(Some)
    }

    /// Once every control point is written, the first invocation computes the constants.
    pub(super) fn run_patch_constants(
        &mut self,
        interface: &Interface,
        constants: &Binding,
        point: Value,
        steps: &mut Vec<Value>,
    ) -> Checked<()> {
        let span = self.checker.functions[constants.function].result.ident.span;
        let run = self.run(interface, constants, None, span)?;
        let code = self.checker.tree.code(span);
        steps.push(code.operation(Operation::Barrier(Barrier::Patch), Ty::VOID));
        steps.push(code.when(code.with(BinaryOp::Equal, point, 0.0), code.sequence(&run)));
        Ok(())
    }
}
