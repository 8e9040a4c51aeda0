//! Runs both modules on the reference device, and tells their differences from rounding and from undefined behaviour.

use std::time::Duration;

use super::inputs::Inputs;
use super::outputs::{self, Place};
use super::pair::{Experiment, Pair};
use super::{Settings, Side};
use crate::Problem;
use crate::backend::reference::trace::{Input, Noise, Trace, Tracing};
use crate::backend::reference::{self, Coverage, Kind, Undefined};
use crate::session::{ReadBacks, Tracer};
use crate::test::Test;

/// A difference is rounding if it is within this many times what noise has moved the two numbers.
const SPREADS: f64 = 4.0;

/// How often each module runs with noise before a difference counts.
const NOISY_RUNS: u64 = 16;

const SHOWN_DIFFERENCES: usize = 5;
const SHOWN_PATCHES: usize = 8;

/// Random loop bounds make many loops endless, so the budget begins small. It grows until some run has ended.
const FIRST_BUDGET: u64 = 1 << 16;

/// What a run costs besides the shader's instructions, in those: for each instruction of the module, and in bytes.
const DECODING_COST: u64 = 30;
const BYTES_PER_COST: u64 = 16;

pub(super) struct Judge<'a> {
    pub pair: &'a mut Pair,
    pub sides: &'a [Side<'a>; 2],
    /// The cost of all runs so far.
    pub work: u64,
    settings: Settings,
    tracers: [Tracer; 2],
    subgroup_size: u32,
    budget: u64,
    /// The most instructions of any run that ended.
    longest: Option<u64>,
}

/// A run of one module.
pub(super) struct Run {
    pub results: Result<ReadBacks, Problem>,
    pub trace: Trace,
    pub coverage: Coverage,
    pub undefined: Option<Undefined>,
    pub instructions: u64,
}

/// The runs of both modules on one set of inputs.
pub(super) struct Runs {
    pub experiment: Experiment,
    pub each: [Run; 2],
}

impl Runs {
    /// `None` unless both have ended.
    pub fn results(&self) -> Option<[&ReadBacks; 2]> {
        Some([self.each[0].results.as_ref().ok()?, self.each[1].results.as_ref().ok()?])
    }

    pub fn is_defined_at(&self, place: Place) -> bool {
        self.each.iter().all(|run| !place.is_spoiled(&run.trace))
    }

    pub fn culprit(&self) -> Option<Input> {
        let failed = self.each.iter().filter(|run| run.results.is_err());
        failed.chain(&self.each).find_map(|run| run.trace.culprit)
    }
}

impl Run {
    /// Whether it met no undefined behaviour at all.
    pub fn is_clean(&self) -> bool {
        self.results.is_ok() && self.trace.spoiled.is_empty() && !self.trace.has_strayed
    }
}

