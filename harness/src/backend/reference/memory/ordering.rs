//! Happens-before, by Vulkan's memory model, as vector clocks.
//!
//! A subgroup has one clock, and a release names the lanes that took part. What one lane acquires counts for its whole
//! subgroup, which can hide a race but never invents one.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::backend::reference::value::{Mask, has_lane};

/// Also the distance between two invocations: the smallest scope that holds both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub enum Scope {
    #[default]
    Invocation,
    Subgroup,
    Workgroup,
    Device,
}

/// The kinds of memory that a barrier orders separately.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Class {
    #[default]
    Buffer,
    Shared,
    Image,
}

#[derive(Clone, Copy)]
pub struct Semantics {
    pub scope: Scope,
    pub acquires: bool,
    pub releases: bool,
    /// By [`Class`].
    pub classes: [bool; 3],
}

/// For some lanes of a subgroup, the last epoch that they released to a scope.
type Releases = BTreeMap<(u32, Mask, Scope), u32>;

/// A set of accesses that are known to be over.
#[derive(Clone, Default)]
pub struct Knowledge(Option<Rc<Releases>>);

/// By [`Class`].
pub type Message = [Knowledge; 3];

impl Knowledge {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn insert(&mut self, key: (u32, Mask, Scope), epoch: u32) {
        if self.0.as_ref().and_then(|all| all.get(&key)).is_none_or(|&known| known < epoch) {
            Rc::make_mut(self.0.get_or_insert_default()).insert(key, epoch);
        }
    }

    pub fn join(&mut self, other: &Knowledge) {
        let Some(mut smaller) = other.0.clone() else { return };
        match &mut self.0 {
            None => return self.0 = Some(smaller),
            Some(own) if Rc::ptr_eq(own, &smaller) => return,
            Some(own) if own.len() < smaller.len() => std::mem::swap(own, &mut smaller),
            Some(_) => {}
        }
        smaller.iter().for_each(|(&key, &epoch)| self.insert(key, epoch));
    }

    /// A release hands on what was acquired before it, as far as its own scope reaches.
    fn widened(&self, scope: Scope) -> Knowledge {
        let mut wider = self.clone();
        for (&(subgroup, mask, _), &epoch) in self.0.iter().flat_map(|all| all.iter()).filter(|(key, _)| key.2 < scope)
        {
            wider.insert((subgroup, mask, scope), epoch);
        }
        wider
    }

    /// Whether it holds what a lane did in an epoch, for an invocation at some distance from that lane.
    pub fn covers(&self, subgroup: u32, lane: usize, epoch: u32, distance: Scope) -> bool {
        let Some(all) = &self.0 else { return false };
        let mut releases = all.range((subgroup, 0, Scope::Invocation)..=(subgroup, Mask::MAX, Scope::Device));
        releases.any(|(&(_, mask, scope), &last)| has_lane(mask, lane) && scope >= distance && last >= epoch)
    }
}

pub fn join(into: &mut Message, other: &Message) {
    into.iter_mut().zip(other).for_each(|(own, other)| own.join(other));
}

/// One subgroup's place in the order of a command.
#[derive(Default)]
pub struct Clock {
    /// Counts the subgroups of the command.
    pub subgroup: u32,
    /// Counts its releases.
    pub epoch: u32,
    /// What happens before its next access.
    pub acquired: Message,
    /// What its next atomic write or control barrier hands on.
    pub released: Message,
    /// What atomic reads and control barriers have brought, for its next acquire.
    pub observed: Message,
}

impl Clock {
    pub fn new(subgroup: u32) -> Clock {
        Clock { subgroup, ..Clock::default() }
    }

    pub fn release(&mut self, mask: Mask, semantics: Semantics) {
        if !semantics.releases {
            return;
        }
        for class in (0..3).filter(|&class| semantics.classes[class]) {
            self.released[class].join(&self.acquired[class].widened(semantics.scope));
            self.released[class].insert((self.subgroup, mask, semantics.scope), self.epoch);
        }
        self.epoch += 1;
    }

    pub fn acquire(&mut self, semantics: Semantics) {
        for class in (0..3).filter(|&class| semantics.acquires && semantics.classes[class]) {
            self.acquired[class].join(&std::mem::take(&mut self.observed[class]));
        }
    }

    /// The first half of a control barrier, which adds to what all its subgroups will get.
    ///
    /// GLSL's `memoryBarrier(); barrier();` has no acquire after the barrier. So without the Vulkan memory model, a
    /// control barrier acquires every class, and hands on what was observed before it.
    pub fn arrive(&mut self, mask: Mask, semantics: Semantics, is_strict: bool, message: &mut Message) {
        self.acquire(semantics);
        self.release(mask, semantics);
        join(message, &self.released);
        if !is_strict {
            join(message, &self.acquired);
            join(message, &self.observed);
        }
    }

    pub fn depart(&mut self, semantics: Semantics, is_strict: bool, message: &Message) {
        join(&mut self.observed, message);
        self.acquire(if is_strict { semantics } else { Semantics { acquires: true, classes: [true; 3], ..semantics } });
    }
}
