//! The meaning of each rule for one number.

use std::cmp::Ordering;

use crate::test::{Comparison, Rule, Scalar, Value};

pub fn holds(rule: &Rule, scalar: Scalar, bits: u64) -> bool {
    let actual = scalar.decode(bits);
    match *rule {
        Rule::Compare(comparison, value) => {
            let order = order(actual, scalar.round(value));
            match comparison {
                Comparison::Equal => order.is_some_and(Ordering::is_eq),
                Comparison::NotEqual => !order.is_some_and(Ordering::is_eq),
                Comparison::Less => order.is_some_and(Ordering::is_lt),
                Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
                Comparison::Greater => order.is_some_and(Ordering::is_gt),
                Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
            }
        }
        Rule::Bits(expected) => bits == expected,
        Rule::Near { value, tolerance } => is_near(actual.to_f64(), value, tolerance),
        Rule::Ulps { value, .. } if value.is_nan() || actual.to_f64().is_nan() => is_near(actual.to_f64(), value, 0.0),
        Rule::Ulps { value, ulps } => {
            scalar.rank(bits).abs_diff(scalar.rank(scalar.to_bits(value.into()))) <= ulps.into()
        }
        Rule::Between(least, greatest) => (least..=greatest).contains(&actual.to_f64()),
        Rule::AnyOf(ref rules) => rules.iter().any(|rule| holds(rule, scalar, bits)),
    }
}

pub fn is_near(actual: f64, expected: f64, tolerance: f64) -> bool {
    let close = expected.is_finite() && (actual - expected).abs() <= tolerance;
    close || actual == expected || (actual.is_nan() && expected.is_nan())
}

fn order(one: Value, two: Value) -> Option<Ordering> {
    match (one, two) {
        (Value::Int(one), Value::Int(two)) => Some(one.cmp(&two)),
        _ if one.to_f64().is_nan() && two.to_f64().is_nan() => Some(Ordering::Equal),
        _ => one.to_f64().partial_cmp(&two.to_f64()),
    }
}

/// A value that the rule is built around.
pub fn typical(rule: &Rule, scalar: Scalar) -> Value {
    match *rule {
        Rule::Compare(_, value) => value,
        Rule::Bits(bits) => scalar.decode(bits),
        Rule::Near { value, .. } | Rule::Ulps { value, .. } => value.into(),
        Rule::Between(least, greatest) => least.midpoint(greatest).into(),
        Rule::AnyOf(ref rules) => rules.first().map_or(Value::Int(0), |rule| typical(rule, scalar)),
    }
}

pub fn describe(rule: &Rule, scalar: Scalar) -> String {
    let show = |value: f64| if scalar.is_float() { scalar.show(value.into()) } else { value.to_string() };
    match *rule {
        Rule::Compare(comparison, value) => {
            let relation = match comparison {
                Comparison::Equal => "",
                Comparison::NotEqual => "not ",
                Comparison::Less => "< ",
                Comparison::LessOrEqual => "<= ",
                Comparison::Greater => "> ",
                Comparison::GreaterOrEqual => ">= ",
            };
            format!("{relation}{}", scalar.show(scalar.round(value)))
        }
        Rule::Bits(bits) => show_actual(rule, scalar, bits),
        Rule::Near { value, tolerance } => format!("{} ± {:?}", show(value), tolerance as f32),
        Rule::Ulps { value, ulps } => format!("{} ± {ulps} ULP", show(value)),
        Rule::Between(least, greatest) => format!("{} to {}", show(least), show(greatest)),
        Rule::AnyOf(ref rules) => rules.iter().map(|rule| describe(rule, scalar)).collect::<Vec<_>>().join(" or "),
    }
}

/// The number, and its bits where the rule is about bits.
pub fn show_actual(rule: &Rule, scalar: Scalar, bits: u64) -> String {
    let number = scalar.show(scalar.decode(bits));
    match rule {
        Rule::Bits(_) => format!("{number} ({bits:#0digits$x})", digits = 2 + 2 * scalar.size()),
        _ => number,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(rule: Rule, actual: f32) -> bool {
        holds(&rule, Scalar::F32, actual.to_bits().into())
    }

    #[test]
    fn ulps_count_floats_across_zero() {
        let tiny = f32::from_bits(1);
        assert!(accepts(Rule::Ulps { value: tiny.into(), ulps: 2 }, -tiny));
        assert!(!accepts(Rule::Ulps { value: tiny.into(), ulps: 1 }, -tiny));
        assert!(accepts(Rule::Ulps { value: 0.0, ulps: 0 }, -0.0));
    }

    #[test]
    fn a_nan_matches_only_a_nan() {
        assert!(accepts(Rule::equal(f32::NAN), -f32::NAN));
        assert!(!accepts(Rule::Near { value: 1.0, tolerance: f64::INFINITY }, f32::NAN));
        assert!(!accepts(Rule::Ulps { value: f64::INFINITY, ulps: u64::MAX }, f32::NAN));
        assert!(!accepts(Rule::Near { value: f64::INFINITY, tolerance: f64::INFINITY }, 1.0));
    }

    #[test]
    fn wide_integers_are_compared_exactly() {
        assert!(!holds(&Rule::equal(u64::MAX), Scalar::U64, u64::MAX - 1));
        assert!(holds(&Rule::Compare(Comparison::Less, Value::Int(0)), Scalar::I8, 0xff));
    }
}
