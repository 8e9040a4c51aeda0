//! Reading sources and writing results.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Result, Transcript};
use crate::base::{HashMap, limits};
use crate::driver::Source;
use crate::source::{Include, IncludeKind, IncludeRequest, PREAMBLE, Sources};

/// What stands for standard input or output in place of a path.
pub const STANDARD_STREAM: &str = "-";
const STANDARD_INPUT: &str = "<stdin>";

/// Stops just past the limit on source size, since a device may never end.
fn read_bounded(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = limits::SOURCE_BYTES as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20));
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn read_file(path: &Path) -> io::Result<(Vec<u8>, fs::Metadata)> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && (1..=limits::SOURCE_BYTES as u64).contains(&metadata.len()) {
        // Trusting the size saves the read that finds the end.
        let mut bytes = vec![0; metadata.len() as usize];
        return file.read_exact(&mut bytes).map(|()| (bytes, metadata));
    }
    Ok((read_bounded(file, metadata.len())?, metadata))
}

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

/// Files that were already read, by path. It lasts for one command, in which they are taken not to change.
pub type Cache = Mutex<HashMap<OsString, Include>>;

/// Looks beside each open file from the innermost outward (for `"name"` only), then in `folders`.
pub fn find_include(request: &IncludeRequest, folders: &[PathBuf], cache: Option<&Cache>) -> Result<Include> {
    let beside = request.includers.iter().rev().filter(|_| request.kind == IncludeKind::Quoted);
    let beside = beside.map(|includer| Path::new(includer).parent().unwrap_or(Path::new("")));
    let mut searched = smallvec::SmallVec::<[&Path; 8]>::new();
    for folder in beside.chain(folders.iter().map(PathBuf::as_path)) {
        if searched.iter().any(|other| other.as_os_str() == folder.as_os_str()) {
            continue;
        }
        searched.push(folder);
        let path = folder.join(request.name);
        let cached = || cache.map(|cache| cache.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(include) = cached().and_then(|cache| cache.get(path.as_os_str()).cloned()) {
            return Ok(include);
        }
        match read_file(&path) {
            Ok((bytes, metadata)) => {
                let include = identified(&path, bytes, &metadata);
                // What a shader includes itself is seldom asked for again, unlike what its headers include.
                if let Some(mut cache) = cached().filter(|_| request.includers.len() > 1) {
                    cache.insert(path.into(), include.clone());
                }
                return Ok(include);
            }
            Err(error) if is_absent(&error) => {}
            Err(error) => return Err(format!("{}: {error}", path.display())),
        }
    }
    let shown =
        |folder: &&Path| format!("`{}`", if folder.as_os_str().is_empty() { Path::new(".") } else { folder }.display());
    match searched.iter().map(shown).collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => Err("<name> is looked for only in include folders, and none is given".into()),
        list => Err(format!("there is no such file in {list}")),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory)
}

/// One file may be reached by several paths, and `#pragma once` must know it by each.
fn identified(path: &Path, bytes: Vec<u8>, metadata: &fs::Metadata) -> Include {
    use crate::source::Identity;
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        Identity::Inode(metadata.dev(), metadata.ino())
    };
    #[cfg(not(unix))]
    let identity = {
        let _ = metadata;
        Identity::Name(fs::canonicalize(path).as_deref().unwrap_or(path).to_string_lossy().into())
    };
    Include { name: path.to_string_lossy().into(), bytes, identity }
}

impl Transcript {
    /// Writes a whole file, or leaves none. [`STANDARD_STREAM`] is standard output.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        if path == STANDARD_STREAM {
            self.stdout.extend_from_slice(bytes);
            return Ok(());
        }
        replace(path, bytes).map_err(|error| format!("cannot write `{path}`: {error}"))
    }
}

/// Writes over the old content. Truncating first, or renaming a new file over it, costs a quarter of a compile.
fn replace(path: &str, bytes: &[u8]) -> io::Result<()> {
    let mut file = fs::OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
    let old = file.metadata()?;
    let length = bytes.len() as u64;
    let written = io::Write::write_all(&mut file, bytes)
        .and_then(|()| if old.is_file() && old.len() > length { file.set_len(length) } else { Ok(()) });
    if written.is_err() && old.is_file() {
        let _ = fs::remove_file(path);
    }
    written
}

/// A rule for Make or Ninja: `target` depends on every file that was read. `target` is already escaped.
pub fn dependency_rule(target: &str, sources: &Sources) -> String {
    let names =
        sources.files().map(|(_, file)| &file.name).filter(|name| ![PREAMBLE, STANDARD_INPUT].contains(&name.as_str()));
    let names: crate::base::IndexSet<_> = names.collect();
    names.iter().fold(format!("{target}:"), |rule, name| rule + " " + &escape(name)) + "\n"
}

pub fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in path.char_indices() {
        match character {
            ' ' | '\t' | '#' => escaped.push('\\'),
            // The colon of a drive letter is understood as it is.
            ':' if at != 1 => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}
