//! Numbers as scripts spell them.

use crate::test::{Scalar, Value};

/// A decimal or hexadecimal integer or float, `inf` or `nan`.
pub fn parse(word: &str) -> Option<Value> {
    let (negative, digits) = word.strip_prefix('-').map_or((false, word.trim_start_matches('+')), |rest| (true, rest));
    let magnitude = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).map(Value::from).ok().or_else(|| hex_float(hex).map(Value::from))?,
        None if digits.starts_with('-') => return None,
        None => digits.parse::<u64>().map(Value::from).or_else(|_| digits.parse::<f64>().map(Value::from)).ok()?,
    };
    Some(match magnitude {
        Value::Int(0) if negative => Value::Float(-0.0),
        Value::Int(number) if negative => Value::Int(-number),
        Value::Float(number) if negative => Value::Float(-number),
        _ => magnitude,
    })
}

/// The value of `1.8p-3`, after its `0x`.
fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // In two steps, since the power alone may be too small for a double.
    Some(digits as f64 * f64::from(exponent / 2).exp2() * f64::from(exponent - exponent / 2).exp2())
}

/// A number for a field of type `scalar`. An integer may be spelled signed or unsigned.
pub fn parse_as(word: &str, scalar: Scalar) -> Result<Value, String> {
    let value = parse(word).ok_or_else(|| format!("expected a number, found {}", super::tokens::quote(word)))?;
    if scalar.is_float() {
        return Ok(value.to_f64().into());
    }
    let bits = 8 * scalar.size();
    if value.to_f64().fract() != 0.0 {
        return Err(format!("{word} is no integer"));
    }
    if !(-(1 << (bits - 1))..1 << bits).contains(&value.to_int()) {
        return Err(format!("{word} does not fit into {bits} bits"));
    }
    Ok(scalar.round(value))
}

/// As [`parse_as`], except that a hexadecimal integer gives the bits of a float, and that floats are rounded here.
pub fn parse_as_vkrunner(word: &str, scalar: Scalar) -> Result<Value, String> {
    match word.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16)) {
        Some(Ok(bits)) if bits.leading_zeros() as usize >= 64 - 8 * scalar.size() => Ok(scalar.decode(bits)),
        Some(Ok(_)) => Err(format!("{word} does not fit into {} bits", 8 * scalar.size())),
        _ => parse_as(word, scalar).map(|value| scalar.round(value)),
    }
}

/// How far a number may be off.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    Absolute(f64),
    Percent(f64),
}

impl Tolerance {
    pub fn around(self, expected: f64) -> f64 {
        match self {
            Tolerance::Absolute(amount) => amount,
            Tolerance::Percent(percent) => (expected * percent / 100.0).abs(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_has_its_value() {
        assert_eq!(parse("-0x10"), Some(Value::Int(-16)));
        assert_eq!(parse("18446744073709551615"), Some(Value::Int(u64::MAX.into())));
        assert_eq!(parse("-0x1.8p-1"), Some(Value::Float(-0.75)));
        assert_eq!(parse("0x0.0000000000001p-1022"), Some(Value::Float(f64::from_bits(1))));
        assert_eq!(parse("-Inf"), Some(Value::Float(f64::NEG_INFINITY)));
        assert_eq!(parse(".5e1"), Some(Value::Float(5.0)));
        assert_eq!([parse("--1"), parse("1x"), parse("")], [None; 3]);
    }

    #[test]
    fn an_integer_field_refuses_what_it_cannot_hold() {
        assert_eq!(parse_as("255", Scalar::I8), Ok(Value::Int(-1)));
        assert_eq!(parse_as("256", Scalar::U8), Err("256 does not fit into 8 bits".to_owned()));
        assert_eq!(parse_as("1.5", Scalar::I32), Err("1.5 is no integer".to_owned()));
    }
}
