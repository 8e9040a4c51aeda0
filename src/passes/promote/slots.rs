//! The current value of each promoted variable, with a trail of changes so that a branch costs only what it changes.

use smallvec::SmallVec;

use super::variables::Slot;
use crate::base::Id;
use crate::ir::{Edge, PhiInputs, Value};

#[derive(Clone, Copy)]
struct State {
    value: Value,
    initial: Value,
    /// Nothing outside a construct that began by then can read the variable, so that construct needs no trail of it.
    born: u32,
    /// The length of the trail after this slot's latest entry.
    logged: usize,
}

pub(super) struct Slots {
    states: Vec<State>,
    /// The first change of each slot in each enclosing construct, with the state before it.
    trail: Vec<(Slot, State)>,
    /// The slots that were born in the enclosing constructs. Debug information may still ask for one after its end.
    newborn: Vec<Slot>,
    /// Where the innermost construct begins.
    floor: Mark,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    trail: usize,
    newborn: usize,
    clock: u32,
}

/// One way into a merge, with what changed on it since the construct began.
#[derive(Clone)]
pub(super) struct Way {
    edge: Edge,
    changes: SmallVec<[(Slot, Value); 4]>,
}

impl Slots {
    pub fn new(values: impl Iterator<Item = (Value, u32)>) -> Self {
        let states = values.map(|(value, born)| State { value, initial: value, born, logged: 0 }).collect();
        Self { states, trail: Vec::new(), newborn: Vec::new(), floor: Mark::default() }
    }

    pub fn get(&self, slot: Slot) -> Value {
        self.states[slot.index()].value
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        let state = &mut self.states[slot.index()];
        if state.born >= self.floor.clock.max(1) {
            self.newborn.extend((state.value == state.initial).then_some(slot));
        } else if state.logged <= self.floor.trail {
            self.trail.push((slot, *state));
            state.logged = self.trail.len();
        }
        state.value = value;
    }

    /// Begins a construct. Hand the result to [`Self::leave`].
    pub fn enter(&mut self, clock: u32) -> Mark {
        std::mem::replace(&mut self.floor, Mark { trail: self.trail.len(), newborn: self.newborn.len(), clock })
    }

    pub fn mark(&self) -> Mark {
        self.floor
    }

    /// Undoes the changes of the innermost construct.
    pub fn roll_back(&mut self) {
        for (slot, state) in self.trail.drain(self.floor.trail..).rev() {
            self.states[slot.index()] = state;
        }
        for slot in self.newborn.drain(self.floor.newborn..) {
            let state = &mut self.states[slot.index()];
            state.value = state.initial;
        }
    }

    pub fn leave(&mut self, outer: Mark) {
        self.roll_back();
        self.floor = outer;
    }

    pub fn way(&self, edge: Edge, since: Mark) -> Way {
        let changes = self.trail[since.trail..].iter().filter(|(_, state)| state.born < since.clock);
        Way { edge, changes: changes.map(|&(slot, _)| (slot, self.get(slot))).collect() }
    }

    /// Each live slot that any way changes, with its value on every way. The slots must be rolled back first.
    pub fn differences(&self, ways: &[Way], is_live: impl Fn(Slot) -> bool) -> Vec<(Slot, PhiInputs)> {
        let mut changes = Vec::new();
        for (index, way) in ways.iter().enumerate() {
            changes.extend(way.changes.iter().filter(|it| is_live(it.0)).map(|&(slot, value)| (slot, index, value)));
        }
        changes.sort_unstable_by_key(|change| change.0);
        let inputs = |changes: &[(Slot, usize, Value)]| {
            let mut inputs: PhiInputs = ways.iter().map(|way| (way.edge, self.get(changes[0].0))).collect();
            changes.iter().for_each(|&(_, way, value)| inputs[way].1 = value);
            (changes[0].0, inputs)
        };
        changes.chunk_by(|a, b| a.0 == b.0).map(inputs).collect()
    }
}
