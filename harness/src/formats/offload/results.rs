//! The `Results` of an offload test.

use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::Result;
use crate::test::{Check, Command, Expectation, Probe, ResourceId, Rule, Scalar};

/// A probe, and room for its label.
type LabelledProbe = (Probe, [u8; 16]);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Exact,
    Ulps,
    Epsilon,
    /// The same groups of words, in any order.
    Patterns,
}

/// How far from the expected number the actual one may be.
struct Allowance {
    kind: Kind,
    /// ULPs, a distance, or the words in a group.
    amount: f64,
    /// A subnormal may have been flushed to zero.
    may_flush: bool,
    /// The distance that is allowed where either number is this close to zero.
    around_zero: Option<f64>,
}

impl Allowance {
    fn read(node: &Node) -> Result<Allowance> {
        let kinds = [
            ("BufferExact", Kind::Exact),
            ("BufferFloatULP", Kind::Ulps),
            ("BufferFloatEpsilon", Kind::Epsilon),
            ("BufferParticipantPattern", Kind::Patterns),
        ];
        let kind = node.need("Rule")?.choice("rule", &kinds)?;
        let amount = match kind {
            Kind::Exact => 0.0,
            Kind::Patterns => node.need("GroupSize")?.count()?.into(),
            Kind::Ulps => node.need("ULPT")?.count()?.into(),
            Kind::Epsilon => node.need("Epsilon")?.float()?,
        };
        let modes = [("Any", true), ("FTZ", false), ("Preserve", false)];
        let may_flush = node.get("DenormMode").map_or(Ok(true), |mode| mode.choice("mode", &modes))?;
        Ok(Allowance { kind, amount, may_flush, around_zero: node.get("ZeroTolerance").map(Node::float).transpose()? })
    }

    fn rule(&self, scalar: Scalar, bytes: &[u8]) -> Rule {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let value = scalar.decode(bits).to_f64();
        let rule = match self.kind {
            Kind::Exact if scalar.is_float() => return Rule::Bits(bits),
            Kind::Exact | Kind::Patterns => return Rule::equal(scalar.decode(bits)),
            Kind::Ulps => Rule::Ulps { value, ulps: self.amount as u64 },
            Kind::Epsilon => Rule::Near { value, tolerance: self.amount },
        };
        let mut rules = vec![rule];
        match self.around_zero {
            Some(tolerance) if value.abs() <= tolerance => rules.push(Rule::Near { value, tolerance }),
            Some(tolerance) if value.abs() <= 2.0 * tolerance => {
                rules.push(Rule::Between((value - tolerance).max(-tolerance), (value + tolerance).min(tolerance)));
            }
            _ => {}
        }
        // Direct3D never flushes halves.
        let subnormal = if scalar == Scalar::F32 { (value as f32).is_subnormal() } else { value.is_subnormal() };
        if self.may_flush && subnormal {
            rules.push(Rule::Bits(scalar.to_bits(0f64.copysign(value).into())));
        }
        if rules.len() == 1 { rules.remove(0) } else { Rule::AnyOf(rules) }
    }
}

pub fn read(reader: &mut Reader, node: &Node) -> Result<()> {
    node.only("Result Rule Actual Expected ULPT Epsilon DenormMode ZeroTolerance GroupSize")?;
    let (allowance, origin) =
        (Allowance::read(node)?, format!("line {}, {}", node.line(), node.need("Result")?.text()?));
    let (actual, expected) = (reader.named(node, "Actual")?, reader.named(node, "Expected")?);
    let scalar = expected.scalar;
    if matches!(allowance.kind, Kind::Ulps | Kind::Epsilon) && !(scalar.is_float() && actual.scalar == scalar) {
        return Err(node.error("this rule compares two buffers of one floating-point format"));
    }
    let sizes = |resources: &[ResourceId]| resources.iter().map(|&id| reader.test[id].size()).collect::<Vec<_>>();
    let (has, wants) = (sizes(&actual.resources), sizes(&expected.resources));
    if has != wants {
        return Err(node.error(format!("the actual buffer has {has:?} bytes, and the expected one {wants:?}")));
    }
    let pairs: Vec<_> = actual.resources.iter().copied().zip(expected.resources.iter().copied()).collect();
    for (resource, other) in pairs {
        let data = &reader.test[other].data;
        node.here(reader.budget.items::<Command>(1).and(reader.budget.items::<u8>(origin.len())))?;
        let check = if allowance.kind == Kind::Patterns {
            let stride = 4 * allowance.amount as usize;
            if stride == 0 || !data.len().is_multiple_of(stride) {
                return Err(node.error(format!("{} bytes are no groups of {} words", data.len(), allowance.amount)));
            }
            Check::SameRecords { other, stride }
        } else {
            node.here(reader.budget.items::<LabelledProbe>(data.len() / scalar.size()))?;
            let probe = |(index, bytes)| {
                Probe::new(index * scalar.size(), scalar, allowance.rule(scalar, bytes))
                    .with_label(format!("element {index}"))
            };
            Check::Values(data.chunks_exact(scalar.size()).enumerate().map(probe).collect())
        };
        reader.test.commands.push(Command::Expect(Expectation { resource, check, origin: origin.clone() }));
    }
    Ok(())
}
