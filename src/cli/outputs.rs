//! The files that one compilation writes. None is replaced until all are ready, and none may be an input.

use std::fs;
use std::path::Path;

use super::Result;
use super::atomic::{Staged, destination};
use super::files::{STANDARD_INPUT, STANDARD_STREAM};
use crate::base::HashMap;
use crate::files::identity;

#[derive(Default)]
pub struct Outputs(Vec<(String, Vec<u8>)>);

impl Outputs {
    /// Files are replaced in the order in which they are added. A module comes last, so that a build never finds a new
    /// one beside an old depfile.
    pub fn add(&mut self, path: &str, bytes: &[u8]) {
        self.0.push((path.into(), bytes.into()));
    }

    pub fn commit<'a>(self, inputs: impl IntoIterator<Item = &'a str>) -> Result<()> {
        check_distinct(self.0.iter().map(|(path, _)| path.as_str()), inputs)?;
        let failure = |path: &str, error| format!("cannot write `{path}`: {error}");
        let mut ready = Vec::new();
        for (path, bytes) in &self.0 {
            ready.push((path, Staged::new(path.as_ref(), bytes).map_err(|error| failure(path, error))?));
        }
        ready.into_iter().try_for_each(|(path, staged)| staged.commit().map_err(|error| failure(path, error)))
    }
}

/// Refuses outputs that would replace each other or an input, however their paths are spelled.
pub fn check_distinct<'a, 'b>(
    outputs: impl IntoIterator<Item = &'a str>,
    inputs: impl IntoIterator<Item = &'b str>,
) -> Result<()> {
    let identify = |path: &Path| fs::metadata(path).ok().map(|metadata| identity(path, &metadata));
    let (mut taken, mut existing) = (HashMap::default(), HashMap::default());
    for output in outputs.into_iter().filter(|&output| output != STANDARD_STREAM) {
        // A path that cannot be written is reported by the write.
        let Ok(Some(file)) = destination(output.as_ref()) else { continue };
        existing.extend(identify(&file).map(|identity| (identity, output)));
        if taken.insert(file, output).is_some() {
            return Err(format!("two outputs would be written to `{output}`: give each a file of its own"));
        }
    }
    for input in inputs.into_iter().take_while(|_| !existing.is_empty()) {
        let path = if matches!(input, STANDARD_STREAM | STANDARD_INPUT) { "/dev/stdin" } else { input };
        if let Some(output) = identify(path.as_ref()).and_then(|identity| existing.get(&identity)) {
            return Err(format!("the output `{output}` would replace the input `{input}`"));
        }
    }
    Ok(())
}
