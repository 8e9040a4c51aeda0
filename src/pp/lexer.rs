//! Cuts one file into preprocessing tokens.

use std::sync::Arc;

use super::{Punct, SHORT_NUMBER, Token, TokenKind};
use crate::base::{Name, Names};
use crate::diag::{Code, Diagnostics};
use crate::source::{File, Span};

/// The longest GLSL token, and the longest that `##` may make.
pub const TOKEN_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Word(Name),
    Number(Name),
    String(Name),
    Character(u32),
    Punct(Punct),
    /// A character that starts no token. It is an error only if it reaches the parser.
    Stray(char),
    /// In a macro's body, the parameter with this index.
    Parameter(u32),
    /// Follows a macro's replacement, and lets that macro expand again.
    EndOfMacro(u32),
    /// The end of a file, a directive's line or a macro argument. Reading it does not pass it.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: Kind,
    pub span: Span,
    pub space_before: bool,
    pub starts_line: bool,
    /// The name of a macro that was met inside its own replacement, and so never expands.
    pub frozen: bool,
}

impl Lexeme {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span, space_before: false, starts_line: false, frozen: false }
    }

    /// What the parser gets, unless this has no meaning outside the preprocessor.
    #[inline]
    pub fn token(&self) -> Option<Token> {
        let kind = match self.kind {
            Kind::Word(name) => TokenKind::Word(name),
            Kind::Number(name) => TokenKind::Number(name),
            Kind::String(name) => TokenKind::String(name),
            Kind::Character(value) => TokenKind::Character(value),
            Kind::Punct(Punct::Hash | Punct::HashHash) => return None,
            Kind::Punct(punct) => TokenKind::Punct(punct),
            Kind::End => TokenKind::End,
            Kind::Stray(_) | Kind::Parameter(_) | Kind::EndOfMacro(_) => return None,
        };
        Some(Token { kind, span: self.span })
    }

    /// At the address that mirrors its own in a use of its macro.
    #[inline]
    pub fn shifted(&self, shift: u32) -> Self {
        Self { span: Span { start: self.span.start + shift, end: self.span.end + shift }, ..*self }
    }

    pub fn is(&self, punct: Punct) -> bool {
        matches!(self.kind, Kind::Punct(own) if own == punct)
    }
}

/// What all lexers of a unit share.
pub struct Lexicon<'a> {
    pub names: &'a mut Names,
    pub diagnostics: &'a mut Diagnostics,
    pub hlsl: bool,
    /// Whether the version or an extension has line continuation.
    pub continuation: bool,
    /// Some errors are only warnings.
    pub relaxed: bool,
    /// A line's end is [`Kind::End`].
    pub in_directive: bool,
    /// Strings are file names, in which `\` escapes nothing.
    pub raw_strings: bool,
}

impl Lexicon<'_> {
    pub fn relaxable_error(&mut self, span: Span, code: Code, message: &str) -> &mut crate::diag::Diagnostic {
        if self.relaxed {
            self.diagnostics.warning(span, code, message)
        } else {
            self.diagnostics.error(span, code, message)
        }
    }
}

#[derive(Clone)]
pub struct Lexer {
    file: Arc<File>,
    base: u32,
    at: usize,
    starts_line: bool,
}

impl Lexer {
    pub fn new(file: Arc<File>, base: u32) -> Self {
        Self { file, base, at: 0, starts_line: true }
    }

