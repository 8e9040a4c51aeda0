//! Diagnostics for people (with source lines), for editors (one line each) and for programs (JSON).

use std::fmt::Write;
use std::io::IsTerminal;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diag::{Diagnostic, Severity};
use crate::driver::{self, message};
use crate::hir::Context;
use crate::source::{File, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Rich,
    Short,
    Json,
}

impl Style {
    pub fn from_name(name: &str) -> Option<Style> {
        Some(match name {
            "rich" => Style::Rich,
            "short" => Style::Short,
            "json" => Style::Json,
            _ => return None,
        })
    }
}

/// How the short style writes a place.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum LineFormat {
    /// `file:line:`
    Glslc,
    /// `file:line:column:`
    #[default]
    Clang,
    /// `file(line,column):`
    Msvc,
    /// `file +line:column:`
    Vi,
}

/// How one stream shows diagnostics.
#[derive(Clone, Copy)]
pub struct Presenter {
    pub style: Style,
    color: bool,
}

impl Presenter {
    pub const RICH_TEXT: Self = Self { style: Style::Rich, color: false };

    pub fn new(asked: Option<Style>, stream: &dyn IsTerminal) -> Self {
        let terminal = stream.is_terminal();
        let color = terminal
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|value| value != "dumb");
        Self { style: asked.unwrap_or(if terminal { Style::Rich } else { Style::Short }), color }
    }

    /// The short style here is `file:line: error: text`; glslang's is in `compat`.
    pub fn show<'a>(self, records: impl Iterator<Item = &'a Diagnostic>, cx: &Context, format: LineFormat) -> String {
        let mut text = String::new();
        for record in records {
            match self.style {
                Style::Rich => text += &self.rich(record, cx),
                Style::Short => short(&driver::Diagnostic::resolve(record, cx), format, &mut text),
                Style::Json => text += &super::json::line(&driver::Diagnostic::resolve(record, cx)),
            }
            text.push('\n');
        }
        text
    }

    fn rich(self, record: &Diagnostic, cx: &Context) -> String {
        let level = if record.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&record.message).id(record.code.name()));
        let related = record.labels.iter().cloned().chain(message::origins(record.span, cx));
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for (span, label) in std::iter::once((record.span, None)).chain(related.map(|(span, text)| (span, Some(text))))
        {
            let Some(mut excerpt) = Excerpt::new(span, label, cx) else { continue };
            match excerpts.iter_mut().find(|earlier| earlier.is_near(&excerpt)) {
                Some(earlier) => earlier.absorb(&mut excerpt),
                None => excerpts.push(excerpt),
            }
        }
        group = group.elements(excerpts.into_iter().map(Excerpt::snippet));
        group = group.elements(record.notes.iter().map(|note| Level::NOTE.message(printable(note))));
        group = group.elements(record.help.iter().map(|help| Level::HELP.message(printable(help))));
        let renderer = if self.color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n"
    }
}

/// Text from a shader must not reach the terminal as control codes.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}

/// A few lines of one file, with marks on them.
struct Excerpt<'a> {
    file: &'a File,
    name: &'a str,
    text: Range<usize>,
    /// The index of the first line in the file, and its number after `#line`.
    first_line: (usize, i32),
    /// The one without a label is the diagnostic's own place.
    marks: Vec<(Range<usize>, Option<String>)>,
}

impl<'a> Excerpt<'a> {
    /// The first line of `span`.
    fn new(span: Span, label: Option<String>, cx: &'a Context) -> Option<Self> {
        /// Of a very long line, only this much around the mark is shown.
        const REACH: usize = 400;
        let (place, (file, range)) = (cx.sources.locate(span)?, cx.sources.extent(span)?);
        let (line, line_start) = file.line_at(range.start);
        let start = if range.start - line_start > 16 * REACH { range.start - REACH } else { line_start };
        let rest = &file.text[range.start..file.text.floor_char_boundary(range.start + REACH)];
        let end = range.start + rest.find('\n').unwrap_or(rest.len());
        let (text, marks) = (file.text.floor_char_boundary(start)..end, vec![(range.start..range.end.min(end), label)]);
        Some(Self { file, name: place.name, text, first_line: (line, place.line), marks })
    }

    fn is_near(&self, other: &Excerpt) -> bool {
        let lines_apart = self.first_line.0 as i64 - other.first_line.0 as i64;
        std::ptr::eq(self.file, other.file)
            && lines_apart.abs() <= 3
            && lines_apart == i64::from(self.first_line.1) - i64::from(other.first_line.1)
            && self.text.start.abs_diff(other.text.start) < 1000
    }

    fn absorb(&mut self, other: &mut Excerpt) {
        self.text = self.text.start.min(other.text.start)..self.text.end.max(other.text.end);
        self.first_line = self.first_line.min(other.first_line);
        self.marks.append(&mut other.marks);
    }

    fn snippet(self) -> Snippet<'a, Annotation<'a>> {
        let marks = self.marks.into_iter().map(|(range, label)| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(range.start - self.text.start..range.end - self.text.start).label(label)
        });
        let line = usize::try_from(self.first_line.1).unwrap_or(0);
        Snippet::source(&self.file.text[self.text.clone()])
            .path(self.name)
            .line_start(line)
            .fold(false)
            .annotations(marks)
    }
}

pub fn short(diagnostic: &driver::Diagnostic, format: LineFormat, text: &mut String) {
    if let Some(driver::Location { file, line, column, .. }) = &diagnostic.location {
        let _ = match format {
            LineFormat::Glslc => write!(text, "{file}:{line}: "),
            LineFormat::Clang => write!(text, "{file}:{line}:{column}: "),
            LineFormat::Msvc => write!(text, "{file}({line},{column}): "),
            LineFormat::Vi => write!(text, "{file} +{line}:{column}: "),
        };
    }
    let bare = driver::Diagnostic { location: None, ..diagnostic.clone() };
    text.push_str(&printable(&bare.to_string()));
}
