//! Operators and built-in functions that work on each component, with the precision that Vulkan demands of them.

use super::Variant;
use super::evaluation::Tolerance::{self, Absolute, Inherited, Ulps};
use super::evaluation::{self, Evaluation};
use super::spelling::{Kind, Shape};
use crate::Case;
use crate::suite::random::Random;
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::test::{Rule, Value};

/// The values that an operand takes.
#[derive(Clone, Copy)]
enum Domain {
    /// Any bits, and often the extremes.
    Bits,
    /// The type's non-negative numbers.
    Natural,
    /// Less than the type's width.
    Shift,
    Whole(i32, i32),
    /// Sixteenths, which every float type holds exactly.
    Real(f64, f64),
    /// Odd sixteenths from -8 to 8. A quotient may be a little off, so a remainder is only certain away from its steps.
    Fraction,
}
use Domain::{Bits, Fraction, Natural, Real, Shift, Whole};

#[derive(Clone, Copy)]
enum Model {
    /// Wrapped to the operands' type.
    Integer(fn(&[i128], Scalar) -> i128),
    Float(fn(&[f64]) -> f64, Tolerance),
    /// Gives a boolean, by how the operands are ordered.
    Order(fn(std::cmp::Ordering) -> bool),
}
use Model::{Float, Integer, Order};

