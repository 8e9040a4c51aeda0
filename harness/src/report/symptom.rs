//! Tells one failure from another.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Record, Status};

static SCRIPT_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"line \d+:? ?").expect("the pattern is valid"));

/// How a test has ended, without the lines, ids and addresses that change as it shrinks.
#[derive(Clone, PartialEq, Debug)]
pub enum Symptom {
    Pass,
    Skip(String),
    /// An expectation does not hold, as the text says.
    Wrong(String),
    Undefined(String),
    /// A compiler or the harness has refused it before it ran.
    Refused(String),
    /// A crash, a time-out, or an error of the driver or of the validation layer.
    Broken(String),
}

impl Symptom {
    pub fn of(Record { status, message, triage, mistake, .. }: &Record) -> Symptom {
        let first = message.lines().next().unwrap_or_default();
        let with = |marks: &[&str]| {
            let mut rest = message.lines().skip(1);
            let cause = rest.find(|line| marks.iter().any(|mark| line.to_lowercase().contains(mark)));
            without_numbers([first].into_iter().chain(cause))
        };
        let is_broken = ["validation error", "the driver "].map(|it| first.starts_with(it));
        match status {
            Status::Pass => Symptom::Pass,
            Status::Skip => Symptom::Skip(first.to_owned()),
            Status::Timeout => Symptom::Broken("timeout".to_owned()),
            Status::Crash => Symptom::Broken(with(&["assert", "unreachable"]) + first),
            Status::Fail if is_broken.contains(&true) => Symptom::Broken(with(&["error:"])),
            // The lines that are indented further quote the source.
            Status::Fail if first.starts_with("undefined behaviour") => {
                Symptom::Undefined(without_numbers(message.lines().filter(|line| !line.starts_with("    "))))
            }
            Status::Fail if triage.is_some() && !mistake => Symptom::Wrong(SCRIPT_LINE.replace_all(message, "").into()),
            Status::Fail => Symptom::Refused(with(&["error", "wrote no module", "did not finish"])),
        }
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self, Symptom::Pass | Symptom::Skip(_))
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self, Symptom::Wrong(_))
    }
}

/// Quoted names and the ids of Vulkan's rules stay whole.
fn without_numbers<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let is_kept =
        |word: &&str| word.contains("VUID") || word.starts_with('`') || !word.contains(|it: char| it.is_ascii_digit());
    lines.flat_map(str::split_whitespace).filter(is_kept).collect::<Vec<_>>().join(" ")
}
