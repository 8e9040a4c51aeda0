//! Known failures, in the form of deqp-runner's baselines: `name,Status` on each line. The comment above a group of
//! lines is their reason, and `*` in a name stands for any text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::DeviceInfo;
use crate::formats::{decode, read_file};
use crate::report::{Record, Status};

/// Where a project keeps its known failures, from its root.
const FOLDER: &str = "expected/drivers";

/// The name and text of each of our own files.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/drivers.rs"));

#[derive(Clone)]
struct Entry {
    /// `None` is a test that may end in any way.
    status: Option<Status>,
    reason: String,
}

#[derive(Default)]
pub struct Baseline {
    exact: HashMap<String, Entry>,
    patterns: Vec<(String, Entry)>,
}

impl Baseline {
    /// Our files for a driver, from the most general to its exact version, then the project's, then the user's.
    /// Later entries win.
    pub fn load(device: &DeviceInfo, own: &[PathBuf]) -> Result<Baseline, String> {
        let label = device.driver_label();
        let names = label.match_indices(['-', '.']).map(|(end, _)| &label[..end]).chain([&*label]);
        let names: Vec<_> = names.map(|name| format!("{name}.txt")).collect();
        let mut baseline = Baseline::default();
        for (name, text) in names.iter().filter_map(|name| BUILT_IN.iter().find(|file| file.0 == name)) {
            baseline.read(text, Path::new(name))?;
        }
        let local = names.iter().map(|name| Path::new(FOLDER).join(name)).filter(|path| path.is_file());
        for path in local.chain(own.iter().cloned()) {
            baseline.read(&decode(&read_file(&path)?), &path)?;
        }
        Ok(baseline)
    }

    fn read(&mut self, text: &str, path: &Path) -> Result<(), String> {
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
                    format!("{}:{number}: expected a name, a comma, and Fail, Crash, Timeout or Flake", path.display())
                };
                let (name, status) = parse(line).ok_or_else(wrong)?;
                let reason = if reason.is_empty() { format!("listed in {}", path.display()) } else { reason.clone() };
                if name.contains('*') {
                    self.patterns.push((name.to_owned(), Entry { status, reason }));
                } else {
                    self.exact.insert(name.to_owned(), Entry { status, reason });
                }
            }
        }
        Ok(())
    }

    /// Marks a result that was known beforehand, or that should have been another.
    pub fn judge(&self, record: &mut Record) {
        let by_pattern = || self.patterns.iter().rev().find(|row| matches(&row.0, &record.name)).map(|row| &row.1);
        let Some(Entry { status, reason }) = self.exact.get(&record.name).or_else(by_pattern) else { return };
        let applies = match record.status {
            Status::Skip => false,
            Status::Pass => status.is_some(),
            failure => status.is_none_or(|status| status == failure),
        };
        record.known = applies.then(|| reason.clone());
    }
}

fn parse(line: &str) -> Option<(&str, Option<Status>)> {
    let (name, status) = line.rsplit_once(',')?;
    let status = match &*status.trim().trim_matches('"').to_lowercase() {
        "fail" => Some(Status::Fail),
        "crash" => Some(Status::Crash),
        "timeout" => Some(Status::Timeout),
        "flake" => None,
        _ => return None,
    };
    Some((name.trim().trim_matches('"'), status))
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

    fn judged(name: &str, outcome: Result<(), Problem>) -> Record {
        let mut baseline = Baseline::default();
        let text = "# Rounds the\n# wrong way.\nround.*.half,Fail\n\n# Races.\nrace,Flake\n";
        baseline.read(text, Path::new("known.txt")).unwrap();
        let mut record = Record::new(name, &outcome);
        baseline.judge(&mut record);
        record
    }

    #[test]
    fn only_the_listed_kind_of_failure_is_known() {
        let known = judged("round.even.half", Err(Problem::fail("wrong")));
        assert_eq!((known.is_failure(), known.known.as_deref()), (false, Some("Rounds the wrong way.")));
        assert!(judged("round.even.half", Err(Problem::Crash(String::new()))).is_failure());
        assert!(judged("round.even.float", Err(Problem::fail("wrong"))).is_failure());
    }

    #[test]
    fn a_pass_is_unexpected_unless_the_test_is_flaky() {
        assert!(judged("round.even.half", Ok(())).is_failure());
        assert!(!judged("race", Ok(())).is_failure());
        assert!(!judged("race", Err(Problem::Timeout(String::new()))).is_failure());
    }

    #[test]
    fn each_of_our_own_entries_has_a_reason() {
        for (file, text) in BUILT_IN {
            let mut baseline = Baseline::default();
            baseline.read(text, Path::new(file)).unwrap();
            for (name, entry) in baseline.exact.into_iter().chain(baseline.patterns) {
                assert!(!entry.reason.starts_with("listed in"), "{name} in {file} has no reason");
            }
        }
    }
}
