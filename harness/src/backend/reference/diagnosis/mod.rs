//! Undefined behaviour: as the interpreter finds it, and as it is told.

mod cause;
mod explain;
mod source;

use std::fmt;

pub use cause::{Cause, Events};
pub use explain::Explainer;
pub use source::{Listing, Place};

use super::value::{Origin, Site};
use crate::Problem;

/// The kinds of undefined behaviour.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    OutOfBounds,
    Misaligned,
    ForbiddenAccess,
    UndefinedValue,
    DataRace,
    DivergentBarrier,
    DivergentDerivative,
    DivergentDescriptor,
    EndlessLoop,
    Unreachable,
}

/// The undefined behaviour that ended a test.
#[derive(Clone, Debug)]
pub struct Undefined {
    pub kind: Kind,
    /// Where it happened, and then the other place that is involved, if there is one.
    pub places: Vec<Place>,
    message: String,
}

impl fmt::Display for Undefined {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "undefined behaviour: {}", self.message)
    }
}

/// Undefined behaviour in the interpreter's own terms.
pub struct Fault {
    pub kind: Kind,
    pub what: String,
    pub site: Site,
    pub lane: usize,
    /// The stage that ran the lane fills this in.
    pub invocation: String,
    /// Of the undefined value that was used.
    pub origin: Origin,
    pub other: Option<Other>,
}

/// The second party of a race or a barrier.
pub struct Other {
    /// What it did, as the predicate of a sentence.
    pub what: String,
    pub site: Option<Site>,
    /// Its subgroup and lane.
    pub id: (u32, usize),
    pub invocation: String,
}

/// Why a command ends early.
pub enum Stop {
    Fault(Box<Fault>),
    Problem(Box<Problem>),
}

impl Fault {
    pub fn new(kind: Kind, what: impl Into<String>, site: Site, lane: usize) -> Fault {
        Fault { kind, what: what.into(), site, lane, invocation: String::new(), origin: Origin::DEFINED, other: None }
    }

    /// `usage` continues "an undefined value".
    pub fn value(origin: Origin, usage: &str, site: Site, lane: usize) -> Fault {
        Fault { origin, ..Fault::new(Kind::UndefinedValue, format!("an undefined value {usage}"), site, lane) }
    }
}

impl Stop {
    /// Names the invocations of a fault in `subgroup`, by a function of subgroups and lanes.
    pub fn named(mut self, subgroup: u32, name: impl Fn(u32, usize) -> String) -> Stop {
        if let Stop::Fault(fault) = &mut self {
            fault.invocation = name(subgroup, fault.lane);
            if let Some(other) = &mut fault.other {
                other.invocation = name(other.id.0, other.id.1);
            }
        }
        self
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(Box::new(fault))
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Stop {
        Stop::Problem(Box::new(problem))
    }
}
