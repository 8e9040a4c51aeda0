//! Rules for Make and Ninja.

use crate::base::IndexSet;
use crate::source::{PREAMBLE, Sources};

/// Says that `target`, which is already escaped, depends on every source that was read.
pub fn rule(target: &str, sources: &Sources) -> String {
    let names: IndexSet<_> = sources.files().map(|(_, file)| &file.name).filter(|name| *name != PREAMBLE).collect();
    rule_for_names(target, names)
}

pub fn rule_for_names<'a>(target: &str, names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().fold(format!("{target}:"), |rule, name| rule + " " + &escape(name)) + "\n"
}

pub fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in path.char_indices() {
        match character {
            ' ' | '\t' | '#' => escaped.push('\\'),
            // The colon of a drive letter is understood as it is.
            ':' if at != 1 => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}
