//! One device of a run, with its workers and what is known to fail on it.

use super::RunOptions;
use super::baseline::Baseline;
use super::pool::Pool;
use crate::report::{DeviceRecord, Record, digest};
use crate::session::Blame;

/// Leaves room for a digest in the 255 bytes that file systems allow a name.
const MAX_FOLDER_NAME: usize = 200;

pub struct Target {
    pub record: DeviceRecord,
    pool: Pool,
    baseline: Baseline,
    /// Whether the run has other devices, whose saved failures must be kept apart.
    has_peers: bool,
}

impl Target {
    pub fn select(options: &RunOptions) -> Result<Vec<Target>, String> {
        let chosen = options.session.devices()?;
        let mut targets: Vec<Target> = Vec::new();
        for info in &chosen {
            let mut record = DeviceRecord::new(info, &options.session);
            // Two cards of one model.
            if targets.iter().any(|target| target.record.id == record.id) {
                record.id += &format!(" #{}", info.index);
            }
            let baseline = Baseline::load(options.default_baselines.then_some(info), &options.baselines)?;
            let pool = Pool::new(info.selector(), options.session.timeout);
            targets.push(Target { record, pool, baseline, has_peers: chosen.len() > 1 });
        }
        Ok(targets)
    }

    /// Runs a test once.
    pub fn attempt(&self, name: &str) -> Record {
        self.attempt_as(name, name)
    }

    /// Runs a test once, and records and saves it under another name.
    pub fn attempt_as(&self, name: &str, title: &str) -> Record {
        let device = self.has_peers.then(|| folder_name(&self.record.id) + "/");
        let mut record = self.pool.run(name, &(device.unwrap_or_default() + &folder_name(title)));
        if record.triage.as_ref().is_some_and(|it| it.blame == Blame::Unknown) {
            record.triage = Some(self.pool.triage(name));
        }
        self.judged(Record { name: title.to_owned(), ..record })
    }

    /// Runs a test once, without triage and without saving it.
    pub fn probe(&self, name: &str) -> Record {
        self.judged(self.pool.run(name, ""))
    }

    fn judged(&self, mut record: Record) -> Record {
        record.device.clone_from(&self.record.id);
        self.baseline.judge(&mut record);
        record
    }

    /// Ends the idle workers.
    pub fn close(&self) {
        self.pool.close();
    }
}

/// A name that stays inside its parent folder. One that had to change gets a digest, so that no two are alike.
fn folder_name(name: &str) -> String {
    let safe = name.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_");
    let safe = safe.trim_start_matches(['.', '_', '-']);
    let safe = &safe[..safe.floor_char_boundary(MAX_FOLDER_NAME)];
    if safe == name && !name.is_empty() { name.to_owned() } else { format!("{safe}-{}", digest(name)) }
}
