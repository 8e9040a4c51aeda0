//! Makes the phis of promoted variables. A structure or array gets one for each part that differs.

use smallvec::SmallVec;
use spirv::Op;

use super::Promoter;
use super::slots::Way;
use super::variables::Slot;
use crate::base::HashMap;
use crate::ir::{Block, Edge, InstFlags, Loop, Node, PhiInputs, Value, Values};
use crate::passes::composites::{self, Part};

/// A variable that a loop changes, with the first value and the phi of each of its parts.
pub(super) struct Carried {
    slot: Slot,
    firsts: Values,
    phis: Values,
}

impl Promoter<'_> {
    /// Appends the phis for a place that the given ways lead to.
    pub(super) fn join(&mut self, ways: &[Way]) {
        let differences = self.slots.differences(ways, |slot| self.is_live(slot) || self.is_declared(slot));
        let (outer, mut phis) = (self.ir.open(), Vec::new());
        for (slot, inputs) in differences {
            let old = self.slots.get(slot);
            if self.is_live(slot) {
                let merged = self.merge(inputs, self.precision(slot), &mut phis);
                self.slots.set(slot, merged);
                self.note_join(slot, old, Some(merged));
            } else {
                self.note_join(slot, old, Some(inputs[0].1).filter(|&first| inputs.iter().all(|it| it.1 == first)));
            }
        }
        let composites = self.ir.close_nodes(outer);
        phis.into_iter().map(Node::Inst).chain(composites).for_each(|node| self.ir.append(node));
    }

    fn is_live(&self, slot: Slot) -> bool {
        self.variables.all[slot].last >= self.clock
    }

    fn precision(&self, slot: Slot) -> InstFlags {
        self.ir[self.variables.all[slot].pointer].flags & InstFlags::RELAXED
    }

    fn merge(&mut self, mut inputs: PhiInputs, flags: InstFlags, phis: &mut Vec<Value>) -> Value {
        inputs.iter_mut().for_each(|input| input.1 = self.substitution.get(self.ir, input.1));
        if let Some(only) = self.ir.only_input(&inputs) {
            return only;
        }
        let ty = self.ir.type_of(inputs[0].1);
        let is_apart = |&(_, input): &_| matches!(self.ir.op_of(input), Op::CompositeConstruct | Op::CompositeInsert);
        if (self.ir.has(ty, InstFlags::RESOURCE) || inputs.iter().any(is_apart))
            && self.leaves.is_divisible(self.ir, ty)
        {
            let count = self.ir.part_count(ty).unwrap_or(0);
            let parts: Values = (0..count).map(|index| self.merge_part(&inputs, index, flags, phis)).collect();
            return self.ir.construct(ty, &parts);
        }
        *phis.push_mut(self.ir.create_phi(ty, &inputs, flags))
    }

    fn merge_part(&mut self, inputs: &PhiInputs, index: u32, flags: InstFlags, phis: &mut Vec<Value>) -> Value {
        let mut parts = SmallVec::<[Part; 4]>::new();
        inputs.iter().for_each(|&(_, whole)| parts.push(composites::trace(self.ir, whole, index)));
        if parts.iter().all(|&part| part == parts[0]) {
            return parts[0].value(self.ir);
        }
        let on_edge = |(&(edge, _), part): (&(Edge, Value), Part)| {
            let outer = self.ir.open();
            let value = part.value(self.ir);
            let extraction = self.ir.close_nodes(outer);
            if !extraction.is_empty() {
                self.edge_code.entry(edge).or_default().extend(extraction);
            }
            (edge, value)
        };
        let inputs = inputs.iter().zip(parts).map(on_edge).collect();
        self.merge(inputs, flags, phis)
    }

    /// Before a loop, makes the phis for a variable that it changes.
    pub(super) fn carry(&mut self, slot: Slot) -> Carried {
        let (mut firsts, flags) = (Values::new(), self.precision(slot));
        self.take_apart(self.slots.get(slot), &mut firsts);
        let phis = firsts.iter().map(|&first| self.ir.create_phi(self.ir.type_of(first), &[], flags)).collect();
        Carried { slot, firsts, phis }
    }

    /// At the start of the loop's body, gives the variable the value of its phis.
    pub(super) fn begin_iteration(&mut self, carried: &Carried) {
        let old = self.slots.get(carried.slot);
        let value = self.put_together(self.ir.type_of(old), &mut carried.phis.iter());
        self.slots.set(carried.slot, value);
        self.note_join(carried.slot, old, Some(value));
    }

    /// At the end of the continuing block, completes the phis, and gives the loop those that it needs.
    pub(super) fn end_iteration(&mut self, carried: &Carried, looped: &mut Loop) {
        let mut lasts = Values::new();
        self.take_apart(self.slots.get(carried.slot), &mut lasts);
        for ((&phi, &first), last) in carried.phis.iter().zip(&carried.firsts).zip(lasts) {
            let last = self.substitution.get(self.ir, last);
            if last == phi || last == first {
                self.substitution.set(phi, first);
                self.has_stale_uses = true;
            } else {
                self.ir.set_phi_inputs(phi, &[(looped.entry, first), (looped.continuing.edge, last)]);
                looped.phis.push(phi);
            }
        }
    }

    fn take_apart(&mut self, value: Value, leaves: &mut Values) {
        let (value, ty) = (self.substitution.get(self.ir, value), self.ir.type_of(value));
        if !self.leaves.is_divisible(self.ir, ty) {
            return leaves.push(value);
        }
        for index in 0..self.ir.part_count(ty).unwrap_or(0) {
            let part = composites::extract(self.ir, value, index);
            self.take_apart(part, leaves);
        }
    }

    fn put_together(&mut self, ty: Value, leaves: &mut std::slice::Iter<Value>) -> Value {
        if !self.leaves.is_divisible(self.ir, ty) {
            return *leaves.next().expect("a value was taken apart by its type");
        }
        let count = self.ir.part_count(ty).unwrap_or(0);
        let parts: Values = (0..count).map(|index| self.put_together(self.ir.part_type(ty, index), leaves)).collect();
        self.ir.construct(ty, &parts)
    }
}

/// Puts the code for each edge where control is about to take that edge.
pub(super) fn insert_on_edges(block: &mut Block, code: &mut HashMap<Edge, Vec<Node>>) {
    let room = Vec::with_capacity(block.nodes.len());
    for mut node in std::mem::replace(&mut block.nodes, room) {
        if let Node::Switch(switch) = &node {
            block.nodes.extend(code.remove(&switch.entry).into_iter().flatten());
        }
        node.blocks_mut().for_each(|inner| insert_on_edges(inner, code));
        block.nodes.push(node);
    }
    block.nodes.extend(code.remove(&block.edge).into_iter().flatten());
}
