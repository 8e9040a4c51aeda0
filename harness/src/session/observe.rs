//! What a session makes of the reference device's observations.

use serde::{Deserialize, Serialize};

use super::{Progress, Session};
use crate::Problem;
use crate::backend::reference::{Listing, Observations, Place, Undefined};
use crate::module::Module;
use crate::test::{Code, Test};

/// One way out of a branch, for reports.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BranchRecord {
    pub shader: String,
    /// Counts the instructions of the module, from 0.
    pub instruction: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The line's number and text.
    pub quote: String,
    /// `true`, `false`, `default`, or `case` and its values.
    pub arm: String,
    /// How many invocations took it.
    pub taken: u64,
}

impl Session {
    /// What the reference device saw of the last test; `None` on any other device. Its places are in the modules that ran.
    pub(crate) fn observations(&self) -> Option<&Observations> {
        self.observations.as_ref()
    }

    /// The branches of the tests since the last call, if the options ask for them.
    pub(crate) fn take_branches(&mut self) -> Option<Vec<BranchRecord>> {
        self.options.coverage.then(|| std::mem::take(&mut self.branches))
    }

    /// Keeps the observations of a test that has just run. It gives a better message for undefined behaviour, if it can.
    pub(super) fn observe(&mut self, test: &Test, modules: &[Vec<u32>]) -> Option<Problem> {
        self.observations = self.backend.take_observations();
        let undefined = self.observations.as_ref()?.undefined.clone();
        if self.options.coverage {
            self.note_branches(test, modules);
        }
        let problem = undefined.as_ref().and_then(|undefined| self.with_lines(test, undefined));
        (self.last.has_undefined_behaviour, self.last.modules) = (undefined.is_some(), modules.to_vec());
        problem
    }

    fn note_branches(&mut self, test: &Test, modules: &[Vec<u32>]) {
        let modules: Vec<_> = modules.iter().map(|words| Module::read(words).unwrap_or_default()).collect();
        for (branch, &taken) in self.observations.iter().flat_map(|it| &it.coverage.0) {
            let listing = Listing::new(test, &modules, branch.shader);
            let (place, arm) = (listing.place(branch.instruction), listing.arm(branch));
            let (shader, instruction) = (test[branch.shader].name.clone(), branch.instruction);
            self.branches.push(BranchRecord { shader, instruction, line: place.line, quote: place.quote, arm, taken });
        }
    }

    /// A test runs the very modules that a GPU would get, and those name no lines. So it runs again with debug information.
    fn with_lines(&mut self, test: &Test, undefined: &Undefined) -> Option<Problem> {
        let has_source = |place: &Place| matches!(test[place.shader].code, Code::Source(_));
        if self.options.coverage || !undefined.places.iter().any(|place| place.line.is_none() && has_source(place)) {
            return None;
        }
        let (gate, mut progress) = (self.gate.take(), Progress::default());
        let compiled = self.compile_all(test, true, &mut progress.modules);
        let outcome = compiled.and_then(|()| self.submit(test, &mut progress, false));
        self.gate = gate;
        let again = self.backend.take_observations()?.undefined?;
        outcome.err().filter(|_| again.kind == undefined.kind)
    }
}
