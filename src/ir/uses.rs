//! Counts the uses of each value in a part of a function.

use super::{Block, Exit, InstFlags, Loop, Module, Node, Value};
use crate::base::HashMap;

/// A use of a floating value counts as a use of what it floats on.
#[derive(Default)]
pub struct Uses(HashMap<Value, u32>);

impl Uses {
    pub fn in_block(module: &Module, block: &Block) -> Uses {
        let mut uses = Uses::default();
        uses.add_block(module, block);
        uses
    }

    pub fn in_loop(module: &Module, looped: &Loop) -> Uses {
        let mut uses = Uses::in_block(module, &looped.body);
        uses.add_block(module, &looped.continuing);
        looped.phis.iter().for_each(|&phi| uses.add_operands(module, phi));
        looped.repeat_if.into_iter().for_each(|condition| uses.add(module, condition));
        uses
    }

    pub fn count(&self, value: Value) -> u32 {
        self.0.get(&value).copied().unwrap_or(0)
    }

    pub fn add_operands(&mut self, module: &Module, inst: Value) {
        module.id_operands(inst).for_each(|operand| self.add(module, operand));
    }

    fn add(&mut self, module: &Module, value: Value) {
        if module.has(value, InstFlags::FLOATING) {
            self.add_operands(module, value);
        } else if !module.has(value, InstFlags::GLOBAL) {
            *self.0.entry(value).or_default() += 1;
        }
    }

    fn add_block(&mut self, module: &Module, block: &Block) {
        for node in &block.nodes {
            match node {
                Node::Inst(inst) => self.add_operands(module, *inst),
                Node::Loop(looped) => looped.phis.iter().for_each(|&phi| self.add_operands(module, phi)),
                _ => {}
            }
            node.condition().into_iter().for_each(|condition| self.add(module, condition));
            node.blocks().for_each(|inner| self.add_block(module, inner));
        }
        if let Exit::End(end) = block.exit {
            self.add_operands(module, end);
        }
    }
}
