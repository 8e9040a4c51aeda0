//! The `fuzz` command: runs random programs against the evaluator, and reduces those that fail.

mod generate;
mod ingredients;
mod reduce;
#[cfg(test)]
mod tests;
mod trial;
mod world;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ingredients::ingredients;
use reduce::Reducer;
use trial::{Subject, Trial};

use crate::report::{Record, Status, Symptom};
use crate::runner::{self, OpenRun, RunOptions, Target};
use crate::session::compilers::Choice;
use crate::session::{Blame, Triage};

/// The longest that one reduction takes.
const REDUCTION_TIME: Duration = Duration::from_secs(90);
/// How many trials each worker gets before failures are looked at.
const BATCH: usize = 4;
/// After this many programs in a row that the filters leave out, there will be no more.
const FILTERED_OUT: usize = 10_000;

pub struct Job {
    pub run: RunOptions,
    pub compilers: Vec<Choice>,
    pub seed: u64,
    /// How long to look for failures.
    pub time: Option<Duration>,
    /// Of all shards together.
    pub programs: Option<u64>,
}

/// A reduced failure.
struct Finding {
    name: String,
    /// The device's `id`, and the compiler if it is to blame.
    device: String,
    compiler: Option<String>,
    symptom: Symptom,
    ingredients: BTreeSet<String>,
}

impl Job {
    /// The value says whether nothing was found.
    pub fn run(self) -> Result<bool, String> {
        let subjects = Subject::all(&self.compilers, self.run.session.optimize);
        runner::serve_if_worker(&self.run, &|name| Some(Trial::parse(name, &subjects)?.case()));
        let mut trials = self.trials(&subjects);
        if self.run.list {
            self.programs.ok_or("--list needs --programs, since the list has no end")?;
            return runner::list(&self.run, &trials.map(|trial| trial.name()).collect::<Vec<_>>());
        }
        let targets = Target::select(&self.run)?;
        let run = OpenRun::begin(&self.run, &targets, &format!("fuzz {}", self.seed))?;
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let mut campaign = Campaign { run, findings: Vec::new(), deadline };
        while !campaign.is_over() {
            let batch: Vec<_> = trials.by_ref().take(BATCH * campaign.run.workers).collect();
            if batch.is_empty() {
                break;
            }
            targets.iter().for_each(|target| campaign.try_all(target, &batch));
        }
        campaign.run.finish()
    }

    /// Those of this shard that the filters select. A filter that is a whole name selects only that.
    fn trials<'a>(&'a self, subjects: &'a [Subject]) -> Box<dyn Iterator<Item = Trial<'a>> + 'a> {
        let (selection, seed) = (&self.run.selection, self.seed);
        if let Some(trial) = selection.filter.as_ref().and_then(|name| Trial::parse(name, subjects)) {
            return Box::new([trial].into_iter());
        }
        let numbers =
            (0..self.programs.unwrap_or(u64::MAX)).skip(selection.shard.index - 1).step_by(selection.shard.count);
        let selected = numbers.map(move |number| {
            let all = subjects.iter().map(|subject| Trial { subject, seed, number, edits: Vec::new() });
            all.filter(|trial| selection.includes(&trial.name())).collect::<Vec<_>>()
        });
        let until_barren = selected.scan(0, |barren, trials| {
            *barren = if trials.is_empty() { *barren + 1 } else { 0 };
            (*barren < FILTERED_OUT).then_some(trials)
        });
        Box::new(until_barren.flatten())
    }
}

struct Campaign<'a> {
    run: OpenRun<'a>,
    findings: Vec<Finding>,
    deadline: Option<Instant>,
}

