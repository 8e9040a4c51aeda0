//! Functions, the order of their blocks, and the edges between them.

use std::collections::{HashMap, HashSet};

use spirv::Op as Opcode;

use super::{Decoded, Decoder};
use crate::backend::reference::code::{Arm, Branch, Edge, Op, Slots};
use crate::backend::reference::value::Slot;
use crate::module::{Id, Instruction};

#[derive(Clone)]
struct Signature {
    id: Id,
    parameters: Vec<Slots>,
    result: Slots,
}

#[derive(Default)]
pub struct Functions {
    /// In the order of the code's functions.
    signatures: Vec<Signature>,
    indices: HashMap<Id, usize>,
    /// Where each edge leaves the value of a phi. The phi copies it, so that phis may swap values.
    incoming: HashMap<Id, Slots>,
}

/// The blocks of the function at hand.
struct Body<'a> {
    /// Each without its label.
    blocks: HashMap<Id, &'a [Instruction]>,
    /// For those that can be reached, the index into the code's blocks.
    numbers: HashMap<Id, usize>,
    result: Slots,
}

impl<'a> Decoder<'a> {
    /// Calls the entry point, and decodes it with all that it calls.
    pub(super) fn functions(&mut self, entry: Id) -> Decoded<()> {
        let index = self.function_index(entry)?;
        self.push(Op::Call(index));
        self.push(Op::Return);
        while let Some(signature) = self.functions.signatures.get(self.code.functions.len()).cloned() {
            self.code.functions.push(self.code.steps.len());
            self.function(signature)?;
        }
        Ok(())
    }

    fn function_index(&mut self, id: Id) -> Decoded<usize> {
        if let Some(&index) = self.functions.indices.get(&id) {
            return Ok(index);
        }
        let instructions = self.module.function(id).ok_or_else(|| self.invalid())?;
        let mut parameters = Vec::new();
        for parameter in instructions.iter().filter(|it| it.op() == Opcode::FunctionParameter) {
            let slots: Slots = self.allocate_for(parameter.result_type.unwrap_or(0))?.into();
            self.values.insert(parameter.result.unwrap_or(0), slots.clone());
            parameters.push(slots);
        }
        let (result, index) = (self.allocate_for(self.module.type_of(id))?.into(), self.functions.signatures.len());
        self.functions.signatures.push(Signature { id, parameters, result });
        self.functions.indices.insert(id, index);
        Ok(index)
    }

    pub(super) fn call(&mut self) -> Decoded {
        let index = self.function_index(self.word(0)?)?;
        let Signature { parameters, result, .. } = self.functions.signatures[index].clone();
        for (at, parameter) in (1..).zip(&parameters) {
            let argument = self.operand(at)?;
            self.copy(parameter, argument)?;
        }
        self.push(Op::Call(index));
        let own = self.allocate_for(self.ty)?;
        self.copy(&own, result).map(|()| own)
    }

    pub(super) fn phi(&mut self) -> Decoded {
        let (incoming, own) = (self.incoming(self.id)?, self.allocate_for(self.ty)?);
        self.copy(&own, incoming).map(|()| own)
    }

    fn incoming(&mut self, phi: Id) -> Decoded<Slots> {
        if !self.functions.incoming.contains_key(&phi) {
            let slots = self.allocate_for(self.module.type_of(phi))?;
            self.functions.incoming.insert(phi, slots.into());
        }
        Ok(self.functions.incoming[&phi].clone())
    }

    fn function(&mut self, signature: Signature) -> Decoded<()> {
        let instructions = self.module.function(signature.id).unwrap_or_default();
        let chunks = instructions.chunk_by(|_, next| next.op() != Opcode::Label).skip(1);
        let labelled: Vec<_> =
            chunks.map(|block| (block[0].result.unwrap_or(0), without_markers(&block[1..]))).collect();
        let &(entry, _) = labelled.first().ok_or_else(|| self.invalid())?;
        let blocks: HashMap<_, _> = labelled.into_iter().collect();
        let reached: HashSet<_> = self.postorder(&blocks, entry, false).into_iter().collect();
        let order: Vec<_> =
            self.postorder(&blocks, entry, true).into_iter().rev().filter(|it| reached.contains(it)).collect();
        let numbers = order.iter().copied().zip(self.code.blocks.len()..).collect();
        let body = Body { blocks, numbers, result: signature.result };
        for label in order {
            let block = body.blocks[&label];
            let (last, rest) = block.split_last().ok_or_else(|| self.invalid())?;
            self.code.blocks.push(self.code.steps.len());
            self.push(Op::Block(block.iter().filter(|it| self.counts(it)).count() as u32));
            rest.iter().try_for_each(|instruction| self.instruction(instruction))?;
            self.terminator(last, label, &body)?;
        }
        Ok(())
    }

    /// Debug information and the declarations of structure do no work.
    fn counts(&self, instruction: &Instruction) -> bool {
        let is_void = |ty| self.module.definition(ty).is_some_and(|it| it.op() == Opcode::TypeVoid);
        match instruction.op() {
            Opcode::Line | Opcode::NoLine | Opcode::SelectionMerge | Opcode::LoopMerge | Opcode::Variable => false,
            Opcode::ExtInst => !instruction.result_type.is_some_and(is_void),
            _ => true,
        }
    }

