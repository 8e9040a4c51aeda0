//! The flat form of one entry point. Composites are gone: an operation names a register for each scalar.
//!
//! SPIR-V has no recursion, so every value and every local variable has registers of its own.

use std::cell::Cell;
use std::rc::Rc;

use spirv::{BuiltIn, GroupOperation};

use super::kernels::{Combine, Kernel};
use super::memory::ordering::{Scope, Semantics};
use super::memory::regions::Region;
use super::number::Width;
use super::trace::Watch;
use super::value::{Site, Slot, Value};
use crate::module::Id;

/// The registers of a value's scalars, in order.
pub type Slots = Rc<[Slot]>;

#[derive(Default)]
pub struct Code {
    /// An index into the pipeline's stages.
    pub stage: usize,
    /// Execution begins at the first. A function's blocks are in structured order: a construct comes before its merge.
    pub steps: Vec<Step>,
    /// The first step of each block.
    pub blocks: Vec<usize>,
    /// The first step of each function.
    pub functions: Vec<usize>,
    /// Of each register.
    pub widths: Vec<Width>,
    pub constants: Vec<(Slot, Value)>,
    /// What the high bits of a pointer select.
    pub regions: Vec<Region>,
    /// The regions from this one on are descriptors.
    pub first_descriptor: usize,
    pub subgroup_size: usize,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub shared: Vec<SharedVariable>,
    /// The bytes of the smallest scalar that it reads or writes in memory.
    pub narrowest_access: Option<usize>,
    /// Whether a lane can see its neighbours, so that fragments need helper invocations.
    pub needs_helpers: bool,
    pub has_robust_buffers: bool,
    pub has_vulkan_memory_model: bool,
}

pub struct Step {
    pub op: Op,
    pub site: Site,
}

pub enum Op {
    /// Begins a block of this many SPIR-V instructions.
    Block(u32),
    Arithmetic(Arithmetic),
    Watch(Box<Watch>),
    /// To consecutive registers.
    Copy {
        to: Slot,
        from: Slots,
    },
    /// Loads from a variable in registers, at a place that is known beforehand.
    Read {
        to: Slot,
        from: Slot,
        count: u32,
    },
    /// Leaves a variable without a value.
    Unset {
        first: Slot,
        count: u32,
    },
    Chain(Box<Chain>),
    Load(Box<Access>),
    Store(Box<Access>),
    Atomic(Box<Atomic>),
    ArrayLength {
        result: Slot,
        pointer: Handle,
        offset: u64,
        stride: u64,
    },
    Image(Box<ImageOp>),
    Group(Box<GroupOp>),
    /// The difference along x (1) or y (2) in a quad; a coarse one is taken in the quad's first row or column.
    Derivative {
        result: Slot,
        value: Slot,
        axis: usize,
        is_coarse: bool,
    },
    Interpolate {
        results: Slots,
        pointer: Slot,
        at: Position<Slot>,
    },
    IsHelper(Slot),
    Demote,
    Fence(Semantics),
    Barrier(Scope, Semantics),
    Jump(Edge),
    Branch(Box<Branch>),
    /// By its index in [`Code::functions`].
    Call(usize),
    Return,
    Kill,
    Unreachable,
}

pub struct Arithmetic {
    pub kernel: Kernel,
    pub result: Slot,
    pub width: Width,
    pub operands: [Slot; 4],
    pub widths: [Width; 4],
}

pub struct Edge {
    /// An index into [`Code::blocks`].
    pub block: usize,
    /// For the target's phis: to and from.
    pub copies: Box<[(Slot, Slot)]>,
    /// Of a back edge, the loop.
    pub repeats: Option<Site>,
}

/// A conditional branch or a switch.
pub struct Branch {
    pub selector: Slot,
    /// Values of the selector in order, each with an index into `arms`. Any other value takes the first arm.
    pub cases: Vec<(u64, usize)>,
    pub arms: Vec<Arm>,
}

pub struct Arm {
    pub edge: Edge,
    pub label: Id,
    /// How many invocations took it.
    pub taken: Cell<u64>,
}

/// A pointer or an image, as the operand through which a resource is reached.
#[derive(Clone, Copy)]
pub struct Handle {
    pub slot: Slot,
    /// It is decorated `NonUniform`.
    pub is_marked: bool,
}

