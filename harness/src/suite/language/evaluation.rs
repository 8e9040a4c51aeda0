//! Builds a test that evaluates expressions twice: on values from a buffer, and on the same values as constants.

use std::fmt::Write;

use ash::vk::DescriptorType;

use super::Variant;
use super::spelling::{Kind, Shape};
use crate::test::{Check, Pipeline, Probe, Resource, Rule, Scalar, Stage, Test, Value};

/// How far a float may be from the exact result.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    Ulps(u64),
    Absolute(f64),
    /// This share of the result, or of 1 for a smaller one: a bound for precision that is inherited from a formula.
    Inherited(f64),
}

impl Tolerance {
    pub fn rule(self, value: f64) -> Rule {
        match self {
            Tolerance::Ulps(0) => Rule::equal(value),
            Tolerance::Ulps(ulps) => Rule::Ulps { value, ulps },
            Tolerance::Absolute(tolerance) => Rule::Near { value, tolerance },
            Tolerance::Inherited(share) => Rule::Near { value, tolerance: share * value.abs().max(1.0) },
        }
    }
}

/// An expression with its operands, named `a` to `d`, and a rule for each component of its result.
pub(super) struct Evaluation {
    pub expression: String,
    pub operands: Vec<(Shape, Vec<Value>)>,
    pub shape: Shape,
    pub rules: Vec<Rule>,
}

/// An execution mode for 32-bit floats, with its capability.
pub(super) type FloatMode = (spirv::ExecutionMode, spirv::Capability);

pub(super) fn test(variant: Variant, operand: Kind, result: Kind, evaluations: &[Evaluation]) -> Test {
    test_under(None, variant, operand, result, evaluations)
}

pub(super) fn test_under(
    mode: Option<FloatMode>,
    variant: Variant,
    operand: Kind,
    result: Kind,
    evaluations: &[Evaluation],
) -> Test {
    let mut writer = Writer { variant, operand, result, text: String::new(), inputs: Vec::new(), probes: Vec::new() };
    for evaluation in evaluations {
        writer.evaluate(evaluation, false);
        writer.evaluate(evaluation, true);
    }
    let extensions = mode.map(|_| "GL_EXT_spirv_intrinsics");
    let header = variant.compute_header_with(extensions.as_slice(), operand.stored(), result.stored());
    let [before, inside] = mode.map(|mode| declare(variant, mode)).unwrap_or_default();
    let text = format!("{header}{before}{} {{\n{inside}{}}}\n", variant.compute_main(), writer.text);
    compute_test(variant, text, &writer.inputs, writer.probes)
}

/// What stands before `main` and inside it, to set an execution mode.
fn declare(variant: Variant, (mode, capability): FloatMode) -> [String; 2] {
    let (mode, capability, extension) = (mode as u32, capability as u32, "\"SPV_KHR_float_controls\"");
    let glsl =
        format!("spirv_execution_mode(extensions = [{extension}], capabilities = [{capability}], {mode}, 32);\n");
    let attributes = format!("[[vk::ext_extension({extension})]] [[vk::ext_capability({capability})]]\n");
    variant.pick([glsl, String::new()], [attributes, format!("    vk::ext_execution_mode({mode}, 32);\n")])
}

/// Runs one workgroup with `inputs`, and checks the outputs.
pub(super) fn compute_test(variant: Variant, text: String, inputs: &[u8], probes: Vec<Probe>) -> Test {
    let mut test = Test::default();
    let shader = test.add_shader(variant.shader(Stage::Compute, text));
    let size = probes.last().map_or(0, |last| last.offset + last.scalar.size());
    let mut inputs = inputs.to_vec();
    inputs.resize(inputs.len().next_multiple_of(4), 0);
    let inputs = test.add_resource(Resource::buffer("inputs", &inputs));
    let outputs = test.add_resource(Resource::buffer("outputs", &vec![0x5a_u8; size.next_multiple_of(4)]));
    let storage = DescriptorType::STORAGE_BUFFER;
    test.dispatch(Pipeline::compute(shader).bind(0, 0, storage, inputs).bind(0, 1, storage, outputs), [1, 1, 1]);
    test.expect(outputs, Check::Values(probes));
    test
}

struct Writer {
    variant: Variant,
    operand: Kind,
    result: Kind,
    text: String,
    inputs: Vec<u8>,
    probes: Vec<Probe>,
}

impl Writer {
    fn evaluate(&mut self, evaluation: &Evaluation, constant: bool) {
        let qualifier = if constant { "const " } else { "" };
        let mut block = String::new();
        for (name, (shape, values)) in ('a'..).zip(&evaluation.operands) {
            let parts: Vec<String> = values.iter().map(|&value| self.operand_text(value, constant)).collect();
            let ty = self.variant.type_name(self.operand, *shape);
            _ = write!(block, "{qualifier}{ty} {name} = {ty}({}); ", parts.join(", "));
        }
        let (ty, stored) = (self.variant.type_name(self.result, evaluation.shape), self.result.stored());
        _ = write!(block, "{ty} r = {}; ", evaluation.expression);
        let shown =
            |(_, values): &(Shape, Vec<Value>)| values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        let operands = evaluation.operands.iter().map(shown).collect::<Vec<_>>().join(", ");
        let origin = if constant { "constants" } else { "run-time values" };
        for (component, rule) in evaluation.rules.iter().enumerate() {
            let (index, subscript) = (self.probes.len(), evaluation.shape.subscript(component));
            let to_number = if self.result == Kind::Bool { " ? 1u : 0u" } else { "" };
            _ = write!(block, "outputs[{index}] = r{subscript}{to_number}; ");
            let label = format!("({}){subscript} of the {origin} {operands}", evaluation.expression);
            self.probes.push(Probe::new(index * stored.size(), stored, rule.clone()).with_label(label));
        }
        _ = writeln!(self.text, "    {{ {}}}", block);
    }

    fn operand_text(&mut self, value: Value, constant: bool) -> String {
        if constant {
            return self.variant.literal(self.operand, value);
        }
        let (offset, stored): (usize, Scalar) = (self.inputs.len(), self.operand.stored());
        stored.write(&mut self.inputs, offset, value);
        format!("inputs[{}]{}", offset / stored.size(), if self.operand == Kind::Bool { " != 0u" } else { "" })
    }
}
