//! Computes the values of one iteration of a loop, given constants for some of its phis.

use spirv::Op;

use super::composites::{self, Part};
use super::simplify::constants;
use crate::base::HashMap;
use crate::ir::{Builder, Edge, Effect, Exit, If, Operand, Operands, Value};

/// The height of the expressions that are computed.
const MAX_DEPTH: usize = 16;
/// The values that are looked at under one set of assumptions, which bounds the work for each loop.
const MAX_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct Evaluator {
    /// `None` for a value that is not a constant.
    known: HashMap<Value, Option<Value>>,
    /// For each edge from a side of a branch to its merge, the condition and the truth for which it is taken.
    conditions: HashMap<Edge, (Value, bool)>,
}

impl Evaluator {
    /// Lets the phis after this branch pass over a side that is not taken.
    pub fn add_branch(&mut self, branch: &If) {
        for (side, truth) in [(&branch.accept, true), (&branch.reject, false)] {
            self.conditions.extend((side.exit == Exit::Next).then_some((side.edge, (branch.condition, truth))));
        }
    }

    /// Starts anew, with a constant for each of these phis.
    pub fn assume(&mut self, phis: &[(Value, Value)]) {
        self.known = phis.iter().map(|&(phi, constant)| (phi, Some(constant))).collect();
    }

    pub fn input(&mut self, ir: &mut Builder, phi: Value, edge: Edge) -> Option<Value> {
        self.value(ir, ir.phi_input(phi, edge)?, 0)
    }

    pub fn truth(&mut self, ir: &mut Builder, condition: Value) -> Option<bool> {
        self.truth_at(ir, condition, 0)
    }

    fn truth_at(&mut self, ir: &mut Builder, condition: Value, depth: usize) -> Option<bool> {
        let constant = self.value(ir, condition, depth)?;
        Some(ir.constant_bits(constant)? != 0)
    }

    fn value(&mut self, ir: &mut Builder, value: Value, depth: usize) -> Option<Value> {
        if ir.is_constant(value) {
            return Some(value);
        }
        if let Some(&result) = self.known.get(&value) {
            return result;
        }
        (depth < MAX_DEPTH && (depth < 4 || self.known.len() < MAX_VALUES)).then_some(())?;
        let result = match ir.op_of(value) {
            Op::Phi => self.merge(ir, value, depth + 1),
            _ if ir.effect(value) == Effect::Pure => self.compute(ir, value, depth + 1),
            _ => None,
        };
        self.known.insert(value, result);
        result
    }

    fn merge(&mut self, ir: &mut Builder, phi: Value, depth: usize) -> Option<Value> {
        let mut result = None;
        for (edge, input) in Vec::from_iter(ir.phi_inputs(phi).take(2)) {
            let (condition, truth) = *self.conditions.get(&edge)?;
            if self.truth_at(ir, condition, depth) != Some(!truth) {
                let constant = self.value(ir, input, depth)?;
                (*result.get_or_insert(constant) == constant).then_some(())?;
            }
        }
        result
    }

    fn compute(&mut self, ir: &mut Builder, inst: Value, depth: usize) -> Option<Value> {
        let (op, mut operands) = (ir.op_of(inst), Operands::from_slice(ir.operands(inst)));
        if let (Op::Select, &[Operand::Id(condition), Operand::Id(accept), Operand::Id(reject)]) = (op, &operands[..])
            && let Some(truth) = self.truth_at(ir, condition, depth)
        {
            return self.value(ir, if truth { accept } else { reject }, depth);
        }
        for operand in operands.iter_mut().skip(usize::from(op == Op::ExtInst)) {
            if let Operand::Id(value) = operand {
                *value = self.value(ir, *value, depth)?;
            }
        }
        match (op, &operands[..]) {
            (Op::CompositeExtract, &[Operand::Id(whole), Operand::Literal(index)]) => {
                if let Part::Known(part) = composites::trace(ir, whole, index) { Some(part) } else { None }
            }
            _ => constants::evaluate(ir, inst, &operands),
        }
    }
}
