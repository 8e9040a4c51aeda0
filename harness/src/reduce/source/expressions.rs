//! Edits that make an expression one of its operands or a constant, and that shorten lists.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::{Edit, Text, is_name, is_number, removal, tokens};

/// From the loosest.
const OPERATORS: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// How many of a shader's vector types are tried for a constant.
const MAX_VECTOR_TYPES: usize = 4;

fn is_assignment(word: &str) -> bool {
    word.ends_with('=') && !matches!(word, "==" | "!=" | "<=" | ">=")
}

impl Text {
    /// Where an expression that begins at `start` ends.
    pub(super) fn expression_from(&self, start: usize) -> Range<usize> {
        let is_end = |&at: &usize| matches!(&self[at], ";" | "," | ")" | "]" | "}");
        start..self.outer(start..self.all().end).find(is_end).unwrap_or(start)
    }

    /// Those that are no operand of an operator: right-hand sides, arguments, conditions and indices.
    fn whole_expressions(&self) -> Vec<Range<usize>> {
        let at_token = |at: usize| match &self[at] {
            "(" | "[" => self.split(self.inside(at), &[",", ";"]),
            word if word == "return" || is_assignment(word) => vec![self.expression_from(at + 1)],
            _ => Vec::new(),
        };
        let is_declaration = |at: usize| is_assignment(&self[at]) || (is_name(&self[at]) && is_name(&self[at + 1]));
        let is_expression = |range: &Range<usize>| !range.is_empty() && !self.outer(range.clone()).any(is_declaration);
        self.all().flat_map(at_token).filter(is_expression).collect()
    }

    /// The operands of an expression's loosest operator. Bitwise operators count as tighter than comparisons, which is
    /// how they are meant where they stand without parentheses.
    fn operands(&self, Range { start, end }: Range<usize>) -> Vec<Range<usize>> {
        let outer: Vec<_> = self.outer(start..end).collect();
        if let Some(&question) = outer.iter().find(|&&at| &self[at] == "?")
            && let Some(&colon) = outer.iter().find(|&&at| at > question && &self[at] == ":")
        {
            return vec![question + 1..colon, colon + 1..end, start..question];
        }
        let ends_operand = |word: &str| is_name(word) || is_number(word) || matches!(word, ")" | "]" | "++" | "--");
        let is_binary =
            |level: &[&str], at: usize| at > start && level.contains(&&self[at]) && ends_operand(self.before(at));
        if let Some(at) = OPERATORS.iter().find_map(|level| outer.iter().copied().rfind(|&at| is_binary(level, at))) {
            return vec![start..at, at + 1..end];
        }
        let is_cast = |next: usize| &self[start] == "(" && !matches!(&self[next], "." | "[");
        let only = match outer[..] {
            [_, next, ..] if matches!(&self[start], "-" | "+" | "!" | "~" | "++" | "--") || is_cast(next) => next..end,
            [.., dot, _] if &self[dot] == "." => start..dot,
            [_, .., last] if matches!(&self[last], "[" | "++" | "--") => start..last,
            _ => return Vec::new(),
        };
        vec![only]
    }

    /// Those of a call or of parentheses, if an expression ends in them.
    fn arguments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let last = self.outer(range).last().filter(|&at| &self[at] == "(");
        last.map_or(Vec::new(), |at| self.split(self.inside(at), &[","]))
    }
}

/// Outer expressions come before their parts.
pub fn simplifications(text: &Text) -> Vec<Edit> {
    let is_vector = |word: &&str| word.contains("vec") && word.ends_with(['2', '3', '4']);
    let vectors: BTreeSet<_> = text.all().map(|at| &text[at]).filter(is_vector).collect();
    let vectors: Vec<_> = vectors.iter().take(MAX_VECTOR_TYPES).map(|name| tokens(&format!("{name}(1)"))).collect();
    let (numbers, booleans) = (["0", "1"].map(tokens), ["true", "false"].map(tokens));
    let (mut pending, mut edits) = (text.whole_expressions(), Vec::new());
    pending.reverse();
    while let Some(range) = pending.pop() {
        let operands = text.operands(range.clone());
        let is_test = |at| OPERATORS[..5].concat().contains(&&text[at]) || matches!(&text[at], "!" | "any" | "all");
        let is_condition = text.before(range.start.saturating_sub(1)) == "if" || text.outer(range.clone()).any(is_test);
        let mut new = Vec::from(if is_condition { booleans.clone() } else { numbers.clone() });
        new.extend(operands.iter().map(|operand| text.copy(operand.clone())));
        let arguments = if operands.is_empty() { text.arguments(range.clone()) } else { Vec::new() };
        new.extend(arguments.into_iter().flat_map(|it| [text.operand(it.clone()), text.copy(it)]));
        new.extend(vectors.iter().filter(|_| !is_condition).cloned());
        edits.extend(new.into_iter().map(|new| vec![(range.clone(), new)]));
        pending.extend(operands.into_iter().rev().filter(|operand| !operand.is_empty()));
    }
    let assignments = text.statement_lists().flatten().filter_map(|statement| {
        text.outer(statement.clone()).find(|&at| is_assignment(&text[at])).map(|at| statement.start..at + 1)
    });
    edits.extend(assignments.map(removal));
    let compound = text.all().filter(|&at| is_assignment(&text[at]) && &text[at] != "=");
    edits.extend(compound.map(|at| vec![(at..at + 1, tokens("="))]));
    edits
}

/// One of `parts`, which commas separate, with one of its commas.
pub(super) fn with_comma(parts: &[Range<usize>], index: usize) -> Option<Range<usize>> {
    let part = parts.get(index)?;
    Some(match (parts.get(index + 1), index.checked_sub(1)) {
        (Some(next), _) => part.start..next.start,
        (None, Some(last)) => parts[last].end..part.end,
        (None, None) => part.clone(),
    })
}

/// One argument, layout qualifier or declarator. A constructor may keep only its first argument.
pub fn shortenings(text: &Text) -> Vec<Edit> {
    let brackets = text.all().filter(|&at| &text[at] == "(").map(|at| text.inside(at));
    let declarations = text.statement_lists().flatten().map(|it| it.start..it.end - 1);
    let mut edits = Vec::new();
    for parts in brackets.chain(declarations).map(|range| text.split(range, &[","])) {
        if let [first, .., last] = &parts[..] {
            edits.push(removal(first.end..last.end));
            edits.extend((0..parts.len()).rev().filter_map(|index| with_comma(&parts, index)).map(removal));
            // The first declarator has the type in front of it.
            let name = text.outer(first.clone()).find(|&at| matches!(&text[at + 1], "=" | "," | "["));
            edits.extend(name.filter(|&at| at > first.start).map(|at| removal(at..parts[1].start)));
        }
    }
    edits
}
