//! Runs cases in worker processes, and reports as libtest does.

mod baseline;
mod case;
mod deqp;
mod pool;
mod worker;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

pub use case::Case;
use indicatif::{ProgressBar, ProgressStyle};
use libtest_mimic::{Arguments, Completion, Conclusion, Failed, Trial};

use crate::report::{DeviceRecord, Outputs, Record, Reporter, Status};
use crate::{Session, SessionOptions, device};
use baseline::Baseline;
pub use deqp::DeqpFlags;
use pool::Pool;
pub use worker::assigned_device;

/// No path or test has this name.
const LEFT_OUT: &str = "\0";

/// How a run is to go.
pub struct Plan {
    pub session: SessionOptions,
    pub libtest: Arguments,
    /// Run the tests whose index leaves this remainder with this divisor.
    pub shard: (usize, usize),
    pub baselines: Vec<PathBuf>,
    pub outputs: Outputs,
    pub save_failures: Option<PathBuf>,
    pub deqp: DeqpFlags,
    /// Whether the run may be empty, because it is a part of a larger one.
    pub may_be_empty: bool,
}

/// One device, with its workers and what is known to fail on it.
struct Target {
    pool: Pool,
    baseline: Baseline,
    record: DeviceRecord,
}

/// What all threads of a run share.
struct Run {
    targets: Vec<Target>,
    reporter: Mutex<Reporter>,
    progress: ProgressBar,
}

impl Run {
    fn new(plan: &Plan) -> Result<Run, String> {
        let devices = Session::devices()?;
        let mut targets = Vec::new();
        for info in device::select(&devices, plan.session.device.as_deref())? {
            let (pool, baseline) =
                (Pool::new(info.index, plan.session.timeout), Baseline::load(info, &plan.baselines)?);
            targets.push(Target { pool, baseline, record: DeviceRecord::new(info, &plan.session) });
        }
        let reporter =
            Reporter::new(plan.outputs.clone(), targets.iter().map(|target| target.record.clone()).collect())?;
        Ok(Run { targets, reporter: Mutex::new(reporter), progress: ProgressBar::hidden() })
    }

    fn reporter(&self) -> std::sync::MutexGuard<'_, Reporter> {
        self.reporter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn execute(&self, target: usize, name: &str) -> Record {
        let Target { pool, baseline, record: device } = &self.targets[target];
        let mut record = pool.run(name);
        record.device.clone_from(&device.id);
        baseline.judge(&mut record);
        self.reporter().add(record.clone());
        if record.is_failure() && !self.progress.is_hidden() {
            self.progress.println(format!("{} {name}", record.verdict()));
        }
        self.progress.inc(1);
        record
    }
}

/// Runs, lists or serves `cases`. The value says whether the run was a success.
pub fn run(mut cases: Vec<Case>, mut plan: Plan) -> Result<bool, String> {
    if let Some(device) = assigned_device() {
        plan.session.device = Some(device);
        worker::serve(&cases, &plan.session, plan.save_failures.as_deref());
    }
    if plan.deqp.is_in_use() {
        plan.session.device = plan.deqp.device().or(plan.session.device);
        return deqp::run(&plan.deqp, &Run::new(&plan)?).map(|()| true);
    }
    let (total, (index, count)) = (cases.len(), plan.shard);
    cases.retain(|case| !plan.libtest.is_filtered_out(&Trial::test(case.name(), || Ok(()))));
    let names: Vec<_> = cases.iter().map(Case::name).skip(index).step_by(count).collect();
    // The choice is made, so libtest only gets stand-ins for the others, to count them.
    let arguments = Arguments { filter: None, skip: vec![LEFT_OUT.to_owned()], ..plan.libtest.clone() };
    let left_out = (names.len()..total).map(|_| Trial::test(LEFT_OUT, || Ok(())));
    if arguments.list || arguments.ignored {
        // No test is ignored beforehand: only the device can tell.
        let trials = names.iter().filter(|_| !arguments.ignored).map(|&name| Trial::test(name, || Ok(())));
        return Ok(!libtest_mimic::run(&arguments, trials.collect()).has_failed());
    }

    let mut run = Run::new(&plan)?;
    let animated = std::io::stdout().is_terminal()
        && arguments.format.is_none()
        && !arguments.quiet
        && arguments.logfile.is_none();
    if animated {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} tests, {eta} left");
        run.progress = ProgressBar::new((names.len() * run.targets.len()) as u64)
            .with_style(style.map_err(|error| error.to_string())?);
    }
    let run = Arc::new(run);
    let trials = (0..run.targets.len()).flat_map(|target| names.iter().map(move |name| (target, name)));
    let trials = trials.map(|(target, name)| trial(&run, target, name)).chain(left_out).collect();
    let conclusion = if animated {
        run_behind_bar(arguments, trials, &run.progress)?
    } else {
        libtest_mimic::run(&arguments, trials)
    };
    run.targets.iter().for_each(|target| target.pool.close());

    let mut reporter = run.reporter();
    reporter.finish()?;
    eprint!("{}", reporter.report.summary());
    let ran = reporter.report.records.iter().any(|record| record.status != Status::Skip);
    if !ran && !plan.may_be_empty {
        return Err("no test ran, which is no success".to_owned());
    }
    Ok(!conclusion.has_failed())
}

fn trial(run: &Arc<Run>, target: usize, name: &str) -> Trial {
    let shown = match &run.targets[..] {
        [_] => name.to_owned(),
        targets => format!("{name} [{}]", targets[target].record.id),
    };
    let (run, name) = (run.clone(), name.to_owned());
    Trial::ignorable_test(shown, move || {
        let record = run.execute(target, &name);
        match (record.status, &record.known) {
            _ if record.is_failure() => Err(Failed::from(record.explanation())),
            (Status::Pass, _) => Ok(Completion::Completed),
            (Status::Skip, _) | (_, None) => Ok(Completion::ignored_with(record.message)),
            (_, Some(reason)) => Ok(Completion::ignored_with(format!("known failure: {reason}"))),
        }
    })
}

/// Sends libtest's line for each test to a scratch file, and prints what follows them.
fn run_behind_bar(mut arguments: Arguments, trials: Vec<Trial>, progress: &ProgressBar) -> Result<Conclusion, String> {
    let log = tempfile::NamedTempFile::new().map_err(|error| format!("cannot make a scratch file: {error}"))?;
    arguments.logfile = Some(log.path().to_string_lossy().into_owned());
    let conclusion = libtest_mimic::run(&arguments, trials);
    progress.finish_and_clear();
    let text = std::fs::read_to_string(log.path()).map_err(|error| format!("cannot read a scratch file: {error}"))?;
    print!("{}", &text[text.find("\nfailures:\n").or_else(|| text.rfind("test result:")).unwrap_or(0)..]);
    Ok(conclusion)
}
