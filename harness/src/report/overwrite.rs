//! Refuses outputs that would destroy a user's file.
//!
//! In `run --json *.amber` and `report --html *.json` the shell hands the first input to the flag, so it is not enough
//! to compare outputs with inputs: an output must not look like one either.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use shaderproof::Stage;
use shaderproof::cli::destination;

use super::json::{self, Origin};
use crate::formats::{ScriptFormat, decode};

/// How much of a file is read to tell what it is.
const SNIFFED_BYTES: u64 = 1 << 16;

/// What an output will hold, which decides whether it may replace a file of results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Results,
    MergedResults,
    Other,
}

/// `outputs` are files, each with the flag that names it.
pub fn check_outputs(outputs: &[(&str, &Path, Content)], inputs: &[impl AsRef<Path>]) -> Result<(), String> {
    let mut written = HashMap::new();
    for &(flag, path, _) in outputs.iter().filter(|output| output.1 != Path::new("/dev/null")) {
        if let Some(other) = written.insert(resolve(path), flag) {
            return Err(format!("{other} and {flag} would both write {}", path.display()));
        }
    }
    for input in inputs.iter().map(AsRef::as_ref).filter(|_| !written.is_empty()) {
        if let Some(flag) = written.get(&resolve(input)).filter(|_| !is_stream(input)) {
            return Err(format!("{flag} would overwrite {}, which is an input", input.display()));
        }
    }
    for &(flag, path, content) in outputs.iter().filter(|output| !is_stream(output.1)) {
        if let Some(kind) = looks_like_input(path, content) {
            let advice = format!("{flag} takes the name of the file to write");
            return Err(format!("{flag} would overwrite {}, which looks like {kind}: {advice}", path.display()));
        }
    }
    Ok(())
}

fn looks_like_input(path: &Path, content: Content) -> Option<&'static str> {
    let mut start = Vec::new();
    // A file that cannot be read is judged by its name.
    _ = File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start));
    let start = decode(&start);
    match (json::origin(&start), content) {
        (Some(_), Content::Results) | (Some(Origin::Merge), Content::MergedResults) => return None,
        (Some(_), _) => return Some("the results of a run"),
        (None, _) => {}
    }
    let suffix = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_shader = Stage::from_suffix(&suffix).is_some() || matches!(&*suffix, "glsl" | "hlsl" | "spv");
    // Reports quote the marks by which other scripts are known, but never begin with this one.
    let is_script = ScriptFormat::of_path(path).is_some() || start.starts_with("#!amber");
    is_script.then_some("a script").or(is_shader.then_some("a shader"))
}

/// Whether a path is a pipe, a device, or a name for an open file such as `/dev/stdout`.
pub fn is_stream(path: &Path) -> bool {
    matches!(destination(path), Ok(None))
}

/// One spelling for all the paths of a file, whose folder need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    match (destination(path), path.parent().zip(path.file_name())) {
        (Ok(Some(file)), _) => file,
        (Err(error), Some((folder, name))) if error.kind() == ErrorKind::NotFound => resolve(folder).join(name),
        (Err(_), _) => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        (Ok(None), _) => path.to_owned(),
    }
}
