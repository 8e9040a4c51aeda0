//! NaN, infinities, signed zeros, denormals and rounding. Vulkan fixes their results only for some operations, and only
//! under an execution mode, so a device without that mode skips these tests.

use super::evaluation::Evaluations;
use super::{BOTH, HLSL, Languages, Variant, case};
use crate::Case;
use crate::program::builtins::{DOT, FLOAT_FROM_BITS, IS_INFINITE, IS_NAN};
use crate::program::hlsl::intrinsics::IS_FINITE;
use crate::program::packing::{DOUBLE_FROM_BITS, HALF_FROM_BITS};
use crate::program::{Binary, Block, Expr, FloatControl, Kind, Type};
use crate::test::Scalar::{self, F16, F32, F64, U16, U32, U64};
use crate::test::{Rule, Test, Value};

/// An execution mode, with the values of the two operands. Every pair is tried.
type Operands = (FloatControl, [&'static [f32]; 2]);

/// The result is computed in doubles, and a truth is 0 or 1.
type Row = (&'static str, Languages, &'static [Scalar], Operands, fn(&Expr, &Expr) -> Expr, fn(f64, f64) -> f64);

const FLOATS: &[Scalar] = &[F16, F32, F64];
const SINGLE: &[Scalar] = &[F32];

const SPECIALS: &[f32] = &[0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -1.5];
/// Their last bits are 0, so that halving them is exact.
const TINY: &[f32] = &[f32::from_bits(2), -f32::from_bits(6), f32::from_bits(0x007f_fffe), f32::MIN_POSITIVE];
const HALF_A_STEP: f32 = f32::EPSILON / 2.0;

const ONE_SPECIAL: Operands = (FloatControl::KEEP_SPECIALS, [SPECIALS, &[0.0]]);
const TWO_SPECIALS: Operands = (FloatControl::KEEP_SPECIALS, [SPECIALS, SPECIALS]);
const BY_ZERO: Operands = (FloatControl::KEEP_SPECIALS, [SPECIALS, &[0.0, -0.0]]);
const TWO_DENORMALS: Operands = (FloatControl::KEEP_DENORMALS, [TINY, TINY]);
const SCALED_DENORMAL: Operands = (FloatControl::KEEP_DENORMALS, [TINY, &[0.5, -4.0]]);
/// Their sums and products lie at, above and below the middle between two floats.
const NEAR_TIES: Operands = (
    FloatControl::ROUND_TO_NEAREST,
    [&[1.0, 1.0 + f32::EPSILON, -1.7], &[HALF_A_STEP, 1.5 * HALF_A_STEP, -HALF_A_STEP, 1.5, 0.3]],
);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("add", BOTH, FLOATS, TWO_SPECIALS, |a, b| a + b, |a, b| a + b),
    ("subtract", BOTH, FLOATS, TWO_SPECIALS, |a, b| a - b, |a, b| a - b),
    ("multiply", BOTH, FLOATS, TWO_SPECIALS, |a, b| a * b, |a, b| a * b),
    ("divide", BOTH, SINGLE, BY_ZERO, |a, b| a / b, |a, b| a / b),
    ("negate", BOTH, FLOATS, ONE_SPECIAL, |a, _| -a, |a, _| -a),
    ("less", BOTH, FLOATS, TWO_SPECIALS, |a, b| a.less(b), |a, b| (a < b).into()),
    ("less_equal", BOTH, SINGLE, TWO_SPECIALS, |a, b| a.at_most(b), |a, b| (a <= b).into()),
    ("greater", BOTH, SINGLE, TWO_SPECIALS, |a, b| a.greater(b), |a, b| (a > b).into()),
    ("greater_equal", BOTH, SINGLE, TWO_SPECIALS, |a, b| a.at_least(b), |a, b| (a >= b).into()),
    ("equal", BOTH, SINGLE, TWO_SPECIALS, |a, b| a.equals(b), |a, b| (a == b).into()),
    ("not_equal", BOTH, FLOATS, TWO_SPECIALS, |a, b| a.differs(b), |a, b| (a != b).into()),
    ("is_nan", BOTH, FLOATS, ONE_SPECIAL, |a, _| IS_NAN.of([a]), |a, _| a.is_nan().into()),
    ("is_infinite", BOTH, FLOATS, ONE_SPECIAL, |a, _| IS_INFINITE.of([a]), |a, _| a.is_infinite().into()),
    ("is_finite", HLSL, SINGLE, ONE_SPECIAL, |a, _| IS_FINITE.of([a]), |a, _| a.is_finite().into()),
    ("to_f16", BOTH, SINGLE, ONE_SPECIAL, |a, _| a.to(F16), |a, _| a),
    ("to_f32", BOTH, &[F16, F64], ONE_SPECIAL, |a, _| a.to(F32), |a, _| a),
    ("to_f64", BOTH, SINGLE, ONE_SPECIAL, |a, _| a.to(F64), |a, _| a),
    ("to_bool", BOTH, SINGLE, ONE_SPECIAL, |a, _| a.to(Kind::Bool), |a, _| (a != 0.0).into()),
    ("scale", BOTH, SINGLE, TWO_SPECIALS, |a, b| (Expr::join([b, a]) * b).part(1), |a, b| a * b),
    ("dot", BOTH, SINGLE, TWO_SPECIALS, |a, b| DOT.of([a, b].map(|it| Expr::join([it, &1f32.into()]))), |a, b| a * b + 1.0),
    // An optimizer that forgets these values would simplify the next six.
    ("not_less", BOTH, SINGLE, TWO_SPECIALS, |a, b| !a.less(b), |a, b| 1.0 - f64::from(a < b)),
    ("choose_less", BOTH, SINGLE, TWO_SPECIALS, |a, b| a.less(b).choose(a, b), |a, b| if a < b { a } else { b }),
    ("equal_to_itself", BOTH, SINGLE, ONE_SPECIAL, |a, _| a.equals(a), |a, _| (!a.is_nan()).into()),
    ("subtract_itself", BOTH, SINGLE, ONE_SPECIAL, |a, _| a.binary(Binary::Subtract, a), |a, _| if a.is_finite() { 0.0 } else { f64::NAN }),
    ("add_zero", BOTH, SINGLE, ONE_SPECIAL, |a, _| a + 0f32, |a, zero| a + zero),
    ("multiply_by_zero", BOTH, SINGLE, ONE_SPECIAL, |a, _| a * 0f32, |a, zero| a * zero),
    ("denormal_add", BOTH, SINGLE, TWO_DENORMALS, |a, b| a + b, |a, b| a + b),
    ("denormal_multiply", BOTH, SINGLE, SCALED_DENORMAL, |a, b| a * b, |a, b| a * b),
    ("denormal_less", BOTH, SINGLE, TWO_DENORMALS, |a, b| a.less(b), |a, b| (a < b).into()),
    ("nearest_add", BOTH, SINGLE, NEAR_TIES, |a, b| a + b, |a, b| a + b),
    ("nearest_multiply", BOTH, SINGLE, NEAR_TIES, |a, b| a * b, |a, b| a * b),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |row: &'static Row, scalar: Scalar| {
        let name = if scalar == F32 { row.0.to_owned() } else { format!("{}.{}", row.0, Kind::from(scalar).name()) };
        case(variant, "special", &name, move |variant, _| test(variant, row, scalar))
    };
    let rows = ROWS.iter().filter(|row| row.1.contains(&variant.language));
    rows.flat_map(|row| row.2.iter().map(move |&scalar| case(row, scalar))).collect()
}

