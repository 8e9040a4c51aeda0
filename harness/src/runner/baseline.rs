//! Known failures, in the form of deqp-runner's baselines: `name,Status` on each line. The comment above a group of
//! lines is their reason, and `*` in a name stands for any text.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anstream::{eprintln, print};

use crate::DeviceInfo;
use crate::formats::{decode, read_file};
use crate::report::{self, Content, Outcome, Record, Report, Status};
use crate::session::Blame;

/// Where a project keeps its known failures, from its root.
const FOLDER: &str = "expected/drivers";

/// The name and text of each of our own files.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/drivers.rs"));

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Failure(Status),
    /// Any outcome.
    Flake,
    /// The line lists no failure, and takes back earlier ones.
    Nothing,
}

/// Every status that deqp-runner writes. The first for a meaning is the one that we write.
const STATUSES: [(&str, Expected); 11] = [
    ("Fail", Expected::Failure(Status::Fail)),
    ("Crash", Expected::Failure(Status::Crash)),
    ("Timeout", Expected::Failure(Status::Timeout)),
    ("Flake", Expected::Flake),
    ("ExpectedFail", Expected::Failure(Status::Fail)),
    ("KnownFlake", Expected::Flake),
    ("Pass", Expected::Nothing),
    ("Warn", Expected::Nothing),
    ("Skip", Expected::Nothing),
    ("Missing", Expected::Nothing),
    ("UnexpectedPass", Expected::Nothing),
];

#[derive(Clone)]
struct Entry {
    expected: Expected,
    reason: String,
    /// From one of our own lists, which hold only faults of drivers.
    is_built_in: bool,
}

#[derive(Default)]
pub struct Baseline {
    exact: HashMap<String, Entry>,
    patterns: Vec<(String, Entry)>,
}

impl Baseline {
    /// Our files for a driver, from the most general to its exact version, then the project's, then the user's.
    /// Later entries win. Without a device, only the user's are read.
    pub fn load(device: Option<&DeviceInfo>, own: &[PathBuf]) -> Result<Baseline, String> {
        let mut names = Vec::new();
        if let Some(label) = device.map(DeviceInfo::driver_label) {
            let versions = label.match_indices(['-', '.']).map(|(end, _)| &label[..end]).chain([&*label]);
            names.extend(versions.map(|name| format!("{name}.txt")));
        }
        let mut baseline = Baseline::default();
        for (name, text) in names.iter().filter_map(|name| BUILT_IN.iter().find(|file| file.0 == name)) {
            baseline.read(text, Path::new(name), true)?;
        }
        let local = names.iter().map(|name| Path::new(FOLDER).join(name)).filter(|path| path.is_file());
        for path in local.chain(own.iter().cloned()) {
            baseline.read(&decode(&read_file(&path)?), &path, false)?;
        }
        Ok(baseline)
    }

    fn read(&mut self, text: &str, path: &Path, is_built_in: bool) -> Result<(), String> {
        let (mut reason, mut after_comment) = (String::new(), false);
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            let comment = line.strip_prefix('#');
            if line.is_empty() || (comment.is_some() && !after_comment) {
                reason.clear();
            }
            after_comment = comment.is_some();
            if let Some(comment) = comment {
                reason = format!("{reason} {}", comment.trim()).trim().to_owned();
            } else if !line.is_empty() {
                let wrong = || {
                    format!(
                        "{}:{number}: expected a name, a comma, and a status such as Fail, Crash, Timeout or Flake",
                        path.display()
                    )
                };
                let (name, expected) = parse(line).ok_or_else(wrong)?;
                let reason = if reason.is_empty() { format!("listed in {}", path.display()) } else { reason.clone() };
                let entry = Entry { expected, reason, is_built_in };
                if name.contains('*') {
                    self.patterns.push((name.to_owned(), entry));
                } else {
                    self.exact.insert(name.to_owned(), entry);
                }
            }
        }
        Ok(())
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.exact.get(name).or_else(|| self.patterns.iter().rev().find(|row| matches(&row.0, name)).map(|row| &row.1))
    }

    #[cfg(test)]
    pub fn expects_a_pass(&self, name: &str) -> bool {
        self.entry(name).is_none_or(|entry| entry.expected == Expected::Nothing)
    }

    /// Marks a result that was known beforehand, or that should have been another.
    pub fn judge(&self, record: &mut Record) {
        let Some(Entry { expected, reason, is_built_in }) = self.entry(&record.name) else { return };
        let applies = match (record.status, *expected) {
            (Status::Skip, _) | (_, Expected::Nothing) => false,
            (Status::Pass, expected) => expected != Expected::Flake,
            _ if *is_built_in && !may_be_the_drivers(record) => false,
            (status, expected) => !record.mistake && [Expected::Flake, Expected::Failure(status)].contains(&expected),
        };
        record.known = applies.then(|| reason.clone());
        record.known_flake = applies && *expected == Expected::Flake;
    }
}

/// Whether the device had a part in a failure, and triage has not found another cause.
fn may_be_the_drivers(record: &Record) -> bool {
    record.triage.as_ref().is_some_and(|triage| matches!(triage.blame, Blame::Driver | Blame::Unknown))
}

