//! Turns a shader's names into identifiers that another language allows, and that differ from each other.

use crate::base::{HashMap, HashSet};

/// The identifiers that a language keeps for itself.
#[derive(Clone, Copy)]
pub(super) struct Reserved {
    pub types: fn(&str) -> bool,
    pub fields: fn(&str) -> bool,
}

/// The names of one scope.
pub(super) struct Scope {
    is_reserved: fn(&str) -> bool,
    /// The shader's names. Nothing else is given one of them.
    wanted: HashSet<String>,
    taken: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, u32>,
}

impl Scope {
    pub fn new(is_reserved: fn(&str) -> bool, wanted: impl IntoIterator<Item = String>) -> Self {
        Self {
            is_reserved,
            wanted: wanted.into_iter().collect(),
            taken: HashSet::default(),
            numbers: HashMap::default(),
        }
    }

    /// `name` if it can be had. Otherwise a reserved word gets `_`, and a name that is taken gets `_2`, `_3` and so on.
    pub fn claim(&mut self, name: &str, is_from_shader: bool) -> String {
        let mut stem = identifier(name);
        if (self.is_reserved)(&stem) {
            stem.push('_');
        }
        let (mut candidate, mut is_own) = (stem.clone(), is_from_shader && stem == name);
        while !is_own && self.wanted.contains(&candidate) || !self.taken.insert(candidate.clone()) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            (candidate, is_own) = (format!("{}_{number}", stem.trim_end_matches('_')), false);
        }
        candidate
    }
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Joins the words of a name such as `StructuredBuffer<Light>`. C keeps two leading underscores for its compilers.
pub(super) fn identifier(name: &str) -> String {
    let words = name.split(|character| !is_word_character(character)).filter(|word| !word.is_empty());
    let joined = Vec::from_iter(words).join("_");
    match joined.as_bytes() {
        [] | [b'_'] => "unnamed".into(),
        [b'0'..=b'9', ..] | [b'_', b'_', ..] => format!("m{joined}"),
        _ => joined,
    }
}

pub(super) fn is_among(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}
