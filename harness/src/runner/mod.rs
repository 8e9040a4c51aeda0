//! Runs cases in worker processes, and records what comes of them.

mod baseline;
mod case;
mod console;
mod deqp;
mod open;
mod pool;
mod resume;
mod schedule;
mod target;
mod worker;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anstream::eprintln;
#[cfg(test)]
pub use baseline::Baseline;
pub use baseline::write_baseline;
pub use case::Case;
use console::Console;
pub use console::{ConsoleFlags, Format};
pub use deqp::DeqpFlags;
pub use open::OpenRun;
pub use pool::Pool;
use schedule::Schedule;
pub use target::Target;
pub use worker::{assigned_device, serve};

use crate::SessionOptions;
use crate::report::{self, Content, Outputs, Plan, Report, Reporter, Settings, Shard};
use crate::session::compilers::Compiler;
use crate::session::tools;

/// How a run is to go.
pub struct RunOptions {
    pub session: SessionOptions,
    pub selection: Selection,
    pub console: ConsoleFlags,
    /// Only print the names of the tests.
    pub list: bool,
    pub workers: Option<NonZeroUsize>,
    pub retries: usize,
    pub resume: Option<PathBuf>,
    pub baselines: Vec<PathBuf>,
    /// Whether the built-in lists and those in `expected/drivers` apply too.
    pub default_baselines: bool,
    pub outputs: Outputs,
    pub save_failures: Option<PathBuf>,
    pub deqp: DeqpFlags,
    /// Whether the run may be empty, because it is a part of a larger one.
    pub may_be_empty: bool,
}

/// Which tests run.
pub struct Selection {
    pub filter: Option<String>,
    pub skip: Vec<String>,
    pub exact: bool,
    /// libtest's `--ignored`. No test is ignored beforehand: only the device can tell.
    pub only_ignored: bool,
    pub shard: Shard,
}

impl Selection {
    /// Whether any shard runs a test.
    pub fn includes(&self, name: &str) -> bool {
        let matches = |text: &String| if self.exact { name == text } else { name.contains(text) };
        !self.only_ignored && self.filter.as_ref().is_none_or(matches) && !self.skip.iter().any(matches)
    }
}

impl RunOptions {
    fn worker_count(&self) -> usize {
        self.workers.or(std::thread::available_parallelism().ok()).map_or(1, Into::into)
    }

    /// With no reader and no file, the rest of the run would be for nobody.
    fn needs_reader(&self) -> bool {
        self.outputs.named(Content::Results).is_empty() && self.save_failures.is_none()
    }

    fn check_files(&self, cases: &[Case]) -> Result<(), String> {
        let mut outputs = self.outputs.named(Content::Results);
        let others = [("--logfile", &self.console.logfile), ("--deqp-log-filename", &self.deqp.log)];
        outputs.extend(others.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?, Content::Other))));
        let lists = self.baselines.iter().chain(&self.deqp.cases).map(PathBuf::as_path);
        let inputs: Vec<&Path> = cases.iter().filter_map(Case::path).chain(lists).collect();
        report::check_outputs(&outputs, &inputs)
    }

    /// An empty report of a run of `tests`, which are one shard of `selected`.
    fn report(&self, targets: &[Target], selected: &[&str], tests: &[&str]) -> Result<Report, String> {
        let session = &self.session;
        session.second_compilers.as_deref().map(Compiler::describe_all).transpose()?;
        let settings = Settings {
            harness: env!("CARGO_PKG_VERSION").to_owned(),
            api: session.api.name().to_owned(),
            validate: session.validate,
            spirv_val: session.spirv_val,
            optimize: session.optimize,
            target_env: session.target.to_string(),
            compilers: Compiler::describe_all(&session.compilers)?,
            timeout: session.timeout.as_secs_f64(),
            retries: self.retries,
            baselines: self.baselines.iter().map(|path| path.display().to_string()).collect(),
            default_baselines: self.default_baselines,
        };
        if !session.compilers.is_empty() && !tools::has_validator() {
            eprintln!("warning: spirv-val is not installed, so another compiler's invalid module may reach the driver");
        }
        let plan = Plan {
            devices: targets.iter().map(|target| target.record.id.clone()).collect(),
            shard: self.selection.shard,
            selection: report::digest(&selected.join("\n")),
            settings,
            tests: tests.iter().map(|&name| name.to_owned()).collect(),
            interrupted: true,
        };
        let devices = targets.iter().map(|target| target.record.clone()).collect();
        Ok(Report { devices, plans: vec![plan], records: Vec::new() })
    }
}

