//! Reads the files that a command line names.

use std::io;

use super::Result;
use crate::driver::Source;
use crate::files::{read_bounded, read_file};

/// What stands for standard input or output in place of a path.
pub const STANDARD_STREAM: &str = "-";
/// The name of the source that is read from standard input.
pub const STANDARD_INPUT: &str = "<stdin>";

pub fn read(path: &str) -> Result<Vec<u8>> {
    let bytes = match path {
        STANDARD_STREAM => read_bounded(io::stdin(), 0),
        _ => read_file(path.as_ref()).map(|(bytes, _)| bytes),
    };
    bytes.map_err(|error| format!("cannot read `{path}`: {error}"))
}

pub fn read_source(path: &str) -> Result<Source> {
    Ok(Source::new(if path == STANDARD_STREAM { STANDARD_INPUT } else { path }, read(path)?))
}

pub fn read_text(path: &str) -> Result<String> {
    Ok(crate::source::decode(&read(path)?))
}
