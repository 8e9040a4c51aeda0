//! Image accesses, atomic operations, barriers and subgroup operations, as both languages mean them.
//!
//! HLSL's checker builds these nodes. A call of a GLSL built-in function keeps the shape that it has in the source, and
//! lowering reads the same operations off its arguments.

use spirv::GroupOperation;

use super::ExprId;
use crate::types::Scalar;

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Image(ImageAccess<ExprId>),
    Query {
        query: ImageQuery<ExprId>,
        image: ExprId,
    },
    /// Gives the old value. `scalar` says whether the bits count as signed, which may differ from the target's type.
    Atomic {
        op: AtomicOp,
        scalar: Scalar,
        target: AtomicTarget,
        value: ExprId,
        comparand: Option<ExprId>,
    },
    Barrier(Barrier),
    /// `selector` is a lane, a direction within a quad, or the mask of a partition.
    Subgroup {
        op: SubgroupOp,
        value: Option<ExprId>,
        selector: Option<ExprId>,
    },
}

/// An access to the texels of an image. `T` is an expression in the tree, and a value once it is lowered.
#[derive(Clone, Copy, Debug)]
pub struct ImageAccess<T> {
    pub action: ImageAction<T>,
    /// With its sampler, where the action needs one.
    pub image: T,
    pub coordinate: T,
    /// What a depth comparison compares with.
    pub reference: Option<T>,
    pub level: Level<T>,
    pub sample: Option<T>,
    pub offset: Option<T>,
    /// An array with one offset for each component of a gather.
    pub offsets: Option<T>,
    pub min_level: Option<T>,
    /// The result is a pair of a residency code and the texel.
    pub sparse: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ImageAction<T> {
    /// `derivatives` is whether the stage has them. Without, an implicit level is the base level.
    Sample {
        projective: bool,
        derivatives: bool,
    },
    /// Takes this component, or with a reference the result of the comparison.
    Gather(Option<T>),
    Load,
    Store(T),
}

/// How the mip level is chosen.
#[derive(Clone, Copy, Debug)]
pub enum Level<T> {
    /// By derivatives. Also for an image without levels.
    Implicit,
    Bias(T),
    Explicit(T),
    Gradients(T, T),
}

#[derive(Clone, Copy, Debug)]
pub enum ImageQuery<T> {
    /// Of this level, if the image has levels.
    Size(Option<T>),
    Levels,
    Samples,
    /// The clamped and the unclamped level that sampling at this coordinate would use.
    LevelOfDetail(T),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AtomicOp {
    Add,
    Subtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// With a comparand, only if the old value equals it.
    Exchange,
}

#[derive(Clone, Copy, Debug)]
pub enum AtomicTarget {
    Place(ExprId),
    Texel { image: ExprId, coordinate: ExprId, sample: Option<ExprId> },
}

#[derive(Clone, Copy, Debug)]
pub enum Barrier {
    /// Orders accesses to shared memory, to resources, or to both. With `waits`, the workgroup also meets here.
    Memory { shared: bool, resources: bool, waits: bool },
    /// The invocations of a patch meet, and then see each other's outputs.
    Patch,
}

#[derive(Clone, Copy, Debug)]
pub enum SubgroupOp {
    Elect,
    All,
    Any,
    AllEqual,
    Ballot,
    /// Counts the bits of a ballot.
    BitCount(GroupOperation),
    Combine(Combiner, GroupOperation),
    /// The mask of the lanes that have the same value.
    Partition,
    BroadcastFirst,
    Shuffle,
    QuadBroadcast,
    QuadSwap,
}

/// What a reduction or scan computes.
#[derive(Clone, Copy, Debug)]
pub enum Combiner {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Operation {
    /// Calls `visit` on each operand, in the order of evaluation.
    pub fn each_operand(self, visit: &mut dyn FnMut(ExprId)) {
        match self {
            Operation::Image(access) => _ = access.map(visit),
            Operation::Query { query, image } => {
                visit(image);
                query.map(visit);
            }
            Operation::Atomic { target, value, comparand, .. } => {
                match target {
                    AtomicTarget::Place(place) => visit(place),
                    AtomicTarget::Texel { image, coordinate, sample } => {
                        [image, coordinate].into_iter().chain(sample).for_each(&mut *visit);
                    }
                }
                comparand.into_iter().chain([value]).for_each(visit);
            }
            Operation::Barrier(_) => {}
            Operation::Subgroup { value, selector, .. } => value.into_iter().chain(selector).for_each(visit),
        }
    }
}

impl<T> ImageAccess<T> {
    pub fn new(action: ImageAction<T>, image: T, coordinate: T) -> Self {
        let (reference, sample, offset, offsets, min_level) = (None, None, None, None, None);
        Self {
            action,
            image,
            coordinate,
            reference,
            level: Level::Implicit,
            sample,
            offset,
            offsets,
            min_level,
            sparse: false,
        }
    }

    /// Converts each operand, in the order of evaluation.
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> ImageAccess<U> {
        ImageAccess {
            image: convert(self.image),
            coordinate: convert(self.coordinate),
            reference: self.reference.map(&mut convert),
            level: match self.level {
                Level::Implicit => Level::Implicit,
                Level::Bias(bias) => Level::Bias(convert(bias)),
                Level::Explicit(level) => Level::Explicit(convert(level)),
                Level::Gradients(x, y) => Level::Gradients(convert(x), convert(y)),
            },
            sample: self.sample.map(&mut convert),
            offset: self.offset.map(&mut convert),
            offsets: self.offsets.map(&mut convert),
            min_level: self.min_level.map(&mut convert),
            action: match self.action {
                ImageAction::Sample { projective, derivatives } => ImageAction::Sample { projective, derivatives },
                ImageAction::Gather(component) => ImageAction::Gather(component.map(convert)),
                ImageAction::Load => ImageAction::Load,
                ImageAction::Store(texel) => ImageAction::Store(convert(texel)),
            },
            sparse: self.sparse,
        }
    }
}

impl<T> ImageQuery<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> ImageQuery<U> {
        match self {
            ImageQuery::Size(level) => ImageQuery::Size(level.map(convert)),
            ImageQuery::Levels => ImageQuery::Levels,
            ImageQuery::Samples => ImageQuery::Samples,
            ImageQuery::LevelOfDetail(coordinate) => ImageQuery::LevelOfDetail(convert(coordinate)),
        }
    }
}
