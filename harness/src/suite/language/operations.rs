//! Operators and built-in functions that work on each component, with the precision that Vulkan demands of them.

use super::domain::Domain::{self, Bits, Fraction, Natural, Real, Shift, Whole};
use super::{BOTH, GLSL, HLSL, Languages, Variant, case, evaluation, has_type};
use crate::Case;
use crate::program::builtins::*;
use crate::program::hlsl::intrinsics::*;
use crate::program::inexact::*;
use crate::program::outputs::*;
use crate::program::{Block, Builtin, Expr, Inexact, Kind, Type};
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

/// How the results follow from the operands.
#[derive(Clone, Copy)]
enum Form {
    Formula(fn(&[Expr]) -> Expr),
    Exact(Builtin),
    Near(Inexact),
    /// Its outputs are of this type, or else of the operands'.
    Outputs(WithOutputs, Option<Scalar>),
}
use Form::{Exact, Formula, Near, Outputs};

type Row = (&'static str, Languages, &'static [Scalar], &'static [Domain], Form);

const INTEGERS: &[Scalar] = &[I8, U8, I16, U16, I32, U32, I64, U64];
const SIGNED: &[Scalar] = &[I8, I16, I32, I64];
const WORDS: &[Scalar] = &[I32, U32];
const FLOATS: &[Scalar] = &[F16, F32, F64];
const NARROW: &[Scalar] = &[F16, F32];
const SINGLE: &[Scalar] = &[F32];
const ORDERED: &[Scalar] = &[I16, I32, U32, U64, F16, F32, F64];

const ANY_REAL: Domain = Domain::ANY;
const POSITIVE: Domain = Real(0.25, 8.0);
const UNIT: Domain = Real(-0.9375, 0.9375);
const ANGLE: Domain = Real(-3.125, 3.125);
/// Equal operands are likely.
const CLOSE: Domain = Whole(0, 2);
const TRUTH: Domain = Whole(0, 1);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("add", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] + &x[1])),
    ("subtract", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] - &x[1])),
    ("multiply", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] * &x[1])),
    ("divide", BOTH, INTEGERS, &[Bits, Whole(1, 100)], Formula(|x| &x[0] / &x[1])),
    ("remainder", BOTH, INTEGERS, &[Natural, Whole(1, 100)], Formula(|x| &x[0] % &x[1])),
    ("signed_remainder", HLSL, SIGNED, &[Bits, Whole(1, 100)], Exact(SIGNED_REMAINDER)),
    ("negative_divisor", HLSL, SIGNED, &[Bits, Whole(-100, -2)], Exact(SIGNED_REMAINDER)),
    ("negate", BOTH, SIGNED, &[Bits], Formula(|x| -&x[0])),
    ("and", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] & &x[1])),
    ("or", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] | &x[1])),
    ("xor", BOTH, INTEGERS, &[Bits, Bits], Formula(|x| &x[0] ^ &x[1])),
    ("not", BOTH, INTEGERS, &[Bits], Formula(|x| !&x[0])),
    ("shift_left", BOTH, INTEGERS, &[Bits, Shift], Formula(|x| &x[0] << &x[1])),
    ("shift_right", BOTH, INTEGERS, &[Bits, Shift], Formula(|x| &x[0] >> &x[1])),
    ("long_shift_left", HLSL, &[U32, I64], &[Bits, Bits], Exact(LONG_SHIFT_LEFT)),
    ("long_shift_right", HLSL, &[I32, U64], &[Bits, Bits], Exact(LONG_SHIFT_RIGHT)),
    ("abs", BOTH, SIGNED, &[Whole(-127, 127)], Exact(ABS)),
    ("sign", BOTH, SIGNED, &[Bits], Exact(SIGN)),
    ("min", BOTH, INTEGERS, &[Bits, Bits], Exact(MIN)),
    ("max", BOTH, INTEGERS, &[Bits, Bits], Exact(MAX)),
    ("clamp", BOTH, INTEGERS, &[Bits, Whole(0, 50), Whole(50, 127)], Exact(CLAMP)),
    ("mad", HLSL, WORDS, &[Bits, Bits, Bits], Exact(INTEGER_MAD)),
    ("count_bits", BOTH, WORDS, &[Bits], Exact(COUNT_BITS)),
    ("count_bits", HLSL, &[U16, U64], &[Bits], Exact(COUNT_BITS)),
    ("reverse_bits", BOTH, WORDS, &[Bits], Exact(REVERSE_BITS)),
    ("lowest_bit", BOTH, WORDS, &[Bits], Exact(LOWEST_BIT)),
    ("highest_bit", BOTH, WORDS, &[Bits], Exact(HIGHEST_BIT)),
    ("extract_bits", GLSL, WORDS, &[Bits], Formula(|x| EXTRACT_BITS.of([x[0].clone(), 20.into(), 12.into()]))),
    ("insert_bits", GLSL, WORDS, &[Bits, Bits], Formula(|x| INSERT_BITS.of([x[0].clone(), x[1].clone(), 4.into(), 8.into()]))),
    ("extract_any_bits", GLSL, WORDS, &[Bits, Shift, Whole(0, 32)], Formula(|x| EXTRACT_BITS.of([x[0].clone(), first(&x[1]), first(&x[2])]))),
    ("insert_any_bits", GLSL, WORDS, &[Bits, Bits, Shift, Whole(0, 32)], Formula(|x| INSERT_BITS.of([x[0].clone(), x[1].clone(), first(&x[2]), first(&x[3])]))),
    ("add_carry", GLSL, &[U32], &[Bits, Bits], Outputs(ADD_CARRY, None)),
    ("subtract_borrow", GLSL, &[U32], &[Bits, Bits], Outputs(SUBTRACT_BORROW, None)),
    ("extended_product", GLSL, &[U32], &[Bits, Bits], Outputs(UNSIGNED_PRODUCT, None)),
    ("extended_product", GLSL, &[I32], &[Bits, Bits], Outputs(SIGNED_PRODUCT, None)),

    ("less", BOTH, ORDERED, &[CLOSE, CLOSE], Formula(|x| x[0].less(&x[1]))),
    ("less_equal", BOTH, ORDERED, &[CLOSE, CLOSE], Formula(|x| x[0].at_most(&x[1]))),
    ("greater", BOTH, ORDERED, &[Bits, Bits], Formula(|x| x[0].greater(&x[1]))),
    ("greater_equal", BOTH, ORDERED, &[Bits, Bits], Formula(|x| x[0].at_least(&x[1]))),
    ("equal", BOTH, ORDERED, &[CLOSE, CLOSE], Formula(|x| x[0].equals(&x[1]))),
    ("not_equal", BOTH, ORDERED, &[CLOSE, CLOSE], Formula(|x| x[0].differs(&x[1]))),
    ("less_apart", BOTH, WORDS, &[Bits, Bits], Formula(|x| x[0].less(&x[1]))),
    ("less_equal_apart", BOTH, WORDS, &[Bits, Bits], Formula(|x| x[0].at_most(&x[1]))),
    ("greater_close", BOTH, WORDS, &[CLOSE, CLOSE], Formula(|x| x[0].greater(&x[1]))),
    ("greater_equal_close", BOTH, WORDS, &[CLOSE, CLOSE], Formula(|x| x[0].at_least(&x[1]))),
    ("select", BOTH, &[I16, U32, F32, F64], &[TRUTH, Bits, Bits], Formula(|x| SELECT.of([&x[0].to(Kind::Bool), &x[1], &x[2]]))),
    ("logical_not", BOTH, &[U32], &[TRUTH], Formula(|x| !truth(&x[0]))),
    ("logical_equal", BOTH, &[U32], &[TRUTH, TRUTH], Formula(|x| truth(&x[0]).equals(truth(&x[1])))),
    ("logical_not_equal", BOTH, &[U32], &[TRUTH, TRUTH], Formula(|x| truth(&x[0]).differs(truth(&x[1])))),
    ("logical_and", HLSL, &[U32], &[TRUTH, TRUTH], Formula(|x| AND.of(x.iter().map(truth)))),
    ("logical_or", HLSL, &[U32], &[TRUTH, TRUTH], Formula(|x| OR.of(x.iter().map(truth)))),

    ("add", BOTH, FLOATS, &[ANY_REAL, ANY_REAL], Formula(|x| &x[0] + &x[1])),
    ("subtract", BOTH, FLOATS, &[ANY_REAL, ANY_REAL], Formula(|x| &x[0] - &x[1])),
    ("multiply", BOTH, FLOATS, &[ANY_REAL, ANY_REAL], Formula(|x| &x[0] * &x[1])),
    ("divide", BOTH, FLOATS, &[ANY_REAL, POSITIVE], Formula(|x| &x[0] / &x[1])),
    ("negate", BOTH, FLOATS, &[ANY_REAL], Formula(|x| -&x[0])),
    ("modulo", GLSL, FLOATS, &[Fraction(8)], Formula(|x| MODULO.of([&x[0], &Expr::filled(&x[0].ty, 4)]))),
    ("remainder", HLSL, SINGLE, &[Fraction(8)], Formula(|x| REMAINDER.of([&x[0], &Expr::filled(&x[0].ty, 4)]))),
    ("fmod", HLSL, SINGLE, &[Fraction(8)], Formula(|x| FMOD.of([&x[0], &(-2f32).into()]))),
    ("abs", BOTH, FLOATS, &[ANY_REAL], Exact(ABS)),
    ("sign", BOTH, FLOATS, &[Whole(-2, 2)], Exact(SIGN)),
    ("floor", BOTH, NARROW, &[ANY_REAL], Exact(FLOOR)),
    ("ceil", BOTH, NARROW, &[ANY_REAL], Exact(CEIL)),
    ("trunc", BOTH, NARROW, &[ANY_REAL], Exact(TRUNC)),
    ("round", GLSL, FLOATS, &[Fraction(8)], Exact(ROUND)),
    ("round_even", BOTH, NARROW, &[Whole(-9, 9)], Formula(|x| ROUND_EVEN.of([&x[0] * Expr::filled(&x[0].ty, 0.5)]))),
    ("fract", BOTH, NARROW, &[ANY_REAL], Exact(FRACT)),
    ("modf", BOTH, NARROW, &[ANY_REAL], Outputs(MODF, None)),
    ("modf", GLSL, &[F64], &[ANY_REAL], Outputs(MODF, None)),
    ("frexp", GLSL, FLOATS, &[ANY_REAL], Outputs(FREXP, Some(I32))),
    ("frexp", HLSL, SINGLE, &[Real(0.0, 8.0)], Outputs(FREXP, None)),
    ("ldexp", GLSL, FLOATS, &[ANY_REAL, Whole(-6, 6)], Formula(|x| LDEXP.of([&x[0], &x[1].to(I32)]))),
    ("ldexp", HLSL, SINGLE, &[ANY_REAL, Whole(-4, 4)], Near(SCALE_BY_EXP2)),
    ("to_words", HLSL, &[F64], &[Fraction(1 << 26)], Outputs(DOUBLE_TO_WORDS, Some(U32))),
    ("min", BOTH, FLOATS, &[ANY_REAL, ANY_REAL], Exact(MIN)),
    ("max", BOTH, FLOATS, &[ANY_REAL, ANY_REAL], Exact(MAX)),
    ("clamp", BOTH, FLOATS, &[ANY_REAL, Real(-4.0, 0.0), Real(0.0, 4.0)], Exact(CLAMP)),
    ("saturate", HLSL, FLOATS, &[Real(-1.0, 2.0)], Exact(SATURATE)),
    ("mix", BOTH, SINGLE, &[ANY_REAL, ANY_REAL, Real(0.0, 1.0)], Exact(MIX)),
    ("step", BOTH, NARROW, &[CLOSE, CLOSE], Exact(STEP)),
    ("smoothstep", BOTH, SINGLE, &[Real(-4.0, -1.0), Real(1.0, 4.0), Real(-5.0, 5.0)], Near(SMOOTH_STEP)),
    ("fma", BOTH, &[F32, F64], &[ANY_REAL, ANY_REAL, ANY_REAL], Exact(FMA)),
    ("reciprocal", HLSL, SINGLE, &[POSITIVE], Near(RECIPROCAL)),
    ("sqrt", BOTH, SINGLE, &[POSITIVE], Near(SQRT)),
    ("inverse_sqrt", BOTH, SINGLE, &[POSITIVE], Near(INVERSE_SQRT)),
    ("exp", BOTH, SINGLE, &[ANY_REAL], Near(EXP)),
    ("exp2", BOTH, SINGLE, &[ANY_REAL], Near(EXP2)),
    ("log", BOTH, SINGLE, &[POSITIVE], Near(LOG)),
    ("log2", BOTH, SINGLE, &[POSITIVE], Near(LOG2)),
    ("log10", HLSL, SINGLE, &[POSITIVE], Near(LOG10)),
    ("pow", BOTH, SINGLE, &[POSITIVE, Real(-2.0, 2.0)], Near(POW)),
    ("radians", BOTH, SINGLE, &[ANY_REAL], Near(RADIANS)),
    ("degrees", BOTH, SINGLE, &[ANY_REAL], Near(DEGREES)),
    ("sin", BOTH, SINGLE, &[ANGLE], Near(SIN)),
    ("cos", BOTH, SINGLE, &[ANGLE], Near(COS)),
    ("tan", BOTH, SINGLE, &[UNIT], Near(TAN)),
    ("asin", BOTH, SINGLE, &[UNIT], Near(ASIN)),
    ("acos", BOTH, SINGLE, &[UNIT], Near(ACOS)),
    ("atan", BOTH, SINGLE, &[ANY_REAL], Near(ATAN)),
    ("atan2", BOTH, SINGLE, &[POSITIVE, Real(-8.0, -0.25)], Near(ATAN2)),
    ("sinh", BOTH, SINGLE, &[ANGLE], Near(SINH)),
    ("cosh", BOTH, SINGLE, &[ANGLE], Near(COSH)),
    ("tanh", BOTH, SINGLE, &[ANGLE], Near(TANH)),
    ("asinh", GLSL, SINGLE, &[POSITIVE], Near(ASINH)),
    ("acosh", GLSL, SINGLE, &[Real(1.5, 8.0)], Near(ACOSH)),
    ("atanh", GLSL, SINGLE, &[UNIT], Near(ATANH)),
];

