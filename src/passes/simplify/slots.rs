//! The current value of each promoted variable, with a trail of changes so that a branch costs only what it changes.

use crate::base::{HashMap, IndexSet};
use crate::ir::{Edge, Value};

pub(super) struct Slots {
    values: Vec<Value>,
    /// Each change, with the value before it.
    trail: Vec<(usize, Value)>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

/// One way into a merge, with what changed on it since the construct began.
#[derive(Clone)]
pub(super) struct Incoming {
    pub edge: Edge,
    pub changes: HashMap<usize, Value>,
}

impl Slots {
    pub fn new(values: Vec<Value>) -> Self {
        Self { values, trail: Vec::new() }
    }

    pub fn get(&self, slot: usize) -> Value {
        self.values[slot]
    }

    pub fn set(&mut self, slot: usize, value: Value) {
        if self.values[slot] != value {
            self.trail.push((slot, std::mem::replace(&mut self.values[slot], value)));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    pub fn roll_back(&mut self, mark: Mark) {
        for (slot, value) in self.trail.drain(mark.0..).rev() {
            self.values[slot] = value;
        }
    }

    pub fn incoming(&self, edge: Edge, since: Mark) -> Incoming {
        Incoming { edge, changes: self.trail[since.0..].iter().map(|&(slot, _)| (slot, self.values[slot])).collect() }
    }

    /// Each slot that any way changes, with its value on every way. The slots must be rolled back first.
    pub fn differences(&self, ways: &[Incoming]) -> Vec<(usize, Vec<(Edge, Value)>)> {
        let mut changed: IndexSet<usize> = ways.iter().flat_map(|way| way.changes.keys().copied()).collect();
        changed.sort_unstable();
        let on = |way: &Incoming, slot| (way.edge, way.changes.get(&slot).copied().unwrap_or(self.values[slot]));
        changed.into_iter().map(|slot| (slot, ways.iter().map(|way| on(way, slot)).collect())).collect()
    }
}
