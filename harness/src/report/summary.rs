//! The totals that a run or a merge ends with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use super::{Outcome, Report, Verdict};
use crate::formats::ScriptFormat;

/// The family of the scripts in the current folder.
const HERE: &str = ".";

/// Sorts tests into families: scripts by the first folder in which their paths differ, and other tests by the first
/// part of their names.
pub struct Families {
    /// The length of the folders that all paths begin with.
    shared: usize,
}

impl Families {
    pub fn of(report: &Report) -> Families {
        let mut folders = report.records.iter().filter_map(|record| Some(&record.name[..=record.name.rfind('/')?]));
        let first = folders.next().unwrap_or("");
        let shared = folders.fold(first.len(), |shared, folder| {
            let parts = first[..shared].split_inclusive('/').zip(folder.split_inclusive('/'));
            parts.take_while(|(one, two)| one == two).map(|(part, _)| part.len()).sum()
        });
        Families { shared }
    }

    /// `test` is a name in the report.
    pub fn name<'a>(&self, test: &'a str) -> &'a str {
        match test.rfind('/') {
            Some(last) => &test[..test[self.shared..].find('/').map_or(last, |next| self.shared + next)],
            None if ScriptFormat::of_path(Path::new(test)).is_some() => HERE,
            None => test.split(['.', ':']).next().unwrap_or(test),
        }
    }
}

impl Report {
    /// For each device, a line with the count of each verdict, and a table of them by family.
    pub fn summary(&self) -> String {
        let (mut text, all, families) = (String::new(), self.outcomes(), Families::of(self));
        for device in &self.devices {
            let outcomes: Vec<_> = all.iter().filter(|outcome| outcome.device() == device.id).collect();
            let mut counts = BTreeMap::<_, usize>::new();
            outcomes.iter().for_each(|outcome| *counts.entry(outcome.verdict().name()).or_default() += 1);
            let counts: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            let counts = if counts.is_empty() { "no tests".to_owned() } else { counts.join(", ") };
            let _ = writeln!(text, "{}: {counts}", device.id);
            text += &table(&outcomes, &families);
        }
        text
    }
}

fn table(outcomes: &[&Outcome], families: &Families) -> String {
    let mut rows = BTreeMap::<_, BTreeMap<_, usize>>::new();
    let mut columns = BTreeSet::from([Verdict::Fail, Verdict::Pass, Verdict::Skip]);
    for outcome in outcomes {
        *rows.entry(families.name(outcome.name())).or_default().entry(outcome.verdict()).or_default() += 1;
        columns.insert(outcome.verdict());
    }
    if rows.keys().all(|&family| family == HERE) {
        return String::new();
    }
    let mut columns: Vec<_> = columns.into_iter().collect();
    columns.sort_by_key(|&verdict| (verdict != Verdict::Pass, verdict == Verdict::Skip));
    let width = rows.keys().map(|family| family.chars().count()).fold("family".len(), usize::max);
    let line = |family: &str, cell: &dyn Fn(Verdict) -> String| {
        let cells = columns.iter().map(|&verdict| format!("  {:>1$}", cell(verdict), verdict.name().len().max(6)));
        format!("  {family:width$}{}\n", cells.collect::<String>())
    };
    let body = rows.iter().map(|(family, row)| line(family, &|verdict| row.get(&verdict).unwrap_or(&0).to_string()));
    line("family", &|verdict| verdict.to_string()) + &body.collect::<String>()
}
