//! Pointers, loads, stores and atomic operations, with the checks of bounds, alignment and races.

use super::Machine;
use super::tracing::ALL_CHANNELS;
use crate::Problem;
use crate::backend::reference::code::{Access, Atomic, Bound, Chain, Handle, Leaf, Space};
use crate::backend::reference::diagnosis::{Cause, Fault, Kind, Other, Stop};
use crate::backend::reference::memory::history::{Action, Conflict, Observer, Record};
use crate::backend::reference::memory::ordering::{self, Class, Scope};
use crate::backend::reference::memory::regions::{self, BEYOND, SAMPLER_SHIFT};
use crate::backend::reference::number::signed;
use crate::backend::reference::value::{Slot, Value, lanes};

/// Some bytes that lie within a memory.
#[derive(Clone, Copy)]
pub struct Location {
    pub memory: usize,
    pub offset: usize,
    pub size: usize,
    pub class: Class,
}

/// A location, or else what a read gives.
type Located = Result<Location, Value>;

impl Machine<'_, '_> {
    pub(super) fn chain(&mut self, chain: &Chain) {
        self.each(chain.result, |it, lane| {
            let mut pointer = it.get(chain.base, lane);
            pointer.bits = pointer.bits.wrapping_add(chain.offset);
            for step in &chain.indices {
                let value = it.get(step.slot, lane);
                let index = signed(value.bits, it.width(step.slot));
                pointer = Value::derived(pointer.bits, pointer.origin.or(value.origin));
                match step.bound {
                    Bound::Length(length) if index.cast_unsigned() >= length => {
                        return if pointer.is_defined() {
                            it.world.events.undefined(it.site, Cause::Index { index, length }, value.origin)
                        } else {
                            pointer
                        };
                    }
                    Bound::Buffer if index.cast_unsigned().saturating_mul(step.stride) >= BEYOND >> 4 => {
                        pointer.bits |= BEYOND;
                    }
                    _ => pointer.bits = pointer.bits.wrapping_add(index.cast_unsigned().wrapping_mul(step.stride)),
                }
            }
            pointer
        });
    }

    pub(super) fn load(&mut self, access: &Access) -> Result<(), Stop> {
        self.check_pointer(access.pointer, access.space, access.alignment, true)?;
        let (mask, leader) = (self.subgroup.mask, self.leader(access));
        for lane in lanes(leader.map_or(mask, |lane| 1 << lane)) {
            let pointer = self.get(access.pointer.slot, lane);
            for (&leaf, &slot) in access.leaves.iter().zip(access.slots.iter()) {
                let value = match access.space {
                    _ if !pointer.is_defined() => Value::undefined(pointer.origin),
                    Space::Registers => self.get(self.register(pointer, leaf)?, lane),
                    Space::Descriptors => {
                        let region = regions::split(pointer.bits.wrapping_add(leaf.offset)).0 as u64;
                        Value::derived(region << SAMPLER_SHIFT | region, pointer.origin)
                    }
                    Space::Memory | Space::Physical => match self.locate(pointer, leaf, access.space, lane)? {
                        Ok(location) => {
                            self.check_direction(regions::split(pointer.bits).0, false, lane)?;
                            self.read(location, Action::Read, access.coherence, lane)?
                        }
                        Err(value) => value,
                    },
                };
                match leader {
                    Some(_) => self.subgroup.registers.fill(slot, mask, value.loaded_at(self.site)),
                    None => self.set(slot, lane, value.loaded_at(self.site)),
                }
            }
        }
        Ok(())
    }

    /// A lane that can load for all, where they have one pointer to memory that nothing writes.
    fn leader(&self, access: &Access) -> Option<usize> {
        let leader = lanes(self.real_lanes()).next().filter(|_| access.space != Space::Registers)?;
        let bits = self.get(access.pointer.slot, leader).bits;
        let memory = self.code.regions.get(regions::split(bits).0)?.memory?;
        let agrees = |lane| matches!(self.get(access.pointer.slot, lane), it if it.bits == bits && it.is_defined());
        (self.world.memories[memory].history.is_none() && lanes(self.subgroup.mask).all(agrees)).then_some(leader)
    }

