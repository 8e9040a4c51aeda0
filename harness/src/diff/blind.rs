//! Finds the outputs that a search has never been able to compare, since they were undefined whenever they were written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::inputs::Inputs;
use super::judge::Runs;
use super::outputs::{self, Member, Place};
use super::plan::Plan;
use crate::session::ReadBacks;

/// One place of an output, with a module that left it undefined and the inputs on which it did.
pub(super) struct BlindSpot {
    pub name: String,
    pub side: usize,
    pub inputs: Rc<Inputs>,
}

#[derive(Default)]
pub(super) struct BlindSpots {
    compared: BTreeSet<Member>,
    open: BTreeMap<Member, BlindSpot>,
}

impl BlindSpots {
    pub fn first(&self) -> Option<&BlindSpot> {
        self.open.values().next()
    }

    /// Takes in two runs that have ended. The value says whether they have cleared a blind spot.
    pub fn note(&mut self, plan: &Plan, inputs: &Rc<Inputs>, runs: &Runs, results: [&ReadBacks; 2]) -> bool {
        let (test, mut has_cleared) = (&runs.experiment.test, false);
        let written = results.map(|it| outputs::written(plan, test, it));
        for place in written[0].iter().filter(|&&place| runs.is_defined_at(place)) {
            let member = place.member(plan);
            has_cleared |= self.compared.insert(member) && self.open.remove(&member).is_some();
        }
        for (side, run) in runs.each.iter().enumerate() {
            let other = &runs.each[1 - side].trace;
            // What neither module sets has no value to compare.
            let matters = |place: &Place| {
                !place.is_unset(&run.trace)
                    || (!place.is_spoiled(other) && written[1 - side].binary_search(place).is_ok())
            };
            for place in outputs::spoiled(plan, test, &run.trace).filter(matters) {
                let member = place.member(plan);
                if !self.compared.contains(&member) {
                    let spot = || BlindSpot { name: place.name(plan, test), side, inputs: inputs.clone() };
                    self.open.entry(member).or_insert_with(spot);
                }
            }
        }
        has_cleared
    }
}
