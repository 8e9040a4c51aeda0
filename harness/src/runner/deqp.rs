//! The output of a dEQP program, which is what Mesa's deqp-runner reads.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anstream::println;

use super::RunOptions;
use super::target::Target;
use crate::formats::{decode, read_file};
use crate::report::{DeviceRecord, Reporter, Status, escape, write_file};

/// The flags of dEQP that deqp-runner passes.
#[derive(clap::Args)]
#[command(next_help_heading = "For deqp-runner")]
pub struct DeqpFlags {
    /// Run the tests that this file names, one on each line, and print as dEQP does
    #[arg(long = "deqp-caselist-file", value_name = "FILE")]
    pub(super) cases: Option<PathBuf>,
    /// The tests that describe the device, which deqp-runner asks for first.
    #[arg(long = "deqp-case", hide = true)]
    queries: Option<String>,
    #[arg(long = "deqp-log-filename", hide = true)]
    pub(super) log: Option<PathBuf>,
    /// From 1.
    #[arg(long = "deqp-vk-device-id", hide = true)]
    device_id: Option<NonZeroUsize>,
    /// Settings of dEQP's log and cache, which change no result.
    #[arg(long = "deqp-log-flush", hide = true, aliases = ["deqp-shadercache-filename", "deqp-shadercache-truncate"])]
    _unused_settings: Vec<String>,
}

impl DeqpFlags {
    pub fn is_in_use(&self) -> bool {
        self.cases.is_some() || self.queries.is_some()
    }

    pub fn device(&self) -> Option<String> {
        self.device_id.map(|id| (id.get() - 1).to_string())
    }
}

/// A log in which each query has the device's name for an answer.
fn answers(queries: &str, device: &DeviceRecord) -> String {
    let answer = |query: &str| {
        let text = escape(if query.ends_with(".version") { &device.driver } else { &device.name });
        format!(
            "#beginTestCaseResult {query}\n<TestCaseResult><Text>{text}</Text></TestCaseResult>\n#endTestCaseResult\n"
        )
    };
    queries.split_terminator(',').map(answer).collect()
}

pub fn run(options: &RunOptions) -> Result<(), String> {
    let (flags, targets) = (&options.deqp, Target::select(options)?);
    let [target] = &targets[..] else {
        return Err("deqp-runner drives one device at a time: choose one with --device".to_owned());
    };
    if let Some(log) = &flags.log {
        write_file(log, &answers(flags.queries.as_deref().unwrap_or(""), &target.record))?;
    }
    let list = decode(&flags.cases.as_deref().map(read_file).transpose()?.unwrap_or_default());
    let names: Vec<_> = list.lines().map(str::trim).filter(|name| !name.is_empty()).collect();
    let mut reporter = Reporter::new(options.outputs.clone(), options.report(&targets, &names, &names)?)?;
    for name in names {
        println!("\nTest case '{name}'..");
        let record = target.attempt(name);
        let status = match record.status {
            Status::Pass => "Pass",
            Status::Fail => "Fail",
            Status::Skip => "NotSupported",
            Status::Crash => "Crash",
            Status::Timeout => "Timeout",
        };
        let triage = record.triage.as_ref().map(ToString::to_string).unwrap_or_default();
        record.message.lines().chain(triage.lines()).for_each(|line| println!("| {line}"));
        println!("  {status} ({})", record.message.lines().next().unwrap_or(status));
        reporter.add(record);
    }
    println!("\nDONE!");
    reporter.finish()
}
