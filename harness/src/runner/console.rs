//! What a run prints: a short account by default, or one of libtest's formats.

use std::collections::BTreeMap;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice, eprint};
use anstyle::AnsiColor;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use crate::report::{Outcome, Report, Verdict, open_stream};

/// How many failures the short format explains, and how many it names.
const EXPLAINED: usize = 20;
const NAMED: usize = 50;
/// How many different reasons for skips and known failures it gives.
const REASONS: usize = 10;
/// How often it shows progress off a terminal, where CI may end a silent job.
const HEARTBEAT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Failures, reasons for skips, and totals by family
    Short,
    /// A line for each test
    Pretty,
    /// A character for each test
    Terse,
    /// libtest's events
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Color {
    Auto,
    Always,
    Never,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Printing")]
pub struct ConsoleFlags {
    /// How to print results [default: short]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// The same as --format terse
    #[arg(short, long)]
    quiet: bool,
    /// When to print in colour
    #[arg(long, value_enum, value_name = "WHEN", default_value = "auto")]
    color: Color,
    /// Print results to this file, a line for each unless --format says otherwise
    #[arg(long, value_name = "FILE")]
    pub logfile: Option<PathBuf>,
}

pub struct Console {
    out: Box<dyn Write + Send>,
    /// The first failed write. Nothing is written after it.
    error: Option<std::io::Error>,
    format: Format,
    is_terminal: bool,
    /// Whether names must say which device they ran on.
    has_many_devices: bool,
    progress: ProgressBar,
    failed: usize,
    start: Instant,
    next_heartbeat: Instant,
}

fn paint(color: AnsiColor, text: &str) -> String {
    format!("{0}{text}{0:#}", color.on_default())
}

impl Console {
    pub fn open(flags: &ConsoleFlags) -> Result<Console, String> {
        let color = [ColorChoice::Auto, ColorChoice::Always, ColorChoice::Never][flags.color as usize];
        let (out, default): (Box<dyn Write + Send>, _) = match &flags.logfile {
            Some(path) => (Box::new(AutoStream::new(open_stream(path, "")?, color)), Format::Pretty),
            None => (Box::new(AutoStream::new(std::io::stdout(), color)), Format::Short),
        };
        let start = Instant::now();
        Ok(Console {
            out,
            error: None,
            format: if flags.quiet { Format::Terse } else { flags.format.unwrap_or(default) },
            is_terminal: flags.logfile.is_none() && std::io::stdout().is_terminal(),
            has_many_devices: false,
            progress: ProgressBar::hidden(),
            failed: 0,
            start,
            next_heartbeat: start + HEARTBEAT,
        })
    }

    /// Whether its reader has gone, as `head` does.
    pub fn is_closed(&self) -> bool {
        self.error.as_ref().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    }

    fn print(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = self.out.write_all(text.as_bytes()).and_then(|()| self.out.flush()).err();
        }
    }

    fn check(&self) -> Result<(), String> {
        let error = self.error.as_ref().filter(|_| !self.is_closed());
        error.map_or(Ok(()), |error| Err(format!("cannot print the results: {error}")))
    }

    fn title(&self, outcome: &Outcome) -> String {
        if self.has_many_devices {
            format!("{} [{}]", outcome.name(), outcome.device())
        } else {
            outcome.name().to_owned()
        }
    }

    pub fn list(mut self, names: &[&str]) -> Result<(), String> {
        self.print(&names.iter().map(|name| format!("{name}: test\n")).collect::<String>());
        self.check()
    }

    pub fn begin(&mut self, tests: usize, devices: usize) {
        self.has_many_devices = devices > 1;
        self.print(&match self.format {
            Format::Json => format!("{}\n", json!({ "type": "suite", "event": "started", "test_count": tests })),
            _ => format!("\nrunning {tests} test{}\n", if tests == 1 { "" } else { "s" }),
        });
        if self.format == Format::Short && self.is_terminal {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} tests, {eta} left");
            self.progress = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        }
        self.progress.set_length(tests as u64);
    }

    /// For a run whose length is not known.
    pub fn begin_open(&mut self, devices: usize) {
        self.has_many_devices = devices > 1;
        if self.format == Format::Json {
            self.print(&format!("{}\n", json!({ "type": "suite", "event": "started" })));
        }
        if self.format == Format::Short && self.is_terminal {
            let style = ProgressStyle::with_template("{spinner} {pos} tests in {elapsed}");
            self.progress = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        }
    }

    pub fn result(&mut self, outcome: &Outcome) {
        let (title, verdict) = (self.title(outcome), outcome.verdict());
        self.failed += usize::from(verdict.is_failure());
        self.progress.inc(1);
        let (color, letter, word, event) = match verdict {
            Verdict::Pass => (AnsiColor::Green, ".", "ok".to_owned(), "ok"),
            _ if verdict.is_failure() => (AnsiColor::Red, "F", "FAILED".to_owned(), "failed"),
            _ => (AnsiColor::Yellow, "i", format!("ignored ({})", reason(outcome).unwrap_or_default()), "ignored"),
        };
        match self.format {
            Format::Pretty => self.print(&format!("test {title} ... {}\n", paint(color, &word))),
            Format::Terse => self.print(&paint(color, letter)),
            Format::Json => {
                let mut ended = json!({ "type": "test", "name": title, "event": event });
                if verdict.is_failure() {
                    ended["stdout"] = outcome.explanation().into();
                }
                self.print(&format!("{}\n{ended}\n", json!({ "type": "test", "name": title, "event": "started" })));
            }
            Format::Short if self.is_terminal && verdict.is_failure() => {
                self.progress.println(format!("{verdict} {title}"))
            }
            Format::Short if !self.is_terminal && Instant::now() > self.next_heartbeat => {
                self.next_heartbeat = Instant::now() + HEARTBEAT;
                let all = self.progress.length().map_or(String::new(), |all| format!(" of {all}"));
                let done = self.progress.position();
                self.print(&format!("{done}{all} done, {} failed\n", self.failed));
            }
            Format::Short => {}
        }
    }

    pub fn end(&mut self, report: &Report, filtered_out: usize) -> Result<(), String> {
        self.progress.finish_and_clear();
        let outcomes = report.outcomes();
        let failures: Vec<_> = outcomes.iter().filter(|outcome| outcome.verdict().is_failure()).collect();
        let passed = outcomes.iter().filter(|outcome| outcome.verdict() == Verdict::Pass).count();
        let (failed, ignored) = (failures.len(), outcomes.len() - passed - failures.len());
        let seconds = self.start.elapsed().as_secs_f64();
        if self.format == Format::Json {
            let event = json!({
                "type": "suite", "event": if failed > 0 { "failed" } else { "ok" }, "passed": passed, "failed": failed,
                "ignored": ignored, "measured": 0, "filtered_out": filtered_out, "exec_time": seconds,
            });
            self.print(&format!("{event}\n"));
        } else {
            if self.format == Format::Short {
                self.print(&reasons(&outcomes));
            }
            self.print(&self.coverage(&outcomes));
            self.print(&self.failures(&failures));
            let result = if failed > 0 { paint(AnsiColor::Red, "FAILED") } else { paint(AnsiColor::Green, "ok") };
            let counts = format!("{passed} passed; {failed} failed; {ignored} ignored; 0 measured");
            let rest = format!("{filtered_out} filtered out; finished in {seconds:.2}s");
            self.print(&format!("\ntest result: {result}. {counts}; {rest}\n\n"));
        }
        // Programs that read libtest's formats expect nothing after its last line.
        match self.format {
            Format::Short => self.print(&report.summary()),
            _ => eprint!("{}", report.summary()),
        }
        self.check()
    }

    /// For each test that has a record of its branches, how many it took, and those that it did not.
    fn coverage(&self, outcomes: &[Outcome]) -> String {
        let mut text = String::new();
        for (outcome, branches) in outcomes.iter().filter_map(|it| Some((it, it.worst().branches.as_ref()?))) {
            let missed: Vec<_> = branches.iter().filter(|branch| branch.taken == 0).collect();
            text += &format!(
                "    {}: {} of {} taken\n",
                self.title(outcome),
                branches.len() - missed.len(),
                branches.len()
            );
            text.extend(missed.iter().map(|it| format!("        never {} in '{}', {}\n", it.arm, it.shader, it.quote)));
        }
        if text.is_empty() { text } else { format!("\nbranches:\n{text}") }
    }

    fn failures(&self, failures: &[&Outcome]) -> String {
        if failures.is_empty() {
            return String::new();
        }
        let (explained, named) =
            if self.format == Format::Short { (EXPLAINED, NAMED) } else { (usize::MAX, usize::MAX) };
        let explain = |outcome: &&Outcome| format!("---- {} ----\n{}\n\n", self.title(outcome), outcome.explanation());
        let name = |outcome: &&Outcome| format!("    {}\n", self.title(outcome));
        let mut text = format!(
            "\nfailures:\n\n{}\nfailures:\n{}",
            failures.iter().take(explained).map(explain).collect::<String>(),
            failures.iter().take(named).map(name).collect::<String>()
        );
        if failures.len() > explained {
            text += &format!(
                "{explained} of {} are explained; --format pretty, --html and --json have all\n",
                failures.len()
            );
        }
        text
    }
}

