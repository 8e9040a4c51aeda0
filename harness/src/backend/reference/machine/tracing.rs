//! What the machine does differently in a traced run.

use super::Machine;
use super::memory::Location;
use crate::backend::reference::code::Meaning;
use crate::backend::reference::diagnosis::{Fault, Stop};
use crate::backend::reference::memory::ordering::Class;
use crate::backend::reference::trace::{Input, Watch};
use crate::backend::reference::value::{Origin, Source, Value, lanes};

pub const ALL_CHANNELS: u8 = 0xf;

impl Machine<'_, '_> {
    pub(super) fn watch(&mut self, watch: &Watch) {
        let (real, registers) = (self.real_lanes(), &self.subgroup.registers);
        if let Some(trace) = &mut self.world.trace {
            lanes(real).for_each(|lane| watch.look(|slot| registers.get(slot, lane), trace));
        }
    }

    /// Remembers where an address or a condition came from, in case it leads to a fault.
    #[inline]
    pub(super) fn suspect(&mut self, origin: Origin) {
        if let Some(trace) = self.world.trace.as_mut().filter(|_| origin.label().is_some()) {
            trace.suspect = origin;
        }
    }

    /// Notes an access out of bounds, and says whether the run may go on after it.
    pub(super) fn note_stray(&mut self, origin: Origin) -> bool {
        let Some(trace) = &mut self.world.trace else { return false };
        trace.has_strayed = true;
        trace.culprit = trace.culprit.or(trace.cause_of(origin, &self.world.events));
        true
    }

    /// The origin of a value that is read at `offset` of a memory. `place` is the offset or channel that names the input.
    #[inline]
    pub(super) fn label(&mut self, memory: usize, offset: Option<usize>, place: usize, lane: usize) -> Origin {
        let (Some(trace), Some(input)) = (&mut self.world.trace, Input::in_memory(memory, place)) else {
            return Origin::DEFINED;
        };
        if offset.is_some_and(|offset| trace.is_spoiled(memory, offset)) {
            return Source::Result(self.site).into();
        }
        trace.read(input, lane == self.subgroup.mask.trailing_zeros() as usize)
    }

    /// Marks a place as undefined, so that a traced run need not end at `fault`.
    pub(super) fn spoil(&mut self, at: Location, channels: u8, fault: Fault) -> Result<(), Stop> {
        let Some(trace) = self.world.trace.as_mut().filter(|_| at.class != Class::Shared) else {
            return Err(fault.into());
        };
        let bytes = if at.class == Class::Image { 1 } else { at.size };
        for offset in at.offset..at.offset + bytes {
            trace.spoil(at.memory, offset, channels, fault.origin, &self.world.events);
        }
        Ok(())
    }

    /// Labels the built-in inputs, which depend on how the shader is launched.
    pub(super) fn label_built_ins(&mut self) {
        let Some(trace) = &mut self.world.trace else { return };
        for port in &self.code.inputs {
            if let Meaning::BuiltIn(built_in, at) = port.meaning {
                let origin = trace.read(Input::BuiltIn(built_in, at), true);
                let label = |[value]: [Value; 1]| Value { origin: value.origin.or(origin), ..value };
                self.subgroup.registers.map(port.slot, [port.slot], self.subgroup.mask, label);
            }
        }
    }
}
