//! Runs two modules on the same seeded inputs, and compares all that they write.

mod bindings;
mod capture;
pub mod command;
mod inputs;
mod interface;
mod stages;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use self::inputs::{Inputs, Round};
use self::interface::Interface;
use crate::test::{Format, ResourceId, Scalar, Test, Value};
use crate::{Problem, Session};

/// Small whole numbers keep indices and loop bounds in range; the last round adds negative ones.
const ROUNDS: [Round; 3] =
    [Round { number: 0, signed: false }, Round { number: 1, signed: false }, Round { number: 2, signed: true }];
const SHOWN_DIFFERENCES: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    /// The share of the larger value, or of 1, by which floats may differ.
    pub tolerance: f64,
    pub groups: u32,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// With the count of written numbers that were compared.
    Equal(usize),
    Different(String),
    Inconclusive(String),
}

/// A module, and the session that it runs in.
pub struct Side<'a> {
    pub name: &'a str,
    pub words: &'a [u32],
    pub session: usize,
}

/// One number that a shader may write.
struct Output {
    /// Finds the same number on the other side.
    key: String,
    name: String,
    resource: ResourceId,
    offset: usize,
    encoding: Encoding,
}

#[derive(Clone, Copy)]
enum Encoding {
    Plain(Scalar),
    Channel(Format, usize),
}

/// A test, with what to look at afterwards.
#[derive(Default)]
struct Experiment {
    test: Test,
    outputs: Vec<Output>,
}

/// What a run wrote, by [`Output::key`], with names. Numbers that kept their first value are left out.
type Written = BTreeMap<String, (String, Value)>;

pub fn compare(sessions: &mut [Session], sides: [Side; 2], settings: Settings) -> Verdict {
    investigate(sessions, &sides, settings).unwrap_or_else(Verdict::Inconclusive)
}

fn investigate(sessions: &mut [Session], sides: &[Side; 2], settings: Settings) -> Result<Verdict, String> {
    let read = |side: &Side| Interface::read(side.words).map_err(|cause| format!("{}: {cause}", side.name));
    let interfaces = [read(&sides[0])?, read(&sides[1])?];
    if interfaces[0].stage != interfaces[1].stage {
        return Ok(Verdict::Different(format!(
            "a {} and a {} shader",
            interfaces[0].stage.name(),
            interfaces[1].stage.name()
        )));
    }
    let mut compared = 0;
    for round in ROUNDS {
        let mut inputs = Inputs::new(settings.seed, round, &interfaces);
        let mut prepare = |index: usize| {
            stages::experiment(&interfaces[index], &mut inputs, settings.groups)
                .map_err(|cause| format!("{}: {cause}", sides[index].name))
        };
        let experiments = [prepare(0)?, prepare(1)?];
        let mut run = |index: usize| run(&mut sessions[sides[index].session], &experiments[index], sides[index].name);
        let results = [run(0)?, run(1)?];
        let found = differences(&results, &experiments, settings.tolerance);
        if found.is_empty() {
            compared += results[0].len();
            continue;
        }
        for (index, first) in results.iter().enumerate() {
            let same = |key: &String, again: &Written| {
                first.get(key).zip(again.get(key)).is_some_and(|(a, b)| agree(a.1, b.1, 0.0))
            };
            let again = run(index)?;
            if let Some(key) = first.keys().chain(again.keys()).find(|key| !same(key, &again)) {
                let name = &first.get(key).unwrap_or_else(|| &again[key]).0;
                return Err(format!("{} is not repeatable: two runs disagree on {name}", sides[index].name));
            }
        }
        return Ok(Verdict::Different(describe(&found, sides, round)));
    }
    if compared == 0 { Err("neither shader wrote anything".to_owned()) } else { Ok(Verdict::Equal(compared)) }
}

fn run(session: &mut Session, experiment: &Experiment, name: &str) -> Result<Written, String> {
    let bytes = session.play_and_read(&experiment.test).map_err(|problem| match problem {
        Problem::Timeout(_) => format!("{name} timed out"),
        _ => format!("{name} did not run: {problem}"),
    })?;
    let written = |output: &Output| {
        let value = output.read(&bytes[output.resource])?;
        let is_unchanged =
            output.read(&experiment.test[output.resource].data).is_some_and(|first| agree(first, value, 0.0));
        (!is_unchanged).then(|| (output.key.clone(), (output.name.clone(), value)))
    };
    Ok(experiment.outputs.iter().filter_map(written).collect())
}

impl Output {
    fn read(&self, bytes: &[u8]) -> Option<Value> {
        match self.encoding {
            Encoding::Plain(scalar) => scalar.read(bytes, self.offset),
            Encoding::Channel(format, channel) => {
                let value = format.decode(bytes.get(self.offset..)?.get(..format.texel_size())?)[channel];
                Some(if format.is_integer() { Value::Int(value as i128) } else { Value::Float(value) })
            }
        }
    }
}

fn agree(a: Value, b: Value, tolerance: f64) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) if a.is_finite() && b.is_finite() => {
            (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0)
        }
        (Value::Float(a), Value::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
        _ => a == b,
    }
}

/// A number's name, and its value on each side that wrote it.
type Difference = (String, [Option<Value>; 2]);

fn differences(results: &[Written; 2], experiments: &[Experiment; 2], tolerance: f64) -> Vec<Difference> {
    let mut outputs = HashMap::new();
    let mut found = Vec::new();
    for (experiment, output) in experiments.iter().flat_map(|it| it.outputs.iter().map(move |output| (it, output))) {
        let values = results.each_ref().map(|written| written.get(&output.key).map(|entry| entry.1));
        // Writing nearly what was there already is no difference from leaving it.
        let first = output.read(&experiment.test[output.resource].data);
        let is_same = values[0].or(first).zip(values[1].or(first)).is_none_or(|(a, b)| agree(a, b, tolerance));
        if outputs.insert(&output.key, ()).is_none() && !is_same {
            found.push((output.name.clone(), values));
        }
    }
    found
}

fn describe(found: &[Difference], sides: &[Side; 2], round: Round) -> String {
    let show = |value: Option<Value>| match value {
        Some(Value::Float(number)) if f64::from(number as f32) == number => format!("{:?}", number as f32),
        _ => value.map_or("unwritten".to_owned(), |value| value.to_string()),
    };
    let line = |(name, [a, b]): &Difference| {
        format!("\n  {name}: {} from {}, {} from {}", show(*a), sides[0].name, show(*b), sides[1].name)
    };
    let lines: String = found.iter().take(SHOWN_DIFFERENCES).map(line).collect();
    let inputs = if round.signed { "with negative integers" } else { "with small integers" };
    format!("{} of the numbers, in round {} ({inputs}){lines}", found.len(), round.number + 1)
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Equal(count) => write!(out, "equal: {count} numbers compared"),
            Verdict::Different(text) => write!(out, "different: {text}"),
            Verdict::Inconclusive(text) => write!(out, "inconclusive: {text}"),
        }
    }
}
