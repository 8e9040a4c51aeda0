//! `EXPECT` and `EXPECT_TEXT`.

use super::{Writer, float, joined, name_in, number};
use crate::formats::amber::buffers::SCALARS;
use crate::formats::amber::expect::{COMPARISONS, MEASURES};
use crate::formats::pixels;
use crate::test::text::TextExpectation;
use crate::test::{
    Check, Comparison, Expectation, Format, Measure, Numeric, Probe, Rect, ResourceId, Rule, Scalar, Value,
};

impl Writer<'_> {
    pub(super) fn expectation(&mut self, &Expectation { resource, ref check, .. }: &Expectation) {
        let (other, element) =
            (check.other().map(|id| self.name(id)).unwrap_or_default(), self.types[resource.0].element());
        let text = match check {
            Check::Values(probes) => return probes.iter().for_each(|probe| self.probe(resource, probe)),
            &Check::Pixels { rect, color, tolerance } => {
                let standard =
                    self.test[resource].format.and_then(|format| standard_color(format, rect, color, tolerance));
                let texel = joined(color.map(|channel| channel.map_or("*".to_owned(), |value| value.to_string())));
                let color = standard.unwrap_or(format!("EQ_TEXEL {texel} TOLERANCE {}", joined(tolerance)));
                format!("IDX {} {} SIZE {} {} {color}", rect.x, rect.y, rect.width, rect.height)
            }
            Check::SameBytes(_) => format!("EQ_BUFFER {other}"),
            Check::SameRecords { stride, .. } => format!("EQ_UNORDERED_BUFFER {other} STRIDE {stride}"),
            Check::RootMeanSquare { fields, tolerance, .. } => {
                let scalar = fields.first().map_or(Scalar::U8, |field| field.1);
                let cast = if scalar == element.fields[0].1 {
                    String::new()
                } else {
                    format!(" AS {}", name_in(&SCALARS, scalar))
                };
                format!("RMSE_BUFFER {other} TOLERANCE {}{cast}", float(*tolerance))
            }
            Check::Histogram { tolerance, .. } => {
                let cast = if (element.fields.len(), element.stride()) == (4, 4) { "" } else { " AS vec4<uint8>" };
                format!("EQ_HISTOGRAM_EMD_BUFFER {other} TOLERANCE {}{cast}", float(*tolerance))
            }
            Check::LooksLike { limits, .. } => {
                let limit = |&(measure, limit): &(Measure, f64)| match measure {
                    Measure::IntervalPercent(index) => format!("INTERVAL {index} {limit}"),
                    _ => format!("{} {limit}", name_in(&MEASURES, measure)),
                };
                format!("LOOKS_LIKE {other} {}", joined(limits.iter().map(limit)))
            }
        };
        line!(self, "EXPECT {} {text}", self.name(resource));
    }

    fn probe(&mut self, resource: ResourceId, probe @ Probe { offset, scalar, rule, label }: &Probe) {
        let (declared, name) = (self.types[resource.0].scalar(), self.name(resource));
        let as_written = format!("AS {} {}", name_in(&SCALARS, *scalar), clause(rule, *scalar));
        let clauses = standard_clauses(probe, declared).unwrap_or_else(|| vec![(*offset, as_written.clone())]);
        // A comment keeps what the plain form no longer shows.
        let is_recast = clauses[0].1 != as_written && (clauses.len() > 1 || declared != *scalar);
        let notes = [label.replace(['\n', '\r'], " "), if is_recast { as_written } else { String::new() }];
        let note = notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join(": ");
        for (offset, clause) in clauses {
            line!(self, "EXPECT {name} IDX {offset} {clause}{}{note}", if note.is_empty() { "" } else { "  # " });
        }
    }

    pub(super) fn text_expectation(&mut self, TextExpectation { lines, directives }: &TextExpectation) {
        line!(self, "EXPECT_TEXT");
        for line in lines {
            line!(self, "  TEXT:{}", line.text.replace(['\n', '\r'], " "));
            let Some(numbers) = &line.numbers else { continue };
            let (keyword, names) = (if numbers.bracketed { "LIST" } else { "NUMBERS" }, numbers.resources.iter());
            let (names, scalar) = (joined(names.map(|&id| self.name(id))), name_in(&SCALARS, numbers.scalar));
            line!(self, "    {keyword} {names} AS {scalar}{}", if numbers.hexadecimal { " HEX" } else { "" });
        }
        directives.iter().for_each(|directive| line!(self, "  CHECK{}", directive.spelling));
        line!(self, "END");
    }
}

/// `EQ_RGB` or `EQ_RGBA`, if whole numbers from 0 to 255 give the colour.
fn standard_color(format: Format, rect: Rect, color: [Option<f64>; 4], tolerance: [f64; 4]) -> Option<String> {
    let channels = if color[3].is_some() { 4 } else { 3 };
    let (mut bytes, mut is_default) = (Vec::new(), true);
    for channel in 0..channels {
        let wanted = color[channel]?;
        let (byte, default) = (0..=u8::MAX).find_map(|byte| {
            let grey = [Some(f64::from(byte) / pixels::color_unit(Some(format))); 4];
            let Check::Pixels { color, tolerance, .. } = pixels::expect_color(format, rect, grey, &[]) else {
                return None;
            };
            ((color[channel]? - wanted).abs() < f32::EPSILON.into()).then_some((byte, tolerance[channel]))
        })?;
        bytes.push(byte);
        is_default &= default == tolerance[channel];
    }
    let text = format!("EQ_{} {}", &"RGBA"[..channels], joined(bytes));
    if is_default {
        return Some(text);
    }
    let amounts = tolerance[..channels].iter().map(|amount| (amount - f64::from(f32::EPSILON)).max(0.0) as f32);
    let is_plain = format.numeric() != Numeric::Srgb && tolerance.iter().all(|&amount| amount < 1.0);
    is_plain.then(|| format!("{text} TOLERANCE {}", joined(amounts.map(|one| number(Scalar::F32, one.into())))))
}

