//! Writes the files of a report. Each is whole or untouched, except that results are added to JSON as they come.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::json::Origin;
use super::overwrite::is_stream;
use super::{Content, Record, Report, html, json, junit};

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

impl Outputs {
    /// Each file with its flag and what it will hold.
    pub fn named(&self, json: Content) -> Vec<(&'static str, &Path, Content)> {
        let all = [
            ("--json", &self.json, json),
            ("--junit", &self.junit, Content::Other),
            ("--html", &self.html, Content::Other),
        ];
        all.into_iter().filter_map(|(flag, path, content)| Some((flag, path.as_deref()?, content))).collect()
    }

    pub(super) fn write_merged(&self, report: &Report, gaps: &[String]) -> Result<(), String> {
        if let Some(path) = &self.json {
            write_file(path, &(json::render(report, Origin::Merge) + json::END))?;
        }
        self.write_pages(report, gaps, |_| true)
    }

    fn write_pages(&self, report: &Report, gaps: &[String], is_due: impl Fn(&Path) -> bool) -> Result<(), String> {
        let pages = [(&self.junit, junit::render as fn(&Report, &[String]) -> String), (&self.html, html::render)];
        for (path, render) in pages {
            if let Some(path) = path.as_deref().filter(|path| is_due(path)) {
                write_file(path, &render(report, gaps))?;
            }
        }
        Ok(())
    }
}

fn cannot_write(path: &Path, error: &std::io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

/// Writes a file whole, and makes its folder.
pub fn write_file(path: &Path, text: &str) -> Result<(), String> {
    let folder = std::fs::create_dir_all(path.parent().unwrap_or(path));
    folder
        .and_then(|()| shaderproof::cli::write_whole(path, text.as_bytes()))
        .map_err(|error| cannot_write(path, &error))
}

/// Replaces a file by `start`, and leaves it open for more.
pub fn open_stream(path: &Path, start: &str) -> Result<File, String> {
    let append = || File::options().append(true).open(path);
    // A pipe's reader would take the first close for the end.
    let opened = if is_stream(path) {
        append().and_then(|mut file| file.write_all(start.as_bytes()).map(|()| file))
    } else {
        write_file(path, start)?;
        append()
    };
    opened.map_err(|error| cannot_write(path, &error))
}

/// Keeps the files up to date while results come in.
pub struct Reporter {
    pub report: Report,
    outputs: Outputs,
    json: Option<File>,
    next_rewrite: Instant,
    /// The first line that could not be added.
    error: Option<String>,
}

impl Reporter {
    /// Fails at once when a file cannot be written, rather than after the run.
    pub fn new(outputs: Outputs, report: Report) -> Result<Reporter, String> {
        let mut reporter = Reporter { report, outputs, json: None, next_rewrite: Instant::now(), error: None };
        reporter.rewrite_pages()?;
        if let Some(path) = &reporter.outputs.json {
            reporter.json = Some(open_stream(path, &json::render(&reporter.report, Origin::Run))?);
        }
        Ok(reporter)
    }

    pub fn add(&mut self, record: Record) {
        self.append(&json::line(&record));
        self.report.records.push(record);
        if Instant::now() > self.next_rewrite {
            // A page that still cannot be written at the end is reported then.
            _ = self.rewrite_pages();
        }
    }

    /// Marks the run as ended, and says whether any write has failed.
    pub fn finish(&mut self) -> Result<(), String> {
        self.report.plans.iter_mut().for_each(|plan| plan.interrupted = false);
        self.append(json::END);
        self.outputs.write_pages(&self.report, &self.report.unfinished(), |_| true)?;
        self.error.take().map_or(Ok(()), Err)
    }

    /// Nothing follows a line that was cut short, so that the file reads as an interrupted run's.
    fn append(&mut self, line: &str) {
        if let (Some(file), Some(path)) = (&mut self.json, &self.outputs.json)
            && let Err(error) = file.write_all(line.as_bytes())
        {
            (self.error, self.json) = (Some(cannot_write(path, &error)), None);
        }
    }

    /// A pipe or a device takes its page only once, at the end.
    fn rewrite_pages(&mut self) -> Result<(), String> {
        let start = Instant::now();
        let written = self.outputs.write_pages(&self.report, &self.report.unfinished(), |path| !is_stream(path));
        self.next_rewrite = Instant::now() + REWRITE_INTERVAL.max(50 * start.elapsed());
        written
    }
}
