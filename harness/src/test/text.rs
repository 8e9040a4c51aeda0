//! A text that lists the contents of resources, and the FileCheck directives that it must satisfy.

use super::{ResourceId, Scalar};

/// A check of resources through the text that lists them.
#[derive(Clone, Debug)]
pub struct TextExpectation {
    pub lines: Vec<Line>,
    /// Never empty.
    pub directives: Vec<Directive>,
}

impl TextExpectation {
    /// The resources that the text lists.
    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.lines.iter().flat_map(|line| &line.numbers).flat_map(|numbers| numbers.resources.iter().copied())
    }
}

/// Fixed text, which may end in numbers from the device.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub numbers: Option<Numbers>,
}

/// All the numbers in some resources, spelled as LLVM's YAML writer does.
#[derive(Clone, Debug)]
pub struct Numbers {
    pub resources: Vec<ResourceId>,
    pub scalar: Scalar,
    pub hexadecimal: bool,
    /// Whether they stand in brackets, as a list that may take several lines.
    pub bracketed: bool,
}

/// One `CHECK` line.
#[derive(Clone, Debug)]
pub struct Directive {
    pub placement: Placement,
    pub pattern: Vec<PatternPart>,
    /// How it is written after its prefix, such as `-NEXT: Stride: 4`.
    pub spelling: String,
    /// The line of the script.
    pub line: usize,
}

/// Where a directive's pattern must match.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Placement {
    /// This many times, anywhere after the last match.
    Later(u32),
    /// On the line after the last match.
    Next,
    /// On the line of the last match.
    Same,
    /// The line after the last match is empty.
    Empty,
    /// Nowhere between the matches around it.
    Not,
    /// In any order with its neighbours of this kind.
    Dag,
    /// As `Later`, and the directives before it must match before it.
    Label,
}

/// A part of a pattern.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum PatternPart {
    Literal(String),
    /// A regular expression, and the variable that takes its match.
    Regex(String, Option<String>),
    /// The text that a variable has taken.
    Variable(String),
}

/// FileCheck takes any run of spaces and tabs for one space.
pub fn collapse_spaces(text: &str) -> String {
    let mut collapsed = String::with_capacity(text.len());
    for letter in text.chars().map(|letter| if letter == '\t' { ' ' } else { letter }) {
        if letter != ' ' || !collapsed.ends_with(' ') {
            collapsed.push(letter);
        }
    }
    collapsed
}
