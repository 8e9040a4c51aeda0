//! Looks up the definitions, names and decorations of a module that rspirv has read.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use spirv::Decoration;

/// An id, or a member of the structure with that id.
pub type Target = (u32, Option<u32>);

#[derive(Default)]
pub struct ModuleIndex<'a> {
    definitions: HashMap<u32, &'a Instruction>,
    decorations: HashMap<(Target, Decoration), Option<&'a Operand>>,
    names: HashMap<Target, &'a str>,
}

pub fn load(words: &[u32]) -> Result<Module, String> {
    rspirv::dr::load_words(words).map_err(|error| format!("rspirv cannot read the module: {error}"))
}

pub fn literal(operand: &Operand) -> Option<u32> {
    match *operand {
        Operand::LiteralBit32(value) => Some(value),
        Operand::BuiltIn(builtin) => Some(builtin as u32),
        _ => None,
    }
}

impl<'a> ModuleIndex<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut index = Self::default();
        index.definitions.extend(module.all_inst_iter().filter_map(|it| Some((it.result_id?, it))));
        for instruction in module.annotations.iter().chain(&module.debug_names) {
            let (target, rest) = match instruction.operands.as_slice() {
                [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..] => ((*id, Some(*member)), rest),
                [Operand::IdRef(id), rest @ ..] => ((*id, None), rest),
                _ => continue,
            };
            match rest {
                [Operand::Decoration(decoration), values @ ..] => {
                    _ = index.decorations.insert((target, *decoration), values.first())
                }
                [Operand::LiteralString(name)] => _ = index.names.insert(target, name),
                _ => {}
            }
        }
        index
    }

    pub fn get(&self, id: u32) -> Option<&'a Instruction> {
        self.definitions.get(&id).copied()
    }

    /// What an instruction's operand refers to.
    pub fn operand(&self, instruction: &Instruction, index: usize) -> Option<&'a Instruction> {
        self.get(instruction.operands.get(index)?.id_ref_any()?)
    }

    /// The decoration's first number, or 0 if it has none.
    pub fn decoration(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(target, decoration)).map(|value| value.and_then(literal).unwrap_or(0))
    }

    pub fn name(&self, target: Target) -> Option<&'a str> {
        self.names.get(&target).copied().filter(|name| !name.is_empty())
    }
}
