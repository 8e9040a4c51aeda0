//! Reads the spelling of a numeric literal. Which suffixes a version allows is for each checker to say.

use crate::target::Language;
use crate::types::Scalar;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Number {
    pub value: NumberValue,
    /// 2 (HLSL only), 8, 10 or 16.
    pub radix: u8,
    pub suffix: Suffix,
    /// An integer passed 64 bits (the value is then `u64::MAX`), or a float passed the range of `f64`.
    pub overflow: bool,
    /// A float with neither a point nor an exponent, such as `1f`. GLSL forbids it.
    pub lacks_point: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum NumberValue {
    Int(u64),
    /// Not yet rounded to the suffix's width.
    Float(f64),
}

/// A literal's suffix, in either case.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Suffix {
    None,
    /// `u`
    Unsigned,
    /// `l` on an integer.
    Long,
    /// `ul`; in HLSL also `lu`.
    UnsignedLong,
    /// HLSL's `ll`.
    LongLong,
    /// HLSL's `ull` and `llu`.
    UnsignedLongLong,
    /// `s`
    Short,
    /// `us`
    UnsignedShort,
    /// `f`
    Float,
    /// `lf`; in HLSL also `l` on a float.
    Double,
    /// `hf`; in HLSL also `h`.
    Half,
    /// `fe2m1` and the like, in GLSL.
    Microscaling(Scalar),
}

/// Reads a [`super::TokenKind::Number`]. The error is a whole message.
pub fn number(text: &str, language: Language) -> Result<Number, String> {
    if let Some(number) = short_decimal(text.as_bytes()) {
        return Ok(number);
    }
    let hlsl = language == Language::Hlsl;
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] if hlsl => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, rest) = split_digits(body, radix.max(10));
    match (radix, rest.as_bytes().first()) {
        (16, Some(b'.' | b'p' | b'P')) => hexadecimal_float(text, digits, rest, hlsl),
        (10, Some(b'.' | b'e' | b'E')) => decimal_float(text, hlsl),
        _ => match integer_suffix(rest, hlsl) {
            Some(suffix) if radix == 10 && digits.len() > 1 && digits.starts_with('0') => {
                integer(text, digits, 8, suffix)
            }
            Some(suffix) => integer(text, digits, radix, suffix),
            None if radix == 10 => decimal_float(text, hlsl),
            None => Err(unknown_suffix(text, rest)),
        },
    }
}

/// The usual literal: few digits, perhaps a point, and no suffix but `f`. Its digits and its scale are both exact
/// as floats, so their quotient is correctly rounded.
fn short_decimal(text: &[u8]) -> Option<Number> {
    let (digits, suffix) = text.strip_suffix(b"f").map_or((text, Suffix::None), |digits| (digits, Suffix::Float));
    if digits.len() > 15 {
        return None;
    }
    let (mut value, mut scale) = (0i64, 0i64);
    for &byte in digits {
        match byte {
            b'0'..=b'9' => (value, scale) = (value * 10 + i64::from(byte - b'0'), scale * 10),
            b'.' if scale == 0 => scale = 1,
            _ => return None,
        }
    }
    match (scale, suffix, digits) {
        (0, Suffix::None, [b'1'..=b'9', ..] | [b'0']) => {
            Some(Number { value: NumberValue::Int(value as u64), ..float(0.0, 10, suffix) })
        }
        (0, ..) => None,
        _ => Some(float(value as f64 / scale as f64, 10, suffix)),
    }
}

fn split_digits(text: &str, radix: u8) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| char::from(byte).is_digit(radix.into())).count())
}

fn integer(text: &str, digits: &str, radix: u8, suffix: Suffix) -> Result<Number, String> {
    if digits.is_empty() {
        return Err(format!("the number `{text}` has no digits"));
    }
    let mut value = Some(0u64);
    for digit in digits.chars() {
        let Some(digit) = digit.to_digit(radix.into()) else {
            let base = if radix == 8 { "octal (it starts with 0)" } else { "binary" };
            return Err(format!("`{text}` is {base}, so it cannot hold the digit {digit}"));
        };
        value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    let overflow = value.is_none();
    Ok(Number { value: NumberValue::Int(value.unwrap_or(u64::MAX)), radix, suffix, overflow, lacks_point: false })
}

fn decimal_float(text: &str, hlsl: bool) -> Result<Number, String> {
    if hlsl && text == "1.#INF" {
        return Ok(Number { overflow: false, ..float(f64::INFINITY, 10, Suffix::None) });
    }
    let (whole, mut rest) = split_digits(text, 10);
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = split_digits(fraction, 10).1;
    }
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        rest = split_exponent(text, exponent)?.1;
    }
    let spelled = &text[..text.len() - rest.len()];
    let value = spelled.parse().map_err(|_| format!("`{text}` is not a number"))?;
    let suffix = float_suffix(rest, hlsl).ok_or_else(|| unknown_suffix(text, rest))?;
    Ok(Number { lacks_point: spelled.len() == whole.len(), ..float(value, 10, suffix) })
}

