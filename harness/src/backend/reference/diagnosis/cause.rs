//! Why an operation has no defined result. That is no fault until the result is used.

use std::fmt;

use crate::backend::reference::number::Width;
use crate::backend::reference::value::{Origin, Site, Source, Value};

/// Bounds the memory of a loop that computes undefined values and drops them.
const MAX_EVENTS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Cause {
    Shift {
        count: u64,
        width: Width,
    },
    BitField {
        offset: u64,
        count: u64,
        width: Width,
    },
    DivisionByZero,
    DivisionOverflow(i64),
    NegativeRemainder(i64, i64),
    Conversion {
        number: f64,
        width: Width,
        is_signed: bool,
    },
    /// A function, with the two operands that it does not take.
    Domain(&'static str, f64, f64),
    Index {
        index: i64,
        length: u64,
    },
    InactiveLane(i64),
    DivergentLane(u64, u64),
    EmptyBallot,
    Derivative,
    Texel {
        coordinates: [i64; 3],
        size: [u32; 3],
    },
    /// A level, layer or sample, with how many there are.
    ImagePart(&'static str, i64, u32),
    Helper,
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cause::Shift { count, width } => write!(out, "a shift of a {width}-bit integer by {count}"),
            Cause::BitField { offset, count, width } => {
                write!(out, "a field of {count} bits at bit {offset} of a {width}-bit integer")
            }
            Cause::DivisionByZero => write!(out, "a division by zero"),
            Cause::DivisionOverflow(dividend) => write!(out, "the division of {dividend} by -1, which overflows"),
            Cause::NegativeRemainder(a, b) => write!(out, "the remainder {a} % {b}, which has a negative operand"),
            Cause::Conversion { number, width, is_signed } => {
                let kind = if is_signed { "signed" } else { "unsigned" };
                write!(out, "the conversion of {number:?}, which does not fit a {width}-bit {kind} integer")
            }
            Cause::Domain(function, a, b) => write!(out, "{function} {a:?} and {b:?}"),
            Cause::Index { index, length } => write!(out, "the index {index}, where the length is {length}"),
            Cause::InactiveLane(lane) => write!(out, "a read from lane {lane} of the subgroup, which is not active"),
            Cause::DivergentLane(one, other) => {
                write!(out, "a broadcast or rotation whose lanes disagree on the operand: {one} and {other}")
            }
            Cause::EmptyBallot => write!(out, "the search for a bit in an empty ballot"),
            Cause::Derivative => {
                write!(out, "a derivative in divergent control flow, where part of the quad is absent")
            }
            Cause::Texel { coordinates: [x, y, z], size: [width, height, depth] } => {
                write!(out, "the texel ({x}, {y}, {z}), outside an image of {width} x {height} x {depth}")
            }
            Cause::ImagePart(part, index, count) => write!(out, "{part} {index} of an image that has {count}"),
            Cause::Helper => write!(out, "an atomic operation or a stray access of a helper invocation"),
        }
    }
}

/// The operations of a command that gave undefined results.
#[derive(Default)]
pub struct Events(Vec<(Site, Cause, Origin)>);

impl Events {
    /// The result of the operation at `site`. `operand` is the origin of its operands, which are defined.
    #[cold]
    pub fn undefined(&mut self, site: Site, cause: Cause, operand: Origin) -> Value {
        if self.0.last() != Some(&(site, cause, operand)) {
            if self.0.len() == MAX_EVENTS {
                return Value::undefined(Source::Result(site).into());
            }
            self.0.push((site, cause, operand));
        }
        Value::undefined(Origin::from(Source::Event(self.0.len() - 1)))
    }

    pub fn get(&self, index: usize) -> (Site, Cause) {
        (self.0[index].0, self.0[index].1)
    }

    pub fn operand(&self, index: usize) -> Origin {
        self.0[index].2
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Forgets all but the first `count`, once no value refers to them.
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }
}
