//! Finds how often a loop runs, by computing its tests for one iteration after another.

use crate::ir::{Builder, Exit, Loop, Node, Value};
use crate::passes::evaluate::Evaluator;

pub(super) struct Trips {
    /// The iterations that begin. The last may do no more than fail the loop's test.
    pub count: usize,
    /// The phis that are constant in each iteration.
    pub counters: Vec<Value>,
}

/// `None` if the count is not known, or is above `most`.
pub(super) fn find(ir: &mut Builder, looped: &Loop, most: usize) -> Option<Trips> {
    let (tests, mut evaluator) = (tests(looped), Evaluator::default());
    let (mut edge, mut counters) = (looped.entry, looped.phis.clone());
    for count in 1..=most {
        let constants = Vec::from_iter(counters.iter().filter_map(|&phi| Some((phi, evaluator.input(ir, phi, edge)?))));
        evaluator.assume(&constants);
        (edge, counters) = (looped.continuing.edge, constants.iter().map(|counter| counter.0).collect());
        let leaves = |&(condition, truth): &(Value, bool)| Some(evaluator.truth(ir, condition)? == truth);
        if tests.iter().filter_map(leaves).reduce(|a, b| a || b)? {
            return Some(Trips { count, counters });
        }
    }
    None
}

/// Each condition that every iteration comes to unless it has left, with the value for which it leaves.
fn tests(looped: &Loop) -> Vec<(Value, bool)> {
    let mut tests = Vec::from_iter(looped.repeat_if.map(|condition| (condition, false)));
    for node in looped.body.nodes.iter().take_while(|node| !node.takes(Exit::Continue)) {
        if let Node::If(branch) = node {
            let sides = [(&branch.accept, true), (&branch.reject, false)].into_iter();
            tests.extend(sides.filter(|side| side.0.exit == Exit::LeaveLoop).map(|side| (branch.condition, side.1)));
        }
    }
    tests
}
