//! Loops: their phis, and unrolling.

use spirv::{LoopControl, Op};

use super::{Promotion, Simplifier, Unrolling};
use crate::base::{IndexSet, limits};
use crate::ir::{Block, Edge, Exit, InstFlags, Loop, Node, Value};

impl Simplifier<'_> {
    pub(super) fn looped(&mut self, looped: &Loop) {
        if looped.continuing.exit == Exit::Unreachable {
            self.breakable(Exit::LeaveLoop, |this| this.walk(&looped.body));
        } else if !(self.should_unroll(looped) && self.unroll(looped)) {
            self.keep_loop(looped);
        }
    }

    fn keep_loop(&mut self, looped: &Loop) {
        let (mark, entry) = (self.push_target(Exit::LeaveLoop), self.ir.new_edge());
        let carried: Vec<_> = self.stored_slots(looped).into_iter().map(|slot| self.carry(slot)).collect();
        let body = self.nested(|this| this.walk(&looped.body));
        let mut ways = self.targets.last_mut().map(|target| std::mem::take(&mut target.continuing)).unwrap_or_default();
        ways.extend(self.onward(&body, mark));
        let mut repeat_if = None;
        let continuing = self.nested(|this| {
            this.join(mark, &ways);
            this.take_exit(if ways.is_empty() { Exit::Unreachable } else { Exit::Next });
            this.walk(&looped.continuing);
            repeat_if = looped.repeat_if.filter(|_| this.ir.is_reachable()).map(|condition| this.copy_of(condition));
        });
        let back = (continuing.exit == Exit::Next).then_some(continuing.edge);
        let phis = carried.into_iter().filter_map(|carried| self.close_phi(carried, entry, back)).collect();
        let mut ways = self.pop_target();
        ways.extend(self.onward(&continuing, mark).filter(|_| repeat_if.is_some()));
        let control_parameters = looped.control_parameters.clone();
        self.ir.push(Node::Loop(Box::new(Loop {
            entry,
            phis,
            body,
            continuing,
            repeat_if,
            control_parameters,
            ..*looped
        })));
        self.join(mark, &ways);
    }

    fn stored_slots(&self, looped: &Loop) -> IndexSet<usize> {
        let mut slots = IndexSet::default();
        for block in [&looped.body, &looped.continuing] {
            block.each_inst(&mut |value| {
                if let (Op::Store, Some(pointer)) = (self.ir.op_of(value), self.ir.id_at(value, 0)) {
                    slots.extend(self.variables.get_index_of(&self.ir.root(pointer)));
                }
            });
        }
        slots
    }

    /// Gives a slot that the loop changes a phi, and returns the slot, its first value and that phi.
    fn carry(&mut self, slot: usize) -> (usize, Value, Value) {
        let (first, ty) = (self.slots.get(slot), self.ir.pointee(self.variables[slot]));
        let phi = match self.promotion {
            Promotion::Constants => self.unknown(slot),
            _ if self.ir.has(ty, InstFlags::RESOURCE) => self.ambiguous(ty),
            _ => self.ir.create(Op::Phi.into(), Some(ty), &[], InstFlags::empty()),
        };
        self.slots.set(slot, phi);
        (slot, first, phi)
    }

    /// Completes a phi once the end of the loop is known. `None` if the loop's header needs none.
    fn close_phi(
        &mut self,
        (slot, first, phi): (usize, Value, Value),
        entry: Edge,
        back: Option<Edge>,
    ) -> Option<Value> {
        let last = self.ir.unaliased(self.slots.get(slot));
        match back {
            _ if self.promotion == Promotion::Constants => return None,
            Some(_) if last != phi && last != first && self.ir.holds_resource(phi) => return None,
            Some(back) if last != phi && last != first => {
                self.ir.set_operands(phi, &[first.into(), entry.0.into(), last.into(), back.0.into()]);
                return Some(phi);
            }
            _ => self.ir.alias(phi, first),
        }
        None
    }

    fn should_unroll(&self, looped: &Loop) -> bool {
        let is_wanted = match self.unrolling {
            Unrolling::Never => false,
            Unrolling::Requested => looped.control.contains(LoopControl::UNROLL),
            Unrolling::All => true,
        };
        is_wanted && !continues_from_switch(&looped.body)
    }

    /// Appends each iteration in turn. If their number is not known, appends nothing and says so.
    fn unroll(&mut self, looped: &Loop) -> bool {
        let (mark, mut finished) = (self.slots.mark(), false);
        let iterations = self.detached(|this| {
            this.breakable(Exit::LeaveLoop, |this| {
                this.targets.last_mut().into_iter().for_each(|target| target.continue_as = Exit::LeaveSwitch);
                let mut remaining = limits::UNROLLED_ITERATIONS + 1;
                while this.ir.is_reachable()
                    && remaining > 0
                    && this.ir.value_count() < this.value_limit
                    && this.iterate(looped)
                {
                    remaining -= 1;
                }
                finished = !this.ir.is_reachable();
            });
        });
        if finished {
            self.ir.splice(iterations);
        } else {
            self.slots.roll_back(mark);
        }
        finished
    }

    /// Appends one iteration, and says whether a test for leaving the loop was constant in it.
    fn iterate(&mut self, looped: &Loop) -> bool {
        let mut decided = false;
        self.breakable(Exit::LeaveSwitch, |this| {
            for node in &looped.body.nodes {
                if let Node::If(test) = node
                    && node.blocks().any(|side| side.exit == Exit::LeaveLoop)
                    && this.ir.is_reachable()
                {
                    let condition = this.copy_of(test.condition);
                    decided |= this.decided(condition).is_some();
                    // Going on would only try every loop inside in vain.
                    if !decided && looped.repeat_if.is_none() {
                        return;
                    }
                }
                this.walk_nodes(std::slice::from_ref(node));
            }
            this.take_exit(looped.body.exit);
        });
        self.walk(&looped.continuing);
        if let Some(condition) = looped.repeat_if.filter(|_| self.ir.is_reachable()) {
            let condition = self.copy_of(condition);
            decided = self.decided(condition).is_some();
            if self.decided(condition) == Some(0) {
                self.ir.exit(Exit::LeaveLoop);
            }
        }
        decided
    }
}

/// An unrolled `continue` leaves a switch of its own, and cannot leave two.
fn continues_from_switch(block: &Block) -> bool {
    block.nodes.iter().any(|node| match node {
        Node::Switch(_) => node.blocks().any(|case| case.takes(Exit::Continue)),
        Node::If(_) => node.blocks().any(continues_from_switch),
        _ => false,
    })
}
