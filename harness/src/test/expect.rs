//! What a resource must hold.

use super::{ResourceId, Scalar, Value};

/// A check of one resource.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub resource: ResourceId,
    pub check: Check,
    /// Where it was written, such as `line 40`; may be empty.
    pub origin: String,
}

/// The ways to check a resource.
#[derive(Clone, Debug)]
pub enum Check {
    /// Every probe holds.
    Values(Vec<Probe>),
    /// Each pixel of a rectangle has a colour, as [`Format::decode`](super::Format::decode) gives it. A channel that
    /// is `None`, or that the format lacks, is not compared.
    Pixels { rect: Rect, color: [Option<f64>; 4], tolerance: [f64; 4] },
    /// The bytes equal those of another resource.
    SameBytes(ResourceId),
    /// It has the records of another resource, which are `stride` bytes each, in any order.
    SameRecords { other: ResourceId, stride: usize },
    /// The root mean square of the differences from another resource is at most `tolerance`. Both hold elements of
    /// `stride` bytes, with numbers at the offsets in `fields`.
    RootMeanSquare { other: ResourceId, fields: Vec<(usize, Scalar)>, stride: usize, tolerance: f64 },
    /// For each byte of four-byte pixels, the earth mover's distance between the two histograms is at most
    /// `tolerance`, where 1 is the distance from black to white.
    Histogram { other: ResourceId, tolerance: f64 },
    /// Beside another image of the same format and size, no measure of the colours' distances passes its limit.
    LooksLike { other: ResourceId, limits: Vec<(Measure, f64)> },
}

/// The CIE76 distance from which people can tell two colours apart. Black and white are 100 apart.
pub const VISIBLE_DISTANCE: f64 = 2.3;

/// A summary of the CIE76 distances between the pixels of two images.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Measure {
    Furthest,
    RootMeanSquare,
    /// The root mean square of those above [`VISIBLE_DISTANCE`].
    VisibleRootMeanSquare,
    /// The share of those above [`VISIBLE_DISTANCE`].
    VisiblePercent,
    /// The share of those that pass [`VISIBLE_DISTANCE`] by this whole number, or for 9 by at least that.
    IntervalPercent(u32),
}

impl Check {
    /// The second resource, for a check that compares two.
    pub(crate) fn other(&self) -> Option<ResourceId> {
        match *self {
            Check::SameBytes(other)
            | Check::SameRecords { other, .. }
            | Check::RootMeanSquare { other, .. }
            | Check::Histogram { other, .. }
            | Check::LooksLike { other, .. } => Some(other),
            Check::Values(_) | Check::Pixels { .. } => None,
        }
    }

    pub(crate) fn other_mut(&mut self) -> Option<&mut ResourceId> {
        match self {
            Check::SameBytes(other)
            | Check::SameRecords { other, .. }
            | Check::RootMeanSquare { other, .. }
            | Check::Histogram { other, .. }
            | Check::LooksLike { other, .. } => Some(other),
            Check::Values(_) | Check::Pixels { .. } => None,
        }
    }

    /// Consecutive numbers from byte 0 equal `values` exactly.
    pub fn equal<T: Into<Value>>(scalar: Scalar, values: impl IntoIterator<Item = T>) -> Check {
        let probe = |(index, value): (usize, T)| Probe::new(index * scalar.size(), scalar, Rule::equal(value));
        Check::Values(values.into_iter().enumerate().map(probe).collect())
    }
}

/// Pixels of the first mip level.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// A rule for one number.
#[derive(Clone, Debug)]
pub struct Probe {
    /// In bytes.
    pub offset: usize,
    pub scalar: Scalar,
    pub rule: Rule,
    /// What the number is, for the failure message; may be empty.
    pub label: String,
}

impl Probe {
    pub fn new(offset: usize, scalar: Scalar, rule: Rule) -> Probe {
        Probe { offset, scalar, rule, label: String::new() }
    }

    pub fn with_label(self, label: impl Into<String>) -> Probe {
        Probe { label: label.into(), ..self }
    }
}

/// Which values a number may have. Where a NaN is expected, every NaN will do.
#[derive(Clone, Debug)]
pub enum Rule {
    /// The number stands in this relation to the value, rounded to the number's type.
    Compare(Comparison, Value),
    /// The number has these bits.
    Bits(u64),
    /// The number is at most `tolerance` away.
    Near { value: f64, tolerance: f64 },
    /// At most `ulps` floats of the number's type lie between it and the value, rounded to that type.
    Ulps { value: f64, ulps: u64 },
    /// The number lies in this closed interval.
    Between(f64, f64),
    /// One of these holds.
    AnyOf(Vec<Rule>),
}

impl Rule {
    pub fn equal(value: impl Into<Value>) -> Rule {
        Rule::Compare(Comparison::Equal, value.into())
    }
}

/// How a number relates to an expected value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