/// What is worth saying of a test that did not fail the run.
fn reason(outcome: &Outcome) -> Option<String> {
    let record = outcome.worst();
    match (outcome.verdict(), &record.known) {
        (Verdict::Skip, _) => Some(record.message.lines().next().unwrap_or_default().to_owned()),
        (Verdict::KnownFailure, Some(reason)) => Some(format!("known failure: {reason}")),
        (Verdict::Pass, _) if record.lost.is_some() => Some("lost beside another test, and passed alone".to_owned()),
        _ => None,
    }
}

/// The most common reasons, each with its count and its first test.
fn reasons(outcomes: &[Outcome]) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for outcome in outcomes {
        reason(outcome).into_iter().for_each(|reason| groups.entry(reason).or_default().push(outcome.name()));
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    let line = |(reason, names): &(String, Vec<&str>)| match names.len() - 1 {
        0 => format!("    {}: {reason}\n", names[0]),
        more => format!("    {} and {more} more: {reason}\n", names[0]),
    };
    let mut text: String = groups.iter().take(REASONS).map(line).collect();
    if groups.len() > REASONS {
        text += &format!("    and {} more reasons, which --format pretty gives\n", groups.len() - REASONS);
    }
    if text.is_empty() { text } else { format!("\nskips and notes:\n{text}") }
}
