//! Spells read-back numbers as the runner of LLVM's offload tests prints them.

use crate::test::text::{Line, Numbers};
use crate::test::{ResourceId, Scalar, Value};

/// A list goes on in a new line once it has passed this column.
const WRAP_COLUMN: usize = 70;

/// The precision of C's `%g`.
const DIGITS: i32 = 6;

pub fn render<'a>(lines: &[Line], bytes: impl Fn(ResourceId) -> &'a [u8]) -> String {
    let mut text = String::new();
    for line in lines {
        text += &line.text;
        if let Some(Numbers { resources, scalar, hexadecimal, bracketed }) = &line.numbers {
            let stored = resources.iter().flat_map(|&id| bytes(id).chunks_exact(scalar.size()));
            let numbers = stored.filter_map(|one| scalar.read(one, 0)).map(|one| spell(one, *scalar, *hexadecimal));
            if *bracketed {
                push_list(&mut text, line.text.len(), numbers);
            } else {
                text += &numbers.collect::<Vec<_>>().join(" ");
            }
        }
        text.push('\n');
    }
    text
}

fn push_list(text: &mut String, margin: usize, numbers: impl Iterator<Item = String>) {
    let mut line_start = text.len() - margin;
    *text += "[ ";
    for (index, number) in numbers.enumerate() {
        if index > 0 {
            *text += ", ";
        }
        if text.len() - line_start > WRAP_COLUMN {
            text.push('\n');
            line_start = text.len();
            text.extend(std::iter::repeat_n(' ', margin.min(WRAP_COLUMN) + 2));
        }
        *text += &number;
    }
    *text += " ]";
}

fn spell(value: Value, scalar: Scalar, hexadecimal: bool) -> String {
    match value {
        _ if hexadecimal => format!("{:#X}", scalar.to_bits(value)),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => general(number),
    }
}

/// As C's `%g`. The sign of a NaN is left out, since Vulkan does not define it.
fn general(number: f64) -> String {
    let scientific = format!("{number:.*e}", DIGITS as usize - 1);
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(left, right)| (left, right.parse::<i32>()))
    else {
        return scientific.to_lowercase();
    };
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    if (-4..DIGITS).contains(&exponent) {
        trimmed(&format!("{number:.*}", (DIGITS - 1 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_spelled_as_by_printf() {
        let numbers = [0.0, -0.0, 100.0, 1.5, 1234.5678, 999_999.5, 123_456.0, 0.0001, 0.000_012_5, 1e100];
        assert_eq!(numbers.map(general).join(" "), "0 -0 100 1.5 1234.57 1e+06 123456 0.0001 1.25e-05 1e+100");
        assert_eq!([f64::NEG_INFINITY, -f64::NAN].map(general), ["-inf", "nan"]);
    }

    #[test]
    fn a_list_wraps_after_column_seventy() {
        let line = |hexadecimal| Line {
            text: "Data:            ".to_owned(),
            numbers: Some(Numbers { resources: vec![ResourceId(0)], scalar: Scalar::U8, hexadecimal, bracketed: true }),
        };
        let wanted = format!("Data:            [ {}\n{}7, 7 ]\n", "7, ".repeat(18), " ".repeat(19));
        assert_eq!(render(&[line(false)], |_| &[7; 20]), wanted);
        assert_eq!(render(&[line(true)], |_| &[0, 171]), "Data:            [ 0x0, 0xAB ]\n");
    }
}
