//! A run that explores a shader instead of judging it.
//!
//! Each defined value names one of the inputs that it was computed from, so that a search knows what to change. An
//! undefined value that is stored spoils only its own place, and the run goes on.

mod rounding;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

pub use rounding::{Noise, Rounding};
use spirv::BuiltIn;
pub use watch::{Arithmetic, Decision, Question, Sighting, Usage, Watch};

use super::code::{Code, Op};
use super::diagnosis::Events;
use super::memory::{FIRST_RESOURCE, PUSH_CONSTANTS};
use super::value::{Origin, Source};
use crate::module::Id;
use crate::test::{ResourceId, ShaderId};

const OFFSET_BITS: u32 = 20;

/// These follow the memories, in the high bits of a label.
const CONSTANTS: usize = 510;
const BUILT_INS: usize = 511;

const MAX_READS: usize = 4096;

/// One number that a test gives to a shader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Input {
    /// A byte offset, or of an image a channel.
    Resource(ResourceId, usize),
    PushConstants(usize),
    /// By its `SpecId`.
    Constant(u32),
    /// With the component.
    BuiltIn(BuiltIn, usize),
}

impl Input {
    /// `None` for shared variables.
    pub(super) fn in_memory(memory: usize, offset: usize) -> Option<Input> {
        let resource = memory.checked_sub(FIRST_RESOURCE).map(|index| Input::Resource(ResourceId(index), offset));
        resource.or((memory == PUSH_CONSTANTS).then_some(Input::PushConstants(offset)))
    }

    fn encode(self) -> Option<u32> {
        let (space, offset) = match self {
            Input::Resource(id, offset) => (Some(FIRST_RESOURCE + id.0).filter(|&it| it < CONSTANTS)?, offset),
            Input::PushConstants(offset) => (PUSH_CONSTANTS, offset),
            Input::Constant(id) => (CONSTANTS, id as usize),
            Input::BuiltIn(built_in, component) => (BUILT_INS, (built_in as usize) << 2 | component & 3),
        };
        (offset >> OFFSET_BITS == 0).then_some((space << OFFSET_BITS | offset) as u32)
    }

    fn decode(code: u32) -> Option<Input> {
        let offset = code & ((1 << OFFSET_BITS) - 1);
        match (code >> OFFSET_BITS) as usize {
            CONSTANTS => Some(Input::Constant(offset)),
            BUILT_INS => Some(Input::BuiltIn(BuiltIn::from_u32(offset >> 2)?, offset as usize & 3)),
            memory => Input::in_memory(memory, offset as usize),
        }
    }
}

/// How to trace a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracing {
    /// Of two labels the greater one is kept. This shuffles their order, so each run follows other inputs.
    pub salt: u32,
    pub noise: Option<Noise>,
}

impl Tracing {
    /// Every value that depends on `input` names it.
    pub fn following(input: Input) -> Tracing {
        Tracing { salt: !input.encode().unwrap_or(0), noise: None }
    }

    pub(super) fn label(self, input: Input) -> Origin {
        input.encode().map_or(Origin::DEFINED, |code| Origin::labelled(code ^ self.salt))
    }

    pub(super) fn input(self, origin: Origin) -> Option<Input> {
        Input::decode(Origin::labelled(origin.label()? ^ self.salt).label()?)
    }
}

/// What a traced run has shown.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub(super) tracing: Tracing,
    pub(super) rounding: Rounding,
    /// The last address or condition that came from an input.
    pub(super) suspect: Origin,
    /// The questions that the shaders asked, by shader, instruction, and their order within it.
    pub decisions: BTreeMap<(ShaderId, usize, usize), Decision>,
    /// Some of the inputs that were read.
    pub reads: BTreeSet<Input>,
    /// Integers that were taken apart, or taken for something else.
    pub usages: BTreeSet<(Input, Usage)>,
    /// Integers that became device addresses, with the address and the type that it points to.
    pub addresses: BTreeMap<Input, (u64, Id)>,
    /// The bytes of buffers and the texels that hold undefined values, with a bit for each such channel.
    pub spoiled: BTreeMap<(ResourceId, usize), u8>,
    /// Those of them whose values nothing has set, as against those that an operation or a race has spoiled.
    pub unset: BTreeMap<(ResourceId, usize), u8>,
    /// An input that had a part in the first undefined behaviour, or in the one that ended the run.
    pub culprit: Option<Input>,
    /// An access was outside its array or buffer.
    pub has_strayed: bool,
}

impl Trace {
    pub(super) fn new(tracing: Tracing) -> Trace {
        Trace { tracing, rounding: Rounding::new(tracing.noise), ..Trace::default() }
    }

    /// Whether any operation gave a NaN or an infinity.
    pub fn has_non_finite(&self) -> bool {
        self.rounding.has_non_finite
    }

    pub(super) fn add_decisions(&mut self, shader: ShaderId, code: &Code) {
        for steps in code.steps.chunk_by(|one, next| one.site == next.site) {
            let watches = steps.iter().filter_map(|step| if let Op::Watch(it) = &step.op { Some(it) } else { None });
            for (order, watch) in watches.enumerate() {
                let place = (shader, steps[0].site.position(), order);
                self.decisions.extend(watch.decision(self.tracing).map(|decision| (place, decision)));
            }
        }
    }

    /// The label for a value that is read from an input.
    pub(super) fn read(&mut self, input: Input, is_noted: bool) -> Origin {
        if is_noted && self.reads.len() < MAX_READS {
            self.reads.insert(input);
        }
        self.tracing.label(input)
    }

    /// The input that is most likely why `origin` is undefined.
    pub(super) fn cause_of(&self, origin: Origin, events: &Events) -> Option<Input> {
        let operand = if let Some(Source::Event(index)) = origin.source() { events.operand(index) } else { origin };
        self.tracing.input(operand).or(self.tracing.input(self.suspect))
    }

    /// `origin` is that of the undefined value, if there is one.
    pub(super) fn spoil(&mut self, memory: usize, offset: usize, channels: u8, origin: Origin, events: &Events) {
        let Some(index) = memory.checked_sub(FIRST_RESOURCE) else { return };
        let place = (ResourceId(index), offset);
        *self.spoiled.entry(place).or_default() |= channels;
        if matches!(origin.source(), Some(Source::Declared(_) | Source::Load(_))) {
            *self.unset.entry(place).or_default() |= channels;
        }
        self.culprit = self.culprit.or_else(|| self.cause_of(origin, events));
    }

    pub(super) fn is_spoiled(&self, memory: usize, offset: usize) -> bool {
        let index = memory.checked_sub(FIRST_RESOURCE).filter(|_| !self.spoiled.is_empty());
        index.is_some_and(|index| self.spoiled.contains_key(&(ResourceId(index), offset)))
    }
}

#[test]
fn a_followed_input_outranks_every_other() {
    let inputs = [
        Input::Resource(ResourceId(7), 4092),
        Input::PushConstants(0),
        Input::Constant(3),
        Input::BuiltIn(BuiltIn::FragCoord, 1),
    ];
    for input in inputs {
        let tracing = Tracing::following(input);
        let origin = inputs.iter().fold(Origin::DEFINED, |origin, &it| origin.or(tracing.label(it)));
        assert!(origin.is_defined());
        assert_eq!(tracing.input(origin), Some(input));
    }
}
