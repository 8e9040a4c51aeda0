//! Matches FileCheck directives against a text.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use regex_lite::Regex;

use crate::test::text::{Directive, PatternPart, Placement, collapse_spaces};

/// How many lines of the text a message shows.
const SHOWN: usize = 10;

struct Matcher<'a> {
    text: &'a str,
    /// What is left of the current block: from the end of the last match to the end of the next label.
    rest: Range<usize>,
    variables: HashMap<&'a str, &'a str>,
    /// The `NOT` directives since the last match.
    forbidden: Vec<&'a Directive>,
}

/// The error names the first directive that does not hold, and shows the text there.
pub fn check(text: &str, directives: &[Directive]) -> Result<(), String> {
    let text = &collapse_spaces(text);
    let mut matcher = Matcher { text, rest: 0..0, variables: HashMap::new(), forbidden: Vec::new() };
    for block in directives.split_inclusive(|directive| directive.placement == Placement::Label) {
        matcher.rest = matcher.rest.end..text.len();
        if let Some(label) = block.last().filter(|last| last.placement == Placement::Label) {
            matcher.rest.end = matcher.need(label, matcher.rest.start)?.end;
        }
        for group in block.chunk_by(|one, next| [one.placement, next.placement] == [Placement::Dag; 2]) {
            matcher.group(group)?;
        }
        matcher.advance(matcher.rest.end..matcher.rest.end)?;
    }
    Ok(())
}

impl<'a> Matcher<'a> {
    /// One directive, or all of a run of `DAG` directives.
    fn group(&mut self, group: &'a [Directive]) -> Result<(), String> {
        let (directive, start) = (&group[0], self.rest.start);
        match directive.placement {
            Placement::Not => self.forbidden.push(directive),
            Placement::Dag => self.unordered(group)?,
            Placement::Label => self.need(directive, start).and_then(|found| self.advance(found))?,
            Placement::Later(count) => {
                for _ in 0..count {
                    self.need(directive, self.rest.start).and_then(|found| self.advance(found))?;
                }
            }
            Placement::Empty => {
                let rest = &self.text[self.rest.clone()];
                let next = rest.find('\n').map(|end| end + 1).filter(|&next| rest[next..].starts_with('\n'));
                let next = start + next.ok_or_else(|| self.failure(directive, "finds no empty line", start))?;
                self.advance(next..next)?;
            }
            Placement::Next | Placement::Same => {
                let found = self.need(directive, start)?;
                let (lines, is_next) =
                    (self.text[start..found.start].matches('\n').count(), directive.placement == Placement::Next);
                if lines != usize::from(is_next) {
                    let fault = format!("has no match on the {} line", if is_next { "next" } else { "same" });
                    return Err(self.failure(directive, &fault, start));
                }
                self.advance(found)?;
            }
        }
        Ok(())
    }

    /// The matches of one group may not overlap.
    fn unordered(&mut self, group: &'a [Directive]) -> Result<(), String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut found = self.need(directive, self.rest.start)?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.need(directive, other.end)?;
            }
            taken.push(found);
        }
        let all = taken.into_iter().reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
        all.map_or(Ok(()), |all| self.advance(all))
    }

    /// Moves past a match, unless something forbidden comes before it.
    fn advance(&mut self, found: Range<usize>) -> Result<(), String> {
        for directive in std::mem::take(&mut self.forbidden) {
            if let Some(excluded) = self.find(directive, self.rest.start..found.start)? {
                return Err(self.failure(directive, "has a match", excluded.start));
            }
        }
        self.rest.start = found.end;
        Ok(())
    }

    fn need(&mut self, directive: &'a Directive, start: usize) -> Result<Range<usize>, String> {
        let found = self.find(directive, start..self.rest.end)?;
        found.ok_or_else(|| self.failure(directive, "has no match", self.rest.start))
    }

    fn find(&mut self, directive: &'a Directive, range: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let (text, place) =
            (&self.text[range.clone()], |at: usize, length| range.start + at..range.start + at + length);
        if let [PatternPart::Literal(literal)] = &directive.pattern[..] {
            return Ok(text.find(literal).map(|at| place(at, literal.len())));
        }
        let regex = self.regex(directive).map_err(|cause| format!("line {}: {cause}", directive.line))?;
        let Some(captures) = regex.captures(text) else { return Ok(None) };
        for (index, part) in directive.pattern.iter().enumerate() {
            if let (PatternPart::Regex(_, Some(name)), Some(value)) = (part, captures.name(&format!("part{index}"))) {
                self.variables.insert(name, value.as_str());
            }
        }
        Ok(captures.get(0).map(|whole| place(whole.start(), whole.len())))
    }

    fn regex(&self, directive: &Directive) -> Result<Regex, String> {
        let mut source = "(?m)".to_owned();
        for (index, part) in directive.pattern.iter().enumerate() {
            source += &match part {
                PatternPart::Literal(text) => regex_lite::escape(text),
                PatternPart::Regex(regex, _) => format!("(?P<part{index}>{regex})"),
                PatternPart::Variable(name) => {
                    regex_lite::escape(self.variables.get(&**name).ok_or(format!("'{name}' has no value yet"))?)
                }
            };
        }
        Regex::new(&source).map_err(|error| error.to_string())
    }

    fn failure(&self, directive: &Directive, fault: &str, at: usize) -> String {
        let start = self.text[..at].rfind('\n').map_or(0, |end| end + 1);
        let mut message = format!("line {}: 'CHECK{}' {fault} in", directive.line, directive.spelling);
        for line in self.text[start..].lines().take(SHOWN) {
            let _ = write!(message, "\n  {}", line.trim());
        }
        message
    }
}