    /// Visiting a header's merge block and continue target first puts them after its construct in the reverse order.
    fn postorder(&self, blocks: &HashMap<Id, &[Instruction]>, entry: Id, with_merges: bool) -> Vec<Id> {
        let successors = |label: Id| {
            let block = blocks[&label];
            let mut all = block.last().map_or(Vec::new(), |last| self.targets(last));
            all.extend(merge_of(block).filter(|_| with_merges).into_iter().flat_map(|it| it.ids().into_iter().rev()));
            all
        };
        let (mut order, mut seen, mut stack) = (Vec::new(), HashSet::from([entry]), vec![(entry, successors(entry))]);
        while let Some((label, pending)) = stack.last_mut() {
            match pending.pop() {
                Some(next) if blocks.contains_key(&next) && seen.insert(next) => stack.push((next, successors(next))),
                Some(_) => {}
                None => {
                    order.push(*label);
                    stack.pop();
                }
            }
        }
        order
    }

    fn targets(&self, last: &Instruction) -> Vec<Id> {
        match last.parts() {
            (Opcode::Branch, &[target]) => vec![target],
            (Opcode::BranchConditional, &[_, if_true, if_false, ..]) => vec![if_true, if_false],
            (Opcode::Switch, &[_, default, ..]) => {
                [default].into_iter().chain(self.module.cases(last).map(|it| it.1)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn terminator(&mut self, last: &'a Instruction, label: Id, body: &Body<'a>) -> Decoded<()> {
        self.enter(last);
        let op = match last.parts() {
            (Opcode::Branch, &[target]) => Op::Jump(self.edge(label, target, body)?),
            (Opcode::BranchConditional, &[_, if_true, if_false, ..]) => {
                self.branch(if_true, vec![(0, if_false)], label, body)?
            }
            (Opcode::Switch, &[_, default, ..]) => {
                self.branch(default, self.module.cases(last).collect(), label, body)?
            }
            (Opcode::Return, _) => Op::Return,
            (Opcode::ReturnValue, _) => {
                let value = self.operand(0)?;
                self.copy(&body.result, value)?;
                Op::Return
            }
            (Opcode::Kill | Opcode::TerminateInvocation, _) => Op::Kill,
            (Opcode::Unreachable, _) => Op::Unreachable,
            _ => return Err(super::unsupported(format_args!("Op{} at the end of a block", last.name()))),
        };
        self.push(op);
        Ok(())
    }

    fn branch(&mut self, default: Id, targets: Vec<(u64, Id)>, from: Id, body: &Body<'a>) -> Decoded<Op> {
        let (mut arms, mut places) = (Vec::new(), HashMap::new());
        for label in [default].into_iter().chain(targets.iter().map(|case| case.1)) {
            if *places.entry(label).or_insert(arms.len()) == arms.len() {
                arms.push(Arm { edge: self.edge(from, label, body)?, label, taken: 0.into() });
            }
        }
        let mut cases: Vec<_> = targets.into_iter().map(|(value, label)| (value, places[&label])).collect();
        cases.sort_unstable();
        let selector = self.scalar(0)?;
        self.watch_cases(selector, cases.iter().map(|case| case.0));
        Ok(Op::Branch(Box::new(Branch { selector, cases, arms })))
    }

    fn edge(&mut self, from: Id, to: Id, body: &Body<'a>) -> Decoded<Edge> {
        let (&block, mut copies) = (body.numbers.get(&to).ok_or_else(|| self.invalid())?, Vec::<(Slot, Slot)>::new());
        let target = body.blocks[&to];
        let heads = target
            .iter()
            .take_while(|it| matches!(it.op(), Opcode::Phi | Opcode::Line | Opcode::NoLine | Opcode::ExtInst));
        for phi in heads.filter(|it| it.op() == Opcode::Phi) {
            let pair = phi.operands.as_chunks().0.iter().find(|[_, parent]| *parent == from);
            let value = self.value(pair.ok_or_else(|| self.invalid())?[0])?;
            copies.extend(self.incoming(phi.result.unwrap_or(0))?.iter().copied().zip(value.iter().copied()));
        }
        let header = merge_of(target).map_or(self.site, |merge| self.site_of(merge));
        Ok(Edge { block, copies: copies.into(), repeats: (block <= body.numbers[&from]).then_some(header) })
    }
}

/// Line markers may follow the instruction that ends a block.
fn without_markers(block: &[Instruction]) -> &[Instruction] {
    let last = block.iter().rposition(|it| !matches!(it.op(), Opcode::Line | Opcode::NoLine | Opcode::ExtInst));
    &block[..last.map_or(0, |last| last + 1)]
}

fn merge_of(block: &[Instruction]) -> Option<&Instruction> {
    block.iter().rev().take(3).find(|it| matches!(it.op(), Opcode::LoopMerge | Opcode::SelectionMerge))
}
