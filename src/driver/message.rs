//! Diagnostics as plain data that outlives the compilation.

use std::fmt;

use crate::diag::{self, Severity};
use crate::hir::Context;
use crate::source::Span;

/// A range of a source file, after `#line`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// From 1.
    pub line: i32,
    /// In bytes, from 1.
    pub column: u32,
    /// The line on which the range ends.
    pub end_line: i32,
    /// The column just after the range.
    pub end_column: u32,
}

/// A place that bears on a diagnostic: an earlier declaration, a macro's definition, an `#include` line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub location: Location,
    /// What is there.
    pub message: String,
}

/// One error or warning. It prints as `file:line: error: text`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// A stable name for the kind of fault, such as `undeclared-name`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// Where, unless it concerns the whole program.
    pub location: Option<Location>,
    /// Related places.
    pub labels: Vec<Label>,
    /// Background, such as the candidate overloads.
    pub notes: Vec<String>,
    /// What to change.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn resolve(record: &diag::Diagnostic, cx: &Context) -> Self {
        let locate = |span| {
            let (start, end) = (cx.sources.locate(span)?, cx.sources.locate_end(span)?);
            Some(Location {
                file: start.name.into(),
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
            })
        };
        let related = record.labels.iter().cloned().chain(origins(record.span, cx));
        Self {
            severity: record.severity,
            code: record.code.name(),
            message: record.message.clone(),
            location: locate(record.span),
            labels: related.filter_map(|(span, message)| Some(Label { location: locate(span)?, message })).collect(),
            notes: record.notes.clone(),
            help: record.help.clone(),
        }
    }
}

/// How the text at `span` got there: the macros that made it, then the lines that included it, innermost first.
pub fn origins(span: Span, cx: &Context) -> impl Iterator<Item = (Span, String)> {
    /// Longer chains explain nothing more.
    const SHOWN: usize = 8;
    let macros = std::iter::successors(cx.sources.expansion(span), |(inner, _)| cx.sources.expansion(inner.call));
    let macros = macros.take(SHOWN).map(|(used, text)| (text, format!("from the macro `{}`", &cx.names[used.name])));
    macros.chain(cx.sources.includers(span).take(SHOWN).map(|line| (line, "included from here".into())))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{}:{}: ", location.file, location.line)?;
        }
        write!(formatter, "{}: {}", self.severity.name(), self.message)?;
        self.help.iter().try_for_each(|help| write!(formatter, " ({help})"))
    }
}

/// Why a compilation failed. It prints as its diagnostics, one to a line.
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) included_files: Vec<String>,
}

impl Error {
    /// At least one error, and any warnings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// As [`Artifact::included_files`](super::Artifact::included_files): a change to one of them may repair the shader.
    pub fn included_files(&self) -> &[String] {
        &self.included_files
    }

    /// A fault in the options, not in a shader.
    pub(crate) fn usage(message: String) -> Self {
        let (severity, labels, notes) = (Severity::Error, Vec::new(), Vec::new());
        let code = diag::Code::Usage.name();
        let diagnostic = Diagnostic { severity, code, message, location: None, labels, notes, help: None };
        Self { diagnostics: vec![diagnostic], included_files: Vec::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(formatter, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

// `unwrap` and a `main` that returns this error print it with `Debug`, where people want to read the messages.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
