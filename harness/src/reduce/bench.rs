//! Runs versions of a test on the device that it failed on. A driver runs in a worker, since it may crash or hang.

use std::path::{Path, PathBuf};

use super::saved;
use crate::formats::{read_file, write_script};
use crate::report::{Record, Symptom};
use crate::runner::{self, Pool};
use crate::session::{Blame, Triage};
use crate::test::{ResourceId, Test};
use crate::{Case, DeviceInfo, Problem, Session, SessionOptions};

/// For a worker: the saved failure, where it finds each version, and where it saves the last one.
pub const SAVED_VARIABLE: &str = "SHADERPROOF_REDUCE_SAVED";
const SCRATCH_VARIABLE: &str = "SHADERPROOF_REDUCE_SCRATCH";
const OUTPUT_VARIABLE: &str = "SHADERPROOF_REDUCE_OUTPUT";

/// A worker's cases.
const PLAY: &str = "play";
const READ: &str = "read";

pub enum Bench {
    Reference(Box<Session>),
    Driver(Box<Driver>),
}

pub struct Driver {
    pool: Pool,
    scratch: tempfile::TempDir,
}

/// Runs a test in this process.
pub fn play(session: &mut Session, test: &Test) -> Record {
    let outcome = session.play(test);
    Record { triage: session.first_verdict(), ..Record::new(PLAY, &outcome) }
}

impl Bench {
    /// A worker takes its options from the same command line, and from the notes in `saved`.
    pub fn open(device: &DeviceInfo, options: &SessionOptions, saved: &Path) -> Result<Bench, String> {
        if options.wants_reference() {
            return Ok(Bench::Reference(Box::new(Session::new(options)?)));
        }
        let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a scratch folder: {error}"))?;
        let mut pool = Pool::new(device.selector(), options.timeout);
        pool.set_variable(SAVED_VARIABLE, saved);
        pool.set_variable(SCRATCH_VARIABLE, scratch.path());
        Ok(Bench::Driver(Box::new(Driver { pool, scratch })))
    }

    pub fn run(&mut self, test: &Test) -> Record {
        match self {
            Bench::Reference(session) => play(session, test),
            Bench::Driver(driver) => driver.request(PLAY, test),
        }
    }

    pub fn symptom(&mut self, test: &Test) -> Symptom {
        Symptom::of(&self.run(test))
    }

    /// What a resource holds at the end of a test that passes.
    pub fn read(&mut self, test: &Test, resources: &[ResourceId]) -> Option<Vec<Vec<u8>>> {
        match self {
            Bench::Reference(session) => {
                let results = session.play_and_read(test).ok()?;
                Some(resources.iter().map(|&id| results[id].to_vec()).collect())
            }
            Bench::Driver(driver) if Symptom::of(&driver.request(READ, test)) == Symptom::Pass => {
                resources.iter().map(|&id| read_file(&result_file(driver.scratch.path(), id)).ok()).collect()
            }
            Bench::Driver(_) => None,
        }
    }

    /// Runs a test as `--save-failures` does, with triage.
    pub fn save(self, test: &Test, folder: &Path) -> Result<Record, String> {
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
        let is_open = |record: &Record| record.triage.as_ref().is_some_and(|it| it.blame == Blame::Unknown);
        let (record, triage): (_, Option<Triage>) = match self {
            Bench::Reference(mut session) => {
                let record = play(&mut session, test);
                session.take_evidence().map(|evidence| evidence.save(&session, folder)).transpose()?;
                let triage = is_open(&record).then(|| session.triage(&|twin| twin.play(test)));
                (record, triage)
            }
            Bench::Driver(mut driver) => {
                driver.pool.set_variable(OUTPUT_VARIABLE, folder);
                let mut record = driver.request(PLAY, test);
                record.message.truncate(record.message.rfind("\nsaved as ").unwrap_or(record.message.len()));
                let triage = is_open(&record).then(|| driver.pool.triage(PLAY));
                (record, triage)
            }
        };
        Ok(Record { triage: triage.or(record.triage), ..record })
    }
}

impl Driver {
    fn request(&self, case: &str, test: &Test) -> Record {
        match test.check().and_then(|()| write_script(test, self.scratch.path())) {
            Ok(()) => self.pool.run(case, "."),
            Err(cause) => Record::new(case, &Err(Problem::Mistake(cause))),
        }
    }
}

fn result_file(scratch: &Path, resource: ResourceId) -> PathBuf {
    scratch.join(format!("{}.result", resource.0))
}

/// The worker's side.
pub fn serve(options: &SessionOptions) -> ! {
    let scratch = || PathBuf::from(std::env::var_os(SCRATCH_VARIABLE).unwrap_or_default());
    let version = move || saved::read_written(&scratch()).map_err(Problem::Mistake);
    let read = move |session: &mut Session| {
        let test = version()?;
        let results = session.play_and_read(&test)?;
        let write = |id| std::fs::write(result_file(&scratch(), id), &results[id]);
        (0..test.resources.len()).map(ResourceId).try_for_each(write).map_err(|it| Problem::Mistake(it.to_string()))
    };
    let cases = [Case::with_body(PLAY, move |session| session.play(&version()?)), Case::with_body(READ, read)];
    let find = |name: &str| cases.iter().find(|case| case.name() == name).cloned();
    runner::serve(&find, options, std::env::var_os(OUTPUT_VARIABLE).as_deref().map(Path::new))
}
