//! Looks for inputs on which two modules differ, steered by what the reference device sees.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;
use std::time::Instant;

use super::blind::BlindSpots;
use super::goals::{Goal, Goals};
use super::guess::{self, Memory};
use super::inputs::{Inputs, Reach};
use super::judge::{Judge, Runs};
use super::solve::Solver;
use super::stages::SUBJECT;
use super::style::STYLES;
use super::{Settings, outputs};
use crate::Problem;
use crate::backend::reference::Coverage;
use crate::backend::reference::trace::{Input, Question, Tracing, Usage};
use crate::suite::random::Random;
use crate::test::{Scalar, Value};

const ROUNDS: usize = 3 * STYLES.len();

/// The bounds of a search at the usual effort: its work, its inputs, and its inputs since the last that showed anything
/// new.
const MAX_WORK: f64 = 4e8;
const MAX_INPUTS: f64 = 2000.0;
const MAX_IDLE_INPUTS: f64 = 200.0;

const STEPS_PER_GOAL: usize = 5;
const STEPS_PER_REPAIR: usize = 3;

/// Why a search ends early.
pub(super) enum End {
    Different(String),
    /// The reference device cannot run a module at all.
    Unsupported(Problem),
    Exhausted,
}

/// Inputs that showed something new.
pub(super) struct Entry {
    pub inputs: Rc<Inputs>,
    /// How many defined numbers the modules wrote.
    pub written: usize,
    /// It has no undefined behaviour at all, so it is safe for a driver.
    pub is_clean: bool,
    reads: Vec<Input>,
    culprit: Option<Input>,
}

/// What a search has seen.
#[derive(Default)]
pub(super) struct Findings {
    pub tried: usize,
    /// The inputs on which both modules ran to their end, and the numbers that were compared then.
    pub compared: usize,
    pub numbers: usize,
    pub coverage: [Coverage; 2],
    pub corpus: Vec<Entry>,
    /// By the sides that had undefined behaviour: how many inputs, and the first of them.
    pub undefined: BTreeMap<[bool; 2], (usize, Rc<Inputs>)>,
    pub blind_spots: BlindSpots,
    pub is_out_of_time: bool,
}

pub(super) struct Search<'a, 'b> {
    judge: &'a mut Judge<'b>,
    settings: Settings,
    start: Instant,
    random: Random,
    goals: Goals,
    memory: Memory,
    /// The inputs since the last entry.
    idle: usize,
    pub findings: Findings,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(judge: &'a mut Judge<'b>, settings: Settings) -> Search<'a, 'b> {
        let (random, start) = (judge.pair.seeder.random(0, "search"), Instant::now());
        let (goals, memory, idle, findings) = Default::default();
        Search { judge, settings, start, random, goals, memory, idle, findings }
    }

    pub fn run(&mut self) -> End {
        let Break(end) = self.explore();
        end
    }

    fn explore(&mut self) -> ControlFlow<End, std::convert::Infallible> {
        let mut rounds = 0..ROUNDS;
        loop {
            let is_early = rounds.start < STYLES.len();
            if let Some(round) = (is_early || self.random.one_in(6)).then(|| rounds.next()).flatten() {
                let inputs = self.fresh(round);
                self.attempt_and_repair(inputs, None)?;
            } else if let Some(goal) = self.random.one_in(2).then(|| self.goals.next(&mut self.random)).flatten() {
                // While there are branches to aim for, the search is not idle.
                self.idle = if goal.is_first_for_branch { self.idle / 2 } else { self.idle };
                self.steer(&goal)?;
            } else {
                let inputs = self.mutation();
                self.attempt_and_repair(inputs, None)?;
            }
        }
    }

    fn is_exhausted(&mut self) -> bool {
        let (effort, tried) = (self.settings.effort, self.findings.tried);
        self.findings.is_out_of_time = self.start.elapsed() > self.settings.time;
        // A search that has left an output uncompared has no reason to be content.
        let idle =
            if self.findings.numbers == 0 || self.findings.blind_spots.first().is_some() { 0 } else { self.idle };
        let shares = [self.judge.work as f64 / MAX_WORK, tried as f64 / MAX_INPUTS, idle as f64 / MAX_IDLE_INPUTS];
        self.findings.is_out_of_time || (tried >= STYLES.len() && shares.iter().any(|&share| share >= effort))
    }

