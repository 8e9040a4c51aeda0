//! The worker's side. A worker is this same program with the same arguments, and a variable that names its device.
//! It reads a request on each line, and answers with lines of JSON.

use std::io::{BufRead, Write};
use std::path::Path;
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

use super::Case;
use crate::report::Record;
use crate::{Problem, Session, SessionOptions};

pub const DEVICE_VARIABLE: &str = "SHADERPROOF_WORKER_DEVICE";

/// Begins each answer, since drivers and shaders print too.
pub const MARK: &str = "\u{1e}shaderproof ";

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// Of the case to run.
    pub name: String,
    /// Where to save it if it fails, within the folder of saved failures. Empty for nowhere.
    pub folder: String,
    /// Fail, with no message, instead of going to the device for this time, from 1.
    pub stop_at: Option<usize>,
    /// The case has failed. Answer only with whose fault that is.
    pub is_triage: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// The device is open, or why not.
    Started(Result<(), String>),
    /// The case goes to the device, once more.
    Submitting {
        /// Whether failures are saved.
        saves: bool,
    },
    Finished(Box<Record>),
}

pub fn assigned_device() -> Option<String> {
    std::env::var(DEVICE_VARIABLE).ok()
}

fn answer(answer: &Answer) {
    let line = format!("\n{MARK}{}\n", serde_json::to_string(answer).unwrap_or_default());
    if std::io::stdout().write_all(line.as_bytes()).is_err() {
        leave();
    }
}

/// Ends the process without the exit handlers of drivers, which wait for threads that may be stuck in a shader.
fn leave() -> ! {
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    _exit(0)
}

pub fn serve(find: &dyn Fn(&str) -> Option<Case>, options: &SessionOptions, save_failures: Option<&Path>) -> ! {
    // The input closes however the runner ends. Watching it from a thread ends a worker that hangs as well.
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let all = std::io::stdin().lock().lines().map_while(|line| serde_json::from_str::<Request>(&line.ok()?).ok());
        all.for_each(|request| drop(sender.send(request)));
        leave()
    });
    let opened = Session::new(&SessionOptions { triages: false, ..options.clone() });
    answer(&Answer::Started(opened.as_ref().map(drop).map_err(String::clone)));
    let Ok(mut session) = opened else { leave() };

    for Request { name, folder, stop_at, is_triage } in requests {
        let case = find(&name).inspect(|case| case.prepare(&mut session));
        let save_failures = save_failures.filter(|_| !folder.is_empty());
        if let Some(case) = case.as_ref().filter(|_| is_triage) {
            let triage = Some(session.triage(&|twin| case.run(twin)));
            answer(&Answer::Finished(Box::new(Record { triage, ..Record::new(&name, &Ok(())) })));
            continue;
        }
        let (mut times, saves) = (1.., save_failures.is_some());
        session.set_gate(move || {
            answer(&Answer::Submitting { saves });
            if times.next() == stop_at { Err(Problem::fail("")) } else { Ok(()) }
        });
        let unknown = || Err(Problem::Mistake("there is no test of this name".to_owned()));
        let outcome = case.map_or_else(unknown, |case| case.run(&mut session));
        let mut record = Record::new(&name, &outcome);
        record.branches = session.take_branches();
        record.triage = session
            .first_verdict()
            .filter(|_| !matches!(outcome, Ok(()) | Err(Problem::Skip(_) | Problem::Mistake(_))));
        if let Some(evidence) = session.take_evidence().filter(|_| record.verdict().is_failure()) {
            record.add_sources(&evidence.test);
            if let Some(folder) = save_failures.map(|saved| saved.join(folder)) {
                record.message += &match evidence.save(&session, &folder) {
                    Ok(()) => format!("\nsaved as {}", folder.join("test.amber").display()),
                    Err(cause) => format!("\nnot saved: {cause}"),
                };
            }
        }
        answer(&Answer::Finished(Box::new(record)));
    }
    leave()
}
