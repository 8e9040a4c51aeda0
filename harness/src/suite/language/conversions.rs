//! Conversions between every two scalar types.

use super::domain::Domain;
use super::evaluation::Evaluations;
use super::{Random, Variant, case, has_type};
use crate::Case;
use crate::program::{Kind, Type};
use crate::test::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::test::{Rule, Test, Value};

/// Pairs where the first type has more digits than the second.
const INEXACT: [(Scalar, Scalar); 8] =
    [(I32, F16), (I32, F32), (U32, F32), (I64, F32), (I64, F64), (U64, F64), (F32, F16), (F64, F32)];

/// Pairs where the float holds numbers that only an unsigned integer of the width can take.
const HIGH: [(Scalar, Scalar); 4] = [(F16, U16), (F32, U32), (F32, U64), (F64, U32)];

/// Gives a value to convert, and what may become of it.
type Draw = fn(Kind, Kind, &mut Random) -> (Value, Rule);

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let numbers = [I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64].map(Kind::Number);
    let kinds = || numbers.into_iter().chain([Kind::Bool]).filter(move |kind| has_type(variant, kind.stored()));
    let case = |from: Kind, to: Kind, suffix: &str, draw: Draw| {
        let name = format!("{}_to_{}{suffix}", from.name(), to.name());
        case(variant, "conversion", &name, move |variant, random| test(variant, from, to, draw, random))
    };
    let pairs = kinds().flat_map(|from| kinds().filter(move |&to| to != from).map(move |to| case(from, to, "", exact)));
    let high = HIGH.map(|(from, to)| case(from.into(), to.into(), ".high", high));
    high.into_iter()
        .chain(pairs)
        .chain(INEXACT.map(|(from, to)| case(from.into(), to.into(), ".inexact", inexact)))
        .collect()
}

fn test(variant: Variant, from: Kind, to: Kind, draw: Draw, random: &mut Random) -> Test {
    let mut evaluations = Evaluations::new(variant);
    for size in 1..=4 {
        let (values, rules): (Vec<_>, Vec<_>) = (0..size).map(|_| draw(from, to, random)).unzip();
        evaluations.add(&[(Type::vector(from, size), values)], &|_, x| vec![x[0].to(to)], &rules);
    }
    evaluations.finish()
}

fn exact(from: Kind, to: Kind, random: &mut Random) -> (Value, Rule) {
    let value = source(from, to, random);
    (value, if to == Kind::Bool { Rule::equal(value.to_f64() != 0.0) } else { Rule::equal(to.stored().round(value)) })
}

fn high(_: Kind, to: Kind, random: &mut Random) -> (Value, Rule) {
    let number = i128::from(random.within(128..=255)) << (8 * to.stored().size() - 8);
    (Value::Float(number as f64), Rule::equal(Value::Int(number)))
}

fn inexact(from: Kind, to: Kind, random: &mut Random) -> (Value, Rule) {
    let (from, to) = (from.stored(), to.stored());
    let value = match to {
        _ if from.is_float() => from.round(Value::Float(f64::from(random.within(-60_000..=60_000)) / 7.0)),
        F16 => Value::Int(random.within(-60_000..=60_000).into()),
        _ => from.decode(random.bits()),
    };
    (value, neighbours(to, value))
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
        _ => Domain::Bits.draw(source, random),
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
