//! What a run set out to do, and what is missing of that.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Report;

/// How many missing tests or shards a message names.
const NAMED: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The `id` of each device that runs the tests.
    pub devices: Vec<String>,
    pub shard: Shard,
    /// A digest of the names of the tests of all shards, by which the shards of one run find each other.
    pub selection: String,
    pub settings: Settings,
    /// The tests of this shard.
    pub tests: Vec<String>,
    /// Stored only in merged files. A run's own file shows it by lacking its last line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
}

/// Every `count`th test, starting with the `index`th, from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// All that can change a verdict, besides the device and the tests.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The version of this program.
    pub harness: String,
    pub api: String,
    pub validate: bool,
    pub spirv_val: bool,
    pub optimize: bool,
    pub target_env: String,
    pub compilers: Vec<String>,
    /// In seconds.
    pub timeout: f64,
    pub retries: usize,
    pub baselines: Vec<String>,
    pub default_baselines: bool,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("expected a shard and the number of shards, from 1, such as 2/4".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// 64-bit FNV-1a in hexadecimal. Files hold it, so it must never change.
pub fn digest(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

impl Report {
    /// Each plan, with each of its devices.
    fn placed_plans(&self) -> impl Iterator<Item = (&Plan, &str)> {
        self.plans.iter().flat_map(|plan| plan.devices.iter().map(move |device| (plan, &**device)))
    }

    /// A sentence for each run that did not end, and for each device on which planned tests have no result.
    pub fn unfinished(&self) -> Vec<String> {
        let key = |plan: &Plan, device: &str| (device.to_owned(), plan.selection.clone(), plan.shard.to_string());
        let ended = self.placed_plans().filter(|(plan, _)| !plan.interrupted);
        let ended: HashSet<_> = ended.map(|(plan, device)| key(plan, device)).collect();
        let mut gaps = Vec::new();
        let mut planned = BTreeMap::<_, BTreeSet<_>>::new();
        for (plan, device) in self.placed_plans() {
            planned.entry(device).or_default().extend(&plan.tests);
            if !ended.contains(&key(plan, device)) {
                let run = if plan.shard.count == 1 { "the run".to_owned() } else { format!("shard {}", plan.shard) };
                gaps.push(format!("{run} on {device} did not reach its end"));
            }
        }
        let done: HashSet<_> = self.records.iter().map(|record| (&*record.device, &record.name)).collect();
        for (device, tests) in planned {
            let missing: Vec<_> = tests.iter().filter(|&&name| !done.contains(&(device, name))).collect();
            if !missing.is_empty() {
                let (count, names) = (missing.len(), some_of(missing.iter(), missing.len()));
                gaps.push(format!("missing on {device}: {count} of {} planned tests ({names})", tests.len()));
            }
        }
        gaps
    }

    /// A sentence for each device that has only some of the shards of a run.
    pub fn missing_shards(&self) -> Vec<String> {
        let mut present = BTreeMap::<_, BTreeSet<_>>::new();
        for (plan, device) in self.placed_plans() {
            present.entry((device, &plan.selection, plan.shard.count)).or_default().insert(plan.shard.index);
        }
        let mut gaps = Vec::new();
        for ((device, _, count), indices) in present.into_iter().filter(|(key, indices)| indices.len() < key.2) {
            let missing = (1..=count).filter(|index| !indices.contains(index)).map(|index| Shard { index, count });
            gaps.push(format!("missing on {device}: shard {}", some_of(missing, count - indices.len())));
        }
        gaps
    }
}

/// The first few of `count` items.
fn some_of(items: impl Iterator<Item = impl ToString>, count: usize) -> String {
    let named = items.take(NAMED).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if count > NAMED { format!("{named} and {} more", count - NAMED) } else { named }
}
