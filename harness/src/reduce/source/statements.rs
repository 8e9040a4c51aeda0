//! Edits that remove statements and declarations, or the control flow around them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::{Edit, Text, is_name, removal};
use crate::reduce::reducer::chunks;

/// How deep statements without braces are followed into each other.
const MAX_DEPTH: usize = 200;

impl Text {
    /// Where the statement or declaration that begins at `at` ends.
    fn statement_end(&self, at: usize, limit: usize, depth: usize) -> usize {
        let nested = |at| self.statement_end(at, limit, depth + 1);
        let past = |at, word| self.outer(at..limit).find(|&it| &self[it] == word).map_or(limit, |it| it + 1);
        let end = match &self[at] {
            _ if at >= limit || depth > MAX_DEPTH => limit,
            "{" | ";" => self.after(at),
            "[" => nested(self.after(at)),
            "for" | "while" | "switch" => nested(self.after(at + 1)),
            "if" => match nested(self.after(at + 1)) {
                end if &self[end] == "else" => nested(end + 1),
                end => end,
            },
            "do" => past(nested(at + 1), ";"),
            "case" | "default" => past(at, ":"),
            word if word.starts_with('#') => at + 1,
            _ => self.outer(at..limit).find(|&it| self.ends_declaration(it)).map_or(limit, |it| self.after(it)),
        };
        end.min(limit)
    }

    /// Braces end a function, but a name may follow those of a block or a structure.
    fn ends_declaration(&self, at: usize) -> bool {
        let next = self.after(at);
        let has_declarator = is_name(&self[next]) && matches!(&self[next + 1], ";" | "[" | "," | ":" | "=");
        &self[at] == ";" || (&self[at] == "{" && !matches!(&self[next], ";" | ",") && !has_declarator)
    }

    pub(super) fn statements_in(&self, Range { mut start, end }: Range<usize>) -> Vec<Range<usize>> {
        let next =
            || (start < end).then(|| self.statement_end(start, end, 0)).map(|it| std::mem::replace(&mut start, it)..it);
        std::iter::from_fn(next).collect()
    }

    /// The statements of the whole text, and of each pair of braces.
    pub(super) fn statement_lists(&self) -> impl Iterator<Item = Vec<Range<usize>>> {
        let bodies = self.all().filter(|&at| &self[at] == "{").map(|at| self.inside(at));
        [self.all()].into_iter().chain(bodies).map(|range| self.statements_in(range))
    }
}

/// Runs of statements, the longest first. Of equal ones the later is first, since it may use the earlier.
pub fn removals(text: &Text) -> Vec<Edit> {
    let runs =
        |list: Vec<Range<usize>>| chunks(list.len()).map(move |run| list[run.start].start..list[run.end - 1].end);
    let mut ranges: Vec<_> = text.statement_lists().flat_map(runs).collect();
    ranges.sort_by_key(|range| std::cmp::Reverse((range.len().ilog2(), range.start)));
    ranges.into_iter().map(removal).collect()
}

/// A declaration together with every statement that uses its name.
pub fn mentions(text: &Text) -> Vec<Edit> {
    let declared = text.all().filter(|&at| is_name(&text[at]) && (is_name(text.before(at)) || text.before(at) == ">"));
    let names: BTreeSet<_> = declared.map(|at| &text[at]).collect();
    // Inner lists come later, so each token ends up with its innermost statement.
    let mut owners = vec![0..0; text.all().end];
    text.statement_lists().flatten().for_each(|statement| owners[statement.clone()].fill(statement));
    let edit = |name: &str| {
        let mut ranges: Vec<_> = text.all().filter(|&at| &text[at] == name).map(|at| owners[at].clone()).collect();
        ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        ranges.dedup_by(|inner, outer| inner.start < outer.end);
        ranges.into_iter().flat_map(removal).collect()
    };
    names.into_iter().map(edit).collect()
}

/// A branch or a loop becomes one of its bodies, and a block its contents.
pub fn unwrappings(text: &Text) -> Vec<Edit> {
    let (mut edits, limit) = (Vec::new(), text.all().end);
    let statement = |at| at..text.statement_end(at, limit, 0);
    for at in text.all() {
        let bodies = match &text[at] {
            "{" if matches!(text.before(at), ";" | "{" | "}" | ":" | ")" | "else") => vec![text.inside(at)],
            "if" | "for" | "while" | "switch" => {
                let first = statement(text.after(at + 1));
                let second = (&text[at] == "if" && &text[first.end] == "else").then(|| statement(first.end + 1));
                edits.extend(second.as_ref().map(|second| removal(first.end..second.end)));
                [first].into_iter().chain(second).collect()
            }
            "do" => vec![statement(at + 1)],
            _ => continue,
        };
        // The body of a `for` may need its counter.
        let first_clause = if &text[at] == "for" { text.copy(statement(at + 2)) } else { Vec::new() };
        let keeping = |body| vec![(statement(at), [first_clause.clone(), text.copy(body)].concat())];
        edits.extend(bodies.into_iter().map(keeping));
    }
    edits
}

/// Qualifiers, attributes and semantics.
pub fn trimmings(text: &Text) -> Vec<Edit> {
    let range = |at: usize| match (text.before(at), &text[at], &text[at + 1]) {
        (_, "layout", "(") | (_, ":", "register" | "packoffset") => {
            Some(at..text.after(text.outer(at..text.all().end).find(|&it| &text[it] == "(")?))
        }
        (_, ":", next) if is_name(next) => Some(at..at + 2),
        (last, "[", _) if !is_name(last) => Some(at..text.after(at)),
        (_, word, next) if is_name(word) && is_name(next) && is_name(&text[at + 2]) => Some(at..at + 1),
        _ => None,
    };
    text.all().filter_map(range).map(removal).collect()
}
