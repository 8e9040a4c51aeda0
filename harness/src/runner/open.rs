//! A run whose tests are chosen while it goes on, as the fuzzer's are.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Console, RunOptions, Target, resume};
use crate::report::{Outcome, Record, Reporter};

pub struct OpenRun<'a> {
    options: &'a RunOptions,
    targets: &'a [Target],
    reporter: Reporter,
    console: Console,
    /// The device and the name of each result that was resumed.
    done: HashSet<(String, String)>,
    pub workers: usize,
}

impl<'a> OpenRun<'a> {
    /// The shards of one run have the same `label`.
    pub fn begin(options: &'a RunOptions, targets: &'a [Target], label: &str) -> Result<OpenRun<'a>, String> {
        if options.deqp.is_in_use() {
            return Err("deqp-runner's flags need a fixed list of tests".to_owned());
        }
        options.check_files(&[])?;
        let mut report = options.report(targets, &[label], &[])?;
        if let Some(path) = &options.resume {
            resume::restore(path, &mut report)?;
        }
        let done = report.records.iter().map(|record| (record.device.clone(), record.name.clone())).collect();
        let reporter = Reporter::new(options.outputs.clone(), report)?;
        let mut console = Console::open(&options.console)?;
        console.begin_open(targets.len());
        Ok(OpenRun { options, targets, reporter, console, done, workers: options.worker_count() })
    }

    pub fn retries(&self) -> usize {
        self.options.retries
    }

    pub fn has_result(&self, target: &Target, name: &str) -> bool {
        self.done.contains(&(target.record.id.clone(), name.to_owned()))
    }

    pub fn is_abandoned(&self) -> bool {
        self.options.needs_reader() && self.console.is_closed()
    }

    /// Runs tests side by side. They are not triaged, saved or recorded.
    pub fn probe(&self, target: &Target, names: &[String]) -> Vec<Record> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            indices.map_while(|index| Some((index, target.probe(names.get(index)?)))).collect::<Vec<_>>()
        };
        let mut records: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.workers.min(names.len())).map(|_| scope.spawn(work)).collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("a probe does not panic")).collect()
        });
        records.sort_by_key(|(index, _)| *index);
        records.into_iter().map(|(_, record)| record).collect()
    }

    /// Takes the attempts at one test.
    pub fn record(&mut self, attempts: Vec<Record>) {
        self.console.result(&Outcome::new(attempts.iter().collect()));
        attempts.into_iter().for_each(|record| self.reporter.add(record));
    }

    /// The value says whether the run was a success.
    pub fn finish(mut self) -> Result<bool, String> {
        self.targets.iter().for_each(Target::close);
        let written = self.reporter.finish();
        self.console.end(&self.reporter.report, 0)?;
        written?;
        self.reporter.report.is_success()
    }
}
