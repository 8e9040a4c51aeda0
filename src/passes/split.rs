//! Splits a variable of a structure into one for each member, where some member must stay in memory. The others can
//! then be promoted.

use spirv::{Op, StorageClass};

use super::Scope;
use super::composites::{self, LeafCounts};
use super::notes;
use super::promote::variables::{Access, Variables};
use super::substitution::Substitution;
use crate::base::{HashMap, limits};
use crate::ir::debug::Storage;
use crate::ir::{Block, Builder, InstFlags, Node, Note, Value, Values};

struct Splitter<'a> {
    ir: &'a mut Builder,
    /// Each variable to split, with those that stand for its members once they are needed.
    members: HashMap<Value, Option<Values>>,
    substitution: Substitution,
    /// Each load or store of a whole structure costs one for each member.
    budget: usize,
}

/// Says whether it split any variable.
pub(super) fn run(ir: &mut Builder, variables: &Variables, scope: Scope) -> bool {
    let (mut members, mut leaves) = (HashMap::default(), LeafCounts::default());
    for (_, variable) in variables.all.iter().filter(|(_, variable)| variable.access == Access::Indexed) {
        let (ty, has_initializer) = (ir.pointee(variable.pointer), ir.id_at(variable.pointer, 1).is_some());
        let is_small = ir.has(ty, InstFlags::RESOURCE) || leaves.is_divisible(ir, ty);
        if ir.op_of(ty) == Op::TypeStruct && scope.has_type(ir, ty) && is_small && !has_initializer {
            members.insert(variable.pointer, None);
        }
    }
    if members.is_empty() {
        return false;
    }
    let mut functions = std::mem::take(&mut ir.functions);
    let mut splitter =
        Splitter { ir, members, substitution: Substitution::default(), budget: limits::EXPANDED_INSTRUCTIONS };
    for function in functions.values_mut() {
        function.body.iter_mut().for_each(|body| splitter.block(body));
        function.locals.append(&mut splitter.ir.locals);
        function.locals.retain(|local| !splitter.members.contains_key(local));
    }
    let members = splitter.members;
    ir.functions = functions;
    notes::replace_all(ir, |_, note, nodes| note_members(note, &members, nodes));
    true
}

/// Tells a debugger where each member of a split variable is.
fn note_members(note: Note, members: &HashMap<Value, Option<Values>>, nodes: &mut Vec<Node>) {
    let Some(own) = note.value().and_then(|variable| members.get(&variable)) else { return nodes.push(note.into()) };
    for (index, &member) in (0..).zip(own.iter().flatten()) {
        note_members(note.part(index, Storage::Memory(member)), members, nodes);
    }
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = self.ir.open();
        for mut node in self.ir.take_nodes(block) {
            if let Node::Inst(inst) = node
                && (self.inst(inst).is_some() || !self.substitution.update(self.ir, inst))
            {
                continue;
            }
            node.blocks_mut().for_each(|inner| self.block(inner));
            self.substitution.update_node(self.ir, &mut node);
            self.ir.append(node);
        }
        self.substitution.update_exit(self.ir, block.exit);
        block.nodes = self.ir.close_nodes(outer);
    }

    /// Replaces an access to a split variable. `None` for any other instruction.
    fn inst(&mut self, old: Value) -> Option<()> {
        let pointer = self.substitution.get(self.ir, self.ir.id_at(old, 0)?);
        self.members.get(&pointer)?;
        let rest: Values = self.substitution.operands(self.ir, old)[1..].iter().filter_map(|it| it.id()).collect();
        self.ir.locate_as(old);
        let new = match self.ir.op_of(old) {
            Op::AccessChain => self.access(pointer, &rest),
            Op::Load => self.load(pointer),
            _ => return rest.first().map(|&value| self.store(pointer, value)),
        };
        self.substitution.set(old, new);
        Some(())
    }

    /// The variables that stand for a split one. Those of them that are structures are split too.
    fn members(&mut self, variable: Value) -> Option<&Values> {
        if self.members.get(&variable)?.is_none() {
            let types: Values = self.ir.id_operands(self.ir.pointee(variable)).collect();
            let declare = |ty| {
                let member = match self.ir.has(variable, InstFlags::GLOBAL) {
                    true => self.ir.global_variable(StorageClass::Private as u32, ty, None),
                    false => self.ir.local(ty),
                };
                self.ir.allow_aliasing(member);
                self.members.extend((self.ir.op_of(ty) == Op::TypeStruct).then_some((member, None)));
                member
            };
            let members = types.into_iter().map(declare).collect();
            self.members.insert(variable, Some(members));
        }
        self.members[&variable].as_ref()
    }

    fn access(&mut self, mut pointer: Value, mut indices: &[Value]) -> Value {
        while let Some((&index, rest)) = indices.split_first()
            && let Some(index) = self.ir.constant_u32(index)
            && let Some(&member) = self.members(pointer).and_then(|members| members.get(index as usize))
        {
            (pointer, indices) = (member, rest);
        }
        self.ir.access(pointer, indices)
    }

    /// Whether a whole structure may be taken apart. Only one with resources can be too large. It is then left
    /// undefined, and reported as unassigned.
    fn spend(&mut self, pointer: Value) -> bool {
        self.budget = self.budget.saturating_sub(4);
        self.budget > 0 || !self.ir.has(self.ir.pointee(pointer), InstFlags::RESOURCE)
    }

    fn load(&mut self, pointer: Value) -> Value {
        let ty = self.ir.pointee(pointer);
        match self.members(pointer).cloned() {
            None => self.ir.load(pointer),
            Some(members) if self.spend(pointer) => {
                let parts: Values = members.into_iter().map(|member| self.load(member)).collect();
                self.ir.construct(ty, &parts)
            }
            Some(_) => self.ir.undefined(ty),
        }
    }

    fn store(&mut self, pointer: Value, value: Value) {
        let Some(members) = self.members(pointer).cloned() else { return self.ir.store(pointer, value) };
        if self.spend(pointer) {
            for (index, member) in (0..).zip(members) {
                let part = composites::extract(self.ir, value, index);
                self.store(member, part);
            }
        }
    }
}