    pub(super) fn store(&mut self, access: &Access) -> Result<(), Stop> {
        self.check_pointer(access.pointer, access.space, access.alignment, false)?;
        for lane in lanes(if access.space == Space::Registers { self.subgroup.mask } else { self.real_lanes() }) {
            let pointer = self.get(access.pointer.slot, lane);
            for (&leaf, &slot) in access.leaves.iter().zip(access.slots.iter()).filter(|_| pointer.is_defined()) {
                let value = self.get(slot, lane);
                if access.space == Space::Registers {
                    self.set(self.register(pointer, leaf)?, lane, value);
                } else if let Ok(location) = self.locate(pointer, leaf, access.space, lane)? {
                    self.check_direction(regions::split(pointer.bits).0, true, lane)?;
                    self.write(location, value, Action::Write, access.coherence, lane)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) -> Result<(), Stop> {
        self.check_pointer(atomic.pointer, atomic.space, 1, false)?;
        self.subgroup.clock.release(self.subgroup.mask, atomic.semantics);
        for lane in lanes(self.subgroup.mask) {
            let old = if self.is_helper(lane) && atomic.update.is_some() {
                self.undefined(Cause::Helper)
            } else {
                let (pointer, leaf) = (self.get(atomic.pointer.slot, lane), Leaf { offset: 0, width: atomic.width });
                match self.locate(pointer, leaf, atomic.space, lane)? {
                    Ok(location) => self.update(atomic, location, lane)?,
                    Err(value) => value,
                }
            };
            atomic.result.into_iter().for_each(|result| self.set(result, lane, old));
        }
        self.subgroup.clock.acquire(atomic.semantics);
        Ok(())
    }

    /// One lane's atomic operation. It gives the old value.
    fn update(&mut self, atomic: &Atomic, location: Location, lane: usize) -> Result<Value, Stop> {
        let (scope, key) = (atomic.semantics.scope, (location.memory, location.offset));
        let mut old = self.world.memories[location.memory].read(location.offset, location.size).loaded_at(self.site);
        old.origin = old.origin.or(self.label(location.memory, Some(location.offset), location.offset, lane));
        let comparator = atomic.comparator.map(|slot| self.get(slot, lane));
        if let Some(value) = comparator.into_iter().flat_map(|it| [it, old]).find(|it| !it.is_defined()) {
            return Err(Fault::value(value.origin, "decides an atomic exchange", self.site, lane).into());
        }
        if let Some((slot, combine)) = atomic.update.filter(|_| comparator.is_none_or(|it| it.bits == old.bits)) {
            let operand = self.get(slot, lane);
            let bits = combine(old.bits, operand.bits, atomic.width);
            let origin = if atomic.replaces { operand.origin } else { operand.origin.or(old.origin) };
            self.write(location, Value::derived(bits, origin), Action::AtomicWrite, scope, lane)?;
            // A plain atomic store ends the release sequence, and a read-modify-write continues it.
            if atomic.result.is_none() {
                self.world.messages.remove(&key);
            }
            if !self.subgroup.clock.released.iter().all(|it| it.is_empty()) {
                ordering::join(self.world.messages.entry(key).or_default(), &self.subgroup.clock.released);
            }
        } else {
            self.note(location, Action::AtomicRead, scope, false, lane)?;
        }
        if let Some(message) = self.world.messages.get(&key).filter(|_| atomic.result.is_some()) {
            ordering::join(&mut self.subgroup.clock.observed, message);
        }
        Ok(old)
    }

    pub(super) fn array_length(&mut self, result: Slot, pointer: Handle, offset: u64, stride: u64) -> Result<(), Stop> {
        self.check_pointer(pointer, Space::Memory, 1, false)?;
        self.each(result, |it, lane| {
            let pointer = it.get(pointer.slot, lane);
            let (region, start) = regions::split(pointer.bits);
            let size = it.code.regions.get(region).map_or(0, |region| region.size as u64);
            Value::derived(size.saturating_sub(start + offset) / stride.max(1), pointer.origin)
        });
        Ok(())
    }

    pub(super) fn register(&self, pointer: Value, leaf: Leaf) -> Result<Slot, Stop> {
        match regions::split(pointer.bits.wrapping_add(leaf.offset)) {
            (regions::REGISTERS, slot) if slot < self.code.widths.len() as u64 => Ok(slot as Slot),
            _ => Err(Problem::fail("the module is not valid SPIR-V: a pointer leads to no variable").into()),
        }
    }

    fn check_pointer(&mut self, handle: Handle, space: Space, alignment: u64, is_load: bool) -> Result<(), Stop> {
        for lane in lanes(self.real_lanes()) {
            let pointer = self.get(handle.slot, lane);
            self.suspect(pointer.origin);
            if !(pointer.is_defined() || (is_load && self.note_stray(pointer.origin))) {
                let fault = Fault::value(pointer.origin, "is used in an address", self.site, lane);
                return Err(Fault { kind: Kind::OutOfBounds, ..fault }.into());
            }
            if space == Space::Physical && !pointer.bits.is_multiple_of(alignment) {
                let offset = regions::split(pointer.bits).1;
                let what = format!("the address of byte {offset} of a buffer is not aligned to {alignment} bytes");
                return Err(self.fault(Kind::Misaligned, what, lane).into());
            }
        }
        if space == Space::Memory { self.check_descriptor(handle, |bits| regions::split(bits).0) } else { Ok(()) }
    }

    /// A module must keep its promise not to write a variable, or not to read it.
    pub(super) fn check_direction(&self, region: usize, writes: bool, lane: usize) -> Result<(), Stop> {
        let what = match self.code.regions.get(region) {
            Some(region) if writes && region.is_read_only => "a variable that is decorated NonWritable is written",
            Some(region) if !writes && region.is_write_only => "a variable that is decorated NonReadable is read",
            _ => return Ok(()),
        };
        Err(self.fault(Kind::ForbiddenAccess, what.to_owned(), lane).into())
    }

    /// An element of an array of descriptors must be the same in all lanes, unless it is marked.
    pub(super) fn check_descriptor(&self, handle: Handle, region_of: impl Fn(u64) -> usize) -> Result<(), Stop> {
        let region = |lane| region_of(self.get(handle.slot, lane).bits);
        let element = |lane| self.code.regions.get(region(lane)).and_then(|region| region.element);
        let Some(first) = lanes(self.real_lanes()).next().filter(|_| !handle.is_marked) else { return Ok(()) };
        let Some(one) = element(first) else { return Ok(()) };
        match lanes(self.real_lanes())
            .find(|&lane| region(lane) != region(first))
            .and_then(|it| Some((it, element(it)?)))
        {
            None => Ok(()),
            Some((lane, other)) => {
                let what = format!(
                    "a subgroup uses the elements {one} and {other} of an array of descriptors at once, and the access \
                     is not marked NonUniform"
                );
                Err(self.fault(Kind::DivergentDescriptor, what, lane).into())
            }
        }
    }

    #[inline]
    fn locate(&mut self, pointer: Value, leaf: Leaf, space: Space, lane: usize) -> Result<Located, Stop> {
        let (index, offset) = regions::split(pointer.bits.wrapping_add(leaf.offset));
        let size = usize::from(leaf.width.div_ceil(8));
        let is_reachable =
            (space == Space::Physical) == (regions::FIRST_ADDRESSED..self.code.first_descriptor).contains(&index);
        if let Some(region) = self.code.regions.get(index).filter(|_| is_reachable)
            && let Some(memory) = region.memory
        {
            if offset + size as u64 <= region.size as u64 {
                return Ok(Ok(Location { memory, offset: region.start + offset as usize, size, class: region.class }));
            } else if region.is_robust {
                if !self.is_helper(lane) {
                    self.note_stray(pointer.origin);
                }
                return Ok(Err(Value::new(0)));
            }
        }
        self.stray(index, offset, space, lane).map(Err)
    }

    /// An access outside all memory.
    #[cold]
    fn stray(&mut self, index: usize, offset: u64, space: Space, lane: usize) -> Result<Value, Stop> {
        if self.is_helper(lane) {
            return Ok(self.undefined(Cause::Helper));
        }
        let region =
            self.code.regions.get(index).filter(|_| space != Space::Physical || index < self.code.first_descriptor);
        let what = match region.filter(|region| region.memory.is_some()).map(|region| region.size) {
            None if space == Space::Physical => {
                format!("the address {:#x} is in no buffer", regions::pointer(index, offset))
            }
            None => "an access goes through a null pointer, or a descriptor that is not bound".to_owned(),
            Some(size) if offset >= BEYOND => {
                format!("an index is negative, or far outside a resource of {size} bytes")
            }
            Some(size) => format!("an access at byte {offset} is out of bounds of a buffer of {size} bytes"),
        };
        Err(self.fault(Kind::OutOfBounds, what, lane).into())
    }

    #[inline]
    fn read(&mut self, location: Location, action: Action, coherence: Scope, lane: usize) -> Result<Value, Stop> {
        self.note(location, action, coherence, false, lane)?;
        let value = self.world.memories[location.memory].read(location.offset, location.size);
        let label = self.label(location.memory, Some(location.offset), location.offset, lane);
        Ok(Value { origin: value.origin.or(label), ..value })
    }

    #[inline]
    fn write(
        &mut self,
        location: Location,
        value: Value,
        action: Action,
        coherence: Scope,
        lane: usize,
    ) -> Result<(), Stop> {
        if !value.is_defined() && location.class != Class::Shared {
            self.spoil(location, ALL_CHANNELS, Fault::value(value.origin, "is stored in a buffer", self.site, lane))?;
        }
        let old = self.world.memories[location.memory].read(location.offset, location.size);
        let is_silent = old.bits == value.bits && old.origin.source() == value.origin.source();
        self.note(location, action, coherence, is_silent, lane)?;
        self.world.memories[location.memory].write(location.offset, location.size, value);
        Ok(())
    }

    /// Adds an access to the history of its memory.
    #[inline]
    pub(super) fn note(
        &mut self,
        at: Location,
        action: Action,
        coherence: Scope,
        is_silent: bool,
        lane: usize,
    ) -> Result<(), Stop> {
        let is_helper = self.is_helper(lane);
        let Some(history) = self.world.memories[at.memory].history.as_mut().filter(|_| !is_helper) else {
            return Ok(());
        };
        let (clock, site) = (&self.subgroup.clock, self.site);
        let (subgroup, epoch) = (clock.subgroup, clock.epoch);
        let record = Record { action, site, subgroup, lane: lane as u8, first_lane: lane as u8, epoch, coherence };
        let (acquired, workgroup) = (&clock.acquired[at.class as usize], self.world.workgroup.clone());
        let observer = Observer { record, class: at.class, acquired, workgroup, is_silent };
        history.record(at.offset, at.size, &observer).or_else(|conflict| self.race(conflict, at, action, lane))
    }

    #[cold]
    fn race(&mut self, conflict: Conflict, at: Location, action: Action, lane: usize) -> Result<(), Stop> {
        let (old, cause) = match conflict {
            Conflict::Unordered(old) => (old, "no barrier on that memory orders the two"),
            Conflict::Incoherent(old) => (old, "the two are in order, but not both coherent"),
            Conflict::NarrowScope(old) => (old, "the scope of one does not hold both invocations"),
            Conflict::OutOfMemory => return Err(Problem::out_of_memory().into()),
        };
        let verb = |action, past| match (action, past) {
            (Action::Write, false) => "a write",
            (Action::Write, true) => "wrote it",
            (Action::AtomicRead | Action::AtomicWrite, false) => "an atomic operation",
            (Action::AtomicRead | Action::AtomicWrite, true) => "accessed it atomically",
            (_, false) => "a read",
            (_, true) => "read it",
        };
        let place = match self.world.memories[at.memory].name.as_str() {
            _ if at.class == Class::Shared => "a shared variable".to_owned(),
            name => format!("byte {} of '{name}'", at.offset),
        };
        let what =
            format!("a data race: {} of {place} meets another invocation's access, and {cause}", verb(action, false));
        let (id, invocation) = ((old.subgroup, old.lane.into()), String::new());
        let other = Other { what: verb(old.action, true).to_owned(), site: Some(old.site), id, invocation };
        let fault = Fault { other: Some(other), ..self.fault(Kind::DataRace, what, lane) };
        if [action, old.action] == [Action::Write; 2] { self.spoil(at, ALL_CHANNELS, fault) } else { Err(fault.into()) }
    }
}
