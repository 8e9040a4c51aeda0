//! Source files, and places in them.

mod decode;
mod include;
mod sources;

pub use decode::decode;
pub use include::*;
pub use sources::*;

/// A range in the one address space that all files and macro expansions of a compilation share.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// No place: for what the compiler made up.
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub fn is_none(self) -> bool {
        self.start == 0
    }

    /// From this span's start to the end of `last`. Only the start decides the reported line.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: self.end.max(last.end) }
    }
}