/// The offsets and comparisons that say just what a probe says, for a buffer of `declared`, without any addition.
pub fn standard_clauses(
    &Probe { offset, scalar, ref rule, .. }: &Probe,
    declared: Scalar,
) -> Option<Vec<(usize, String)>> {
    let compare =
        |comparison, value| (offset, format!("{} {}", name_in(&COMPARISONS, comparison), number(scalar, value)));
    let near = |value, tolerance: f64| (offset, format!("TOLERANCE {} EQ {}", float(tolerance), number(scalar, value)));
    let is_exact = |value: f64| value.is_finite() && scalar.round(value.into()).to_f64() == value;
    Some(match *rule {
        _ if declared != scalar => {
            let bits = exact_bits(rule, scalar).filter(|_| !declared.is_float() && declared.size() <= scalar.size())?;
            let piece = |at: usize| (offset + at, format!("EQ {}", declared.decode(bits >> (8 * at))));
            (0..scalar.size()).step_by(declared.size()).map(piece).collect()
        }
        Rule::Compare(comparison, value) if comparison != Comparison::Equal => {
            vec![compare(comparison, Some(scalar.round(value)).filter(|value| value.to_f64().is_finite())?)]
        }
        Rule::Near { value, tolerance } if is_exact(value) && tolerance.is_finite() => {
            vec![near(scalar.round(value.into()), tolerance)]
        }
        _ => match ranks(rule, scalar)?.map(|rank| scalar.at_rank(rank)) {
            // Amber's `EQ` is not exact on doubles.
            [Some(least), Some(greatest)] if least == greatest && scalar == Scalar::F64 => vec![near(least, 0.0)],
            [Some(least), Some(greatest)] if least == greatest => vec![compare(Comparison::Equal, least)],
            [Some(least), Some(greatest)] => {
                vec![compare(Comparison::GreaterOrEqual, least), compare(Comparison::LessOrEqual, greatest)]
            }
            _ => return None,
        },
    })
}

/// The bits of the only number that a rule accepts.
fn exact_bits(rule: &Rule, scalar: Scalar) -> Option<u64> {
    if let Rule::Bits(bits) = *rule {
        return Some(bits);
    }
    let [least, greatest] = ranks(rule, scalar)?;
    let only = (least == greatest && !(scalar.is_float() && least == 0)).then_some(least)?;
    Some(scalar.to_bits(scalar.at_rank(only)?))
}

/// The first and last of the numbers that a rule accepts, by their places in the type, if it accepts all between.
fn ranks(rule: &Rule, scalar: Scalar) -> Option<[i128; 2]> {
    let rank = |value: Value| value.to_f64().is_finite().then(|| scalar.rank(scalar.to_bits(value)));
    let between = |least: f64, greatest: f64| {
        let nearest = |bound: f64| scalar.round(bound.into()).to_f64();
        if !scalar.is_float() {
            return Some([least.ceil() as i128, greatest.floor() as i128]).filter(|_| least <= greatest);
        }
        let first = rank(least.into())? + i128::from(nearest(least) < least);
        Some([first, rank(greatest.into())? - i128::from(nearest(greatest) > greatest)])
    };
    match *rule {
        Rule::Compare(Comparison::Equal, value) => Some([rank(value)?; 2]),
        Rule::Compare(..) => None,
        // No comparison tells the two zeros apart.
        Rule::Bits(bits) => Some([scalar.rank(bits); 2]).filter(|ranks| !scalar.is_float() || ranks[0] != 0),
        Rule::Near { value, tolerance } => between(value - tolerance, value + tolerance),
        Rule::Between(least, greatest) => between(least, greatest),
        Rule::Ulps { value, ulps } => rank(value.into()).map(|rank| [rank - i128::from(ulps), rank + i128::from(ulps)]),
        Rule::AnyOf(ref rules) => {
            let mut all = rules.iter().map(|rule| ranks(rule, scalar)).collect::<Option<Vec<_>>>()?;
            all.sort_unstable();
            let join =
                |[least, end]: [i128; 2], next: &[i128; 2]| (next[0] <= end + 1).then_some([least, end.max(next[1])]);
            all.iter().try_fold(*all.first()?, join)
        }
    }
}

/// A rule in the harness's additions to AmberScript.
fn clause(rule: &Rule, scalar: Scalar) -> String {
    match *rule {
        Rule::Compare(Comparison::Equal, value) if scalar == Scalar::F64 => format!("ULPS 0 EQ {value}"),
        Rule::Compare(comparison, value) => format!("{} {}", name_in(&COMPARISONS, comparison), scalar.round(value)),
        Rule::Bits(bits) => format!("BITS {bits:#x}"),
        Rule::Near { value, .. } if !value.is_finite() => format!("EQ {value:?}"),
        Rule::Near { value, tolerance } => format!("BETWEEN {:?} {:?}", value - tolerance, value + tolerance),
        Rule::Ulps { value, ulps } => format!("ULPS {} EQ {value:?}", ulps.min(u32::MAX.into())),
        Rule::Between(least, greatest) => format!("BETWEEN {least:?} {greatest:?}"),
        Rule::AnyOf(ref rules) => rules.iter().map(|rule| clause(rule, scalar)).collect::<Vec<_>>().join(" OR "),
    }
}
