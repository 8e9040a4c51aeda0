//! The directives of LLVM's FileCheck.

use super::{Refusal, ScriptError, suggestion};
use crate::test::text::{Directive, PatternPart, Placement, collapse_spaces};

const SUFFIXES: [(&str, Placement); 7] = [
    ("", Placement::Later(1)),
    ("-NEXT", Placement::Next),
    ("-SAME", Placement::Same),
    ("-EMPTY", Placement::Empty),
    ("-NOT", Placement::Not),
    ("-DAG", Placement::Dag),
    ("-LABEL", Placement::Label),
];

/// The most repetitions of a `COUNT` directive.
const MAX_COUNT: u32 = 1 << 16;

/// The directives with any of `prefixes` in some numbered lines.
pub fn read<'a>(lines: impl Iterator<Item = (usize, &'a str)>, prefixes: &[&str]) -> Result<Vec<Directive>, Refusal> {
    let mut all: Vec<Directive> = Vec::new();
    let mut has_match = false;
    for (line, text) in lines {
        let mistake = |message| Refusal::Mistake(ScriptError { line, message });
        let Some((placement, spelling)) = find(text, prefixes).map_err(mistake)? else { continue };
        let (head, pattern) = spelling.split_once(':').unwrap_or_default();
        let pattern = collapse_spaces(pattern.trim());
        if pattern.is_empty() != (placement == Placement::Empty) {
            return Err(mistake("an EMPTY directive has no pattern, and every other one needs one".to_owned()));
        }
        if matches!(placement, Placement::Next | Placement::Same | Placement::Empty) && !has_match {
            return Err(mistake("this directive needs a match before it".to_owned()));
        }
        has_match |= placement != Placement::Not;
        let pattern =
            if head.ends_with("{LITERAL}") { vec![PatternPart::Literal(pattern)] } else { parts(&pattern, line)? };
        all.push(Directive { placement, pattern, spelling: spelling.trim_end().to_owned(), line });
    }
    Ok(all)
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_')
}

/// The first directive of a line, with all that follows its prefix. `RUN:` and `COM:` begin comments.
fn find<'a>(text: &'a str, prefixes: &[&str]) -> Result<Option<(Placement, &'a str)>, String> {
    let mut start = 0;
    for (colon, _) in text.match_indices(':') {
        let before = text[start..colon].trim_end_matches("{LITERAL}");
        let word_start = before.trim_end_matches(is_in_name).len();
        let (word, offset) = (&before[word_start..], start + word_start);
        start = colon + 1;
        if matches!(word, "RUN" | "COM") {
            break;
        }
        for suffix in prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix)) {
            if let Some(placement) = placement(suffix)? {
                return Ok(Some((placement, &text[offset + word.len() - suffix.len()..])));
            }
        }
    }
    Ok(None)
}

/// `None` for what belongs to a longer prefix. FileCheck passes over a misspelt suffix too, and so loses the check.
fn placement(suffix: &str) -> Result<Option<Placement>, String> {
    if let Some(count) = suffix.strip_prefix("-COUNT-") {
        let count = count.parse().ok().filter(|count| (1..=MAX_COUNT).contains(count));
        return count.map(|count| Some(Placement::Later(count))).ok_or(format!("a COUNT is from 1 to {MAX_COUNT}"));
    }
    let known = SUFFIXES.iter().find(|row| row.0 == suffix).map(|row| row.1);
    let names = SUFFIXES[1..].iter().map(|row| &row.0[1..]);
    match suffix.strip_prefix(['-', '_']).map(|name| suggestion(name, names)) {
        Some(advice) if known.is_none() && !advice.is_empty() => Err(format!("unknown suffix '{suffix}'{advice}")),
        _ => Ok(known),
    }
}

/// Splits a pattern at each `{{regex}}`, `[[name:regex]]` and `[[name]]`.
fn parts(mut rest: &str, line: usize) -> Result<Vec<PatternPart>, Refusal> {
    let mistake = |message| Refusal::Mistake(ScriptError { line, message });
    let unsupported = |what| Refusal::Unsupported(format!("line {line} has {what}, which the harness does not match"));
    let mut parts = Vec::new();
    while let Some(open) = rest.as_bytes().windows(2).position(|pair| pair == b"{{" || pair == b"[[") {
        // Of three brackets, the first is text.
        let open = open + rest[open..].bytes().take_while(|&byte| byte == b'[').count().saturating_sub(2);
        let (is_regex, inside) = (rest[open..].starts_with('{'), &rest[open + 2..]);
        let end = if is_regex { end_of(inside, b'{', b'}') } else { end_of(inside, b'[', b']') };
        let end = end.ok_or_else(|| mistake(format!("'{}' is not closed", &rest[open..open + 2])))?;
        let part = match (&inside[..end], inside[..end].split_once(':')) {
            (regex, _) if is_regex => PatternPart::Regex(regex.to_owned(), None),
            (number, _) if number.starts_with(['#', '@']) => return Err(unsupported("a numeric expression")),
            (_, Some((name, regex))) => PatternPart::Regex(regex.to_owned(), Some(name.to_owned())),
            (name, None)
                if parts.iter().any(|part| matches!(part, PatternPart::Regex(_, Some(own)) if own == name)) =>
            {
                return Err(unsupported("a variable that is used where it is defined"));
            }
            (name, None) => PatternPart::Variable(name.to_owned()),
        };
        if let PatternPart::Regex(regex, _) = &part {
            regex_lite::Regex::new(regex).map_err(|error| mistake(format!("in '{regex}': {error}")))?;
        }
        parts.extend([PatternPart::Literal(rest[..open].to_owned()), part]);
        rest = &inside[end + 2..];
    }
    parts.push(PatternPart::Literal(rest.to_owned()));
    Ok(parts)
}

/// Where two closing brackets stand that no bracket of the regular expression accounts for.
fn end_of(text: &str, open: u8, close: u8) -> Option<usize> {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0usize, 0);
    while depth > 0 || !bytes.get(at..)?.starts_with(&[close; 2]) {
        match *bytes.get(at)? {
            b'\\' => at += 1,
            byte if byte == open => depth += 1,
            byte if byte == close => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    Some(at)
}
