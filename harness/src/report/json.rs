//! JSON Lines: a header, and then a line for each result, so that every finished line outlasts an interrupted run.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{DeviceRecord, Record, Report};
use crate::formats::{decode, read_file};

const FORMAT: &str = "shaderproof-results";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    devices: Vec<DeviceRecord>,
}

pub fn header(devices: &[DeviceRecord]) -> String {
    line(&Header { format: FORMAT.to_owned(), version: VERSION, devices: devices.to_vec() })
}

pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}

/// Adds the contents of a file to `report`. Files that were joined end to end are read too.
pub fn read(path: &Path, report: &mut Report) -> Result<(), String> {
    let (text, mut has_header) = (decode(&read_file(path)?), false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty()) {
        let wrong = |cause: String| format!("{}:{number}: {cause}", path.display());
        match (serde_json::from_str::<Record>(line), serde_json::from_str::<Header>(line)) {
            (Ok(record), _) if report.devices.iter().any(|device| device.id == record.device) => {
                report.records.push(record)
            }
            (_, Ok(header)) if header.format == FORMAT && header.version == VERSION => {
                report.devices.extend(header.devices);
                has_header = true;
            }
            (_, Ok(header)) if header.format == FORMAT => {
                return Err(wrong(format!(
                    "this is version {} of the format, and only {VERSION} can be read",
                    header.version
                )));
            }
            // The run was interrupted while it wrote its last line.
            (Err(error), _) if has_header && error.is_eof() && !line.ends_with('\n') => {}
            (Err(error), _) if has_header => return Err(wrong(error.to_string())),
            _ => return Err(wrong("this is not what --json writes".to_owned())),
        }
    }
    if has_header { Ok(()) } else { Err(format!("{} is empty", path.display())) }
}
