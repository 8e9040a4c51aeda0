//! Conversions between every two scalar types.

use super::Variant;
use super::evaluation::{self, Evaluation};
use super::operations::integer_bits;
use super::spelling::{Kind, Shape};
use crate::Case;
use crate::suite::random::Random;
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::test::{Rule, Value};

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let numbers = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64].map(Kind::Number);
    let kinds = || numbers.into_iter().chain([Kind::Bool]).filter(move |kind| kind.exists_in(variant));
    let pairs = kinds().flat_map(|from| kinds().filter(move |&to| to != from).map(move |to| (from, to)));
    let case = |(from, to): (Kind, Kind)| {
        variant.case("conversion", &format!("{}_to_{}", from.name(), to.name()), move |variant, random| {
            evaluation::test(variant, from, to, &[1, 2, 3, 4].map(|size| convert(variant, from, to, size, random)))
        })
    };
    let inexact = |(from, to): (Scalar, Scalar)| {
        let kinds = [from, to].map(Kind::Number);
        variant.case(
            "conversion",
            &format!("{}_to_{}.inexact", kinds[0].name(), kinds[1].name()),
            move |variant, random| {
                evaluation::test(
                    variant,
                    kinds[0],
                    kinds[1],
                    &[1, 2, 3, 4].map(|size| round(variant, from, to, size, random)),
                )
            },
        )
    };
    pairs.map(case).chain(INEXACT.map(inexact)).collect()
}

/// Pairs where the first type has more digits than the second.
const INEXACT: [(Scalar, Scalar); 8] =
    [(I32, F16), (I32, F32), (U32, F32), (I64, F32), (I64, F64), (U64, F64), (F32, F16), (F64, F32)];

fn cast(variant: Variant, to: Kind, values: Vec<Value>, rules: Vec<Rule>) -> Evaluation {
    let shape = Shape::vector(values.len());
    let ty = variant.type_name(to, shape);
    let expression = variant.pick(format!("{ty}(a)"), format!("({ty})a"));
    Evaluation { expression, rules, operands: vec![(shape, values)], shape }
}

fn round(variant: Variant, from: Scalar, to: Scalar, size: usize, random: &mut Random) -> Evaluation {
    let mut draw = || match to {
        _ if from.is_float() => from.round(Value::Float(f64::from(random.within(-60_000..=60_000)) / 7.0)),
        F16 => Value::Int(random.within(-60_000..=60_000).into()),
        _ => from.decode(random.bits()),
    };
    let values: Vec<Value> = (0..size).map(|_| draw()).collect();
    let rules = values.iter().map(|&value| neighbours(to, value)).collect();
    cast(variant, Kind::Number(to), values, rules)
}

/// Vulkan lets a device round up or down.
fn neighbours(to: Scalar, value: Value) -> Rule {
    let (bits, nearest) = (to.to_bits(value), to.round(value).to_f64());
    let magnitude = match value {
        Value::Int(exact) => (nearest as i128).abs().cmp(&exact.abs()),
        Value::Float(exact) => nearest.abs().total_cmp(&exact.abs()),
    };
    let other = to.decode(bits.wrapping_add_signed(-(magnitude as i64))).to_f64();
    Rule::Between(nearest.min(other), nearest.max(other))
}

fn convert(variant: Variant, from: Kind, to: Kind, size: usize, random: &mut Random) -> Evaluation {
    let values: Vec<Value> = (0..size).map(|_| source(from, to, random)).collect();
    let rule = |&value: &Value| match to {
        Kind::Bool => Rule::equal(value.to_f64() != 0.0),
        Kind::Number(scalar) => Rule::equal(scalar.round(value)),
    };
    let rules = values.iter().map(rule).collect();
    cast(variant, to, values, rules)
}

/// A value whose conversion has one right answer: integers wrap, and floats are truncated but must be in range.
fn source(from: Kind, to: Kind, random: &mut Random) -> Value {
    let (source, target) = (from.stored(), to.stored());
    let sign = if source.is_signed() && target.is_signed() && random.index(2) == 0 { -1.0 } else { 1.0 };
    match from {
        Kind::Bool => Value::Int(random.index(2) as i128),
        _ if to == Kind::Bool && source.is_float() => Value::Float(random.index(3) as f64 / 2.0 - 0.5),
        _ if source.is_float() => Value::Float(sign * random.index(500) as f64 / 4.0),
        // A few bits far up, which the narrowest float that can hold the type's range still holds exactly.
        _ if target.is_float() => {
            let shift = if target == F16 { 0 } else { source.size() * 8 - 8 };
            source.round(Value::Int((sign as i128 * random.index(256) as i128) << shift))
        }
        _ => integer_bits(source, random),
    }
}

#[test]
fn an_inexact_conversion_may_give_either_neighbour() {
    let bounds = |to, value| match neighbours(to, value) {
        Rule::Between(least, greatest) => [least, greatest],
        other => panic!("{other:?}"),
    };
    assert_eq!(bounds(F16, Value::Int(2049)), [2048.0, 2050.0]);
    assert_eq!(bounds(F16, Value::Float(-2051.5)), [-2052.0, -2050.0]);
    assert_eq!(bounds(F16, Value::Int(2050)), [2050.0; 2]);
    assert_eq!(bounds(F64, Value::Int((1 << 53) + 1)), [9_007_199_254_740_992.0, 9_007_199_254_740_994.0]);
}