    /// Passes `text` if it comes next.
    #[inline]
    pub fn eat(&mut self, text: &[u8]) -> bool {
        let found = self.file.text.as_bytes()[self.at..].starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Reads `punct`, which must start no longer token, if it comes next.
    #[inline]
    pub fn take(&mut self, punct: Punct) -> Option<Lexeme> {
        let start = self.at;
        self.eat(punct.text().as_bytes()).then(|| Lexeme {
            starts_line: std::mem::take(&mut self.starts_line),
            ..Lexeme::new(Kind::Punct(punct), self.span(start, self.at))
        })
    }

    /// The address of the next line, when the lexer is at the end of one.
    pub fn next_line(&self) -> u32 {
        self.base + (self.at + 1).min(self.file.text.len()) as u32
    }

    /// Looks ahead, past line ends too. `None` if only space and comments are left.
    pub fn next_token_address(&self, lexicon: &mut Lexicon) -> Option<u32> {
        let (mut ahead, in_directive) = (self.clone(), std::mem::take(&mut lexicon.in_directive));
        ahead.skip_space(lexicon);
        lexicon.in_directive = in_directive;
        (ahead.at < self.file.text.len()).then_some(self.base + ahead.at as u32)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }

    #[inline]
    pub fn next(&mut self, lexicon: &mut Lexicon) -> Lexeme {
        let text = self.file.text.as_str();
        let space_before = text.as_bytes().get(self.at) == Some(&b' ');
        let start = self.at + usize::from(space_before);
        let token = match text.as_bytes()[start..] {
            [b'\n', ..] if lexicon.in_directive => Some((Kind::End, start)),
            [b'\n', b'#', b'a'..=b'z', ..] => {
                self.at = start + 2;
                let hash = Lexeme::new(Kind::Punct(Punct::Hash), self.span(start + 1, start + 2));
                self.starts_line = false;
                return Lexeme { space_before: true, starts_line: true, ..hash };
            }
            _ => plain_token(text, start, lexicon),
        };
        let Some((kind, end)) = token else { return self.next_of_any_kind(lexicon) };
        self.at = end;
        let starts_line = std::mem::take(&mut self.starts_line);
        Lexeme { kind, span: self.span(start, end), space_before, starts_line, frozen: false }
    }

    fn next_of_any_kind(&mut self, lexicon: &mut Lexicon) -> Lexeme {
        let space_before = self.skip_space(lexicon);
        let start = self.at;
        let text = &self.file.text[start..];
        let kind = match text.as_bytes().first() {
            None | Some(b'\n') => Kind::End,
            Some(b'"') => self.string(lexicon),
            Some(b'\'') if lexicon.hlsl => self.character(),
            Some(_) => {
                let (kind, length) = scan(text, lexicon.hlsl, lexicon.names);
                if text.as_bytes().get(length) == Some(&b'\\') || length > TOKEN_BYTES {
                    self.unusual_token(lexicon)
                } else {
                    self.at += length;
                    kind
                }
            }
        };
        let starts_line = std::mem::take(&mut self.starts_line);
        Lexeme { kind, span: self.span(start, self.at), space_before, starts_line, frozen: false }
    }

    /// The fast path: makes tokens for the parser until one needs more than that. `is_plain` says that a name is
    /// no macro. A word that may be one is returned.
    #[inline]
    pub fn pass_plain_tokens(
        &mut self,
        lexicon: &mut Lexicon,
        mut is_plain: impl FnMut(Name, &Names) -> bool,
        out: &mut Vec<Token>,
    ) -> Option<Lexeme> {
        let (text, mut passed) = (self.file.text.as_str(), self.at);
        let word = loop {
            let mut start = passed;
            while let Some(b' ' | b'\t' | b'\n') = text.as_bytes().get(start) {
                start += 1;
            }
            let Some((kind, end)) = plain_token(text, start, lexicon) else { break None };
            let (span, space_before) = (self.span(start, end), start > std::mem::replace(&mut passed, end));
            let kind = match kind {
                Kind::Word(name) if is_plain(name, lexicon.names) => TokenKind::Word(name),
                Kind::Number(name) => TokenKind::Number(name),
                Kind::Punct(punct) => TokenKind::Punct(punct),
                _ => break Some(Lexeme { space_before, ..Lexeme::new(kind, span) }),
            };
            out.push(Token { kind, span });
        };
        self.starts_line &= passed == self.at;
        self.at = passed;
        word
    }

    #[inline]
    fn skip_space(&mut self, lexicon: &mut Lexicon) -> bool {
        let mut skipped = false;
        loop {
            match self.file.text.as_bytes()[self.at..] {
                [b' ' | b'\t' | 0x0B | 0x0C, ..] => self.at += 1,
                [b'\n', ..] if !lexicon.in_directive => {
                    self.at += 1;
                    self.starts_line = true;
                }
                [b'/', b'/', ..] => self.line_comment(lexicon, true),
                [b'/', b'*', ..] => self.block_comment(lexicon),
                [b'\\', b'\n', ..] => {
                    self.check_continuation(self.at, lexicon);
                    self.at += 2;
                    continue;
                }
                _ => return skipped,
            }
            skipped = true;
        }
    }

    fn check_continuation(&self, at: usize, lexicon: &mut Lexicon) {
        if !lexicon.continuation {
            let message = "this version has no line continuation";
            lexicon
                .relaxable_error(self.span(at, at + 1), Code::NeedsVersion, message)
                .help("use GLSL 420 or ESSL 300, or add `#extension GL_ARB_shading_language_420pack : enable`");
        }
    }

    fn line_comment(&mut self, lexicon: &mut Lexicon, warn: bool) {
        let text = &self.file.text;
        loop {
            self.at = text[self.at..].find('\n').map_or(text.len(), |length| self.at + length);
            if self.at == text.len() || text.as_bytes()[self.at - 1] != b'\\' || ends_undecoded(&text[..self.at - 1]) {
                return;
            }
            if warn && !lexicon.hlsl {
                let message = if lexicon.continuation {
                    "this comment ends in `\\`, so the next line is part of it"
                } else {
                    "this comment ends in `\\`, which in later versions makes the next line part of it"
                };
                lexicon.diagnostics.warning(self.span(self.at - 1, self.at), Code::ContinuedComment, message);
            }
            if !lexicon.continuation {
                return;
            }
            self.at += 1;
        }
    }

    fn block_comment(&mut self, lexicon: &mut Lexicon) {
        let (text, start) = (&self.file.text, self.at);
        self.at += 2;
        while let Some(slash) = text[self.at..].find('/') {
            self.at += slash + 1;
            if text[start + 2..self.at - 1].trim_end_matches("\\\n").ends_with('*') {
                return;
            }
        }
        self.at = text.len();
        lexicon.diagnostics.error(self.span(start, start + 2), Code::UnclosedComment, "this comment is never closed");
    }

    /// A token that is too long, or that a line continuation may cut in two.
    fn unusual_token(&mut self, lexicon: &mut Lexicon) -> Kind {
        let (text, start) = (&self.file.text, self.at);
        let (mut kind, mut length) = scan(&text[start..], lexicon.hlsl, lexicon.names);
        let mut end = start + length;
        if text[end..].starts_with("\\\n") && length <= TOKEN_BYTES {
            let (joined, ends) = self.joined_text();
            (kind, length) = scan(&joined, lexicon.hlsl, lexicon.names);
            end = ends[length - 1];
            if let Some(offset) = text[start..end].find('\\') {
                self.check_continuation(start + offset, lexicon);
            }
        }
        if length > TOKEN_BYTES && !lexicon.hlsl {
            let message = format!("this token is longer than the limit of {TOKEN_BYTES} characters");
            lexicon.diagnostics.error(self.span(start, end), Code::Limit, message);
        }
        self.at = end;
        kind
    }

    /// The text up to the next space without its line continuations, and where each of its bytes ends in the file.
    fn joined_text(&self) -> (String, Vec<usize>) {
        let (mut joined, mut ends, mut at) = (String::new(), Vec::new(), self.at);
        while let Some(character) = self.file.text[at..].chars().next() {
            if self.file.text[at..].starts_with("\\\n") {
                at += 2;
                continue;
            }
            if character.is_ascii_whitespace() || joined.len() > TOKEN_BYTES {
                break;
            }
            at += character.len_utf8();
            joined.push(character);
            ends.resize(joined.len(), at);
        }
        (joined, ends)
    }

    fn string(&mut self, lexicon: &mut Lexicon) -> Kind {
        let start = self.at;
        let (value, length, closed) = quoted(&self.file.text[start..], lexicon.raw_strings);
        self.at += length;
        if !closed {
            let message = "this string is not closed before the end of its line";
            lexicon.diagnostics.error(self.span(start, self.at), Code::UnclosedString, message);
        }
        if value.contains('\0') {
            // It would end the string early in SPIR-V.
            lexicon.diagnostics.error(
                self.span(start, self.at),
                Code::BadLiteral,
                "a string cannot hold a zero character",
            );
        }
        if !lexicon.hlsl && !lexicon.in_directive && has_unknown_escape(&self.file.text[start..self.at]) {
            let span = self.span(start, self.at);
            lexicon
                .diagnostics
                .error(span, Code::BadLiteral, "this string has an unknown escape")
                .help("write a backslash as `\\\\`");
        }
        Kind::String(lexicon.names.intern(&value))
    }

    fn character(&mut self) -> Kind {
        let text = &self.file.text[self.at..];
        let (value, length, closed) = quoted(&text[..text.floor_char_boundary(16)], false);
        // An unknown escape, which a string keeps whole, is just its letter here.
        let mut characters = value.strip_prefix('\\').filter(|rest| !rest.is_empty()).unwrap_or(&value).chars();
        if let (true, Some(character), None) = (closed, characters.next(), characters.next()) {
            self.at += length;
            return Kind::Character(character.into());
        }
        self.at += 1;
        Kind::Stray('\'')
    }

    /// Reads `"name"` or `<name>`, if that comes next. The flag tells the second form.
    pub fn header_name(&mut self, lexicon: &mut Lexicon) -> Option<(String, bool, Span)> {
        self.skip_space(lexicon);
        let (start, text) = (self.at, &self.file.text[self.at..]);
        let close = match text.as_bytes().first()? {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        let length = text[1..].find([close, '\n']).filter(|&length| text[1 + length..].starts_with(close))?;
        self.at += length + 2;
        Some((text[1..=length].into(), close == '>', self.span(start, self.at)))
    }

    /// Passes the rest of the line without making tokens. Its text, less comments, goes to `kept`.
    pub fn skip_line(&mut self, lexicon: &mut Lexicon, mut kept: Option<&mut String>) {
        let mut in_string = false;
        while self.file.text.as_bytes().get(self.at) != Some(&b'\n') {
            let rest = &self.file.text[self.at..];
            let plain = rest.bytes().position(matters_when_skipped).unwrap_or(rest.len());
            let length = match rest.as_bytes()[plain..] {
                _ if plain > 0 => plain,
                [] | [b'\n', ..] => return,
                [b'\\', ..] if ends_undecoded(&self.file.text[..self.at]) => 1,
                [b'/', b'/', ..] if !in_string => return self.line_comment(lexicon, false),
                [b'/', b'*', ..] if !in_string => {
                    self.block_comment(lexicon);
                    continue;
                }
                [b'\\', b'\n', ..] => {
                    self.at += 2;
                    continue;
                }
                [b'\\', b'"' | b'\\', ..] if in_string => 2,
                [byte, ..] => {
                    in_string ^= byte == b'"';
                    1
                }
            };
            if let Some(kept) = &mut kept {
                kept.push_str(&rest[..length]);
            }
            self.at += length;
        }
    }

    /// From the end of a line, passes everything up to and including the `#` of the next directive.
    pub fn skip_to_directive(&mut self, lexicon: &mut Lexicon) -> Option<Span> {
        loop {
            match self.file.text.as_bytes()[self.at..] {
                [] => return None,
                [b' ' | b'\t' | b'\n' | 0x0B | 0x0C, ..] => self.at += 1,
                [b'/', b'*', ..] => self.block_comment(lexicon),
                [b'#', ..] => {
                    self.at += 1;
                    return Some(self.span(self.at - 1, self.at));
                }
                _ => self.skip_line(lexicon, None),
            }
        }
    }

    /// Moves from the end of a line to the start of the next, as if the two were one. Returns that place.
    pub fn join_next_line(&mut self) -> Option<Span> {
        (self.at + 1 < self.file.text.len()).then(|| {
            self.at += 1;
            self.span(self.at, self.at)
        })
    }
}

/// Whether a `\` after `text` is the second byte of a character, as in Shift-JIS, and so continues no line and escapes
/// nothing. Some bytes of such text happen to decode, so the whole run of characters outside ASCII counts.
fn ends_undecoded(text: &str) -> bool {
    text.chars().rev().take_while(|character| !character.is_ascii()).any(|it| it == char::REPLACEMENT_CHARACTER)
}

/// Whether the byte may end a line, or begin a comment, a string or an escape.
fn matters_when_skipped(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = matches!(byte, b'\n' | b'/' | b'\\' | b'"');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The word, number or operator at `start`, and its end, unless it is `#`, a comment, too long, or before a `\`.
#[inline]
fn plain_token(text: &str, start: usize, lexicon: &mut Lexicon) -> Option<(Kind, usize)> {
    let bytes = text.as_bytes().get(start..)?;
    let &[first, second, ..] = bytes else { return None };
    if !is_word_byte(first) {
        if let Some(punct) = Punct::alone(first, second) {
            return Some((Kind::Punct(punct), start + 1));
        }
        let (punct, length) = Punct::scan(bytes)?;
        let is_more = matches!(first, b'#' | b'/' | b'.' | b'^') || bytes.get(length) == Some(&b'\\');
        return (!is_more).then_some((Kind::Punct(punct), start + length));
    }
    let is_number = first.is_ascii_digit();
    let length = if is_number { number_length(bytes, lexicon.hlsl) } else { word_length(bytes) };
    if length > TOKEN_BYTES || bytes.get(length) == Some(&b'\\') {
        return None;
    }
    let spelling = text.get(start..start + length)?;
    let name = if is_number && length > SHORT_NUMBER {
        lexicon.names.append(spelling)
    } else {
        lexicon.names.intern(spelling)
    };
    Some((if is_number { Kind::Number(name) } else { Kind::Word(name) }, start + length))
}

#[inline]
fn word_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(bytes.len())
}

/// The word, number, operator or stray character that starts `text`, and its length.
pub fn scan(text: &str, hlsl: bool, names: &mut Names) -> (Kind, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let length = word_length(bytes);
            (Kind::Word(names.intern(&text[..length])), length)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let length = number_length(bytes, hlsl);
            (Kind::Number(names.intern(&text[..length])), length)
        }
        _ => match Punct::scan(bytes) {
            Some((Punct::CaretCaret, _)) if hlsl => (Kind::Punct(Punct::Caret), 1),
            Some((punct, length)) => (Kind::Punct(punct), length),
            None => {
                let character = text.chars().next().unwrap_or_default();
                (Kind::Stray(character), character.len_utf8())
            }
        },
    }
}

/// Takes every letter that follows as a suffix, so that `2D` can be pasted and `1.0q` gets one clear error.
fn number_length(bytes: &[u8], hlsl: bool) -> usize {
    let hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let is_digit = |byte: &&u8| byte.is_ascii_digit() || hexadecimal && byte.is_ascii_hexdigit();
    let digits = |from: usize| from + bytes[from..].iter().take_while(is_digit).count();
    let mut end = digits(if hexadecimal { 2 } else { 0 });
    match bytes[end..] {
        [b'.', b'#', b'I', b'N', b'F', ..] if hlsl => return end + 5,
        // A swizzle of an integer, as in `1.xxx`.
        [b'.', b'x' | b'r', ..] if hlsl => return end,
        [b'.', ..] => end = digits(end + 1),
        // `lf` needs a point or an exponent before it, so the longest literal here is a 64-bit integer.
        [b'l', b'f', ..] if !hlsl && !hexadecimal => return end + 1,
        _ => {}
    }
    if let [marker, b'+' | b'-', ..] = bytes[end..]
        && marker.to_ascii_lowercase() == if hexadecimal { b'p' } else { b'e' }
    {
        end += 2;
    }
    end + word_length(&bytes[end..])
}

/// The value and length of the literal whose quote starts `text`, and whether it is closed on its line.
fn quoted(text: &str, raw: bool) -> (String, usize, bool) {
    let (quote, mut rest) = (char::from(text.as_bytes()[0]), &text[1..]);
    let mut value = String::new();
    while let Some(character) = rest.chars().next().filter(|&character| character != '\n') {
        rest = &rest[character.len_utf8()..];
        match character {
            _ if character == quote => return (value, text.len() - rest.len(), true),
            '\\' if ends_undecoded(&text[..text.len() - rest.len() - 1]) => value.push(char::REPLACEMENT_CHARACTER),
            '\\' if rest.starts_with('\n') || raw && rest.starts_with('\\') => {
                value.extend(rest.starts_with('\\').then_some('\\'));
                rest = &rest[1..];
            }
            '\\' if !raw => {
                let (character, length) = escape(rest);
                value.push(character);
                rest = &rest[length..];
            }
            _ => value.push(character),
        }
    }
    (value, text.len() - rest.len(), false)
}

fn has_unknown_escape(mut literal: &str) -> bool {
    while let Some((before, rest)) = literal.split_once('\\') {
        let length = escape(rest).1;
        if length == 0 && !rest.starts_with('\n') && !ends_undecoded(before) {
            return true;
        }
        literal = &rest[length..];
    }
    false
}

/// The character that `text`, which follows a backslash, stands for. An unknown escape keeps its backslash.
fn escape(text: &str) -> (char, usize) {
    let numeric = |skip: usize, radix: u32, most: usize| {
        let count = text[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let value = u32::from_str_radix(&text[skip..skip + count], radix).ok().and_then(char::from_u32);
        value.map_or(('\\', 0), |value| (value, skip + count))
    };
    match text.as_bytes().first() {
        Some(b'n') => ('\n', 1),
        Some(b't') => ('\t', 1),
        Some(b'r') => ('\r', 1),
        Some(b'a') => ('\x07', 1),
        Some(b'b') => ('\x08', 1),
        Some(b'f') => ('\x0C', 1),
        Some(b'v') => ('\x0B', 1),
        Some(&byte @ (b'\\' | b'"' | b'\'' | b'?')) => (byte.into(), 1),
        Some(b'x') => numeric(1, 16, 12),
        _ => numeric(0, 8, 3),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::Sources;

    /// Each token's text and place, and whether it is a `#` that starts a line.
    fn tokens(text: &str, hlsl: bool, use_fast_paths: bool) -> Vec<(String, Span, bool)> {
        let (mut sources, mut names, mut diagnostics) = (Sources::default(), Names::default(), Diagnostics::default());
        let file = sources.add_file(String::new(), text.into());
        let mut lexer = Lexer::new(sources.file(file).clone(), 1);
        let (names, diagnostics) = (&mut names, &mut diagnostics);
        let mut lexicon = Lexicon {
            names,
            diagnostics,
            hlsl,
            continuation: true,
            relaxed: false,
            in_directive: false,
            raw_strings: false,
        };
        let spell = |kind, names: &Names| match kind {
            Some(TokenKind::Word(name)) => format!("word {}", &names[name]),
            Some(TokenKind::Number(name)) => format!("number {}", &names[name]),
            Some(TokenKind::Punct(punct)) => punct.text().into(),
            _ => String::new(),
        };
        let mut found = Vec::new();
        loop {
            let mut passed = Vec::new();
            let lexeme = if use_fast_paths {
                let word = lexer.pass_plain_tokens(&mut lexicon, |name, names| &names[name] != "M", &mut passed);
                word.unwrap_or_else(|| lexer.next(&mut lexicon))
            } else {
                lexer.next_of_any_kind(&mut lexicon)
            };
            found.extend(passed.iter().map(|token| (spell(Some(token.kind), lexicon.names), token.span, false)));
            if lexeme.kind == Kind::End {
                return found;
            }
            let starts_directive = lexeme.is(Punct::Hash) && lexeme.starts_line;
            found.push((spell(lexeme.token().map(|token| token.kind), lexicon.names), lexeme.span, starts_directive));
        }
    }

    proptest! {
        #[test]
        fn the_fast_paths_give_the_same_tokens(text in r"([aMefx_019.+<=^/*#;( \t\n-]|\\\n|é){0,40}", hlsl: bool) {
            prop_assert_eq!(tokens(&text, hlsl, true), tokens(&text, hlsl, false));
        }
    }
}
