//! A named test that is made only when it runs.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::formats::{Script, ScriptFormat};
use crate::{Problem, Session};

type Body = dyn Fn(&mut Session) -> Result<(), Problem> + Send + Sync;

/// A named piece of work for a [`Session`], as [`run_tests`](crate::run_tests) takes it.
pub struct Case {
    name: String,
    body: Box<Body>,
}

impl Case {
    pub(crate) fn with_body(
        name: impl Into<String>,
        body: impl Fn(&mut Session) -> Result<(), Problem> + Send + Sync + 'static,
    ) -> Case {
        Case { name: name.into(), body: Box::new(body) }
    }

    /// The script in a file, named by its path.
    fn script(path: impl Into<PathBuf>) -> Case {
        let path = path.into();
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Case::with_body(name.trim_start_matches("./"), move |session| run_script(&path, session))
    }

    /// The scripts in some files and folders, in order of their names within each folder.
    pub(crate) fn find_scripts(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Case>, String> {
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        for entry in paths.into_iter().flat_map(|path| WalkDir::new(path).follow_links(true).sort_by_file_name()) {
            let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
                (Some(path), Some(cause)) => format!("cannot read {}: {cause}", path.display()),
                _ => error.to_string(),
            })?;
            // A file that was asked for by name may be called anything.
            if !entry.file_type().is_dir() && (entry.depth() == 0 || ScriptFormat::of_path(entry.path()).is_some()) {
                cases.push(Case::script(entry.path()));
            }
        }
        cases.retain(|case| seen.insert(case.name.clone()));
        Ok(cases)
    }

    /// The name that filters, reports and lists of known failures know it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs it in this process.
    pub(crate) fn run(&self, session: &mut Session) -> Result<(), Problem> {
        (self.body)(session)
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Case({})", self.name)
    }
}

fn run_script(path: &Path, session: &mut Session) -> Result<(), Problem> {
    let script = Script::read(path, Some(session.device())).map_err(Problem::Mistake)?;
    if let Some(reason) = script.unsupported {
        return Err(Problem::Skip(reason));
    }
    match (session.play(&script.test), script.expected_failure) {
        (Ok(()), Some(reason)) => Err(Problem::fail(format!("unexpected pass: {reason}"))),
        (Err(Problem::Fail(_)), Some(reason)) => Err(Problem::Skip(format!("it failed, and {reason}"))),
        (outcome, _) => outcome,
    }
}
