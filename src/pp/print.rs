//! Writes preprocessed tokens as source text again, on their original lines.

use std::fmt::Write;

use super::{Directive, Preprocessed, Punct, Token, TokenKind};
use crate::base::{Names, limits};
use crate::source::{Place, Sources, Span};
use crate::target::{Language, Profile};

/// Gaps of more lines than this are written as `#line`.
const LONGEST_GAP: i64 = 200;

/// `None` if the text would pass the limit on source size, as it can when macros repeat a long token.
pub fn print(source: &Preprocessed, language: Language, names: &Names, sources: &Sources) -> Option<String> {
    let mut printer = Printer { source, language, names, sources, text: String::new(), place: None, previous: None };
    if !source.version_span.is_none() {
        printer.move_to(source.version_span, true);
        let profile = match source.version.profile {
            Profile::Es if source.version.number > 100 => " es",
            Profile::Compatibility => " compatibility",
            Profile::Core if source.names_profile => " core",
            _ => "",
        };
        let _ = write!(printer.text, "#version {}{profile}", source.version.number);
        printer.end_line();
    }
    for token in &source.tokens {
        match token.kind {
            _ if printer.text.len() > limits::SOURCE_BYTES => return None,
            TokenKind::Directive(index) => printer.directive(&source.directives[index as usize], token.span),
            TokenKind::End => printer.end_line(),
            _ => {
                printer.move_to(token.span, false);
                printer.token(*token);
            }
        }
    }
    Some(printer.text)
}

struct Printer<'a> {
    source: &'a Preprocessed,
    language: Language,
    names: &'a Names,
    sources: &'a Sources,
    text: String,
    /// Where a reader of the output would think the current line is.
    place: Option<Place<'a>>,
    /// The last token of the current line.
    previous: Option<Token>,
}

impl Printer<'_> {
    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
            if let Some(place) = &mut self.place {
                place.line = place.line.wrapping_add(1);
            }
        }
        self.previous = None;
    }

    fn move_to(&mut self, span: Span, own_line: bool) {
        if own_line {
            self.end_line();
        }
        let Some(target) = self.sources.locate(span) else { return };
        let current = self.place.unwrap_or(Place { line: 1, string: 0, ..target });
        let same_file =
            (current.name, current.string) == (target.name, target.string) && (self.place.is_some() || !target.named);
        let gap = i64::from(target.line) - i64::from(current.line);
        // A macro's body is placed at its name, so after an argument on a later line it seems to step back.
        if same_file && self.previous.is_some() && (gap == 0 || gap < 0 && self.sources.expansion(span).is_some()) {
            return;
        }
        if same_file && ((0..=LONGEST_GAP).contains(&gap) || span == self.source.version_span) {
            self.text.extend((0..gap.min(LONGEST_GAP)).map(|_| '\n'));
        } else {
            self.end_line();
            let line = target.line.wrapping_sub(i32::from(!self.source.version.at_least(330, 100)));
            let _ = if target.named || self.language == Language::Hlsl {
                writeln!(self.text, "#line {line} \"{}\"", target.name.replace('\\', "/"))
            } else {
                writeln!(self.text, "#line {line} {}", target.string)
            };
        }
        (self.place, self.previous) = (Some(target), None);
        if !own_line {
            self.text.extend((1..target.column.min(120)).map(|_| ' '));
        }
    }

    fn directive(&mut self, directive: &Directive, span: Span) {
        self.move_to(span, true);
        match directive {
            Directive::Extension { name, behavior, .. } => {
                let _ = write!(self.text, "#extension {} : {}", &self.names[*name], behavior.text());
            }
            Directive::Pragma { tokens, .. } => {
                self.text.push_str(if tokens.is_empty() { "#pragma" } else { "#pragma " });
                tokens.iter().for_each(|&token| self.token(token));
            }
        }
        self.end_line();
    }

    fn token(&mut self, token: Token) {
        if self.previous.replace(token).is_some_and(|previous| needs_space(previous, token)) {
            self.text.push(' ');
        }
        spell(token.kind, self.names, &mut self.text);
    }
}

/// Tokens that touched in the source still do. Others are kept apart, except around brackets and member access.
fn needs_space(left: Token, right: Token) -> bool {
    use Punct::*;
    use TokenKind::{Number, Punct as P, Word};
    match (left.kind, right.kind) {
        (Word(_) | Number(_), Word(_) | Number(_)) => true,
        (P(LeftParen | LeftBracket), _) | (_, P(RightParen | RightBracket | Comma | Semicolon)) => false,
        (P(Dot), Word(_)) | (Word(_) | P(RightParen | RightBracket), P(Dot)) => false,
        _ => left.span.end != right.span.start,
    }
}

pub(super) fn spell(kind: TokenKind, names: &Names, text: &mut String) {
    match kind {
        TokenKind::Word(name) | TokenKind::Number(name) => text.push_str(&names[name]),
        TokenKind::Punct(punct) => text.push_str(punct.text()),
        TokenKind::String(name) => quote('"', names[name].chars(), text),
        TokenKind::Character(value) => quote('\'', char::from_u32(value).into_iter(), text),
        TokenKind::Directive(_) | TokenKind::End => {}
    }
}

fn quote(mark: char, characters: impl Iterator<Item = char>, text: &mut String) {
    text.push(mark);
    for character in characters {
        match character {
            '\n' => text.push_str("\\n"),
            '\t' => text.push_str("\\t"),
            _ if character == mark || character == '\\' => text.extend(['\\', character]),
            _ if character.is_ascii_control() => {
                let _ = write!(text, "\\{:03o}", u32::from(character));
            }
            _ => text.push(character),
        }
    }
    text.push(mark);
}