impl Campaign<'_> {
    fn is_over(&self) -> bool {
        self.run.is_abandoned() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn try_all(&mut self, target: &Target, batch: &[Trial]) {
        let batch: Vec<_> = batch.iter().filter(|trial| !self.run.has_result(target, &trial.name())).collect();
        let records = self.run.probe(target, &batch.iter().map(|trial| trial.name()).collect::<Vec<_>>());
        for (trial, record) in batch.into_iter().zip(records) {
            let attempts = match symptom_of(&record) {
                Some(symptom) if record.known.is_none() => self.investigate(target, trial, record, symptom),
                _ => vec![record],
            };
            self.run.record(attempts);
        }
    }

    /// The attempts that count for a trial that has failed.
    fn investigate(&mut self, target: &Target, trial: &Trial, first: Record, symptom: Symptom) -> Vec<Record> {
        if let Some(known) = self.explanation(target, trial, &symptom) {
            return vec![duplicate(first, known)];
        }
        // It runs alone this time, since another test may have taken the device from it.
        for _ in 0..=self.run.retries() {
            let again = self.run.probe(target, &[trial.name()]).remove(0);
            if symptom_of(&again).is_none() {
                return vec![first, again];
            }
        }
        let reduced = self.reduce(target, trial, &symptom);
        let mut record = target.attempt_as(&reduced.full_name(), &trial.name());
        if symptom_of(&record).is_none() {
            return vec![first, record];
        }
        if let Some(triage) =
            record.triage.as_mut().filter(|it| matches!(it.blame, Blame::Shader | Blame::CompilerOrShader))
        {
            let reason = format!("the evaluator finds no undefined behaviour in the source, yet {}", triage.reason);
            *triage = Triage::new(Blame::Compiler, reason);
        }
        let (program, language) = (reduced.program().0, trial.subject.language);
        record.message += &format!("\nThe program, reduced:\n{}", program.text(language).trim_end());
        let is_drivers = record.triage.as_ref().is_some_and(|triage| triage.blame == Blame::Driver);
        let compiler = (!is_drivers).then(|| trial.subject.label.clone());
        // A reduction adds a few operations of its own, which are no cause.
        let ingredients = &ingredients(&program) & &ingredients(&trial.program().0);
        let (name, device) = (trial.name(), record.device.clone());
        self.findings.push(Finding { name, device, compiler, symptom, ingredients });
        vec![record]
    }

    /// The name of an earlier finding that probably has the same cause.
    fn explanation(&self, target: &Target, trial: &Trial, symptom: &Symptom) -> Option<&str> {
        let present = ingredients(&trial.program().0);
        let explains = |finding: &&Finding| {
            let is_same_party =
                finding.compiler.as_ref().map_or(finding.device == target.record.id, |it| *it == trial.subject.label);
            let has_cause = matches!(symptom, Symptom::Refused(_)) || finding.ingredients.is_subset(&present);
            finding.symptom == *symptom && is_same_party && has_cause
        };
        self.findings.iter().find(explains).map(|finding| &*finding.name)
    }

    /// Once the time is up, only a first finding is reduced.
    fn reduce<'t>(&self, target: &Target, trial: &Trial<'t>, symptom: &Symptom) -> Trial<'t> {
        let time = if self.is_over() && !self.findings.is_empty() { Duration::ZERO } else { REDUCTION_TIME };
        let fails = |trials: &[Trial]| {
            let records = self.run.probe(target, &trials.iter().map(Trial::full_name).collect::<Vec<_>>());
            records.iter().position(|record| symptom_of(record).as_ref() == Some(symptom))
        };
        Reducer::new(trial.clone(), self.run.workers, &fails, Instant::now() + time).run()
    }
}

/// `None` for a pass or a skip. All wrong results count as one symptom, since each smaller program has other values.
fn symptom_of(record: &Record) -> Option<Symptom> {
    let symptom = Symptom::of(record);
    if symptom.is_wrong() { Some(Symptom::Wrong(String::new())) } else { Some(symptom).filter(Symptom::is_failure) }
}

/// It counts as a skip, so that each fault is one failure.
fn duplicate(record: Record, finding: &str) -> Record {
    let message = format!("it fails, probably by the fault of {finding}\n{}", record.message);
    Record { status: Status::Skip, message, mistake: false, triage: None, sources: Vec::new(), ..record }
}
