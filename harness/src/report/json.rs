//! JSON Lines: a header with the plan, a line for each result, and a last line. Every finished line outlasts an
//! interrupted run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DeviceRecord, Plan, Record, Report};
use crate::formats::decode;

const FORMAT: &str = "shaderproof-results";
/// Version 1 has no plan and no last line.
const VERSION: u64 = 2;
pub const END: &str = "{\"end\":true}\n";

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    /// Whether `report` wrote the file, which can then be made again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    merged: bool,
    #[serde(default)]
    devices: Vec<DeviceRecord>,
    #[serde(default)]
    runs: Vec<Plan>,
}

/// Who wrote a file of results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Run,
    Merge,
}

/// All of a file but its last line.
pub fn render(report: &Report, origin: Origin) -> String {
    let merged = origin == Origin::Merge;
    let runs = report.plans.iter().map(|plan| Plan { interrupted: merged && plan.interrupted, ..plan.clone() });
    let (format, devices) = (FORMAT.to_owned(), report.devices.clone());
    let header = line(&Header { format, version: VERSION, merged, devices, runs: runs.collect() });
    report.outcomes().iter().flat_map(|outcome| outcome.attempts()).fold(header, |text, record| text + &line(record))
}

pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results have only strings for keys") + "\n"
}

/// Who wrote a file that begins with `start`, if it holds results.
pub fn origin(start: &str) -> Option<Origin> {
    let origin = if start.contains(",\"merged\":true,") { Origin::Merge } else { Origin::Run };
    start.starts_with(&format!("{{\"format\":\"{FORMAT}\"")).then_some(origin)
}

/// Adds the contents of a file to `report`. Files that were joined end to end are read too.
pub fn read(path: &Path, report: &mut Report) -> Result<(), String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let mut reader = Reader { report, ending: None };
    for (number, line) in (1..).zip(decode(&bytes).split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty()) {
        reader.line(line).map_err(|cause| format!("{}:{number}: {cause}", path.display()))?;
    }
    if reader.ending.is_some() { Ok(()) } else { Err(format!("{} is empty", path.display())) }
}

struct Reader<'a> {
    report: &'a mut Report,
    /// After a header: the plans that its last line will end.
    ending: Option<Vec<usize>>,
}

impl Reader<'_> {
    fn line(&mut self, line: &str) -> Result<(), String> {
        match (serde_json::from_str::<Value>(line), &mut self.ending) {
            (Ok(value), _) if value["format"] == FORMAT => self.header(value)?,
            (_, None) => return Err("this is not what --json writes".to_owned()),
            (Ok(value), Some(ending)) if value["end"] == true => {
                ending.drain(..).for_each(|plan| self.report.plans[plan].interrupted = false);
            }
            (Ok(value), _) => {
                let record: Record = serde_json::from_value(value).map_err(|error| error.to_string())?;
                if !self.report.devices.iter().any(|device| device.id == record.device) {
                    return Err(format!("the first line lists no device '{}'", record.device));
                }
                self.report.records.push(record);
            }
            // The run was interrupted while it wrote this line.
            (Err(error), _) if error.is_eof() && !line.ends_with('\n') => {}
            (Err(error), _) => return Err(error.to_string()),
        }
        Ok(())
    }

    fn header(&mut self, value: Value) -> Result<(), String> {
        if !value["version"].as_u64().is_some_and(|version| (1..=VERSION).contains(&version)) {
            return Err(format!(
                "this is version {} of the format, and only 1 to {VERSION} can be read",
                value["version"]
            ));
        }
        let header: Header = serde_json::from_value(value).map_err(|error| error.to_string())?;
        self.report.devices.extend(header.devices);
        let ending = self.ending.insert(Vec::new());
        for plan in header.runs {
            ending.extend((!plan.interrupted).then_some(self.report.plans.len()));
            self.report.plans.push(Plan { interrupted: true, ..plan });
        }
        Ok(())
    }
}
