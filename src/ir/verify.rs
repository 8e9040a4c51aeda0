//! Checks the invariants that the passes rely on. Debug builds run it after each one.

use spirv::Op;

use super::{Block, Exit, InstFlags, Module, Node, Value};
use crate::base::{HashSet, Id};

/// The first broken invariant, with the text of its function.
pub fn verify(module: &Module) -> Result<(), String> {
    for (&id, function) in &module.functions {
        let Some(body) = &function.body else { continue };
        let defined = function.parameters.iter().chain(&function.locals).copied().collect();
        let mut verifier = Verifier { module, defined, result: function.result };
        let outcome = match body.exit {
            Exit::End(_) | Exit::Unreachable => verifier.block(body, Targets::default()),
            _ => Err("the body does not end the function".to_owned()),
        };
        outcome.map_err(|problem| format!("{problem}\n{}", module.function_text(id)))?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Targets {
    in_loop: bool,
    in_switch: bool,
}

struct Verifier<'a> {
    module: &'a Module,
    defined: HashSet<Value>,
    result: Value,
}

impl Verifier<'_> {
    fn block(&mut self, block: &Block, targets: Targets) -> Result<(), String> {
        for node in &block.nodes {
            match node {
                Node::Inst(value) => self.inst(*value)?,
                Node::Loop(looped) => {
                    self.defined.extend(&looped.phis);
                    self.block(&looped.body, Targets { in_loop: true, in_switch: false })?;
                    self.block(&looped.continuing, Targets::default())?;
                }
                _ => {
                    let in_switch = targets.in_switch || matches!(node, Node::Switch(_));
                    node.blocks().try_for_each(|inner| self.block(inner, Targets { in_switch, ..targets }))?;
                }
            }
            node.condition().into_iter().try_for_each(|condition| self.used(condition))?;
        }
        match block.exit {
            Exit::End(value) => self.inst(value),
            Exit::LeaveSwitch if !targets.in_switch => Err("an exit has no switch to leave".to_owned()),
            Exit::LeaveLoop | Exit::Continue if !targets.in_loop => Err("an exit has no loop".to_owned()),
            _ => Ok(()),
        }
    }

    fn inst(&mut self, value: Value) -> Result<(), String> {
        let module = self.module;
        module.id_operands(value).try_for_each(|operand| self.used(operand))?;
        let type_at = |index| module.id_at(value, index).map(|operand| module.type_of(operand));
        let well_typed = match module.op_of(value) {
            Op::Store => module
                .id_at(value, 0)
                .and_then(|to| module.pointer_parts(to))
                .is_none_or(|(_, pointee)| Some(pointee) == type_at(1) || module.has(pointee, InstFlags::RESOURCE)),
            Op::ReturnValue => type_at(0) == Some(self.result) || module.has(self.result, InstFlags::RESOURCE),
            Op::Phi => module.id_operands(value).all(|operand| module[operand].ty == module[value].ty),
            _ => true,
        };
        match (well_typed, self.defined.insert(value)) {
            (false, _) => Err(format!("%{} has an operand of the wrong type", value.index())),
            (_, false) => Err(format!("%{} stands in two places", value.index())),
            _ => Ok(()),
        }
    }

    fn used(&self, value: Value) -> Result<(), String> {
        if self.module.has(value, InstFlags::FLOATING) {
            self.module.id_operands(value).try_for_each(|operand| self.used(operand))
        } else if self.module.has(value, InstFlags::GLOBAL) || self.defined.contains(&value) {
            Ok(())
        } else {
            Err(format!("%{} is used before it is defined", value.index()))
        }
    }
}
