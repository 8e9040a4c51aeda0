//! Decides how often a test runs, and in whose company.
//!
//! Workers share a device, so one test that hangs it can cost the others their results. A test that crashes or times
//! out among others is therefore set aside, and runs again alone at the end.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::console::Console;
use super::target::Target;
use crate::report::{Outcome, Record, Reporter};

/// One test on one device.
struct Job<'a> {
    target: &'a Target,
    name: String,
    /// Those that count.
    attempts: Vec<Record>,
}

/// A crash or a time-out among other tests.
struct Loss<'a> {
    job: Job<'a>,
    record: Record,
    during: Range<Instant>,
}

/// A loss that is the test's own fault: the `id` of the device, and when.
type Cause = (String, Range<Instant>);

pub struct Schedule<'a> {
    reporter: Mutex<&'a mut Reporter>,
    console: Mutex<&'a mut Console>,
    retries: usize,
    /// Whether to stop when the console's reader has gone.
    needs_reader: bool,
    causes: Mutex<Vec<Cause>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Schedule<'a> {
    pub fn new(reporter: &'a mut Reporter, console: &'a mut Console, retries: usize, needs_reader: bool) -> Self {
        Schedule { reporter: reporter.into(), console: console.into(), retries, needs_reader, causes: Mutex::default() }
    }

    /// The value says whether every job was done.
    pub fn run(&self, jobs: Vec<(&Target, String)>, workers: usize) -> bool {
        let workers = workers.min(jobs.len());
        let (queue, losses) = (Mutex::new(jobs.into_iter()), Mutex::new(Vec::new()));
        let work = || {
            let next = || if self.is_abandoned() { None } else { lock(&queue).next() };
            while let Some((target, name)) = next() {
                let loss = self.pursue(Job { target, name, attempts: Vec::new() }, workers > 1);
                lock(&losses).extend(loss);
            }
        };
        std::thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
        if self.is_abandoned() {
            return false;
        }
        self.repeat_alone(std::mem::take(&mut lock(&losses)));
        true
    }

    fn is_abandoned(&self) -> bool {
        self.needs_reader && lock(&self.console).is_closed()
    }

    /// Runs a job until its verdict stands, or until it is lost in company.
    fn pursue<'t>(&self, mut job: Job<'t>, in_company: bool) -> Option<Loss<'t>> {
        while self.needs_attempt(&job) {
            let start = Instant::now();
            let (record, during) = (job.target.attempt(&job.name), start..Instant::now());
            if in_company && record.is_lost() {
                if record.known.is_none() {
                    return Some(Loss { job, record, during });
                }
                lock(&self.causes).push((record.device.clone(), during));
            }
            self.keep(&mut job, record);
        }
        lock(&self.console).result(&Outcome::new(job.attempts.iter().collect()));
        None
    }

    /// A failure is tried again until another result shows it to be a flake.
    fn needs_attempt(&self, job: &Job) -> bool {
        let Some(first) = job.attempts.first() else { return true };
        let is_steady = job.attempts.iter().all(|record| record.status == first.status);
        job.attempts.len() <= self.retries && is_steady && first.verdict().is_failure() && !first.mistake
    }

    fn keep(&self, job: &mut Job, record: Record) {
        lock(&self.reporter).add(record.clone());
        job.attempts.push(record);
    }

    /// A test that survives alone is cleared if a test beside it was to blame. Otherwise both of its results count.
    fn repeat_alone(&self, losses: Vec<Loss>) {
        let mut survivors = Vec::new();
        for mut loss in losses {
            let again = loss.job.target.attempt(&loss.job.name);
            if again.is_lost() {
                lock(&self.causes).push((again.device.clone(), loss.during));
                self.keep(&mut loss.job, again);
                self.pursue(loss.job, false);
            } else {
                survivors.push((loss, again));
            }
        }
        for (Loss { mut job, record, during }, mut again) in survivors {
            let overlaps = |(device, other): &Cause| {
                *device == record.device && other.start < during.end && during.start < other.end
            };
            if lock(&self.causes).iter().any(overlaps) {
                again.lost = Some(record.explanation());
            } else {
                self.keep(&mut job, record);
            }
            self.keep(&mut job, again);
            self.pursue(job, false);
        }
    }
}
