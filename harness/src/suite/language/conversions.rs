//! Conversions between every two scalar types.

use super::Variant;
use super::evaluation::{self, Evaluation};
use super::operations::integer_bits;
use super::spelling::{Kind, Shape};
use crate::Case;
use crate::suite::random::Random;
use crate::test::Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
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
    pairs.map(case).collect()
}

fn convert(variant: Variant, from: Kind, to: Kind, size: usize, random: &mut Random) -> Evaluation {
    let shape = Shape::vector(size);
    let values: Vec<Value> = (0..size).map(|_| source(from, to, random)).collect();
    let rule = |&value: &Value| match to {
        Kind::Bool => Rule::equal(value.to_f64() != 0.0),
        Kind::Number(scalar) => Rule::equal(scalar.round(value)),
    };
    let ty = variant.type_name(to, shape);
    let expression = variant.pick(format!("{ty}(a)"), format!("({ty})a"));
    Evaluation { expression, rules: values.iter().map(rule).collect(), operands: vec![(shape, values)], shape }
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
