//! Finds the files that `#include` names.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{identity, read_file};
use crate::base::HashMap;
use crate::driver::Options;
use crate::source::{File, Include, IncludeKind, IncludeRequest};

impl Options {
    /// Lets `#include` read the file system: beside the including file for `"name"`, then in each of `folders`.
    /// Only this, and flags that name a file or a folder, make the library open a file.
    pub fn set_include_folders(&mut self, folders: &[impl AsRef<Path>]) -> &mut Self {
        let folders: Vec<_> = folders.iter().map(|folder| folder.as_ref().to_owned()).collect();
        self.set_include_callback(move |request| find_include(request, &folders, None))
    }
}

/// Files that were already read, by path. It lasts for one command, in which they are taken not to change.
pub type Cache = Mutex<HashMap<OsString, Include>>;

/// Looks beside each open file from the innermost outward (for `"name"` only), then in `folders`.
pub fn find_include(request: &IncludeRequest, folders: &[PathBuf], cache: Option<&Cache>) -> Result<Include, String> {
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
                let file = File::new(path.to_string_lossy().into(), &bytes);
                let include = Include { file, identity: identity(&path, &metadata) };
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
