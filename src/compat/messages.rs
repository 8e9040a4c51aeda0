//! glslang's one-line shape for messages, which editors parse.

use std::fmt::Write;

use crate::diag::{Code, Diagnostic, Severity};
use crate::source::Sources;

#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Names the shader itself by its file. Otherwise it is source string `0`, as when glslang only validates.
    pub file_names: bool,
    pub columns: bool,
}

/// Appends `ERROR: file:line: 'token' : text`.
pub fn line(record: &Diagnostic, sources: &Sources, style: Style, out: &mut String) {
    out.push_str(if record.severity == Severity::Error { "ERROR: " } else { "WARNING: " });
    if record.code == Code::Version {
        out.push_str("#version: ");
    } else if let Some(place) = sources.locate(record.span) {
        let _ = if place.named || style.file_names && !place.numbered {
            write!(out, "{}:{}:", place.name, place.line)
        } else {
            write!(out, "{}:{}:", place.string, place.line)
        };
        if style.columns {
            let _ = write!(out, "{}:", place.column);
        }
        let _ = write!(out, " '{}' : ", token(record, sources));
    }
    out.extend(record.message.chars().map(|character| if character.is_control() { ' ' } else { character }));
    if let Some(help) = &record.help {
        let _ = write!(out, " ({help})");
    }
    out.push('\n');
}

/// The text that the message is about if it is one short piece, else its first word or character.
fn token<'a>(record: &Diagnostic, sources: &'a Sources) -> &'a str {
    let span = sources.expansion(record.span).map_or(record.span, |(_, definition)| definition);
    let Some((file, range)) = sources.extent(span) else { return "" };
    let text = &file.text[range];
    let printable = |character: char| !character.is_control() && character != '\'';
    if text.len() <= 32 && text.chars().all(printable) && !text.contains([' ', '(']) {
        return text;
    }
    match text.bytes().take(32).take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count() {
        0 if text.starts_with(printable) => &text[..text.ceil_char_boundary(1)],
        length => &text[..length],
    }
}

/// Appends the count that ends a failed unit's messages.
pub fn count(errors: usize, out: &mut String) {
    let _ = write!(out, "ERROR: {errors} compilation errors.  No code generated.\n\n");
}
