//! Finds the loop phis that keep their first constant, though the loop seems to change them.
//!
//! This is the optimistic part of sparse conditional constant propagation: it assumes that each such phi is constant,
//! follows only the branches that are then taken, and withdraws the assumptions that fail until the rest hold together.
//! Simplification does the other part.

use super::evaluate::Evaluator;
use crate::ir::{Block, Builder, Loop, Node, Value};

/// A loop whose assumptions fail one after another is given up.
const ROUNDS: usize = 4;

/// Gives each such phi its constant on both edges. Says whether it found any.
pub(super) fn run(ir: &mut Builder) -> bool {
    let functions = std::mem::take(&mut ir.functions);
    let (mut evaluator, mut found) = (Evaluator::default(), false);
    for body in functions.values().filter_map(|function| function.body.as_ref()) {
        found |= block(ir, body, &mut evaluator);
    }
    ir.functions = functions;
    found
}

fn block(ir: &mut Builder, block: &Block, evaluator: &mut Evaluator) -> bool {
    let mut found = false;
    for node in block.constructs() {
        node.blocks().for_each(|inner| found |= self::block(ir, inner, evaluator));
        match node {
            Node::If(branch) => evaluator.add_branch(branch),
            Node::Loop(looped) => {
                for (phi, constant) in constant_phis(ir, looped, evaluator) {
                    ir.set_phi_inputs(phi, &[(looped.entry, constant), (looped.continuing.edge, constant)]);
                    found = true;
                }
            }
            _ => {}
        }
    }
    found
}

fn constant_phis(ir: &mut Builder, looped: &Loop, evaluator: &mut Evaluator) -> Vec<(Value, Value)> {
    let first = |&phi: &Value| Some((phi, ir.phi_input(phi, looped.entry).filter(|&first| ir.is_constant(first))?));
    let mut assumed = Vec::from_iter(looped.phis.iter().filter_map(first));
    for _ in 0..ROUNDS {
        evaluator.assume(&assumed);
        let count = assumed.len();
        assumed.retain(|&(phi, constant)| evaluator.input(ir, phi, looped.continuing.edge) == Some(constant));
        if assumed.len() == count {
            return assumed;
        }
    }
    Vec::new()
}
