//! NaN, infinities, signed zeros and denormals. Vulkan fixes their results only for some operations, and only under an
//! execution mode, so a device without that mode skips these tests.

use spirv::{Capability, ExecutionMode};

use super::Variant;
use super::evaluation::{self, Evaluation, FloatMode};
use super::spelling::{Kind, Shape};
use crate::Case;
use crate::test::{Rule, Scalar, Test, Value};

#[derive(Clone, Copy)]
enum Model {
    Number(fn(f32, f32) -> f32),
    Truth(fn(f32, f32) -> bool),
}
use Model::{Number, Truth};

/// An execution mode, with the values of the two operands. Every pair is tried.
type Operands = (FloatMode, [&'static [f32]; 2]);

const KEEP_SPECIALS: FloatMode = (ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve);
const KEEP_DENORMALS: FloatMode = (ExecutionMode::DenormPreserve, Capability::DenormPreserve);

const SPECIALS: &[f32] = &[0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -1.5];
/// Their last bits are 0, so that halving them is exact.
const TINY: &[f32] = &[f32::from_bits(2), -f32::from_bits(6), f32::from_bits(0x007f_fffe), f32::MIN_POSITIVE];

const ONE_SPECIAL: Operands = (KEEP_SPECIALS, [SPECIALS, &[0.0]]);
const TWO_SPECIALS: Operands = (KEEP_SPECIALS, [SPECIALS, SPECIALS]);
const TWO_DENORMALS: Operands = (KEEP_DENORMALS, [TINY, TINY]);
const SCALED_DENORMAL: Operands = (KEEP_DENORMALS, [TINY, &[0.5, -4.0]]);

/// The operands are bits, since these values have no literals. `F` makes a float of them.
const OPERATIONS: &[(&str, &str, Operands, Model)] = &[
    ("add", "F(a) + F(b)", TWO_SPECIALS, Number(|a, b| a + b)),
    ("subtract", "F(a) - F(b)", TWO_SPECIALS, Number(|a, b| a - b)),
    ("multiply", "F(a) * F(b)", TWO_SPECIALS, Number(|a, b| a * b)),
    ("negate", "-F(a)", ONE_SPECIAL, Number(|a, _| -a)),
    ("less", "F(a) < F(b)", TWO_SPECIALS, Truth(|a, b| a < b)),
    ("greater_equal", "F(a) >= F(b)", TWO_SPECIALS, Truth(|a, b| a >= b)),
    ("equal", "F(a) == F(b)", TWO_SPECIALS, Truth(|a, b| a == b)),
    ("is_nan", "isnan(F(a))", ONE_SPECIAL, Truth(|a, _| a.is_nan())),
    ("is_infinite", "isinf(F(a))", ONE_SPECIAL, Truth(|a, _| a.is_infinite())),
    ("denormal_add", "F(a) + F(b)", TWO_DENORMALS, Number(|a, b| a + b)),
    ("denormal_multiply", "F(a) * F(b)", SCALED_DENORMAL, Number(|a, b| a * b)),
    ("denormal_less", "F(a) < F(b)", TWO_DENORMALS, Truth(|a, b| a < b)),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |&(name, expression, operands, model)| {
        variant.case("special", name, move |variant, _| test(variant, expression, operands, model))
    };
    OPERATIONS.iter().map(case).collect()
}

fn test(variant: Variant, expression: &str, (mode, [firsts, seconds]): Operands, model: Model) -> Test {
    let evaluate = |a: f32, b: f32| Evaluation {
        expression: expression.replace("F(", variant.pick("uintBitsToFloat(", "asfloat(")),
        operands: [a, b].map(|value| (Shape::SCALAR, vec![Value::from(value.to_bits())])).into(),
        shape: Shape::SCALAR,
        rules: vec![match model {
            Truth(model) => Rule::equal(model(a, b)),
            Number(model) if model(a, b).is_nan() => Rule::equal(f64::NAN),
            Number(model) => Rule::Bits(model(a, b).to_bits().into()),
        }],
    };
    let evaluations: Vec<_> = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| evaluate(a, b))).collect();
    let result = if matches!(model, Truth(_)) { Kind::Bool } else { Kind::Number(Scalar::F32) };
    evaluation::test_under(Some(mode), variant, Kind::Number(Scalar::U32), result, &evaluations)
}
