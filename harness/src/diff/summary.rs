//! Words what a search has seen, where it found no difference.

use std::fmt::Write;

use super::blind::BlindSpot;
use super::inputs::Inputs;
use super::interface::Interface;
use super::pair::Pair;
use super::search::Findings;
use super::stages::SUBJECT;
use super::{Settings, Side, coverage};
use crate::backend::reference;
use crate::module::Module;
use crate::session::Tracer;
use crate::test::Code;

pub(super) struct Summary<'a> {
    pub pair: &'a mut Pair,
    pub sides: &'a [Side<'a>; 2],
    pub settings: Settings,
    pub findings: Findings,
}

impl Summary<'_> {
    /// What stands behind the word "equal".
    pub fn evidence(mut self, on_device: &str) -> String {
        let Findings { numbers, compared, ref coverage, is_out_of_time, .. } = self.findings;
        let [[a, of_a], [b, of_b]] = coverage.each_ref().map(coverage::branches);
        let branches = match (of_a + of_b, self.sides.each_ref().map(|side| side.name)) {
            (0, _) => "there are no branches".to_owned(),
            _ if [a, of_a] == [b, of_b] => format!("{a} of {of_a} branches taken"),
            (_, [first, second]) => format!("{a} of {of_a} branches taken in {first}, and {b} of {of_b} in {second}"),
        };
        let mut text = format!("{numbers} numbers compared on {compared} inputs; {branches}{on_device}");
        let mut unreached: Vec<_> = (0..2).flat_map(|side| self.unreached_lines(side).unwrap_or_default()).collect();
        unreached.sort();
        unreached.dedup();
        unreached.iter().for_each(|(file, lines)| _ = write!(text, "\n  never reached in {file}: {lines}"));
        if is_out_of_time {
            text += "\n  the search ended at its time limit, which is half of --timeout";
        }
        for (sides, (count, inputs)) in std::mem::take(&mut self.findings.undefined) {
            let whose = match sides {
                [true, true] => "both have".to_owned(),
                [first, _] => format!("only {} has", self.sides[usize::from(!first)].name),
            };
            _ = write!(text, "\n  {whose} undefined behaviour on {count} inputs, and what it touches was not compared");
            if sides != [true; 2] {
                text.extend(self.explain(&inputs, usize::from(sides[1])).map(|it| indented(&it, "    ")));
            }
        }
        text
    }

    /// Says so if an output was undefined on every input that wrote it.
    pub fn blind_spot(&mut self) -> Option<String> {
        let BlindSpot { name, side, inputs } = self.findings.blind_spots.first()?;
        let (whose, side, inputs) = (self.sides[*side].name, *side, inputs.clone());
        let text = format!("no difference was found, but no input made {name} defined in {whose}");
        Some(text + &self.explain(&inputs, side).map(|it| indented(&it, "  ")).unwrap_or_default())
    }

    pub fn why_nothing(mut self) -> String {
        let undefined = std::mem::take(&mut self.findings.undefined);
        let Some((sides, (count, inputs))) = undefined.into_iter().max_by_key(|(_, (count, _))| *count) else {
            let is_late = self.findings.compared == 0;
            return if is_late { "no run ended in time" } else { "neither shader wrote anything" }.to_owned();
        };
        let side = usize::from(!sides[0]);
        let (name, tried) = (self.sides[side].name, self.findings.tried);
        let text = format!("no input gave a defined result; {name} has undefined behaviour on {count} of {tried}");
        text + &self.explain(&inputs, side).map(|it| indented(&it, "  ")).unwrap_or_default()
    }

    fn unreached_lines(&mut self, side: usize) -> Option<Vec<(String, String)>> {
        let mut experiment = self.pair.experiment(&Inputs::default())?;
        let Code::Words(ran) = &self.pair.select(&mut experiment, side)[SUBJECT].code else { return None };
        let lined = Module::read(self.sides[side].lined.unwrap_or(self.sides[side].words)).ok()?;
        coverage::unreached_lines(&Module::read(ran).ok()?, &self.findings.coverage[side], &lined)
    }

    /// Runs a module as a test would, which ends at the first undefined behaviour and quotes it.
    fn explain(&mut self, inputs: &Inputs, side: usize) -> Option<String> {
        let mut experiment = self.pair.experiment(inputs)?;
        let lined = self.sides[side].lined.and_then(|words| Interface::read(words).ok());
        let mut test = self.pair.select(&mut experiment, side).clone();
        test.shaders = lined.and_then(|it| self.pair.shaders_with(side, it)).unwrap_or(test.shaders);
        test.requirements.features.retain(|feature| feature != "robustBufferAccess");
        let Settings { subgroup_size, budget, time, .. } = self.settings;
        let settings = reference::Settings { subgroup_size, budget: budget.min(1 << 20), tracing: None };
        let (_, seen) = Tracer::new(&test, subgroup_size).ok()?.run(&test, settings, time / 8, |_| false);
        Some(seen.undefined?.to_string())
    }
}

fn indented(text: &str, indent: &str) -> String {
    text.lines().map(|line| format!("\n{indent}{line}")).collect()
}
