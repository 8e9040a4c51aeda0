//! The output of a dEQP program, which is what Mesa's deqp-runner reads.

use std::path::Path;

use super::Run;
use crate::formats::{decode, read_file};
use crate::report::Status;

/// Runs the cases that `list` names, one on each line.
pub fn run(list: &Path, run: &Run) -> Result<(), String> {
    if run.targets.len() > 1 {
        return Err("deqp-runner drives one device at a time: choose one with --device".to_owned());
    }
    for name in decode(&read_file(list)?).lines().map(str::trim).filter(|name| !name.is_empty()) {
        println!("\nTest case '{name}'..");
        let record = run.execute(0, name);
        let status = match record.status {
            Status::Pass => "Pass",
            Status::Fail => "Fail",
            Status::Skip => "NotSupported",
            Status::Crash => "Crash",
            Status::Timeout => "Timeout",
        };
        record.message.lines().for_each(|line| println!("| {line}"));
        println!("  {status} ({})", record.message.lines().next().unwrap_or(status));
    }
    println!("\nDONE!");
    run.reporter().finish()
}