impl<'a> Judge<'a> {
    /// `adapt` changes what the tests require.
    pub fn new(
        pair: &'a mut Pair,
        sides: &'a [Side<'a>; 2],
        settings: Settings,
        subgroup_size: u32,
        adapt: impl Fn(&mut Test),
    ) -> Result<Judge<'a>, Problem> {
        let mut experiment = pair.experiment(&Inputs::default()).ok_or(Problem::skip("its workgroup is empty"))?;
        adapt(&mut experiment.test);
        let mut tracer = |side| Tracer::new(pair.select(&mut experiment, side), subgroup_size);
        let (tracers, budget) = ([tracer(0)?, tracer(1)?], FIRST_BUDGET.min(settings.budget));
        Ok(Judge { pair, sides, work: 0, settings, tracers, subgroup_size, budget, longest: None })
    }

    /// For inputs that are known to end.
    pub fn lift_budget(&mut self) {
        self.budget = self.settings.budget;
    }

    /// `None` if the inputs do not suit the modules.
    pub fn run_both(&mut self, inputs: &Inputs, tracing: Tracing) -> Option<Runs> {
        loop {
            let mut experiment = self.pair.experiment(inputs)?;
            let each = [0, 1].map(|side| self.run(&mut experiment, side, tracing));
            let has_learnt = [0, 1].map(|side| self.pair.learn(&each[side].trace, side, &experiment.test));
            if has_learnt == [false; 2] {
                self.adjust_budget(&each);
                return Some(Runs { experiment, each });
            }
        }
    }

    fn adjust_budget(&mut self, runs: &[Run; 2]) {
        let is_endless = |run: &Run| run.undefined.as_ref().is_some_and(|it| it.kind == Kind::EndlessLoop);
        if runs.iter().all(|run| run.results.is_ok()) {
            self.longest = self.longest.max(runs.iter().map(|run| run.instructions).max());
        } else if runs.iter().any(is_endless) && (self.longest.is_none() || runs.iter().any(|run| run.results.is_ok()))
        {
            // A loop that only one module cannot finish may just be longer there.
            let most = self.longest.map_or(u64::MAX, |_| 16 * FIRST_BUDGET).max(self.budget);
            self.budget = self.budget.saturating_mul(2).min(most).min(self.settings.budget);
        }
    }

    fn run(&mut self, experiment: &mut Experiment, side: usize, tracing: Tracing) -> Run {
        let (test, tracer, plan) = (self.pair.select(experiment, side), &self.tracers[side], &self.pair.plan);
        let settings =
            reference::Settings { subgroup_size: self.subgroup_size, budget: self.budget, tracing: Some(tracing) };
        let timeout = (self.settings.time / 2).max(Duration::from_millis(1));
        let (results, seen) = tracer.run(test, settings, timeout, |id| plan[id].is_output);
        let decoded: usize = tracer.modules().iter().map(|module| module.instructions().len()).sum();
        let bytes: usize = test.resources.iter().map(|resource| resource.data.len()).sum();
        self.work += seen.instructions + DECODING_COST * decoded as u64 + bytes as u64 / BYTES_PER_COST;
        let trace = seen.trace.unwrap_or_default();
        Run { results, trace, coverage: seen.coverage, undefined: seen.undefined, instructions: seen.instructions }
    }

    /// Those of the defined places in which `results` differ by more than the tolerance.
    pub fn suspects(&self, runs: &Runs, results: [&ReadBacks; 2]) -> Vec<(Place, f64)> {
        let plan = &self.pair.plan;
        let places = outputs::changed(plan, &runs.experiment.test, |id| results.map(|it| &it[id]));
        let excess = |place: Place| {
            let [a, b] = results.map(|it| place.read(plan, it));
            (place, outputs::excess(a, b, self.settings.tolerance))
        };
        places.into_iter().filter(|&place| runs.is_defined_at(place)).map(excess).filter(|it| it.1 > 0.0).collect()
    }

    /// The suspects whose difference is greater than rounding can make it.
    pub fn beyond_noise(&mut self, runs: &mut Runs, suspects: Vec<(Place, f64)>, roughness: Option<f64>) -> Vec<Place> {
        let mut open: Vec<_> = suspects.into_iter().map(|(place, excess)| (place, excess, [0f64; 2])).collect();
        let has_non_finite = runs.each.each_ref().map(|run| run.trace.has_non_finite());
        let doubts_non_finite = roughness.is_some() || has_non_finite == [true; 2];
        let mut failures = 0;
        for (seed, side) in (0..NOISY_RUNS).flat_map(|seed| [(seed, 0), (seed, 1)]) {
            if open.is_empty() {
                break;
            }
            let noise = Some(Noise { seed: 2 * seed + side as u64, roughness, doubts_non_finite });
            let noisy = self.run(&mut runs.experiment, side, Tracing { salt: 0, noise });
            let (Ok(results), Ok(plain)) = (&noisy.results, &runs.each[side].results) else {
                failures += 1;
                continue;
            };
            open.retain_mut(|(place, excess, spreads)| {
                let [moved, unmoved] = [results, plain].map(|it| place.read(&self.pair.plan, it));
                spreads[side] = spreads[side].max(moved.distance(unmoved));
                *excess > SPREADS * (spreads[0] + spreads[1]) && !place.is_spoiled(&noisy.trace)
            });
        }
        // Inputs that the least noise makes undefined prove nothing.
        open.into_iter().filter(|_| failures < NOISY_RUNS / 2).map(|(place, ..)| place).collect()
    }

    /// Says how the modules differ on the reference device, if they do.
    pub fn difference(&mut self, inputs: &Inputs, runs: &mut Runs) -> Option<String> {
        // Where only one leaves a buffer, the other may well guard against that.
        let results = runs.results().filter(|_| runs.each[0].trace.has_strayed == runs.each[1].trace.has_strayed)?;
        let suspects = self.suspects(runs, results);
        let places = self.beyond_noise(runs, suspects, None);
        let results = runs.results().filter(|_| !places.is_empty())?;
        Some(describe(self.pair, self.sides, inputs, &runs.experiment.test, results, &places))
    }
}

pub(super) fn describe(
    pair: &Pair,
    sides: &[Side; 2],
    inputs: &Inputs,
    test: &Test,
    results: [&ReadBacks; 2],
    places: &[Place],
) -> String {
    let line = |place: &Place| {
        let [a, b] = results.map(|it| place.show(&pair.plan, test, it));
        format!("\n  {}: {a} from {}, {b} from {}", place.name(&pair.plan, test), sides[0].name, sides[1].name)
    };
    let lines: String = places.iter().take(SHOWN_DIFFERENCES).map(line).collect();
    let patches = pair.describe(inputs);
    let with = match patches.len() {
        0 => String::new(),
        1..=SHOWN_PATCHES => format!(" with {}", patches.join(", ")),
        count => format!(" with {} and {} more", patches[..SHOWN_PATCHES].join(", "), count - SHOWN_PATCHES),
    };
    format!("{} of the numbers, on random inputs{with}{lines}", places.len())
}
