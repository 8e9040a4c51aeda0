//! The `reduce` command. It only reads the saved failures, and writes only into a folder that is new or empty.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::{eprintln, println};
use walkdir::WalkDir;

use super::saved::{Notes, SCRIPT};
use super::{Reduction, bench};
use crate::device::REFERENCE;
use crate::session::compilers::{Choice, Compiler};
use crate::{DeviceInfo, Session, SessionOptions, runner};

pub struct Job {
    pub folder: PathBuf,
    pub output: Option<PathBuf>,
    /// For each failure.
    pub time: Duration,
    pub compilers: Vec<Choice>,
    pub session: SessionOptions,
}

impl Job {
    /// The value says whether every failure was reduced.
    pub fn run(&self) -> Result<bool, String> {
        if let Some((device, saved)) = runner::assigned_device().zip(std::env::var_os(bench::SAVED_VARIABLE)) {
            let options = self.options(&Notes::read(saved.as_ref())?)?;
            bench::serve(&SessionOptions { device: Some(device), ..options });
        }
        let root = match self.folder.parent() {
            Some(parent) if self.folder.ends_with(SCRIPT) && self.folder.is_file() => &Path::new(".").join(parent),
            _ => &self.folder,
        };
        let (failures, output) = (find_failures(root)?, self.output_folder(root)?);
        let mut are_reduced = true;
        for folder in failures {
            let inner = folder.strip_prefix(root).ok().filter(|inner| !inner.as_os_str().is_empty());
            match self.reduce(&folder, &inner.map_or(output.clone(), |inner| output.join(inner))) {
                Ok(text) => println!("{}: {text}", folder.display()),
                Err(cause) => {
                    eprintln!("error: cannot reduce {}: {}", folder.display(), cause.trim_end());
                    are_reduced = false;
                }
            }
        }
        Ok(are_reduced)
    }

    fn output_folder(&self, root: &Path) -> Result<PathBuf, String> {
        let is_free =
            |path: &Path| path.symlink_metadata().is_err() || path.read_dir().is_ok_and(|mut it| it.next().is_none());
        if let Some(output) = &self.output {
            let refusal =
                || format!("{} is not a new or an empty folder, and nothing is overwritten", output.display());
            // `new/..` does not exist yet, and would be a full folder once `new` is made.
            let leaves_new_folder = |part: &Path| part.ends_with("..") && !part.exists();
            return (is_free(output) && !output.ancestors().any(leaves_new_folder))
                .then(|| output.clone())
                .ok_or_else(refusal);
        }
        let named = if root.file_name().is_some() { Ok(root.to_owned()) } else { root.canonicalize() };
        let named = named.map_err(|error| format!("cannot read {}: {error}", root.display()))?;
        let beside = |number: usize| {
            let mut name = named.file_name().unwrap_or_default().to_owned();
            name.push(if number == 1 { "-reduced".to_owned() } else { format!("-reduced-{number}") });
            named.with_file_name(name)
        };
        (1..usize::MAX).map(beside).find(|path| is_free(path)).ok_or_else(|| "no name is free".to_owned())
    }

    fn reduce(&self, folder: &Path, output: &Path) -> Result<String, String> {
        let notes = &Notes::read(folder)?;
        let mut options = self.options(notes)?;
        options.second_compilers.as_deref().map(Compiler::describe_all).transpose()?;
        options.device = options.device.or_else(|| saved_device(notes));
        let [device] = &options.devices()?[..] else { return Err("name one device".to_owned()) };
        Reduction { folder, notes, device, options: &options, remarks: Vec::new() }.run(output, self.time)
    }

    /// The compilers that made the modules stay, and any others that are named give a second opinion.
    fn options(&self, notes: &Notes) -> Result<SessionOptions, String> {
        let mut named: Vec<_> = self.compilers.iter().filter_map(Choice::other).cloned().collect();
        let take = |name: &str| match named.iter().position(|it| it.to_string() == name) {
            Some(index) => Ok(named.remove(index)),
            None => name.parse(),
        };
        let compilers: Vec<Compiler> = notes.compilers().map(take).collect::<Result<_, _>>()?;
        let second_compilers = (!compilers.is_empty() || !named.is_empty()).then_some(named);
        let mut options = SessionOptions { compilers, second_compilers, triages: false, ..self.session.clone() };
        let failure = notes.field("Failure");
        options.validate |= failure.starts_with("validation error") && !options.wants_reference();
        options.spirv_val |= failure.starts_with("the shader") && failure.ends_with("does not pass spirv-val:");
        Ok(options)
    }
}

/// The device that a failure was saved on, if this machine has it.
fn saved_device(notes: &Notes) -> Option<String> {
    let named = |all: Vec<DeviceInfo>| {
        let same = all.into_iter().filter(|it| it.name == notes.field("Device"));
        same.min_by_key(|it| !notes.field("Driver").starts_with(&it.driver_label()))
    };
    let reference = SessionOptions::default().with_device(REFERENCE).devices().ok().and_then(named);
    reference.or_else(|| named(Session::devices().ok()?)).map(|device| device.selector())
}

fn find_failures(root: &Path) -> Result<Vec<PathBuf>, String> {
    let mut folders = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
            (Some(path), Some(cause)) => format!("cannot read {}: {cause}", path.display()),
            _ => error.to_string(),
        })?;
        folders.extend(entry.path().join(SCRIPT).is_file().then(|| entry.into_path()));
    }
    let advice = "save a failure first, with `run SCRIPT --save-failures FOLDER`";
    if folders.is_empty() { Err(format!("{} holds no {SCRIPT}: {advice}", root.display())) } else { Ok(folders) }
}