/// `name,Status`, which deqp-runner follows with the seconds in its full results.
fn parse(line: &str) -> Option<(&str, Expected)> {
    let field = |text| str::trim(text).trim_matches('"');
    let line =
        line.rsplit_once(',').filter(|(_, last)| field(last).parse::<f64>().is_ok()).map_or(line, |parts| parts.0);
    let (name, status) = line.rsplit_once(',')?;
    let improved = field(status).strip_prefix("UnexpectedImprovement(").and_then(|rest| rest.strip_suffix(')'));
    let row = STATUSES.iter().find(|row| row.0.eq_ignore_ascii_case(improved.unwrap_or(field(status))))?;
    Some((field(name), row.1))
}

/// The `baseline` command: lists every failure in some results, known or not. The value says whether all could be.
pub fn write_baseline(inputs: &[PathBuf], device: Option<&str>, output: Option<&Path>) -> Result<bool, String> {
    report::check_outputs(output.map(|path| ("--output", path, Content::Other)).as_slice(), inputs)?;
    let report = Report::read(inputs)?;
    if let Some(gap) = report.unfinished().first() {
        return Err(format!("the results are incomplete: {gap}"));
    }
    let ids: Vec<_> = report.devices.iter().map(|device| &*device.id).collect();
    let wanted = device.unwrap_or("");
    let is_wanted = |id: &&&str| if ids.contains(&wanted) { **id == wanted } else { id.contains(wanted) };
    let [&id] = ids.iter().filter(is_wanted).collect::<Vec<_>>()[..] else {
        return Err(format!("a baseline is for one device: choose with --device among '{}'", ids.join("', '")));
    };
    let (mut groups, mut is_whole) = (BTreeMap::<_, String>::new(), true);
    for outcome in report.outcomes().iter().filter(|outcome| outcome.device() == id) {
        if outcome.worst().mistake {
            eprintln!(
                "error: {} is left out, since no baseline excuses it: {}",
                outcome.name(),
                outcome.worst().message
            );
            is_whole = false;
        } else if let Some(line) = line(outcome) {
            *groups.entry(outcome.worst().known.as_deref()).or_default() += &line;
        }
    }
    let mut text = format!("# Known failures of {id}.\n");
    for (reason, lines) in groups {
        text += &format!("\n{}{lines}", reason.map_or(String::new(), |reason| format!("# {reason}\n")));
    }
    match output {
        Some(path) => report::write_file(path, &text)?,
        None => print!("{text}"),
    }
    Ok(is_whole)
}

/// The entry for a test that needs one.
fn line(outcome: &Outcome) -> Option<String> {
    let expected = if outcome.is_unsteady() { Expected::Flake } else { Expected::Failure(outcome.worst().status) };
    let (name, status) = (outcome.name(), STATUSES.iter().find(|row| row.1 == expected)?.0);
    Some(if name.starts_with(['#', ' ']) { format!("\"{name}\",{status}\n") } else { format!("{name},{status}\n") })
}

fn matches(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or(""), pieces.next_back().unwrap_or(""));
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Problem;
    use crate::session::Triage;

    fn judged(name: &str, outcome: Result<(), Problem>) -> Record {
        let mut baseline = Baseline::default();
        let text = "# Rounds the\n# wrong way.\nround.*.half,Fail\n\n# Races.\nrace,Flake\n";
        baseline.read(text, Path::new("known.txt"), false).unwrap();
        let mut record = Record::new(name, &outcome);
        baseline.judge(&mut record);
        record
    }

    #[test]
    fn only_the_listed_kind_of_failure_is_known() {
        let known = judged("round.even.half", Err(Problem::fail("wrong")));
        assert_eq!((known.verdict().is_failure(), known.known.as_deref()), (false, Some("Rounds the wrong way.")));
        assert!(judged("round.even.half", Err(Problem::Crash(String::new()))).verdict().is_failure());
        assert!(judged("round.even.float", Err(Problem::fail("wrong"))).verdict().is_failure());
    }

    #[test]
    fn a_pass_is_unexpected_unless_the_test_is_flaky() {
        assert!(judged("round.even.half", Ok(())).verdict().is_failure());
        assert!(!judged("race", Ok(())).verdict().is_failure());
        assert!(!judged("race", Err(Problem::Timeout(String::new()))).verdict().is_failure());
    }

    #[test]
    fn our_own_lists_excuse_only_what_may_be_the_drivers() {
        let is_known = |is_built_in, blame: Option<Blame>| {
            let mut baseline = Baseline::default();
            baseline.read("a,Fail", Path::new("driver.txt"), is_built_in).unwrap();
            let triage = blame.map(|blame| Triage::new(blame, ""));
            let mut record = Record { triage, ..Record::new("a", &Err(Problem::fail("wrong"))) };
            baseline.judge(&mut record);
            record.known.is_some()
        };
        // A shader that another compiler refuses has no verdict.
        let blames = [Some(Blame::Driver), Some(Blame::Unknown), Some(Blame::Compiler), Some(Blame::Shader), None];
        assert_eq!(blames.map(|blame| is_known(true, blame)), [true, true, false, false, false]);
        assert!(blames.iter().all(|&blame| is_known(false, blame)));
    }

    #[test]
    fn each_of_our_own_entries_has_a_reason() {
        for (file, text) in BUILT_IN {
            let mut baseline = Baseline::default();
            baseline.read(text, Path::new(file), true).unwrap();
            for (name, entry) in baseline.exact.into_iter().chain(baseline.patterns) {
                assert!(!entry.reason.starts_with("listed in"), "{name} in {file} has no reason");
            }
        }
    }
}
