//! `[[attributes]]` of branches and loops.

use spirv::{LoopControl, SelectionControl};

use crate::base::List;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::syntax as ast;
use crate::target::{Extension, SpirvVersion};

impl Checker<'_> {
    pub(super) fn selection_control(&mut self, attributes: List<ast::Attribute>) -> SelectionControl {
        let (tree, mut control) = (self.tree, SelectionControl::NONE);
        for attribute in &tree[attributes] {
            require_attributes(self.env, attribute);
            match self.env.text(attribute.name.name) {
                "flatten" if attribute.arguments.is_empty() => control = SelectionControl::FLATTEN,
                "dont_flatten" | "branch" if attribute.arguments.is_empty() => control = SelectionControl::DONT_FLATTEN,
                _ => ignore_attribute(self.env, attribute, "it does not apply to a branch in this form"),
            }
        }
        control
    }

    /// The control bits, and the numbers that they take in the order of the bits.
    pub(super) fn loop_control(&mut self, attributes: List<ast::Attribute>) -> (LoopControl, Vec<u32>) {
        let (tree, mut control, mut numbers) = (self.tree, LoopControl::NONE, std::collections::BTreeMap::new());
        for attribute in &tree[attributes] {
            require_attributes(self.env, attribute);
            // The bit, the bit that it contradicts, and the least number that it takes.
            let (bit, rival, least) = match self.env.text(attribute.name.name) {
                "unroll" => (LoopControl::UNROLL, LoopControl::DONT_UNROLL, None),
                "dont_unroll" | "loop" => (LoopControl::DONT_UNROLL, LoopControl::UNROLL, None),
                "dependency_infinite" => (LoopControl::DEPENDENCY_INFINITE, LoopControl::DEPENDENCY_LENGTH, None),
                "dependency_length" => (LoopControl::DEPENDENCY_LENGTH, LoopControl::DEPENDENCY_INFINITE, Some(1)),
                "min_iterations" => (LoopControl::MIN_ITERATIONS, LoopControl::NONE, Some(0)),
                "max_iterations" => (LoopControl::MAX_ITERATIONS, LoopControl::NONE, Some(0)),
                "iteration_multiple" => (LoopControl::ITERATION_MULTIPLE, LoopControl::NONE, Some(1)),
                "peel_count" => (LoopControl::PEEL_COUNT, LoopControl::NONE, Some(0)),
                "partial_count" => (LoopControl::PARTIAL_COUNT, LoopControl::NONE, Some(0)),
                _ => {
                    ignore_attribute(self.env, attribute, "the compiler has no such hint for a loop");
                    continue;
                }
            };
            let number = least.and_then(|least| self.attribute_number(attribute, least));
            if number.is_none() && (least.is_some() || !attribute.arguments.is_empty()) {
                ignore_attribute(
                    self.env,
                    attribute,
                    if least.is_some() { "it takes one constant integer" } else { "it takes no arguments" },
                );
            } else if !self.env.is_spirv() || self.env.settings.spirv >= first_version_with(bit) {
                control = control.difference(rival) | bit;
                numbers.remove(&rival.bits());
                numbers.extend(number.map(|number| (bit.bits(), number)));
            }
        }
        if control.contains(LoopControl::DONT_UNROLL) {
            for unrolling in [LoopControl::PEEL_COUNT, LoopControl::PARTIAL_COUNT] {
                control.remove(unrolling);
                numbers.remove(&unrolling.bits());
            }
        }
        (control, numbers.into_values().collect())
    }

    fn attribute_number(&mut self, attribute: &ast::Attribute, least: i64) -> Option<u32> {
        let [argument] = self.tree[attribute.arguments] else { return None };
        let value = self.constant_expression(argument);
        if self.env.cx.constant(value).is_none() {
            self.env.fault(
                &[value],
                attribute.name.span,
                Code::NotConstant,
                "the argument of this attribute must be a constant",
            );
        }
        let number = self.env.cx.constant_integer(value)?;
        if number < least {
            let message = format!("the argument of `{}` must be at least {least}", self.env.text(attribute.name.name));
            self.env.fault(&[value], attribute.name.span, Code::BadAttribute, message);
        }
        Some(number.clamp(least, u32::MAX.into()) as u32)
    }
}

fn require_attributes(env: &mut Env, attribute: &ast::Attribute) {
    let extensions: &[_] = match env.text(attribute.name.name) {
        "multiple_wait_queuesQCOM" => &[Extension::GL_QCOM_multiple_wait_queues],
        _ => &[Extension::GL_EXT_control_flow_attributes, Extension::GL_EXT_control_flow_attributes2],
    };
    env.require_extension(attribute.name.span, "an attribute of a statement", extensions);
}

fn ignore_attribute(env: &mut Env, attribute: &ast::Attribute, reason: &str) {
    let message = format!("the attribute `{}` is ignored: {reason}", env.text(attribute.name.name));
    env.warning(attribute.name.span, Code::IgnoredAttribute, message);
}

/// A hint that the target cannot express is left out.
fn first_version_with(bit: LoopControl) -> SpirvVersion {
    match bit {
        LoopControl::UNROLL | LoopControl::DONT_UNROLL => SpirvVersion::V1_0,
        LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH => SpirvVersion::V1_1,
        _ => SpirvVersion::V1_4,
    }
}
