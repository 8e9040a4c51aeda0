//! Runs through a function as the device would, keeping what it knows of each variable. That promotes variables to
//! SSA, folds constants and branches, merges common subexpressions and unrolls loops, each helping the others.
//!
//! It takes code without phis. Only [`Promotion::Constants`] gives such code back.

mod flow;
mod loops;
mod slots;

use spirv::Op;

use self::slots::{Incoming, Slots};
use super::copy::{Copies, rebuild};
use super::{fold, variables};
use crate::base::{HashMap, IndexMap, IndexSet, limits};
use crate::ir::{Block, Builder, Effect, Exit, InstFlags, Node, Opcode, Operands, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Promotion {
    /// Variables that hold resources. Nothing is folded, so every operation of the source stays.
    Resources,
    /// None: variables stay in memory, and loads give way only to constants.
    Constants,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unrolling {
    Never,
    /// Loops that are marked to be unrolled.
    Requested,
    /// Every loop whose test becomes constant.
    All,
}

/// A loop or switch that is being rebuilt, with the ways out of it so far.
struct Target {
    leave: Exit,
    /// The slots' state where the construct starts.
    mark: slots::Mark,
    leaving: Vec<Incoming>,
    continuing: Vec<Incoming>,
    /// What `continue` has become in a loop.
    continue_as: Exit,
}

struct Simplifier<'a> {
    ir: &'a mut Builder,
    promotion: Promotion,
    unrolling: Unrolling,
    variables: &'a IndexSet<Value>,
    slots: Slots,
    copies: Copies,
    /// The slot and indices of each access chain into a promoted variable.
    chains: HashMap<Value, (usize, Values)>,
    /// The pure instructions that dominate this point.
    available: IndexMap<(Opcode, Value, InstFlags, Operands), Value>,
    targets: Vec<Target>,
    /// Unrolling stops when the module has this many values.
    value_limit: usize,
}

pub(super) fn run(ir: &mut Builder, promotion: Promotion, unrolling: Unrolling) {
    let variables = variables::promotable(ir, promotion == Promotion::Resources);
    let start = |&variable: &Value| {
        let (initializer, ty) = (ir.id_at(variable, 1), ir.pointee(variable));
        initializer.unwrap_or_else(|| ir.undefined(ty))
    };
    let slots = Slots::new(variables.iter().map(start).collect());
    let mut functions = std::mem::take(&mut ir.functions);
    let value_limit = ir.value_count() + limits::EXPANDED_INSTRUCTIONS;
    let (copies, chains, available, targets) = Default::default();
    let mut simplifier = Simplifier {
        ir,
        promotion,
        unrolling,
        variables: &variables,
        slots,
        copies,
        chains,
        available,
        targets,
        value_limit,
    };
    for function in functions.values_mut() {
        let mark = simplifier.slots.mark();
        function.body = function.body.take().map(|body| simplifier.nested(|this| this.walk(&body)));
        simplifier.slots.roll_back(mark);
        if promotion != Promotion::Constants {
            function.locals.retain(|local| !variables.contains(local));
        }
    }
    ir.functions = functions;
}

impl Simplifier<'_> {
    fn folds(&self) -> bool {
        self.promotion != Promotion::Resources
    }

    fn copy_of(&mut self, old: Value) -> Value {
        self.copies.get(self.ir, old)
    }

    /// Appends a block's content and takes its exit, unless that is `Next`.
    fn walk(&mut self, block: &Block) {
        self.walk_nodes(&block.nodes);
        self.take_exit(block.exit);
    }

    fn walk_nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                _ if !self.ir.is_reachable() => return,
                Node::Inst(value) => self.inst(*value),
                Node::If(branch) => self.branch(branch),
                Node::Loop(looped) => self.looped(looped),
                Node::Switch(switch) => self.switch(switch),
            }
        }
    }

    fn take_exit(&mut self, exit: Exit) {
        match exit {
            _ if !self.ir.is_reachable() => {}
            Exit::Next => {}
            Exit::End(end) => self.copies.append(self.ir, end),
            Exit::Continue => {
                let innermost = self.targets.iter().rfind(|target| target.leave == Exit::LeaveLoop);
                self.ir.exit(innermost.map_or(exit, |target| target.continue_as));
            }
            exit => self.ir.exit(exit),
        }
    }

    fn inst(&mut self, old: Value) {
        if self.access(old).is_some() {
            return;
        }
        let operands = self.copies.operands(self.ir, old);
        let folds = self.folds() && !self.ir.has(old, InstFlags::DECORATED);
        let new = if folds { self.folded(old, operands) } else { rebuild(self.ir, old, &operands) };
        self.copies.set(old, new);
    }

    fn folded(&mut self, old: Value, operands: Operands) -> Value {
        let inst = self.ir[old];
        self.ir.span = inst.span;
        self.ir.flags = inst.flags & InstFlags::DECORATIONS;
        let folded = fold::fold(self.ir, old, &operands);
        self.ir.flags = InstFlags::empty();
        match (folded, inst.ty) {
            (Some(folded), _) => folded,
            (None, Some(ty)) if self.promotion == Promotion::All && self.ir.effect(old) == Effect::Pure => {
                let entry = self.available.entry((inst.opcode, ty, inst.flags, operands.clone()));
                *entry.or_insert_with(|| rebuild(self.ir, old, &operands))
            }
            _ => rebuild(self.ir, old, &operands),
        }
    }

    /// The slot and indices that an old pointer names, if it leads into a promoted variable.
    fn path(&self, pointer: Value) -> Option<(usize, Values)> {
        self.variables
            .get_index_of(&pointer)
            .map(|slot| (slot, Values::new()))
            .or_else(|| self.chains.get(&pointer).cloned())
    }

    /// Carries out an access to a promoted variable. `None` if the instruction is to be copied.
    fn access(&mut self, old: Value) -> Option<()> {
        let op = Some(self.ir.op_of(old)).filter(|op| matches!(op, Op::AccessChain | Op::Load | Op::Store))?;
        let (slot, mut indices) = self.path(self.ir.id_at(old, 0)?)?;
        let rest: Values = self.ir.id_operands(old).skip(1).collect();
        let rest: Values = rest.into_iter().map(|operand| self.copy_of(operand)).collect();
        let (whole, stays) = (self.slots.get(slot), self.promotion == Promotion::Constants);
        self.ir.span = self.ir[old].span;
        match op {
            Op::AccessChain => {
                indices.extend(rest);
                self.chains.insert(old, (slot, indices));
            }
            Op::Load if stays && !(self.ir.is_constant(whole) && indices.iter().all(|&i| self.ir.is_constant(i))) => {
                return None;
            }
            Op::Load => {
                let part = indices.iter().fold(whole, |whole, &index| self.part(whole, index));
                self.copies.set(old, part);
                return Some(());
            }
            _ => {
                let new = match *rest.first()? {
                    value if stays && !(indices.is_empty() && self.ir.is_constant(value)) => self.unknown(slot),
                    value => self.replaced(whole, &indices, value),
                };
                self.slots.set(slot, new);
            }
        }
        (!stays).then_some(())
    }

    /// What a slot holds while its variable stays in memory and has no known value.
    fn unknown(&self, slot: usize) -> Value {
        self.variables[slot]
    }

    fn part(&mut self, whole: Value, index: Value) -> Value {
        match fold::constant_index(self.ir, whole, index) {
            Some(index) => fold::extract(self.ir, whole, index),
            None if self.ir.is_constant(index) => {
                let ty = self.ir.part_type(self.ir.type_of(whole), 0);
                self.ir.undefined(ty)
            }
            None => self.ir.extract_dynamic(whole, index),
        }
    }

    fn replaced(&mut self, whole: Value, indices: &[Value], value: Value) -> Value {
        let Some((&index, rest)) = indices.split_first() else { return value };
        let mut part = value;
        if !rest.is_empty() {
            let old = self.part(whole, index);
            part = self.replaced(old, rest, value);
        }
        match fold::constant_index(self.ir, whole, index) {
            Some(index) => fold::insert(self.ir, whole, index, part),
            None => {
                let ty = self.ir.type_of(whole);
                self.ir.op(Op::VectorInsertDynamic, ty, &[whole.into(), part.into(), index.into()])
            }
        }
    }
}
