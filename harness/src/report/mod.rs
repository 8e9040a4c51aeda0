//! The results of a run, and the files that they are written to.

mod html;
mod json;
mod junit;
mod record;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use junit::escape;
pub use record::{DeviceRecord, Record, Status};

/// How often the JUnit and HTML files are written again during a run, at most.
const REWRITE_INTERVAL: Duration = Duration::from_secs(5);

/// The files to write.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Outputs {
    /// Write each result as a line of JSON, as soon as it is known
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Default)]
pub struct Report {
    pub devices: Vec<DeviceRecord>,
    pub records: Vec<Record>,
}

impl Report {
    /// The results by test and device, in an order that does not depend on how the run was split or scheduled.
    fn sorted(&self) -> Vec<&Record> {
        let by_key: BTreeMap<_, _> =
            self.records.iter().map(|record| ((&record.name, &record.device), record)).collect();
        by_key.into_values().collect()
    }

    /// A line for each device, with the count of each kind of result.
    pub fn summary(&self) -> String {
        let (mut text, records) = (String::new(), self.sorted());
        for device in &self.devices {
            let mut counts = BTreeMap::<_, usize>::new();
            records
                .iter()
                .filter(|record| record.device == device.id)
                .for_each(|record| *counts.entry(record.verdict()).or_default() += 1);
            let counts: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            let _ = writeln!(
                text,
                "{}: {}",
                device.id,
                if counts.is_empty() { "no tests".to_owned() } else { counts.join(", ") }
            );
        }
        text
    }
}

/// Keeps the files up to date while results come in.
pub struct Reporter {
    pub report: Report,
    outputs: Outputs,
    json: Option<std::fs::File>,
    next_rewrite: Instant,
    error: Option<String>,
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

pub fn make_parent(path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))
}

/// Writes a file so that an interruption leaves either the old text or the new.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, text);
    }
    let scratch = path.with_added_extension("partial");
    make_parent(path)?;
    std::fs::write(&scratch, text)?;
    std::fs::rename(scratch, path)
}

impl Reporter {
    /// Fails at once when a file cannot be written, rather than after the run.
    pub fn new(outputs: Outputs, devices: Vec<DeviceRecord>) -> Result<Reporter, String> {
        let open = |path: &PathBuf| {
            let opened = make_parent(path).and_then(|()| std::fs::File::create(path));
            let begun = opened.and_then(|mut file| file.write_all(json::header(&devices).as_bytes()).map(|()| file));
            begun.map_err(|error| cannot_write(path, &error))
        };
        let json = outputs.json.as_ref().map(open).transpose()?;
        let report = Report { devices, records: Vec::new() };
        let mut reporter = Reporter { report, outputs, json, next_rewrite: Instant::now(), error: None };
        reporter.finish().map(|()| reporter)
    }

    pub fn add(&mut self, record: Record) {
        if let (Some(file), Some(path)) = (&mut self.json, &self.outputs.json)
            && let Err(error) = file.write_all(json::line(&record).as_bytes())
        {
            self.error = Some(cannot_write(path, &error));
        }
        self.report.records.push(record);
        if Instant::now() > self.next_rewrite {
            self.error = self.finish().err();
        }
    }

    /// Brings every file up to date, and says whether any write has failed.
    pub fn finish(&mut self) -> Result<(), String> {
        let start = Instant::now();
        let pages = [(&self.outputs.junit, junit::render as fn(&Report) -> String), (&self.outputs.html, html::render)];
        for (path, render) in pages {
            if let Some(path) = path {
                replace(path, &render(&self.report)).map_err(|error| cannot_write(path, &error))?;
            }
        }
        self.next_rewrite = Instant::now() + REWRITE_INTERVAL.max(50 * start.elapsed());
        self.error.clone().map_or(Ok(()), Err)
    }
}

/// Merges the JSON files of some runs and writes them out. Of two results of a test on a device, the later counts.
/// The value says whether the whole was a success.
pub fn merge(inputs: &[PathBuf], outputs: Outputs) -> Result<bool, String> {
    let mut all = Report::default();
    inputs.iter().try_for_each(|path| json::read(path, &mut all))?;
    all.devices.sort_by(|one, two| one.id.cmp(&two.id));
    all.devices.dedup_by(|one, two| one.id == two.id);
    let mut reporter = Reporter::new(outputs, all.devices.clone())?;
    let records = all.sorted();
    records.iter().for_each(|&record| reporter.add(record.clone()));
    reporter.finish()?;
    for record in records.iter().filter(|record| record.is_failure()) {
        println!("{} {} [{}]", record.verdict(), record.name, record.device);
    }
    print!("{}", all.summary());
    if records.iter().all(|record| record.status == Status::Skip) {
        return Err("no test ran, which is no success".to_owned());
    }
    Ok(!records.iter().any(|record| record.is_failure()))
}
