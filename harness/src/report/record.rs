//! One result, and one device, as reports hold them.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::session::{BranchRecord, Triage};
use crate::test::{Code, TargetEnv, Test};
use crate::{Api, DeviceInfo, Problem, SessionOptions};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    Skip,
    Crash,
    Timeout,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Pass => "pass",
            Status::Fail => "fail",
            Status::Skip => "skip",
            Status::Crash => "crash",
            Status::Timeout => "timeout",
        }
    }
}

/// A device, and the way it was used: one column of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceRecord {
    /// Equal on machines that have the same device and driver, so that their shards merge.
    pub id: String,
    pub name: String,
    pub driver: String,
    pub vulkan: String,
}

impl DeviceRecord {
    pub fn new(device: &DeviceInfo, options: &SessionOptions) -> DeviceRecord {
        let (driver, model) = (device.driver_label(), device.name.split(" (").next().unwrap_or_default());
        // A software driver's device is named after it.
        let model = Some(model).filter(|model| !model.to_lowercase().starts_with(&device.driver));
        let mut parts: Vec<_> = model.into_iter().map(str::to_owned).chain([driver.clone()]).collect();
        parts.extend((options.api != Api::Vulkan).then(|| options.api.name().to_owned()));
        parts.extend(options.compilers.iter().map(ToString::to_string).collect::<BTreeSet<_>>());
        parts.extend((options.target != TargetEnv::default()).then(|| options.target.to_string()));
        parts.extend(options.optimize.then(|| "-O".to_owned()));
        parts.extend(options.subgroup_size.map(|size| format!("subgroup-{size}")));
        let id = parts.join(" ");
        DeviceRecord {
            id,
            name: device.name.clone(),
            driver,
            vulkan: device.vulkan.map(|part| part.to_string()).join("."),
        }
    }
}

/// One attempt at a test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub device: String,
    pub status: Status,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Whether the test failed because it cannot run as it is written or set up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mistake: bool,
    /// How an earlier attempt ended, which does not count because a test beside it was to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<String>,
    /// The reason why a baseline lists the test as failing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// Whether the baseline that knows this failure allows any outcome.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known_flake: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub images: Option<Images>,
    /// Whose fault a failure on the device is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub triage: Option<Triage>,
    /// With `--coverage`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branches: Option<Vec<BranchRecord>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// PNG files in Base64.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Images {
    pub expected: String,
    pub actual: String,
    pub difference: String,
}

impl Record {
    pub fn new(name: &str, outcome: &Result<(), Problem>) -> Record {
        let (status, pictures) = match outcome {
            Ok(()) => (Status::Pass, None),
            Err(Problem::Skip(_)) => (Status::Skip, None),
            Err(Problem::Fail(failure)) => (Status::Fail, failure.pictures.as_deref()),
            Err(Problem::Mistake(_)) => (Status::Fail, None),
            Err(Problem::Crash(_)) => (Status::Crash, None),
            Err(Problem::Timeout(_)) => (Status::Timeout, None),
        };
        let images = pictures.map(|pictures| {
            let [expected, actual, difference] =
                pictures.each_ref().map(|picture| STANDARD.encode(picture.to_png().unwrap_or_default()));
            Images { expected, actual, difference }
        });
        let message = outcome.as_ref().err().map(Problem::to_string).unwrap_or_default();
        let mistake = matches!(outcome, Err(Problem::Mistake(_)));
        let (name, (device, lost, known, known_flake, sources, triage, branches)) =
            (name.to_owned(), Default::default());
        Record {
            name,
            device,
            status,
            seconds: 0.0,
            message,
            mistake,
            lost,
            known,
            known_flake,
            sources,
            images,
            triage,
            branches,
        }
    }

    pub fn add_sources(&mut self, test: &Test) {
        for shader in &test.shaders {
            let text = match &shader.code {
                Code::Source(source) => source.text.clone(),
                Code::Assembly(text) => text.clone(),
                Code::Words(_) => continue,
            };
            self.sources.push(Source { name: shader.name.clone(), text });
        }
    }

    /// Whether it took its worker or its device with it.
    pub fn is_lost(&self) -> bool {
        matches!(self.status, Status::Crash | Status::Timeout)
    }

    pub fn verdict(&self) -> Verdict {
        match (self.status, &self.known) {
            (Status::Skip, _) => Verdict::Skip,
            (Status::Pass, None) => Verdict::Pass,
            (Status::Pass, Some(_)) => Verdict::UnexpectedPass,
            (_, Some(_)) => Verdict::KnownFailure,
            (Status::Fail, None) => Verdict::Fail,
            (Status::Crash, None) => Verdict::Crash,
            (Status::Timeout, None) => Verdict::Timeout,
        }
    }

    /// The message, with whatever its status, the baseline, triage and an earlier attempt add to it.
    pub fn explanation(&self) -> String {
        let text = match (self.status, &self.known) {
            (Status::Pass, Some(reason)) => {
                format!("unexpected pass: the test is listed as a known failure ({reason})")
            }
            (_, Some(reason)) => format!("known failure: {reason}\n{}", self.message),
            (Status::Crash | Status::Timeout, None) => format!("{}: {}", self.verdict(), self.message),
            _ => self.message.clone(),
        };
        let text = self.triage.iter().fold(text, |text, triage| format!("{text}\n{triage}"));
        let Some(lost) = &self.lost else { return text };
        format!("{text}\nIt ran again alone, after it was lost beside another test ({lost})").trim_start().to_owned()
    }
}
