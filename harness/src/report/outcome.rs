//! What all the attempts at one test on one device amount to.

use std::fmt;

use super::Record;

/// How a result is judged, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Verdict {
    Crash,
    Timeout,
    Fail,
    Flake,
    UnexpectedPass,
    KnownFailure,
    Pass,
    Skip,
}

impl Verdict {
    /// Whether it makes a run fail.
    pub fn is_failure(self) -> bool {
        self < Verdict::KnownFailure
    }

    pub fn name(self) -> &'static str {
        match self {
            Verdict::Crash => "crash",
            Verdict::Timeout => "timeout",
            Verdict::Fail => "fail",
            Verdict::Flake => "flake",
            Verdict::UnexpectedPass => "unexpected pass",
            Verdict::KnownFailure => "known failure",
            Verdict::Pass => "pass",
            Verdict::Skip => "skip",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

pub struct Outcome<'a> {
    /// At least one, in the order in which they ran or were read.
    attempts: Vec<&'a Record>,
}

impl<'a> Outcome<'a> {
    pub fn new(attempts: Vec<&'a Record>) -> Outcome<'a> {
        assert!(!attempts.is_empty(), "an outcome needs an attempt");
        Outcome { attempts }
    }

    pub fn attempts(&self) -> &[&'a Record] {
        &self.attempts
    }

    pub fn name(&self) -> &'a str {
        &self.attempts[0].name
    }

    pub fn device(&self) -> &'a str {
        &self.attempts[0].device
    }

    /// The attempt whose message and images a report shows.
    pub fn worst(&self) -> &'a Record {
        self.attempts.iter().min_by_key(|record| record.verdict()).expect("there is an attempt")
    }

    /// Whether the attempts ended in different ways.
    pub fn is_unsteady(&self) -> bool {
        self.attempts.iter().any(|record| record.status != self.attempts[0].status)
    }

    pub fn verdict(&self) -> Verdict {
        // Only a baseline's `Flake` excuses several different results.
        let is_excused = |record: &&Record| record.known_flake || record.verdict() >= Verdict::Pass;
        let is_known = self.worst().known_flake && self.attempts.iter().all(is_excused);
        if self.is_unsteady() && !is_known { Verdict::Flake } else { self.worst().verdict() }
    }

    pub fn explanation(&self) -> String {
        if self.verdict() != Verdict::Flake {
            return self.worst().explanation();
        }
        let statuses: Vec<_> = self.attempts.iter().map(|record| record.status.name()).collect();
        let explained = self.attempts.iter().filter(|record| !record.message.is_empty());
        let cause = explained.min_by_key(|record| record.verdict()).map(|record| record.explanation());
        format!("flake: {}\n{}", statuses.join(", then "), cause.unwrap_or_default())
    }
}
