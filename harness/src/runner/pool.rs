//! The runner's side of the workers: starting them, waiting for them, and replacing those that die or hang.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::worker::{Answer, DEVICE_VARIABLE, MARK, Request};
use crate::Problem;
use crate::report::Record;
use crate::session::{Blame, Triage};

/// Opening a device is no part of a test's time.
const START_LIMIT: Duration = Duration::from_secs(120);

/// Lets a worker that waits for the device report its own time-out, with the test's sources.
const GRACE: Duration = Duration::from_millis(500);

/// How many of the last lines that a worker printed go into the message about its end.
const KEPT_LINES: usize = 20;

/// The idle workers of one device.
pub struct Pool {
    /// Its selector.
    device: String,
    timeout: Duration,
    /// For the environment of its workers.
    variables: Vec<(&'static str, OsString)>,
    idle: Mutex<Vec<Worker>>,
    /// How many tests have crashed or timed out. Each may have cost all workers their device.
    losses: AtomicUsize,
}

enum Line {
    Answer(Answer),
    Other(String),
}

struct Worker {
    child: Child,
    lines: Receiver<Line>,
    printed: VecDeque<String>,
    /// How often it has said that its case goes to the device.
    submissions: usize,
    saves: bool,
    /// The pool's losses when it started.
    generation: usize,
}

impl Pool {
    pub fn new(device: String, timeout: Duration) -> Pool {
        Pool { device, timeout, variables: Vec::new(), idle: Mutex::default(), losses: AtomicUsize::new(0) }
    }

    /// Ends the workers that lack it.
    pub fn set_variable(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
        self.close();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close(&self) {
        self.idle().clear();
    }

    /// `folder` is where the test is saved if it fails, within the folder of saved failures.
    pub fn run(&self, name: &str, folder: &str) -> Record {
        self.request(Request { name: name.to_owned(), folder: folder.to_owned(), stop_at: None, is_triage: false })
    }

    /// Whose fault it is that a test has failed. That has a time limit of its own.
    pub fn triage(&self, name: &str) -> Triage {
        let record =
            self.request(Request { name: name.to_owned(), folder: String::new(), stop_at: None, is_triage: true });
        let cause = record.message.lines().next().unwrap_or_default();
        record
            .triage
            .unwrap_or_else(|| Triage::new(Blame::Unknown, format!("the reference device did not finish: {cause}")))
    }

    fn request(&self, request: Request) -> Record {
        // A worker that died while it was idle, or whose device may have been reset, must not cost a test.
        let generation = self.losses.load(Ordering::SeqCst);
        let mut fresh = std::iter::from_fn(|| self.idle().pop()).filter(|worker| worker.generation == generation);
        let living = fresh.find_map(Worker::if_alive);
        let mut worker = match living.map_or_else(|| Worker::start(self, generation), Ok) {
            Ok(worker) => worker,
            Err(problem) => return Record::new(&request.name, &Err(problem)),
        };
        let start = Instant::now();
        let answered = worker.ask(&request, self.timeout);
        let lost_at = (answered.is_err() && worker.saves && request.stop_at.is_none()).then_some(worker.submissions);
        let triage = (worker.submissions > 0).then(Triage::pending);
        let mut record =
            answered.unwrap_or_else(|problem| Record { triage, ..Record::new(&request.name, &Err(problem)) });
        record.seconds = start.elapsed().as_secs_f64();
        if !record.is_lost() {
            self.idle().push(worker);
            return record;
        }
        drop(worker);
        self.losses.fetch_add(1, Ordering::SeqCst);
        if let Some(submissions @ 1..) = lost_at {
            // Another worker repeats the case up to the test that this one was lost on, and saves that.
            let repeated = self.request(Request { stop_at: Some(submissions), ..request });
            let lines = repeated.message.lines().filter(|line| !line.is_empty());
            record.message.extend(lines.map(|line| format!("\n{line}")));
            record.sources = repeated.sources;
        }
        record
    }
}

fn forward(stream: Option<impl Read + Send + 'static>, lines: Sender<Line>) {
    std::thread::spawn(move || {
        for bytes in stream.into_iter().flat_map(|stream| BufReader::new(stream).split(b'\n').map_while(Result::ok)) {
            let text = String::from_utf8_lossy(&bytes);
            let answer = text.strip_prefix(MARK).and_then(|json| serde_json::from_str(json).ok());
            if !text.is_empty()
                && lines.send(answer.map_or_else(|| Line::Other(text.into_owned()), Line::Answer)).is_err()
            {
                break;
            }
        }
    });
}

impl Worker {
    fn start(pool: &Pool, generation: usize) -> Result<Worker, Problem> {
        let spawn = |program| {
            let mut command = Command::new(program);
            command.args(std::env::args_os().skip(1)).env(DEVICE_VARIABLE, &pool.device).envs(pool.variables.clone());
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
        };
        let spawned = std::env::current_exe().and_then(spawn);
        let mut child = spawned.map_err(|error| Problem::Mistake(format!("cannot start a worker: {error}")))?;
        let (sender, lines) = mpsc::channel();
        forward(child.stdout.take(), sender.clone());
        forward(child.stderr.take(), sender);
        let mut worker = Worker { child, lines, printed: VecDeque::new(), submissions: 0, saves: false, generation };
        match worker.wait(START_LIMIT)? {
            Answer::Started(Err(cause)) => Err(Problem::Mistake(cause)),
            _ => Ok(worker),
        }
    }

    fn if_alive(mut self) -> Option<Worker> {
        matches!(self.child.try_wait(), Ok(None)).then_some(self)
    }

    fn ask(&mut self, request: &Request, timeout: Duration) -> Result<Record, Problem> {
        self.printed.clear();
        self.submissions = 0;
        let request = serde_json::to_string(request).unwrap_or_default() + "\n";
        // If the worker is gone, waiting for it finds out how it ended.
        let _ = self.child.stdin.as_mut().map(|input| input.write_all(request.as_bytes()));
        match self.wait(timeout)? {
            Answer::Finished(record) => Ok(*record),
            _ => Err(Problem::Crash("the worker answered out of turn".to_owned())),
        }
    }

    fn wait(&mut self, limit: Duration) -> Result<Answer, Problem> {
        let start = Instant::now();
        loop {
            let left = limit.saturating_add(GRACE).checked_sub(start.elapsed());
            match left.map_or(Err(RecvTimeoutError::Timeout), |left| self.lines.recv_timeout(left)) {
                Ok(Line::Answer(Answer::Submitting { saves })) => {
                    (self.submissions, self.saves) = (self.submissions + 1, saves)
                }
                Ok(Line::Answer(answer)) => return Ok(answer),
                Ok(Line::Other(text)) => {
                    self.printed.drain(..self.printed.len().saturating_sub(KEPT_LINES - 1));
                    self.printed.push_back(text);
                }
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Problem::Timeout(self.with_output(format!("no result in {} s", limit.as_secs_f64()))));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
                    return Err(Problem::Crash(self.with_output(format!("the worker ended ({status})"))));
                }
            }
        }
    }

    fn with_output(&self, message: String) -> String {
        self.printed.iter().fold(message, |text, line| text + "\n  " + line)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only for a process that is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