/// In a worker, runs the cases that are asked for by name, and never returns.
pub fn serve_if_worker(options: &RunOptions, find: &dyn Fn(&str) -> Option<Case>) {
    if let Some(device) = assigned_device() {
        let session = SessionOptions { device: Some(device), ..options.session.clone() };
        worker::serve(find, &session, options.save_failures.as_deref());
    }
}

pub fn list(options: &RunOptions, names: &[impl AsRef<str>]) -> Result<bool, String> {
    Console::open(&options.console)?.list(&names.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map(|()| true)
}

/// Runs, lists or serves `cases`. The value says whether the run was a success.
pub fn run(cases: &[Case], mut options: RunOptions) -> Result<bool, String> {
    let mut by_name = HashMap::new();
    if let Some(twin) = cases.iter().find_map(|case| by_name.insert(case.name(), case)) {
        return Err(format!("two tests are called '{}'", twin.name()));
    }
    serve_if_worker(&options, &|name| by_name.get(name).copied().cloned());
    options.check_files(cases)?;
    if options.deqp.is_in_use() {
        options.session.device = options.deqp.device().or(options.session.device);
        return deqp::run(&options).map(|()| true);
    }
    let selected: Vec<_> = cases.iter().map(Case::name).filter(|name| options.selection.includes(name)).collect();
    let Shard { index, count } = options.selection.shard;
    let tests: Vec<_> = selected.iter().copied().skip(index - 1).step_by(count).collect();
    if options.list {
        return list(&options, &tests);
    }
    if options.selection.only_ignored {
        let mut console = Console::open(&options.console)?;
        console.begin(0, 1);
        return console.end(&Report::default(), cases.len()).map(|()| true);
    }
    let targets = Target::select(&options)?;
    let mut report = options.report(&targets, &selected, &tests)?;
    if let Some(path) = &options.resume {
        resume::restore(path, &mut report)?;
    }
    execute(&options, &targets, report, cases.len() - tests.len())
}

/// Runs what `report` plans and has no result for.
fn execute(options: &RunOptions, targets: &[Target], report: Report, filtered_out: usize) -> Result<bool, String> {
    let done: HashSet<_> = report.records.iter().map(|record| (&record.device, &record.name)).collect();
    let tests = || report.plans.iter().flat_map(|plan| &plan.tests);
    let jobs = targets.iter().flat_map(|target| tests().map(move |name| (target, name)));
    let jobs = jobs.filter(|&(target, name)| !done.contains(&(&target.record.id, name)));
    let jobs: Vec<_> = jobs.map(|(target, name)| (target, name.clone())).collect();

    let mut reporter = Reporter::new(options.outputs.clone(), report)?;
    let mut console = Console::open(&options.console)?;
    console.begin(jobs.len(), targets.len());
    let schedule = Schedule::new(&mut reporter, &mut console, options.retries, options.needs_reader());
    if !schedule.run(jobs, options.worker_count()) {
        return Ok(false);
    }
    targets.iter().for_each(Target::close);

    let written = reporter.finish();
    console.end(&reporter.report, filtered_out)?;
    written?;
    reporter.report.is_success().or_else(|empty| if options.may_be_empty { Ok(true) } else { Err(empty) })
}
