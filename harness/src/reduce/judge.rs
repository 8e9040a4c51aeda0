//! Decides whether a smaller version of a test still has its failure, and no undefined behaviour.

use super::bench::Bench;
use super::expected::{self, Expected};
use super::opinion::{Modules, Opinion};
use super::script::pruned;
use crate::report::Symptom;
use crate::session::{Blame, Triage};
use crate::test::{Command, Test};
use crate::{DeviceInfo, Session, SessionOptions};

pub struct Judge {
    pub bench: Bench,
    pub symptom: Symptom,
    /// Each must stay as it is, so the failure stays the same party's.
    opinions: Vec<Opinion>,
    /// `None` where the script's own expectation stays, and with it the wrong value.
    expected: Option<Expected>,
    /// The expected value depends on rounding. Once it no longer does, it must not again.
    is_fragile: bool,
}

impl Judge {
    /// `test` has failed with `symptom`. It loses the expectations that have no part in that.
    pub fn new(
        test: &mut Test,
        (mut bench, mut symptom): (Bench, Symptom),
        device: &DeviceInfo,
        options: &SessionOptions,
    ) -> Result<Judge, String> {
        let narrowed = match symptom {
            Symptom::Wrong(_) => expected::first_failure(test, &mut bench),
            _ => expected::without_expectations(test),
        };
        let narrowed = pruned(narrowed);
        match bench.symptom(&narrowed) {
            again if again == symptom || (again.is_wrong() && symptom.is_wrong()) => {
                (*test, symptom) = (narrowed, again)
            }
            _ if bench.symptom(test) == symptom => {}
            _ => return Err("it does not fail in the same way each time".to_owned()),
        }
        let opinions = Opinion::all(test, device, options)?;
        let mut judge = Judge { bench, symptom, opinions, expected: None, is_fragile: false };
        if let Some(witness) = judge.witness() {
            judge.follow(witness, test);
        } else if let Some(marked) = expected::with_marker(test) {
            *test = judge.accept(marked).unwrap_or(test.clone());
        }
        judge.settle_undefined(test)?;
        Ok(judge)
    }

    /// The first opinion on which the test passes, unless one that is trusted more finds undefined behaviour.
    fn witness(&self) -> Option<usize> {
        self.opinions.iter().position(|it| it.symptom == Symptom::Pass).filter(|_| self.undefined().is_none())
    }

    fn undefined(&self) -> Option<&Opinion> {
        let is_undefined = |opinion: &&Opinion| matches!(opinion.symptom, Symptom::Undefined(_));
        let first = self.opinions.iter().find(|it| it.is_complete() || is_undefined(it));
        first.filter(is_undefined).filter(|_| !matches!(self.symptom, Symptom::Refused(_)))
    }

    /// From now on the witness gives the expected value, if the failure comes down to one number.
    fn follow(&mut self, witness: usize, test: &mut Test) {
        let (mut narrowed, opinion) = (test.clone(), &mut self.opinions[witness]);
        if self.symptom.is_wrong() {
            self.expected = Expected::narrow(&mut narrowed, |test, ids| opinion.read(test, ids), &mut self.bench);
        }
        if self.expected.is_some() {
            *test = pruned(narrowed);
            self.is_fragile = opinion.depends_on_rounding(test);
            self.opinions.iter_mut().for_each(|opinion| opinion.symptom = opinion.judge(test));
        }
    }

    /// What a driver does with undefined behaviour is chance, so the failure to keep is the reference device's.
    fn settle_undefined(&mut self, test: &mut Test) -> Result<(), String> {
        let Some(first) = self.undefined() else { return Ok(()) };
        let same = self.opinions.iter().find(|it| it.modules == Modules::Same && it.symptom == first.symptom);
        let (modules, options) = (same.unwrap_or(first).modules, same.unwrap_or(first).options.clone());
        self.opinions.retain(|it| it.modules == modules);
        *test = pruned(expected::without_expectations(&self.opinions[0].adapt(test)));
        (self.symptom, self.opinions[0].modules) = (self.opinions[0].symptom.clone(), Modules::Same);
        self.bench = Bench::Reference(Box::new(Session::new(&options)?));
        Ok(())
    }

    /// Why nothing can vouch for a smaller version, if that is so.
    pub fn obstacle(&self) -> Option<String> {
        let never_runs = matches!(self.symptom, Symptom::Refused(_) | Symptom::Undefined(_));
        let cause = |opinion: &Opinion| match &opinion.symptom {
            Symptom::Skip(cause) | Symptom::Broken(cause) | Symptom::Refused(cause) => Some(cause.clone()),
            _ => None,
        };
        let is_vouched = never_runs || self.opinions.iter().any(Opinion::is_complete);
        (!is_vouched).then(|| self.opinions.iter().find_map(cause).unwrap_or_default())
    }

    pub fn is_same(&self, one: &Symptom, other: &Symptom) -> bool {
        one == other || (self.expected.is_some() && one.is_wrong() && other.is_wrong())
    }

    /// The version with its expected value, if it still fails. A driver only gets what the reference device has run.
    pub fn accept(&mut self, mut test: Test) -> Option<Test> {
        let witness = self.witness().filter(|_| self.expected.is_some());
        if let Some((witness, expected)) = witness.zip(self.expected.as_ref()) {
            let Command::Expect(old) = test.commands.pop()? else { return None };
            let right = self.opinions[witness].read(&test, &[old.resource])?;
            test.expect(old.resource, expected.check(&test[old.resource], &right[0])?);
        }
        for index in (0..self.opinions.len()).filter(|&index| Some(index) != witness) {
            let symptom = self.opinions[index].judge(&test);
            self.is_same(&symptom, &self.opinions[index].symptom).then_some(())?;
        }
        if let Bench::Driver(_) = self.bench {
            let symptom = self.bench.symptom(&test);
            self.is_same(&symptom, &self.symptom).then_some(())?;
        }
        let is_fragile = witness.is_some_and(|witness| self.opinions[witness].depends_on_rounding(&test));
        (self.is_fragile || !is_fragile).then(|| self.is_fragile = is_fragile).map(|()| test)
    }

    /// A verdict that a run's own triage may lack the opinions for.
    pub fn compiler_fault(&self) -> Option<Triage> {
        let same = self.opinions.iter().find(|it| it.modules == Modules::Same)?;
        let has_fault = matches!(same.symptom, Symptom::Wrong(_) | Symptom::Undefined(_) | Symptom::Refused(_));
        let witness = &self.opinions[self.witness().filter(|_| has_fault)?];
        Some(Triage::new(Blame::Compiler, format!("{} pass on the reference device", witness.describe())))
    }

    /// What the reader of the result must know.
    pub fn notes(&self) -> Vec<String> {
        let note = match (&self.symptom, self.witness().filter(|_| self.expected.is_some())) {
            (_, Some(witness)) => {
                format!("the expected value is the reference device's, with {}", self.opinions[witness].describe())
            }
            (Symptom::Undefined(_), _) => {
                "the failure is undefined behaviour; `--device reference` repeats it".to_owned()
            }
            (Symptom::Wrong(_), _) if self.witness().is_none() && self.obstacle().is_none() => {
                "nothing passes the test, so the result only shows where the actual value comes from".to_owned()
            }
            _ => return Vec::new(),
        };
        let fragile = "that value depends on how floats are rounded, so Vulkan may allow the difference";
        [note].into_iter().chain(self.is_fragile.then(|| fragile.to_owned())).collect()
    }
}