/// A name; the expression in GLSL for scalars and for vectors, and in HLSL, where `T` is the operands' type. An empty
/// expression for vectors is as for scalars, and `=` for HLSL is as in GLSL. `-` means that the language lacks it.
type Spellings = [&'static str; 4];
type Operation = (Spellings, &'static [Scalar], &'static [Domain], Model);

const INTEGERS: &[Scalar] = &[I8, U8, I16, U16, I32, U32, I64, U64];
const SIGNED: &[Scalar] = &[I8, I16, I32, I64];
const WORDS: &[Scalar] = &[I32, U32];
const FLOATS: &[Scalar] = &[F16, F32, F64];
const SINGLE: &[Scalar] = &[F32];
const ORDERED: &[Scalar] = &[I16, I32, U32, U64, F16, F32, F64];

const ANY: Domain = Real(-8.0, 8.0);
const POSITIVE: Domain = Real(0.25, 8.0);
const UNIT: Domain = Real(-0.9375, 0.9375);
const ANGLE: Domain = Real(-3.125, 3.125);
const NEAR: Domain = Whole(0, 2);
const EXACT: Tolerance = Ulps(0);
/// Correctly rounded, in either direction.
const ROUNDED: Tolerance = Ulps(1);
const TRIGONOMETRIC: f64 = 1.0 / 2048.0;

fn unsigned(value: i128, scalar: Scalar) -> u64 {
    scalar.to_bits(Value::Int(value))
}

fn highest_bit(value: i128) -> i128 {
    127 - i128::from(if value < 0 { !value } else { value }.leading_zeros())
}

fn smooth_step(x: &[f64]) -> f64 {
    let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[rustfmt::skip]
const OPERATIONS: &[Operation] = &[
    (["add", "a + b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0] + x[1])),
    (["subtract", "a - b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0] - x[1])),
    (["multiply", "a * b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0].wrapping_mul(x[1]))),
    (["divide", "a / b", "", "="], INTEGERS, &[Bits, Whole(1, 100)], Integer(|x, _| x[0] / x[1])),
    (["remainder", "a % b", "", "="], INTEGERS, &[Natural, Whole(1, 100)], Integer(|x, _| x[0] % x[1])),
    (["signed_remainder", "-", "", "a % b"], SIGNED, &[Bits, Whole(1, 100)], Integer(|x, _| x[0] % x[1])),
    (["negative_divisor", "-", "", "a % b"], SIGNED, &[Bits, Whole(-100, -2)], Integer(|x, _| x[0] % x[1])),
    (["negate", "-a", "", "="], SIGNED, &[Bits], Integer(|x, _| -x[0])),
    (["and", "a & b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0] & x[1])),
    (["or", "a | b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0] | x[1])),
    (["xor", "a ^ b", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0] ^ x[1])),
    (["not", "~a", "", "="], INTEGERS, &[Bits], Integer(|x, _| !x[0])),
    (["shift_left", "a << b", "", "="], INTEGERS, &[Bits, Shift], Integer(|x, _| x[0] << x[1])),
    (["shift_right", "a >> b", "", "="], INTEGERS, &[Bits, Shift], Integer(|x, _| x[0] >> x[1])),
    (["abs", "abs(a)", "", "="], SIGNED, &[Whole(-127, 127)], Integer(|x, _| x[0].abs())),
    (["sign", "sign(a)", "", "T(sign(a))"], SIGNED, &[Bits], Integer(|x, _| x[0].signum())),
    (["min", "min(a, b)", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0].min(x[1]))),
    (["max", "max(a, b)", "", "="], INTEGERS, &[Bits, Bits], Integer(|x, _| x[0].max(x[1]))),
    (["clamp", "clamp(a, b, c)", "", "="], INTEGERS, &[Bits, Whole(0, 50), Whole(50, 127)], Integer(|x, _| x[0].clamp(x[1], x[2]))),
    (["mad", "-", "", "mad(a, b, c)"], WORDS, &[Bits, Bits, Bits], Integer(|x, _| x[0] * x[1] + x[2])),
    (["count_bits", "T(bitCount(a))", "", "T(countbits(a))"], WORDS, &[Bits], Integer(|x, t| unsigned(x[0], t).count_ones().into())),
    (["reverse_bits", "bitfieldReverse(a)", "", "T(reversebits(a))"], WORDS, &[Bits], Integer(|x, t| (unsigned(x[0], t) as u32).reverse_bits().into())),
    (["lowest_bit", "T(findLSB(a))", "", "T(firstbitlow(a))"], WORDS, &[Bits], Integer(|x, _| if x[0] == 0 { -1 } else { x[0].trailing_zeros().into() })),
    (["highest_bit", "T(findMSB(a))", "", "T(firstbithigh(a))"], WORDS, &[Bits], Integer(|x, _| highest_bit(x[0]))),
    (["extract_bits", "bitfieldExtract(a, 20, 12)", "", "-"], WORDS, &[Bits], Integer(|x, _| x[0] >> 20)),
    (["insert_bits", "bitfieldInsert(a, b, 4, 8)", "", "-"], WORDS, &[Bits, Bits], Integer(|x, _| x[0] & !0xff0 | (x[1] & 0xff) << 4)),

    (["less", "a < b", "lessThan(a, b)", "="], ORDERED, &[NEAR, NEAR], Order(|order| order.is_lt())),
    (["less_equal", "a <= b", "lessThanEqual(a, b)", "="], ORDERED, &[NEAR, NEAR], Order(|order| order.is_le())),
    (["greater", "a > b", "greaterThan(a, b)", "="], ORDERED, &[Bits, Bits], Order(|order| order.is_gt())),
    (["greater_equal", "a >= b", "greaterThanEqual(a, b)", "="], ORDERED, &[Bits, Bits], Order(|order| order.is_ge())),
    (["equal", "a == b", "equal(a, b)", "="], ORDERED, &[NEAR, NEAR], Order(|order| order.is_eq())),
    (["not_equal", "a != b", "notEqual(a, b)", "="], ORDERED, &[NEAR, NEAR], Order(|order| order.is_ne())),

    (["add", "a + b", "", "="], FLOATS, &[ANY, ANY], Float(|x| x[0] + x[1], EXACT)),
    (["subtract", "a - b", "", "="], FLOATS, &[ANY, ANY], Float(|x| x[0] - x[1], EXACT)),
    (["multiply", "a * b", "", "="], FLOATS, &[ANY, ANY], Float(|x| x[0] * x[1], ROUNDED)),
    (["divide", "a / b", "", "="], &[F16, F32], &[ANY, POSITIVE], Float(|x| x[0] / x[1], Ulps(3))),
    (["divide", "a / b", "", "="], &[F64], &[ANY, POSITIVE], Float(|x| x[0] / x[1], Inherited(4e-7))),
    (["negate", "-a", "", "="], FLOATS, &[ANY], Float(|x| -x[0], EXACT)),
    (["modulo", "mod(a, T(4))", "", "-"], FLOATS, &[Fraction], Float(|x| x[0].rem_euclid(4.0), EXACT)),
    (["remainder", "-", "", "a % T(4)"], SINGLE, &[Fraction], Float(|x| x[0] % 4.0, EXACT)),
    (["fmod", "-", "", "fmod(a, -2)"], SINGLE, &[Fraction], Float(|x| x[0] % 2.0, EXACT)),
    (["abs", "abs(a)", "", "="], FLOATS, &[ANY], Float(|x| x[0].abs(), EXACT)),
    (["sign", "sign(a)", "", "T(sign(a))"], FLOATS, &[Whole(-2, 2)], Float(|x| x[0].clamp(-1.0, 1.0), EXACT)),
    (["floor", "floor(a)", "", "="], &[F16, F32], &[ANY], Float(|x| x[0].floor(), EXACT)),
    (["ceil", "ceil(a)", "", "="], &[F16, F32], &[ANY], Float(|x| x[0].ceil(), EXACT)),
    (["trunc", "trunc(a)", "", "="], &[F16, F32], &[ANY], Float(|x| x[0].trunc(), EXACT)),
    (["round_even", "roundEven(a * T(0.5))", "", "round(a * T(0.5))"], &[F16, F32], &[Whole(-9, 9)], Float(|x| (x[0] / 2.0).round_ties_even(), EXACT)),
    (["fract", "fract(a)", "", "frac(a)"], &[F16, F32], &[ANY], Float(|x| x[0] - x[0].floor(), EXACT)),
    (["min", "min(a, b)", "", "="], FLOATS, &[ANY, ANY], Float(|x| x[0].min(x[1]), EXACT)),
    (["max", "max(a, b)", "", "="], FLOATS, &[ANY, ANY], Float(|x| x[0].max(x[1]), EXACT)),
    (["clamp", "clamp(a, b, c)", "", "="], FLOATS, &[ANY, Real(-4.0, 0.0), Real(0.0, 4.0)], Float(|x| x[0].clamp(x[1], x[2]), EXACT)),
    (["saturate", "-", "", "saturate(a)"], FLOATS, &[Real(-1.0, 2.0)], Float(|x| x[0].clamp(0.0, 1.0), EXACT)),
    (["mix", "mix(a, b, c)", "", "lerp(a, b, c)"], SINGLE, &[ANY, ANY, Real(0.0, 1.0)], Float(|x| x[0] + (x[1] - x[0]) * x[2], EXACT)),
    (["step", "step(a, b)", "", "="], &[F16, F32], &[NEAR, NEAR], Float(|x| f64::from(x[1] >= x[0]), EXACT)),
    (["smoothstep", "smoothstep(a, b, c)", "", "="], SINGLE, &[Real(-4.0, -1.0), Real(1.0, 4.0), Real(-5.0, 5.0)], Float(smooth_step, Inherited(4e-6))),
    (["fma", "fma(a, b, c)", "", "mad(a, b, c)"], &[F32, F64], &[ANY, ANY, ANY], Float(|x| x[0] * x[1] + x[2], EXACT)),
    (["reciprocal", "-", "", "rcp(a)"], SINGLE, &[POSITIVE], Float(|x| 1.0 / x[0], Ulps(3))),
    (["sqrt", "sqrt(a)", "", "="], SINGLE, &[POSITIVE], Float(|x| x[0].sqrt(), Ulps(7))),
    (["inverse_sqrt", "inversesqrt(a)", "", "rsqrt(a)"], SINGLE, &[POSITIVE], Float(|x| 1.0 / x[0].sqrt(), Ulps(2))),
    (["exp", "exp(a)", "", "="], SINGLE, &[ANY], Float(|x| x[0].exp(), Ulps(19))),
    (["exp2", "exp2(a)", "", "="], SINGLE, &[ANY], Float(|x| x[0].exp2(), Ulps(19))),
    (["log", "log(a)", "", "="], SINGLE, &[POSITIVE], Float(|x| x[0].ln(), Inherited(5e-7))),
    (["log2", "log2(a)", "", "="], SINGLE, &[POSITIVE], Float(|x| x[0].log2(), Inherited(5e-7))),
    (["log10", "-", "", "log10(a)"], SINGLE, &[POSITIVE], Float(|x| x[0].log10(), Inherited(5e-7))),
    (["pow", "pow(a, b)", "", "="], SINGLE, &[POSITIVE, Real(-2.0, 2.0)], Float(|x| x[0].powf(x[1]), Inherited(4e-6))),
    (["ldexp", "-", "", "ldexp(a, b)"], SINGLE, &[ANY, Whole(-4, 4)], Float(|x| x[0] * x[1].exp2(), Ulps(12))),
    (["radians", "radians(a)", "", "="], SINGLE, &[ANY], Float(|x| x[0].to_radians(), Ulps(3))),
    (["degrees", "degrees(a)", "", "="], SINGLE, &[ANY], Float(|x| x[0].to_degrees(), Ulps(3))),
    (["sin", "sin(a)", "", "="], SINGLE, &[ANGLE], Float(|x| x[0].sin(), Absolute(TRIGONOMETRIC))),
    (["cos", "cos(a)", "", "="], SINGLE, &[ANGLE], Float(|x| x[0].cos(), Absolute(TRIGONOMETRIC))),
    (["tan", "tan(a)", "", "="], SINGLE, &[UNIT], Float(|x| x[0].tan(), Inherited(4.0 * TRIGONOMETRIC))),
    (["asin", "asin(a)", "", "="], SINGLE, &[UNIT], Float(|x| x[0].asin(), Inherited(TRIGONOMETRIC))),
    (["acos", "acos(a)", "", "="], SINGLE, &[UNIT], Float(|x| x[0].acos(), Inherited(TRIGONOMETRIC))),
    (["atan", "atan(a)", "", "="], SINGLE, &[ANY], Float(|x| x[0].atan(), Ulps(4096))),
    (["atan2", "atan(a, b)", "", "atan2(a, b)"], SINGLE, &[POSITIVE, Real(-8.0, -0.25)], Float(|x| x[0].atan2(x[1]), Ulps(4096))),
    (["sinh", "sinh(a)", "", "="], SINGLE, &[ANGLE], Float(|x| x[0].sinh(), Inherited(4e-6))),
    (["cosh", "cosh(a)", "", "="], SINGLE, &[ANGLE], Float(|x| x[0].cosh(), Inherited(4e-6))),
    (["tanh", "tanh(a)", "", "="], SINGLE, &[ANGLE], Float(|x| x[0].tanh(), Inherited(8e-6))),
    (["asinh", "asinh(a)", "", "-"], SINGLE, &[POSITIVE], Float(|x| x[0].asinh(), Inherited(4e-6))),
    (["acosh", "acosh(a)", "", "-"], SINGLE, &[Real(1.5, 8.0)], Float(|x| x[0].acosh(), Inherited(4e-6))),
    (["atanh", "atanh(a)", "", "-"], SINGLE, &[UNIT], Float(|x| x[0].atanh(), Inherited(4e-6))),
];

/// The sizes of the operands in each test.
const SIZES: [usize; 5] = [1, 1, 2, 3, 4];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = Vec::new();
    for operation in OPERATIONS.iter().filter(|operation| expression(variant, operation.0, 1) != "-") {
        for &scalar in operation.1.iter().filter(|&&scalar| Kind::Number(scalar).exists_in(variant)) {
            let name = format!("{}.{}", operation.0[0], Kind::Number(scalar).name());
            cases.push(variant.case("operation", &name, move |variant, random| {
                let evaluations = SIZES.map(|size| evaluate(variant, operation, scalar, size, random));
                let result = if matches!(operation.3, Order(_)) { Kind::Bool } else { Kind::Number(scalar) };
                evaluation::test(variant, Kind::Number(scalar), result, &evaluations)
            }));
        }
    }
    cases
}

fn expression(variant: Variant, [_, scalars, vectors, hlsl]: Spellings, size: usize) -> &'static str {
    variant
        .pick(if size == 1 || vectors.is_empty() { scalars } else { vectors }, if hlsl == "=" { scalars } else { hlsl })
}

fn evaluate(variant: Variant, operation: &Operation, scalar: Scalar, size: usize, random: &mut Random) -> Evaluation {
    let (shape, &(spellings, _, domains, model)) = (Shape::vector(size), operation);
    let operand = |&domain| (shape, (0..size).map(|_| draw(domain, scalar, random)).collect::<Vec<_>>());
    let operands: Vec<_> = domains.iter().map(operand).collect();
    let rule = |component: usize| {
        let values = || operands.iter().map(|operand| operand.1[component]);
        let (integers, floats): (Vec<_>, Vec<_>) = values().map(|value| (value.to_int(), value.to_f64())).unzip();
        match model {
            Integer(model) => Rule::equal(scalar.round(Value::Int(model(&integers, scalar)))),
            Float(model, tolerance) => tolerance.rule(model(&floats)),
            Order(model) if scalar.is_float() => Rule::equal(model(floats[0].total_cmp(&floats[1]))),
            Order(model) => Rule::equal(model(integers[0].cmp(&integers[1]))),
        }
    };
    let rules = (0..size).map(rule).collect();
    let constructor = format!("{}(", variant.type_name(Kind::Number(scalar), shape));
    let constructor = variant.pick(constructor.clone(), format!("({})(", constructor.trim_end_matches('(')));
    let expression = expression(variant, spellings, size).replace("T(", &constructor);
    Evaluation { expression, operands, shape, rules }
}

fn draw(domain: Domain, scalar: Scalar, random: &mut Random) -> Value {
    let width = scalar.size() as u32 * 8;
    let mut between = |low: i32, high: i32| i128::from(low) + random.index((high - low + 1) as usize) as i128;
    scalar.round(match domain {
        Bits if scalar.is_float() => return draw(ANY, scalar, random),
        Bits => return integer_bits(scalar, random),
        Natural => {
            Value::Int(draw(Bits, scalar, random).to_int() & ((1 << (width - u32::from(scalar.is_signed()))) - 1))
        }
        Shift => Value::Int(between(0, width as i32 - 1)),
        Whole(low, high) => Value::Int(between(low, high)),
        Fraction => Value::Float((2 * between(-64, 63) + 1) as f64 / 16.0),
        Real(low, high) => Value::Float(between((low * 16.0) as i32, (high * 16.0) as i32) as f64 / 16.0),
    })
}

/// Any integer of a type, with its extremes likely.
pub(super) fn integer_bits(scalar: Scalar, random: &mut Random) -> Value {
    let top = 1 << (scalar.size() * 8 - 1);
    let any = random.bits();
    scalar.decode([0, 1, top, top - 1, u64::MAX].get(random.index(12)).copied().unwrap_or(any))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The floats that are at most `ulps` from a number.
    fn around(exact: f64, ulps: f64) -> Vec<f64> {
        let (nearest, unit) = (exact as f32, (exact.abs().log2().floor() - 23.0).exp2());
        let near = (-8..=8).map(|step| f64::from(f32::from_bits(nearest.to_bits().wrapping_add_signed(step))));
        near.filter(|value| (value - exact).abs() <= ulps * unit).collect()
    }

    fn rounded(exact: f64) -> Vec<f64> {
        around(exact, 0.999_999)
    }

    /// `results` gives all that Vulkan's formula for the operation may compute of an operand.
    #[track_caller]
    fn assert_allows(name: &str, results: impl Fn(f64) -> Vec<f64>) {
        let row = OPERATIONS.iter().find(|row| row.0[0] == name && row.1.contains(&F32));
        let Some(&(_, _, &[domain], Float(model, Ulps(allowed)))) = row else { panic!("{name} has another form") };
        let mut random = Random::new(name);
        for operand in (0..2000).map(|_| draw(domain, F32, &mut random).to_f64()).filter(|&it| it != 0.0) {
            let expected = model(&[operand]) as f32;
            for result in results(operand) {
                let distance = (result as f32).to_bits().abs_diff(expected.to_bits());
                assert!(u64::from(distance) <= allowed, "{name}({operand}) may be {result}, not only {expected}");
            }
        }
    }

    #[test]
    fn tolerances_allow_the_worst_device() {
        let then = |values: Vec<f64>, step: &dyn Fn(f64) -> Vec<f64>| values.into_iter().flat_map(step).collect();
        assert_allows("sqrt", |x| then(around(1.0 / x.sqrt(), 2.0), &|inverse| around(1.0 / inverse, 2.5)));
        assert_allows("radians", |x| then(rounded(1f64.to_radians()), &|factor| rounded(x * factor)));
        assert_allows("degrees", |x| then(rounded(1f64.to_degrees()), &|factor| rounded(x * factor)));
        assert_allows("modulo", |x| then(around(x / 4.0, 2.5), &|quotient| vec![x - 4.0 * quotient.floor()]));
        assert_allows("remainder", |x| then(around(x / 4.0, 2.5), &|quotient| vec![x - 4.0 * quotient.trunc()]));
        assert_allows("fmod", |x| then(around(x / -2.0, 2.5), &|quotient| vec![x + 2.0 * quotient.trunc()]));
    }
}
