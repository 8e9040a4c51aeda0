//! The names and operands of opcodes and enumerants.
//!
//! They are kept as text and indexed on demand. As tables of pointers they would be relocated at every start.

use crate::base::{HashMap, HashSet};

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    /// Kinds with spaces between. `*` ends one that repeats, and `+` joins a pair. Any may be absent at the end.
    pub operands: &'static str,
}

#[derive(Default)]
pub struct Grammar {
    entries: HashMap<(&'static str, u32), Entry>,
    masks: HashSet<&'static str>,
}

impl Grammar {
    pub fn load() -> Self {
        let (mut grammar, mut kind) = (Self::default(), "");
        for (first, rest) in include_str!("grammar.txt").lines().filter_map(|line| line.split_once(' ')) {
            if let Ok(value) = first.parse() {
                let (name, operands) = rest.split_once(' ').unwrap_or((rest, ""));
                grammar.entries.insert((kind, value), Entry { name, operands });
            } else if first.starts_with('@') {
                kind = rest;
                grammar.masks.extend((first == "@bits").then_some(kind));
            }
        }
        grammar
    }

    /// `kind` is `Op`, an operand kind such as `BuiltIn`, or the name of an extended instruction set.
    pub fn get(&self, kind: &str, value: u32) -> Option<Entry> {
        let entries: &HashMap<(&str, u32), Entry> = &self.entries;
        entries.get(&(kind, value)).copied()
    }

    pub fn is_mask(&self, kind: &str) -> bool {
        self.masks.contains(kind)
    }
}
