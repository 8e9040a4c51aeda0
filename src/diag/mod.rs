//! Diagnostics as records. Rendering is elsewhere.

mod codes;

pub use codes::Code;

use crate::base::limits;
use crate::source::Span;

/// How serious a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// The shader does not compile.
    Error,
    /// The shader compiles.
    Warning,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        if self == Severity::Error { "error" } else { "warning" }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub span: Span,
    pub message: String,
    /// Related places.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// What to change.
    pub help: Option<String>,
    /// Only follows from an earlier error, so it is hidden unless cascading errors are asked for.
    pub follow_on: bool,
}

impl Diagnostic {
    pub fn label(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn note(&mut self, text: impl Into<String>) -> &mut Self {
        self.notes.push(text.into());
        self
    }

    pub fn help(&mut self, text: impl Into<String>) -> &mut Self {
        self.help = Some(text.into());
        self
    }

    pub fn follow_on(&mut self, follows: bool) -> &mut Self {
        self.follow_on = follows;
        self
    }
}

#[derive(Clone, Default, Debug)]
pub struct Diagnostics {
    records: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn error(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.errors += 1;
        self.add(Severity::Error, span, code, message.into())
    }

    pub fn warning(&mut self, span: Span, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Warning, span, code, message.into())
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Hands over the records so far. The count of errors stays.
    pub fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.records)
    }

    fn add(&mut self, severity: Severity, span: Span, code: Code, message: String) -> &mut Diagnostic {
        // Past a bound, each record replaces the one before, so that a flood of errors takes no memory.
        let flooded = |count| count > 8 * limits::ERRORS;
        if self.records.last().is_some_and(|last| last.severity == severity)
            && flooded(if severity == Severity::Error { self.errors } else { self.records.len() })
        {
            self.records.pop();
        }
        let (labels, notes) = (Vec::new(), Vec::new());
        self.records.push_mut(Diagnostic { severity, code, span, message, labels, notes, help: None, follow_on: false })
    }
}
