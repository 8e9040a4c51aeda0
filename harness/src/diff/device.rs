//! Repeats on real devices some of the inputs that the search has kept.

use std::time::Instant;

use spirv::{Decoration, Op};

use super::inputs::Inputs;
use super::judge::{self, Judge};
use super::pair::{Experiment, Pair};
use super::search::Entry;
use super::{Settings, Side, Verdict, outputs};
use crate::backend::reference::SUBGROUP_SIZES;
use crate::backend::reference::trace::Tracing;
use crate::module::Instruction;
use crate::session::ReadBacks;
use crate::test::Test;
use crate::{Problem, Session};

/// Each makes the driver compile both modules.
const MAX_INPUTS: usize = 4;

/// The relative error that a device may have in each operation, and where it may use half precision.
const ROUGHNESS: f64 = 4e-6;
const RELAXED_ROUGHNESS: f64 = 2e-3;

pub(super) struct Devices<'a> {
    pub sessions: &'a mut [Session],
    pub sides: &'a [Side<'a>; 2],
    pub settings: Settings,
}

impl Devices<'_> {
    /// Gives how many inputs had the same results, or else why none ran. The error is any other verdict.
    pub fn confirm(&mut self, pair: &mut Pair, corpus: &[Entry]) -> Result<Result<usize, String>, Verdict> {
        let infos = self.sides.each_ref().map(|side| self.sessions[side.session].device().clone());
        let adapt =
            |test: &mut Test| test.requirements.features.retain(|it| infos.iter().all(|info| info.has_feature(it)));
        let size = infos[0].subgroup_size.next_power_of_two().clamp(SUBGROUP_SIZES[0], SUBGROUP_SIZES[1]);
        let is_relaxed = |it: &Instruction| matches!(it.parts(), (Op::Decorate, &[_, kind]) if kind == Decoration::RelaxedPrecision as u32);
        let has_relaxed = pair.interfaces.iter().any(|it| it.module.declarations().any(is_relaxed));
        let roughness = Some(if has_relaxed { RELAXED_ROUGHNESS } else { ROUGHNESS });
        let mut judge = match Judge::new(pair, self.sides, self.settings, size, adapt) {
            Ok(judge) => judge,
            Err(problem) => return Ok(Err(problem.to_string())),
        };
        judge.lift_budget();
        let (mut agreed, mut cause, start) = (0, "every input has some undefined behaviour".to_owned(), Instant::now());
        for entry in spread(corpus) {
            if agreed == MAX_INPUTS || start.elapsed() > self.settings.time / 2 {
                break;
            }
            let runs = judge.run_both(&entry.inputs, Tracing::default());
            let Some(mut runs) = runs.filter(|runs| runs.each.iter().all(|run| run.is_clean())) else { continue };
            adapt(&mut runs.experiment.test);
            let results = match self.run_both(judge.pair, &mut runs.experiment)? {
                Ok(results) => results,
                Err(reason) => {
                    cause = reason;
                    continue;
                }
            };
            let mut suspects = judge.suspects(&runs, results.each_ref());
            suspects.retain(|(place, _)| !place.is_address(&judge.pair.plan));
            let places = judge.beyond_noise(&mut runs, suspects, roughness);
            if places.is_empty() {
                agreed += 1;
            } else if let Some(reason) = self.unrepeatable(judge.pair, &mut runs.experiment, &results)? {
                cause = reason;
            } else {
                let (pair, test) = (&*judge.pair, &runs.experiment.test);
                let text = judge::describe(pair, self.sides, &entry.inputs, test, results.each_ref(), &places);
                let blame = "the reference device finds no difference, so it is a driver's, or one that Vulkan allows";
                return Err(Verdict::Different(format!("{text}\n  {blame}")));
            }
        }
        Ok(if agreed > 0 { Ok(agreed) } else { Err(cause) })
    }

    /// For modules that the reference device cannot run. Nothing then says which inputs are defined, so only the mildest
    /// are used, and nothing measures rounding, so floats below 1 count as 1.
    pub fn compare_blindly(&mut self, pair: &mut Pair, reason: &Problem) -> Result<Verdict, Verdict> {
        let inputs = Inputs::default();
        let inconclusive = |text: &str| Verdict::Inconclusive(format!("{reason}{text}"));
        let mut experiment = pair.experiment(&inputs).ok_or_else(|| inconclusive(""))?;
        experiment.test.requirements.features.retain(|it| it == "robustBufferAccess");
        let results = self.run_both(pair, &mut experiment)?.map_err(|skip| inconclusive(&format!(", and {skip}")))?;
        let mut places = outputs::changed(&pair.plan, &experiment.test, |id| results.each_ref().map(|it| &it[id]));
        places.retain(|place| {
            let [a, b] = results.each_ref().map(|it| place.read(&pair.plan, it));
            outputs::excess(a, b, self.settings.tolerance) > self.settings.tolerance && !place.is_address(&pair.plan)
        });
        if places.is_empty() {
            return Ok(inconclusive(", so nothing steers the inputs; one set of them shows no difference"));
        }
        Ok(match self.unrepeatable(pair, &mut experiment, &results)? {
            Some(reason) => Verdict::Inconclusive(reason),
            None => {
                let text = judge::describe(pair, self.sides, &inputs, &experiment.test, results.each_ref(), &places);
                Verdict::Different(format!("{text}\n  undefined behaviour was not looked for, since {reason}"))
            }
        })
    }

    /// The inner error is what a device lacks.
    fn run_both(
        &mut self,
        pair: &Pair,
        experiment: &mut Experiment,
    ) -> Result<Result<[ReadBacks; 2], String>, Verdict> {
        if experiment.test.resources.iter().any(|it| it.image.is_some_and(|image| image.samples > 1)) {
            return Ok(Err("the harness cannot fill a multisampled image on a device".to_owned()));
        }
        let mut run = |side: usize| {
            let (Side { name, session, .. }, test) = (&self.sides[side], pair.select(experiment, side));
            self.sessions[*session].play_and_read(test).map_err(|problem| (*name, problem))
        };
        match run(0).and_then(|first| Ok([first, run(1)?])) {
            Ok(results) => Ok(Ok(results)),
            Err((_, Problem::Skip(reason))) => Ok(Err(reason)),
            Err((name, Problem::Timeout(_))) => Err(Verdict::Inconclusive(format!("{name} timed out"))),
            Err((name, problem)) => Err(Verdict::Inconclusive(format!("{name} did not run: {problem}"))),
        }
    }

    /// Says so if a second run does not give the same results.
    fn unrepeatable(
        &mut self,
        pair: &Pair,
        experiment: &mut Experiment,
        first: &[ReadBacks; 2],
    ) -> Result<Option<String>, Verdict> {
        let Ok(again) = self.run_both(pair, experiment)? else { return Ok(None) };
        Ok((0..2).find_map(|side| {
            let places = outputs::changed(&pair.plan, &experiment.test, |id| [&first[side][id], &again[side][id]]);
            let name = places.iter().find(|place| !place.is_address(&pair.plan))?.name(&pair.plan, &experiment.test);
            Some(format!("{} is not repeatable: two runs disagree on {name}", self.sides[side].name))
        }))
    }
}

/// Clean entries from all over the corpus, which is in order of discovery. Some will be of no use, so there are spares.
fn spread(corpus: &[Entry]) -> impl Iterator<Item = &Entry> {
    let clean: Vec<_> = corpus.iter().filter(|entry| entry.is_clean && entry.written > 0).collect();
    let step = clean.len().div_ceil(MAX_INPUTS).max(1);
    (0..step.min(2)).flat_map(move |first| clean.iter().copied().skip(first).step_by(step).collect::<Vec<_>>())
}