pub struct Chain {
    pub result: Slot,
    pub base: Slot,
    pub offset: u64,
    pub indices: Vec<Index>,
}

pub struct Index {
    pub slot: Slot,
    pub stride: u64,
    pub bound: Bound,
}

#[derive(Clone, Copy)]
pub enum Bound {
    /// An index outside makes the pointer undefined.
    Length(u64),
    /// The access is checked against the end of the buffer.
    Buffer,
    /// It is arithmetic on an address, and may go backward.
    None,
}

/// Where a pointer's storage class lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// An invocation's own variables.
    Registers,
    /// Images and samplers, whose value is the number of their region.
    Descriptors,
    Memory,
    /// Memory that is reached by a device address.
    Physical,
}

/// One scalar of a value in memory.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: u64,
    pub width: Width,
}

pub struct Access {
    pub pointer: Handle,
    pub space: Space,
    pub leaves: Rc<[Leaf]>,
    pub slots: Slots,
    /// What the module promises of a device address.
    pub alignment: u64,
    /// How far the access is made available or visible.
    pub coherence: Scope,
}

pub struct Atomic {
    pub pointer: Handle,
    pub space: Space,
    pub width: Width,
    pub result: Option<Slot>,
    /// The operand, and how it changes the old value. A load has none.
    pub update: Option<(Slot, Combine)>,
    /// The new value does not depend on the old one.
    pub replaces: bool,
    pub comparator: Option<Slot>,
    pub semantics: Semantics,
}

pub struct GroupOp {
    pub action: GroupAction,
    pub results: Slots,
    pub values: Slots,
}

#[derive(Clone, Copy)]
pub enum GroupAction {
    Elect,
    Ballot,
    /// Tests the lane's own bit of a ballot, or the one that the register names.
    BallotBit(Option<Slot>),
    BallotCount(GroupOperation),
    BallotLowest,
    BallotHighest,
    First,
    Shuffle(Shuffle, Slot),
    /// The cluster is the whole subgroup if it is `None`.
    Reduce {
        combine: Combine,
        identity: u64,
        operation: GroupOperation,
        cluster: Option<usize>,
    },
}

/// How an operand selects the lane to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Broadcast,
    Index,
    Xor,
    Up,
    Down,
    QuadBroadcast,
    Rotate(Option<usize>),
}

pub struct ImageOp {
    pub action: ImageAction,
    pub image: Handle,
    /// The results, or the texel to write.
    pub texel: Slots,
    /// With the layer, and after projection.
    pub coordinates: Vec<Slot>,
    pub reference: Option<Slot>,
    pub level: Option<Slot>,
    pub bias: Option<Slot>,
    pub min_level: Option<Slot>,
    /// Along x, then along y. An implicit level has them too.
    pub gradients: Vec<Slot>,
    /// One offset, or the four of a gather.
    pub offsets: Vec<Slot>,
    pub sample: Option<Slot>,
    /// Whether `texel` holds floats.
    pub is_float: bool,
    pub coherence: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImageAction {
    Sample,
    /// With the component.
    Gather(usize),
    Read,
    /// Reads an input attachment at the fragment's place.
    ReadInput,
    Write,
    Pointer,
    Size,
    Levels,
    Samples,
    Lod,
}

/// Where in a pixel an input is interpolated.
#[derive(Clone, Copy)]
pub enum Position<T> {
    Centroid,
    Sample(T),
    Offset([T; 2]),
}

/// One scalar of an input or output.
#[derive(Clone, Copy)]
pub struct Port {
    pub slot: Slot,
    pub meaning: Meaning,
    pub width: Width,
    pub is_float: bool,
    /// The variable's declaration.
    pub site: Site,
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    /// With the place of the scalar in it.
    BuiltIn(BuiltIn, usize),
    /// `index` is 1 for the second source of blending.
    Location { location: u32, component: u32, index: u32 },
}

#[derive(Clone, Copy, Default)]
pub struct Interpolation {
    pub is_flat: bool,
    pub is_linear: bool,
    pub at_centroid: bool,
    pub at_sample: bool,
}

pub struct SharedVariable {
    pub bytes: std::ops::Range<usize>,
    pub site: Site,
    pub is_zeroed: bool,
}
