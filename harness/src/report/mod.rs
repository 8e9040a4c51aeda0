//! The results of runs: how they are judged, printed, stored, merged and compared.

mod compare;
mod files;
mod html;
mod json;
mod junit;
mod outcome;
mod overwrite;
mod plan;
mod record;
mod summary;
mod symptom;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstream::{eprintln, print, println};
pub use compare::compare;
pub use files::{Outputs, Reporter, open_stream, write_file};
pub use junit::escape;
pub use outcome::{Outcome, Verdict};
pub use overwrite::{Content, check_outputs, resolve};
pub use plan::{Plan, Settings, Shard, digest};
pub use record::{DeviceRecord, Record, Status};
pub use symptom::Symptom;

/// The results of one run, or of several.
#[derive(Default)]
pub struct Report {
    pub devices: Vec<DeviceRecord>,
    /// What each run set out to do. A file of version 1 does not say.
    pub plans: Vec<Plan>,
    /// Every attempt at a test.
    pub records: Vec<Record>,
}

impl Report {
    /// Reads and merges files that `--json` wrote.
    pub fn read(paths: &[PathBuf]) -> Result<Report, String> {
        let mut report = Report::default();
        for path in paths {
            let plans = report.plans.len();
            json::read(path, &mut report)?;
            if report.plans.len() == plans {
                eprintln!("note: {} does not say what was planned, so missing tests go unnoticed", path.display());
            }
        }
        report.devices.sort_by(|one, two| one.id.cmp(&two.id));
        report.devices.dedup_by(|one, two| one.id == two.id);
        Ok(report)
    }

    /// By test and device, in an order that does not depend on how the run was split or scheduled.
    pub fn outcomes(&self) -> Vec<Outcome<'_>> {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        self.records.iter().for_each(|record| by_key.entry((&record.name, &record.device)).or_default().push(record));
        by_key.into_values().map(Outcome::new).collect()
    }

    /// Whether no test failed.
    ///
    /// # Errors
    /// When no test ran.
    pub fn is_success(&self) -> Result<bool, String> {
        if self.records.iter().all(|record| record.status == Status::Skip) {
            return Err("no test ran, which is no success".to_owned());
        }
        Ok(!self.outcomes().iter().any(|outcome| outcome.verdict().is_failure()))
    }
}

/// The `report` command. The value says whether the runs were complete, and a success.
pub fn merge(inputs: &[PathBuf], outputs: &Outputs, allow_missing_shards: bool) -> Result<bool, String> {
    check_outputs(&outputs.named(Content::MergedResults), inputs)?;
    let report = Report::read(inputs)?;
    let mut gaps = report.unfinished();
    if !allow_missing_shards {
        gaps.extend(report.missing_shards());
    }
    outputs.write_merged(&report, &gaps)?;
    for outcome in report.outcomes().iter().filter(|outcome| outcome.verdict().is_failure()) {
        println!("{} {} [{}]", outcome.verdict(), outcome.name(), outcome.device());
    }
    print!("{}", report.summary());
    gaps.iter().for_each(|gap| eprintln!("error: incomplete: {gap}"));
    Ok(report.is_success()? && gaps.is_empty())
}