    /// The first round keeps the defaults of specialization constants, and so does every other one.
    fn fresh(&mut self, round: usize) -> Inputs {
        let mut inputs = Inputs::of_round(round);
        for (&id, constant) in self.judge.pair.constants.specializable.iter().filter(|_| round % 2 == 1) {
            let value = match constant.is_boolean {
                true => Some(self.random.one_in(2).into()),
                false => self.random.one_in(3).then(|| guess::mild(constant.scalar, &mut self.random)),
            };
            inputs = value.map_or(inputs.clone(), |value| inputs.with(Input::Constant(id), value, Reach::One));
        }
        inputs
    }

    /// Runs both modules, and takes in all that they show. `None` if the inputs do not suit them.
    fn attempt(&mut self, inputs: Inputs, followed: Option<Input>) -> ControlFlow<End, Option<Runs>> {
        if self.is_exhausted() {
            return Break(End::Exhausted);
        }
        let tracing = followed.map_or(Tracing { salt: self.random.bits() as u32, noise: None }, Tracing::following);
        (self.findings.tried, self.idle) = (self.findings.tried + 1, self.idle + 1);
        let Some(mut runs) = self.judge.run_both(&inputs, tracing) else { return Continue(None) };
        for run in runs.each.iter().filter(|run| self.findings.tried == 1 && run.undefined.is_none()) {
            if let Err(problem) = &run.results {
                return Break(End::Unsupported(problem.clone()));
            }
        }
        if let Some(text) = self.judge.difference(&inputs, &mut runs) {
            return Break(End::Different(text));
        }
        self.record(&Rc::new(inputs), &runs);
        Continue(Some(runs))
    }

    fn record(&mut self, inputs: &Rc<Inputs>, runs: &Runs) {
        let (findings, plan) = (&mut self.findings, &self.judge.pair.plan);
        let is_undefined =
            runs.each.each_ref().map(|run| !run.is_clean() && (run.results.is_ok() || run.undefined.is_some()));
        if is_undefined != [false; 2] {
            findings.undefined.entry(is_undefined).or_insert((0, inputs.clone())).0 += 1;
        }
        let results = runs.results().filter(|_| runs.each[0].trace.has_strayed == runs.each[1].trace.has_strayed);
        let mut is_new = false;
        for (side, run) in runs.each.iter().enumerate() {
            is_new |= self.goals.note(side, &run.trace, inputs, results.is_some(), &mut self.random);
            for (&branch, &taken) in run.coverage.0.iter().filter(|(branch, _)| branch.shader == SUBJECT) {
                let count = findings.coverage[side].0.entry(branch).or_default();
                is_new |= *count == 0 && taken > 0 && results.is_some();
                *count += if results.is_some() { taken } else { 0 };
            }
        }
        let Some(both @ [results, _]) = results else { return };
        is_new |= findings.blind_spots.note(plan, inputs, runs, both);
        let places = outputs::written(plan, &runs.experiment.test, results).into_iter();
        let written = places.filter(|&it| runs.is_defined_at(it) && !it.read(plan, results).to_f64().is_nan()).count();
        (findings.compared, findings.numbers) = (findings.compared + 1, findings.numbers + written);
        let is_clean = is_undefined == [false; 2];
        let is_best = findings.corpus.iter().all(|it| (it.is_clean, it.written) < (is_clean, written));
        if is_new || is_best {
            let labels = runs.each.iter().flat_map(|run| &run.trace.reads);
            let mut reads: Vec<_> = labels.filter_map(|&label| Some(self.judge.pair.resolve(label)?.0)).collect();
            reads.extend(self.judge.pair.constants.specializable.keys().map(|&id| Input::Constant(id)));
            findings.corpus.push(Entry { inputs: inputs.clone(), written, is_clean, reads, culprit: runs.culprit() });
            self.idle = 0;
        }
    }

    /// Where undefined behaviour ends a run, changes the input that led to it, unless that is `kept`.
    fn attempt_and_repair(&mut self, mut inputs: Inputs, kept: Option<Input>) -> ControlFlow<End, Option<Runs>> {
        let first = self.attempt(inputs.clone(), kept)?;
        let culprit_of = |runs: &Option<Runs>| runs.as_ref().filter(|it| it.results().is_none())?.culprit();
        let mut culprit = culprit_of(&first);
        let steps = if self.findings.compared == 0 { 4 * STEPS_PER_REPAIR } else { STEPS_PER_REPAIR };
        for _ in 0..steps {
            let Some(repaired) = culprit.filter(|&it| Some(it) != kept).and_then(|it| self.calmed(&inputs, it)) else {
                break;
            };
            inputs = repaired;
            culprit = culprit_of(&self.attempt(inputs.clone(), None)?);
        }
        Continue(first)
    }

    fn calmed(&mut self, inputs: &Inputs, label: Input) -> Option<Inputs> {
        let (input, scalar) = self.judge.pair.resolve(label)?;
        let reach = self.random.pick(&[Reach::One, Reach::All, Reach::All]);
        Some(inputs.with(input, guess::mild(scalar, &mut self.random), reach))
    }

