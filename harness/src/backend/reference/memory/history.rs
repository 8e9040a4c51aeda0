//! The last accesses to each part of a memory, among which a new access looks for one that it races with.

use super::ordering::{Class, Knowledge, Scope};
use crate::backend::reference::value::Site;

/// The granules that are allocated together, when one of them is first used.
const PAGE: usize = 256;

/// This many pages take about a gigabyte.
const MAX_PAGES: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Action {
    #[default]
    None,
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Action::Write | Action::AtomicWrite)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Action::AtomicRead | Action::AtomicWrite)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    pub action: Action,
    pub site: Site,
    pub subgroup: u32,
    pub lane: u8,
    /// The lanes from this one up to `lane` wrote the same value.
    pub first_lane: u8,
    pub epoch: u32,
    /// How far it is made available or visible; for an atomic operation, its scope.
    pub coherence: Scope,
}

/// Reads, or atomic operations, do not race with each other. Of these it keeps the latest, and one by another invocation.
#[derive(Clone, Copy, Default)]
struct Granule {
    write: Record,
    reads: [Record; 2],
    atomics: [Record; 2],
}

/// A new access, with what it knows.
pub struct Observer<'a> {
    pub record: Record,
    pub class: Class,
    pub acquired: &'a Knowledge,
    /// The subgroups of its workgroup.
    pub workgroup: std::ops::Range<u32>,
    /// It writes the value that is there already.
    pub is_silent: bool,
}

pub enum Conflict {
    Unordered(Record),
    /// The accesses are in order, but the write does not reach the later one.
    Incoherent(Record),
    /// Both are atomic, but a scope does not hold both invocations.
    NarrowScope(Record),
    OutOfMemory,
}

pub struct History {
    /// The logarithm of a granule's bytes. No access is smaller than a granule.
    shift: u32,
    pages: Vec<Option<Box<[Granule]>>>,
    allocated: usize,
}

impl History {
    pub fn new(size: usize, granule: usize) -> History {
        History { shift: granule.trailing_zeros(), pages: vec![None; size.div_ceil(granule * PAGE)], allocated: 0 }
    }

    pub fn record(&mut self, offset: usize, size: usize, observer: &Observer) -> Result<(), Conflict> {
        for index in offset >> self.shift..=(offset + size - 1) >> self.shift {
            let page = &mut self.pages[index / PAGE];
            self.allocated += usize::from(page.is_none());
            if self.allocated > MAX_PAGES {
                return Err(Conflict::OutOfMemory);
            }
            observer.visit(&mut page.get_or_insert_with(|| vec![Granule::default(); PAGE].into())[index % PAGE])?;
        }
        Ok(())
    }
}

impl Observer<'_> {
    fn visit(&self, granule: &mut Granule) -> Result<(), Conflict> {
        let (new, old) = (self.record, granule.write);
        // Invocations that all store one value get that value on every device.
        if new.action == Action::Write && self.is_silent && self.distance(&old).is_some() {
            let first_lane = if old.subgroup == new.subgroup { old.first_lane.min(new.lane) } else { new.lane };
            granule.write = Record { first_lane, ..new };
            return Ok(());
        }
        self.check(&old)?;
        granule.atomics.iter().try_for_each(|old| self.check(old))?;
        if new.action.writes() {
            granule.reads.iter().try_for_each(|old| self.check(old))?;
        }
        match new.action {
            Action::Write => *granule = Granule { write: new, ..Granule::default() },
            Action::AtomicWrite => self.remember(&mut granule.atomics),
            _ => self.remember(&mut granule.reads),
        }
        Ok(())
    }

    /// `None` for no access, and for one to the shared variables of an earlier workgroup.
    #[inline]
    fn distance(&self, old: &Record) -> Option<Scope> {
        let new = &self.record;
        match old.subgroup == new.subgroup {
            _ if old.action == Action::None => None,
            true if old.lane == new.lane => Some(Scope::Invocation),
            true if !new.action.writes() && (old.first_lane..old.lane).contains(&new.lane) => Some(Scope::Invocation),
            true => Some(Scope::Subgroup),
            false if self.workgroup.contains(&old.subgroup) => Some(Scope::Workgroup),
            false => Some(Scope::Device).filter(|_| self.class != Class::Shared),
        }
    }

    fn follows(&self, old: &Record, distance: Scope) -> bool {
        self.acquired.covers(old.subgroup, old.lane.into(), old.epoch, distance)
    }

    #[inline]
    fn check(&self, old: &Record) -> Result<(), Conflict> {
        let Some(distance) = self.distance(old).filter(|&it| it != Scope::Invocation) else { return Ok(()) };
        let reaches = old.coherence.min(self.record.coherence) >= distance;
        let are_atomic = old.action.is_atomic() && self.record.action.is_atomic();
        if are_atomic && reaches {
            return Ok(());
        }
        match self.follows(old, distance) {
            true if reaches || !old.action.writes() => Ok(()),
            true => Err(Conflict::Incoherent(*old)),
            false if are_atomic => Err(Conflict::NarrowScope(*old)),
            false => Err(Conflict::Unordered(*old)),
        }
    }

    /// Keeps as the second the one that a later access is more likely to race with.
    fn remember(&self, [last, other]: &mut [Record; 2]) {
        if let Some(distance) = self.distance(last).filter(|&it| it != Scope::Invocation)
            && self.distance(other).is_none_or(|far| far <= distance || self.follows(other, far))
        {
            *other = *last;
        }
        *last = self.record;
    }
}
