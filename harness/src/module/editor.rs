//! Makes a changed copy of a module. What it does not touch stays word for word.

use std::collections::HashMap;

use spirv::Op;

use super::{HEADER_WORDS, Id, Instruction, Module};

const BOUND: usize = 3;

pub struct Editor {
    header: Vec<u32>,
    /// Capabilities, entry points, execution modes and debug names.
    pub preamble: Vec<Instruction>,
    pub annotations: Vec<Instruction>,
    /// Types, constants and variables.
    pub globals: Vec<Instruction>,
    pub code: Vec<Instruction>,
    /// Types and constants by all but their id.
    known: HashMap<(Op, Option<Id>, Vec<u32>), Id>,
}

impl Editor {
    pub fn new(module: &Module) -> Editor {
        let mut preamble = module.instructions.clone();
        let mut split = |begins: fn(Op) -> bool| {
            let start = preamble.iter().position(|instruction| begins(instruction.op()));
            preamble.split_off(start.unwrap_or(preamble.len()))
        };
        let code = split(|op| op == Op::Function);
        let globals = split(|op| op.is_type() || matches!(op, Op::TypeForwardPointer | Op::Line | Op::NoLine));
        let annotations = split(Op::is_annotation);
        let key = |it: &Instruction| Some(((it.op(), it.result_type, it.operands.clone()), it.result?));
        let known = globals.iter().filter_map(key).collect();
        Editor { header: module.words[..HEADER_WORDS].to_vec(), preamble, annotations, globals, code, known }
    }

    fn id(&mut self) -> Id {
        let id = self.header[BOUND];
        self.header[BOUND] = id.saturating_add(1);
        id
    }

    /// A type or constant, which is added unless the module has it.
    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = (op, ty, operands.to_vec());
        let id = self.known.get(&key).copied().unwrap_or_else(|| self.declare(op, ty, operands));
        *self.known.entry(key).or_insert(id)
    }

    /// Adds a type, constant or variable with an id of its own.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    pub fn annotate(&mut self, op: Op, operands: &[u32]) {
        self.annotations.push(Instruction::new(op, None, None, operands));
    }

    /// Adds an instruction with a result to the end of the code.
    pub fn value(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    /// Adds an instruction without a result to the end of the code.
    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        self.code.push(Instruction::new(op, None, None, operands));
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = self.header.clone();
        let sections = [&self.preamble, &self.annotations, &self.globals, &self.code];
        sections.into_iter().flatten().for_each(|instruction| instruction.encode(&mut words));
        words
    }
}