/// The operands are bits, since these values have no literals.
fn test(variant: Variant, &(_, _, _, (control, [firsts, seconds]), formula, model): &Row, scalar: Scalar) -> Test {
    let (bits, from_bits) = match scalar {
        F16 => (U16, HALF_FROM_BITS),
        F32 => (U32, FLOAT_FROM_BITS),
        _ => (U64, DOUBLE_FROM_BITS),
    };
    let compute = |_: &mut Block, x: &[Expr]| vec![formula(&from_bits.of([&x[0]]), &from_bits.of([&x[1]]))];
    let any = Expr::constant(scalar, 0);
    let result = formula(&any, &any).ty.kind();
    let mut evaluations = Evaluations::new(variant);
    evaluations.program.main.run(control.set(scalar));
    if result.is_float() && result.stored() != scalar {
        evaluations.program.main.run(control.set(result.stored()));
    }
    for (a, b) in firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| (f64::from(a), f64::from(b)))) {
        let operands = [a, b].map(|number| (Type::scalar(bits), vec![Value::from(scalar.to_bits(number.into()))]));
        let rule = match model(a, b) {
            number if number.is_nan() => Rule::equal(number),
            number => Rule::Bits(result.stored().to_bits(number.into())),
        };
        evaluations.add(&operands, &compute, &[rule]);
    }
    evaluations.finish()
}
