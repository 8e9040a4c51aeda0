//! Scalars with their shadows, and the lanes that hold them.

/// A register. Each lane has its own value in it.
pub type Slot = u32;

/// A bit for each lane of a subgroup.
pub type Mask = u128;

/// One scalar, pointer or descriptor. `bits` has nothing above the width of its type.
#[derive(Clone, Copy, Default, Debug)]
pub struct Value {
    pub bits: u64,
    pub origin: Origin,
    /// Of an undefined value, the low bits that are defined nevertheless, as after filling one field of an unset word.
    pub known: u32,
}

impl Value {
    #[inline]
    pub fn new(bits: u64) -> Value {
        Value { bits, origin: Origin::DEFINED, known: 0 }
    }

    pub fn undefined(origin: Origin) -> Value {
        Value { bits: 0, origin, known: 0 }
    }

    /// `bits`, computed from values of which `origin` is the first that is undefined.
    #[inline]
    pub fn derived(bits: u64, origin: Origin) -> Value {
        Value { bits, origin, known: 0 }
    }

    #[inline]
    pub fn is_defined(self) -> bool {
        self.origin.is_defined()
    }

    /// What a load at `site` gets from memory that holds this. Unset memory is blamed on the first load.
    #[inline]
    pub fn loaded_at(self, site: Site) -> Value {
        if self.origin.0 >> TAG_SHIFT == DECLARED { Value { origin: Source::Load(site).into(), ..self } } else { self }
    }
}

/// An instruction in one of a pipeline's two stages.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Site(u32);

impl Site {
    pub const MAX_POSITION: usize = 1 << 28;

    /// `position` counts the instructions of the module.
    pub fn new(stage: usize, position: usize) -> Site {
        Site((stage * Site::MAX_POSITION + position) as u32)
    }

    pub fn stage(self) -> usize {
        self.0 as usize / Site::MAX_POSITION
    }

    pub fn position(self) -> usize {
        self.0 as usize % Site::MAX_POSITION
    }
}

/// Where a value became undefined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    /// It is still in the variable that this declares.
    Declared(Site),
    /// This loaded it from unset memory.
    Load(Site),
    /// An index into the command's events.
    Event(usize),
    /// This computed it, when there was no room for more events.
    Result(Site),
}

/// A [`Source`] in one word. A defined value has none, and in a traced run it may have an input's label instead.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Origin(u32);

const TAG_SHIFT: u32 = 29;
const DECLARED: u32 = 1;
const LOAD: u32 = 2;
const EVENT: u32 = 3;
const RESULT: u32 = 4;

impl Origin {
    pub const DEFINED: Origin = Origin(0);

    #[inline]
    pub fn is_defined(self) -> bool {
        self.0 >> TAG_SHIFT == 0
    }

    /// The first that is undefined, or else the greater label.
    #[inline]
    pub fn or(self, other: Origin) -> Origin {
        if self.is_defined() && other.0 > self.0 { other } else { self }
    }

    /// Keeps the low bits of `label`.
    pub fn labelled(label: u32) -> Origin {
        Origin(label & ((1 << TAG_SHIFT) - 1))
    }

    #[inline]
    pub fn label(self) -> Option<u32> {
        (self.is_defined() && self.0 != 0).then_some(self.0)
    }

    pub fn source(self) -> Option<Source> {
        let rest = self.0 & ((1 << TAG_SHIFT) - 1);
        match self.0 >> TAG_SHIFT {
            DECLARED => Some(Source::Declared(Site(rest))),
            LOAD => Some(Source::Load(Site(rest))),
            EVENT => Some(Source::Event(rest as usize)),
            RESULT => Some(Source::Result(Site(rest))),
            _ => None,
        }
    }

    /// Whether the value was never written.
    pub fn is_unset(self) -> bool {
        self.0 >> TAG_SHIFT == DECLARED
    }
}

impl From<Source> for Origin {
    fn from(source: Source) -> Origin {
        let (tag, rest) = match source {
            Source::Declared(site) => (DECLARED, site.0),
            Source::Load(site) => (LOAD, site.0),
            Source::Event(index) => (EVENT, index as u32),
            Source::Result(site) => (RESULT, site.0),
        };
        Origin(tag << TAG_SHIFT | rest)
    }
}

/// The lanes of a mask, from the lowest. It works on half a mask at a time, which fits a machine register.
pub struct Lanes {
    word: u64,
    next_word: u64,
    base: usize,
}

#[inline]
pub fn lanes(mask: Mask) -> Lanes {
    Lanes { word: mask as u64, next_word: (mask >> 64) as u64, base: 0 }
}

/// The mask of the lanes below `count`.
pub fn first_lanes(count: usize) -> Mask {
    if count >= Mask::BITS as usize { Mask::MAX } else { (1 << count) - 1 }
}

#[inline]
pub fn has_lane(mask: Mask, lane: usize) -> bool {
    mask >> lane & 1 != 0
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.word == 0 {
            if self.next_word == 0 {
                return None;
            }
            *self = Lanes { word: self.next_word, next_word: 0, base: 64 };
        }
        let lane = self.base + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(lane)
    }
}

/// The registers of a subgroup. The lanes of one slot lie side by side.
pub struct Registers {
    values: Vec<Value>,
    lanes: usize,
}

impl Registers {
    pub fn new(slots: usize, lanes: usize) -> Registers {
        Registers { values: vec![Value::default(); slots * lanes], lanes }
    }

    #[inline]
    pub fn get(&self, slot: Slot, lane: usize) -> Value {
        self.values[slot as usize * self.lanes + lane]
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lane: usize, value: Value) {
        self.values[slot as usize * self.lanes + lane] = value;
    }

    #[inline]
    pub fn fill(&mut self, slot: Slot, mask: Mask, value: Value) {
        lanes(mask).for_each(|lane| self.set(slot, lane, value));
    }

    /// Sets each lane of `to` from the same lanes of `from`.
    #[inline]
    pub fn map<const N: usize>(
        &mut self,
        to: Slot,
        from: [Slot; N],
        mask: Mask,
        mut map: impl FnMut([Value; N]) -> Value,
    ) {
        let (to, from) = (to as usize * self.lanes, from.map(|slot| slot as usize * self.lanes));
        let values = &mut self.values[..];
        for lane in lanes(mask) {
            values[to + lane] = map(std::array::from_fn(|at| values[from[at] + lane]));
        }
    }
}