fn hexadecimal_float(text: &str, whole: &str, rest: &str, hlsl: bool) -> Result<Number, String> {
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |fraction| split_digits(fraction, 16));
    let Some(exponent) = rest.strip_prefix(['p', 'P']).filter(|_| whole.len() + fraction.len() > 0) else {
        return Err(format!("the hexadecimal float `{text}` needs digits and an exponent, as in 0x1.8p3"));
    };
    let (exponent, rest) = split_exponent(text, exponent)?;
    let suffix = float_suffix(rest, hlsl).ok_or_else(|| unknown_suffix(text, rest))?;
    let mut scale = i64::from(exponent) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // Digits past the precision only break ties.
            mantissa |= u64::from(digit != 0);
            scale += 4;
        }
    }
    Ok(float(libm::scalbn(mantissa as f64, scale.clamp(-9999, 9999) as i32), 16, suffix))
}

fn split_exponent<'a>(text: &str, exponent: &'a str) -> Result<(i32, &'a str), String> {
    let (digits, rest) = split_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent), 10);
    if digits.is_empty() {
        return Err(format!("the exponent of `{text}` has no digits"));
    }
    let size = digits.parse().unwrap_or(i32::MAX);
    Ok((if exponent.starts_with('-') { -size } else { size }, rest))
}

fn float(value: f64, radix: u8, suffix: Suffix) -> Number {
    Number { value: NumberValue::Float(value), radix, suffix, overflow: value.is_infinite(), lacks_point: false }
}

fn integer_suffix(text: &str, hlsl: bool) -> Option<Suffix> {
    let is = |spelling: &str| text.eq_ignore_ascii_case(spelling);
    Some(match text {
        "" => Suffix::None,
        "u" | "U" => Suffix::Unsigned,
        "s" | "S" => Suffix::Short,
        _ if is("us") => Suffix::UnsignedShort,
        _ if is("l") => Suffix::Long,
        _ if is("ul") || hlsl && is("lu") => Suffix::UnsignedLong,
        _ if hlsl && is("ll") => Suffix::LongLong,
        _ if hlsl && (is("ull") || is("llu")) => Suffix::UnsignedLongLong,
        _ => return None,
    })
}

fn float_suffix(text: &str, hlsl: bool) -> Option<Suffix> {
    Some(match text {
        "" => Suffix::None,
        "f" | "F" => Suffix::Float,
        "lf" | "LF" | "lF" | "Lf" => Suffix::Double,
        "hf" | "HF" | "hF" | "Hf" => Suffix::Half,
        "l" | "L" if hlsl => Suffix::Double,
        "h" | "H" if hlsl => Suffix::Half,
        _ if hlsl => return None,
        "fe2m1" => Suffix::Microscaling(Scalar::FloatE2M1),
        "fe2m3" => Suffix::Microscaling(Scalar::FloatE2M3),
        "fe3m2" => Suffix::Microscaling(Scalar::FloatE3M2),
        "fue8m0" => Suffix::Microscaling(Scalar::FloatUE8M0),
        "fmxint8" => Suffix::Microscaling(Scalar::FloatMxInt8),
        _ => return None,
    })
}

fn unknown_suffix(text: &str, suffix: &str) -> String {
    format!("the number `{text}` has the unknown suffix `{suffix}`")
}

#[cfg(test)]
mod tests {
    use super::NumberValue::{Float, Int};
    use super::*;

    fn read(text: &str, language: Language) -> (NumberValue, u8, Suffix) {
        let number = number(text, language).unwrap();
        (number.value, number.radix, number.suffix)
    }

    #[test]
    fn values_radices_and_suffixes() {
        assert_eq!(read("0", Language::Glsl), (Int(0), 10, Suffix::None));
        assert_eq!(read("017u", Language::Glsl), (Int(15), 8, Suffix::Unsigned));
        assert_eq!(read("0xFfUL", Language::Glsl), (Int(255), 16, Suffix::UnsignedLong));
        assert_eq!(read("09.5e-1lf", Language::Glsl), (Float(0.95), 10, Suffix::Double));
        assert_eq!(read("0x1.8p3hf", Language::Glsl), (Float(12.0), 16, Suffix::Half));
        assert_eq!(read("0b101", Language::Hlsl), (Int(5), 2, Suffix::None));
        assert_eq!(read(".5h", Language::Hlsl), (Float(0.5), 10, Suffix::Half));
        assert_eq!(read("1.#INF", Language::Hlsl), (Float(f64::INFINITY), 10, Suffix::None));
    }

    #[test]
    fn short_decimals_round_as_long_ones_do() {
        for text in ["0.1", "123456789.12345", ".000000000001", "7.", "0.3f", "99999999999999."] {
            assert_eq!(short_decimal(text.as_bytes()), decimal_float(text, false).ok(), "{text}");
        }
    }

    #[test]
    fn faults() {
        assert!(number("18446744073709551616", Language::Glsl).unwrap().overflow);
        assert!(number("1f", Language::Glsl).unwrap().lacks_point);
        for text in ["08", "0x", "1e", "1.0h", "12abc", "0x1.8", "0b1"] {
            assert!(number(text, Language::Glsl).is_err(), "{text}");
        }
    }
}
