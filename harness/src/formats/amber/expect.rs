//! `EXPECT`.

use super::Reader;
use super::commands::byte;
use crate::formats::element::Element;
use crate::formats::numbers::Tolerance;
use crate::formats::tokens::Tokens;
use crate::formats::{Result, pixels};
use crate::test::{
    Check, Command, Comparison, Expectation, Measure, Probe, Rect, ResourceId, Rule, Scalar, VISIBLE_DISTANCE,
};

pub const COMPARISONS: [(&str, Comparison); 6] = [
    ("EQ", Comparison::Equal),
    ("NE", Comparison::NotEqual),
    ("LT", Comparison::Less),
    ("LE", Comparison::LessOrEqual),
    ("GT", Comparison::Greater),
    ("GE", Comparison::GreaterOrEqual),
];

/// An `INTERVAL` is followed by its index.
pub const MEASURES: [(&str, Measure); 5] = [
    ("FURTHEST", Measure::Furthest),
    ("RMS", Measure::RootMeanSquare),
    ("VISIBLE_RMS", Measure::VisibleRootMeanSquare),
    ("VISIBLE_PERCENT", Measure::VisiblePercent),
    ("INTERVAL", Measure::IntervalPercent(0)),
];

impl Reader<'_> {
    pub(super) fn expect(&mut self) -> Result<()> {
        let (resource, origin) = (*self.buffers.get(&mut self.tokens)?, format!("line {}", self.tokens.line));
        let kinds = ["IDX", "EQ_BUFFER", "EQ_UNORDERED_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER", "LOOKS_LIKE"]
            .map(|name| (name, name));
        let check = match self.tokens.choice("kind of expectation", &kinds)? {
            "IDX" => {
                let index = self.tokens.count()?;
                if self.tokens.at_number() { self.pixels(resource, index)? } else { self.values(resource, index)? }
            }
            "EQ_BUFFER" => Check::SameBytes(*self.buffers.get(&mut self.tokens)?),
            "LOOKS_LIKE" => {
                Check::LooksLike { other: *self.buffers.get(&mut self.tokens)?, limits: limits(&mut self.tokens)? }
            }
            "EQ_UNORDERED_BUFFER" => {
                let other = *self.buffers.get(&mut self.tokens)?;
                let stride = self.tokens.optional_count("STRIDE")?.map(|stride| stride as usize);
                match stride.unwrap_or(self.elements[&resource].stride()) {
                    0 => return Err(self.tokens.error("a record has at least one byte")),
                    stride => Check::SameRecords { other, stride },
                }
            }
            kind => {
                let other = *self.buffers.get(&mut self.tokens)?;
                self.tokens.keyword("TOLERANCE")?;
                let tolerance = self.tokens.float()?;
                let element = self.element_of(resource)?;
                self.tokens.here(self.budget.items::<(usize, Scalar)>(element.fields.len()))?;
                match (kind, element.stride()) {
                    ("RMSE_BUFFER", stride) => {
                        Check::RootMeanSquare { other, fields: element.fields, stride, tolerance }
                    }
                    (_, 4) if element.fields.len() == 4 => Check::Histogram { other, tolerance },
                    _ => return Err(self.tokens.error("histograms are made of pixels with four 8-bit channels")),
                }
            }
        };
        self.test.commands.push(Command::Expect(Expectation { resource, check, origin }));
        Ok(())
    }

    pub(super) fn expect_printed(&mut self) -> Result<()> {
        let origin = format!("line {}", self.tokens.line);
        let messages = std::iter::from_fn(|| self.tokens.next()).map(str::to_owned).collect();
        self.test.commands.push(Command::ExpectPrinted { messages, origin });
        Ok(())
    }

    /// The type after an `AS`, or else that of the buffer.
    pub(super) fn element_of(&mut self, resource: ResourceId) -> Result<Element> {
        if self.tokens.eat("AS") { self.data_type() } else { Ok(self.elements[&resource].clone()) }
    }

    fn pixels(&mut self, resource: ResourceId, x: u32) -> Result<Check> {
        let (unit, tokens) = (pixels::color_unit(self.test[resource].format), &mut self.tokens);
        let format =
            self.test[resource].format.ok_or_else(|| tokens.error("only a buffer with a format has pixels"))?;
        let y = tokens.count()?;
        let [width, height] = if tokens.eat("SIZE") { tokens.several(Tokens::count)? } else { [1, 1] };
        let kinds = [("EQ_RGB", (3, true)), ("EQ_RGBA", (4, true)), ("EQ_TEXEL", (4, false))];
        let ((channels, in_bytes), mut color) = (tokens.choice("comparison", &kinds)?, [None; 4]);
        for channel in &mut color[..channels] {
            *channel = match in_bytes {
                true => Some(byte(tokens)? / unit),
                false => (!tokens.eat("*")).then(|| tokens.float()).transpose()?,
            };
        }
        let mut tolerances = if tokens.eat("TOLERANCE") { tokens.tolerances()? } else { Vec::new() };
        let rect = Rect { x, y, width, height };
        if !in_bytes {
            return Ok(Check::Pixels { rect, color, tolerance: pixels::amounts(color, &tolerances) });
        }
        for tolerance in &mut tolerances {
            // A whole unit of 1.0 would accept every colour, so that means steps of 1/255.
            if let Tolerance::Absolute(amount @ 1.0..) = tolerance {
                *amount /= unit;
            }
        }
        Ok(pixels::expect_color(format, rect, color, &tolerances))
    }

    fn values(&mut self, resource: ResourceId, offset: u32) -> Result<Check> {
        let (element, tokens) = (&self.element_of(resource)?, &mut self.tokens);
        let mut rules = clause(element, tokens)?;
        while tokens.eat("OR") {
            let others = clause(element, tokens)?;
            if others.len() != rules.len() {
                return Err(tokens.error("both sides of OR need the same number of values"));
            }
            rules = rules.into_iter().zip(others).map(|(rule, other)| either(rule, other)).collect();
        }
        let probe = |(index, rule)| {
            let (at, scalar) = element.field(index);
            Probe::new(at.saturating_add(offset as usize), scalar, rule)
        };
        Ok(Check::Values(rules.into_iter().enumerate().map(probe).collect()))
    }
}