    /// Changes one input that a question depends on, until it has the wanted answer.
    fn steer(&mut self, goal: &Goal) -> ControlFlow<End> {
        let is_wrong =
            |operand: usize| goal.sighting.operands[operand].to_int() != (goal.answer >> operand & 1) as i128;
        let movable = |operand: usize| {
            let label =
                goal.sighting.inputs[operand].filter(|_| goal.question != Question::Both || is_wrong(operand))?;
            Some((operand, label, self.judge.pair.resolve(label)?))
        };
        let choices: Vec<_> = (0..2).filter_map(movable).collect();
        if choices.is_empty() {
            return Continue(());
        }
        let (operand, label, (input, stored)) = self.random.pick(&choices);
        let holds_float = self.judge.pair.seeder.usage(input) == Some(Usage::Floats) && stored.size() == 4;
        let is_float = matches!(goal.sighting.operands[operand], Value::Float(_));
        let scalar = if holds_float && is_float { Scalar::F32 } else { stored };
        let value = self.judge.pair.value(&goal.inputs, input).map(|it| scalar.decode(stored.to_bits(it)));
        let (mut solver, reach) =
            (Solver::new(goal, operand, scalar, value), self.random.pick(&[Reach::One, Reach::All]));
        for _ in 0..STEPS_PER_GOAL {
            let proposal = match goal.question {
                Question::Both => None,
                _ => solver.propose(&self.judge.pair.constants, &mut self.random),
            };
            let value = proposal.map_or_else(|| self.guess(input, stored), |it| stored.decode(scalar.to_bits(it)));
            let runs = self.attempt_and_repair(goal.inputs.with(input, value, reach), Some(label))?;
            let (side, instruction, order) = goal.site;
            let decision =
                runs.as_ref().and_then(|it| it.each[side].trace.decisions.get(&(SUBJECT, instruction, order)));
            if decision.is_some_and(|it| it.sightings.get(goal.answer).is_some_and(Option::is_some))
                || self.goals.is_reached(goal)
            {
                self.memory.remember(input, value, &mut self.random);
                break;
            }
            let mut sightings = decision.into_iter().flat_map(|it| it.sightings.iter().flatten());
            solver.observe(sightings.find(|it| proposal.is_some() && it.inputs[operand] == Some(label)));
        }
        Continue(())
    }

    fn guess(&mut self, input: Input, scalar: Scalar) -> Value {
        let (random, constants) = (&mut self.random, &self.judge.pair.constants);
        let remembered = self.memory.recall(input, random).filter(|_| !random.one_in(3));
        match input {
            Input::Constant(id) if constants.specializable[&id].is_boolean => random.one_in(2).into(),
            Input::BuiltIn(..) if remembered.is_none() && !random.one_in(4) => random.within(0..=20).into(),
            _ => remembered.unwrap_or_else(|| guess::any(scalar, constants, random)),
        }
    }

    /// Inputs that are like some that showed something new. A path may be known and still hide a difference.
    fn mutation(&mut self) -> Inputs {
        let (corpus, round) = (&self.findings.corpus, self.random.index(ROUNDS));
        if corpus.is_empty() {
            return self.fresh(round);
        }
        let [one, other] = [(); 2].map(|()| &corpus[self.random.index(corpus.len())]);
        let (entry, donor) = if one.written >= other.written { (one, other) } else { (other, one) };
        let (mut inputs, culprit) = (Inputs::clone(&entry.inputs), entry.culprit);
        if self.random.one_in(2) {
            inputs.round = round;
        }
        if self.random.one_in(3) {
            inputs.patches.extend(donor.inputs.patches.iter().filter(|_| self.random.one_in(2)));
        }
        if self.random.one_in(4) {
            inputs.patches.retain(|_, _| !self.random.one_in(3));
        }
        let count = self.random.pick(&[0, 1, 1, 2, 4, 1 + entry.reads.len() / 16]).min(entry.reads.len());
        let reads: Vec<_> = (0..count).map(|_| self.random.pick(&entry.reads)).collect();
        for (input, scalar) in reads.into_iter().filter_map(|it| self.judge.pair.resolve(it)).collect::<Vec<_>>() {
            let value = scalar.round(self.guess(input, scalar));
            inputs = inputs.with(input, value, self.random.pick(&[Reach::One, Reach::Half, Reach::Half, Reach::All]));
        }
        culprit.filter(|_| self.random.one_in(2)).and_then(|it| self.calmed(&inputs, it)).unwrap_or(inputs)
    }
}
