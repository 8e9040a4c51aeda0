//! Diagnostics as JSON, in the format that docs/diagnostics.md describes.

use serde::Serialize;

use crate::driver;

/// Raised only when a field goes or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Diagnostic<'a> {
    version: u32,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location<'a>>,
    labels: Vec<Label<'a>>,
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

#[derive(Serialize)]
struct Label<'a> {
    location: Location<'a>,
    message: &'a str,
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: i32,
    column: u32,
    end_line: i32,
    end_column: u32,
}

fn location(location: &driver::Location) -> Location<'_> {
    let driver::Location { ref file, line, column, end_line, end_column } = *location;
    Location { file, line, column, end_line, end_column }
}

pub fn line(diagnostic: &driver::Diagnostic) -> String {
    let labels =
        diagnostic.labels.iter().map(|label| Label { location: location(&label.location), message: &label.message });
    let record = Diagnostic {
        version: VERSION,
        severity: diagnostic.severity.name(),
        code: diagnostic.code,
        message: &diagnostic.message,
        location: diagnostic.location.as_ref().map(location),
        labels: labels.collect(),
        notes: &diagnostic.notes,
        help: diagnostic.help.as_deref(),
    };
    serde_json::to_string(&record).expect("every key is a string")
}