/// Without any limit, no pixel may differ visibly.
fn limits(tokens: &mut Tokens) -> Result<Vec<(Measure, f64)>> {
    let mut limits = Vec::new();
    while tokens.peek().is_some() {
        let measure = match tokens.choice("measure", &MEASURES)? {
            Measure::IntervalPercent(_) => Measure::IntervalPercent(tokens.count()?),
            measure => measure,
        };
        limits.push((measure, tokens.float()?));
    }
    Ok(if limits.is_empty() { vec![(Measure::Furthest, VISIBLE_DISTANCE)] } else { limits })
}

fn either(one: Rule, other: Rule) -> Rule {
    let mut rules = match one {
        Rule::AnyOf(rules) => rules,
        one => vec![one],
    };
    rules.push(other);
    Rule::AnyOf(rules)
}

/// A comparison and its values.
fn clause(element: &Element, tokens: &mut Tokens) -> Result<Vec<Rule>> {
    if tokens.eat("TOLERANCE") {
        let tolerances = tokens.tolerances()?;
        tokens.keyword("EQ")?;
        element.read_rules(tokens, |index, value| element.near(index, value, &tolerances))
    } else if let Some(ulps) = tokens.optional_count("ULPS")? {
        tokens.keyword("EQ")?;
        element.read_rules(tokens, |_, value| Rule::Ulps { value: value.to_f64(), ulps: ulps.into() })
    } else if tokens.eat("BETWEEN") {
        Ok(vec![Rule::Between(tokens.float()?, tokens.float()?)])
    } else if tokens.eat("BITS") {
        Element::vector(Scalar::U64, 1).read_rules(tokens, |_, value| Rule::Bits(value.to_int() as u64))
    } else {
        let comparison = tokens.choice("comparison", &COMPARISONS)?;
        element.read_rules(tokens, |index, value| element.compare(index, comparison, value))
    }
}
