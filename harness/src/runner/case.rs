//! A named test that is made only when it runs.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::formats::{Script, ScriptFormat, is_litter};
use crate::report::resolve;
use crate::session::check_given;
use crate::session::compilers::Compiler;
use crate::test::Command;
use crate::{Problem, Session};

type Body = dyn Fn(&mut Session) -> Result<(), Problem> + Send + Sync;

/// A named piece of work for a [`Session`], as [`run_tests`](crate::run_tests) takes it.
#[derive(Clone)]
pub struct Case {
    name: String,
    /// Of a script.
    path: Option<PathBuf>,
    /// In place of the run's: those of the test, and those of triage.
    compilers: Option<(Vec<Compiler>, Option<Vec<Compiler>>)>,
    body: Arc<Body>,
}

impl Case {
    pub(crate) fn with_body(
        name: impl Into<String>,
        body: impl Fn(&mut Session) -> Result<(), Problem> + Send + Sync + 'static,
    ) -> Case {
        Case { name: name.into(), path: None, compilers: None, body: Arc::new(body) }
    }

    pub(crate) fn compiled_by(self, first: Vec<Compiler>, second: Option<Vec<Compiler>>) -> Case {
        Case { compilers: Some((first, second)), ..self }
    }

    /// Gives the session the case's own compilers, if it has any.
    pub(crate) fn prepare(&self, session: &mut Session) {
        self.compilers.clone().into_iter().for_each(|(first, second)| session.set_compilers(first, second));
    }

    /// The script in a file, named by its path.
    fn script(path: PathBuf) -> Case {
        Case { path: Some(path.clone()), ..Case::with_body(name_of(&path), move |session| run_script(&path, session)) }
    }

    /// The scripts in some files and folders, in order of their names within each folder. The search does not enter
    /// `saved`, where the run puts its failures.
    pub(crate) fn find_scripts(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        saved: Option<&Path>,
    ) -> Result<Vec<Case>, String> {
        let (mut cases, mut seen, saved) = (Vec::new(), HashSet::new(), saved.map(resolve));
        let is_saved = |folder: &Path| saved.as_ref().is_some_and(|saved| *saved == resolve(folder));
        let is_searched =
            |entry: &DirEntry| entry.depth() == 0 || !(entry.file_type().is_dir() && is_saved(entry.path()));
        let search =
            |path| WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched);
        for entry in paths.into_iter().flat_map(search) {
            // Emacs's lock is a link to nowhere, so it comes as an error.
            if entry.as_ref().map_or_else(|error| error.path(), |entry| Some(entry.path())).is_some_and(is_litter) {
                continue;
            }
            let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
                (Some(path), Some(cause)) => format!("cannot read {}: {cause}", path.display()),
                _ => error.to_string(),
            })?;
            // A file that was asked for by name may be called anything.
            if !entry.file_type().is_dir() && (entry.depth() == 0 || ScriptFormat::of_path(entry.path()).is_some()) {
                cases.push(Case::script(entry.into_path()));
            }
        }
        cases.retain(|case| seen.insert(case.name.clone()));
        Ok(cases)
    }

    /// The name that filters, reports and lists of known failures know it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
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

/// A path as one line of text that no other path has. Control characters, and bytes that are not UTF-8, become `\xNN`.
fn name_of(path: &Path) -> String {
    let escape = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02X}")).collect::<String>();
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        for letter in chunk.valid().replace(std::path::MAIN_SEPARATOR, "/").replace("\\x", "\\x5Cx").chars() {
            if letter.is_ascii_control() { name += &escape(&[letter as u8]) } else { name.push(letter) }
        }
        name += &escape(chunk.invalid());
    }
    name.trim_start_matches("./").to_owned()
}

fn run_script(path: &Path, session: &mut Session) -> Result<(), Problem> {
    let script = Script::read(path, Some(session.device())).map_err(Problem::Mistake)?;
    if let Some(reason) = script.unsupported {
        return Err(Problem::Skip(reason));
    }
    script.test.shaders.iter().try_for_each(check_given)?;
    match (session.play(&script.test), script.expected_failure) {
        (Ok(()), _) if !script.test.commands.iter().any(Command::checks_something) => {
            Err(Problem::skip("the script ran, but it checks nothing: add an expectation"))
        }
        (Ok(()), Some(reason)) => Err(Problem::fail(format!("unexpected pass: {reason}"))),
        (Err(Problem::Fail(_)), Some(reason)) => Err(Problem::Skip(format!("it failed, and {reason}"))),
        (outcome, _) => outcome,
    }
}