/// The sizes of the operands in each test.
const SIZES: [usize; 5] = [1, 1, 2, 3, 4];

fn first(operand: &Expr) -> Expr {
    operand.scalars()[0].to(I32)
}

fn truth(operand: &Expr) -> Expr {
    operand.to(Kind::Bool)
}

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = Vec::new();
    for &(name, _, scalars, domains, form) in ROWS.iter().filter(|row| row.1.contains(&variant.language)) {
        for &scalar in scalars.iter().filter(|&&scalar| has_type(variant, scalar)) {
            let name = format!("{name}.{}", Kind::from(scalar).name());
            cases.push(case(variant, "operation", &name, move |variant, random| {
                let rounds = SIZES.map(|size| domains.iter().map(|&it| (Type::vector(scalar, size), it)).collect());
                evaluation::test(variant, random, rounds, &|block, operands| form.results(block, operands))
            }));
        }
    }
    cases
}

impl Form {
    fn results(self, block: &mut Block, operands: &[Expr]) -> Vec<Expr> {
        let (function, ty) = match self {
            Formula(formula) => return vec![formula(operands)],
            Exact(function) => return vec![function.of(operands)],
            Near(function) => return vec![function.of(operands)],
            Outputs(function, scalar) => {
                (function, operands[0].ty.with_kind(scalar.unwrap_or(operands[0].ty.kind().stored())))
            }
        };
        let outputs = (0..function.output_count()).map(|index| block.unset(&format!("output{index}"), &ty));
        let mut results: Vec<Expr> = outputs.collect();
        match function.of(operands.iter().chain(&results)) {
            call if call.ty == Type::Void => block.run(call),
            call => results.push(block.local("returned", call)),
        }
        results
    }
}
