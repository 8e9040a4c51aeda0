//! The reference device: an interpreter of SPIR-V with a rasterizer, which follows the specifications and ends a test at
//! undefined behaviour. It shares no code with the compiler or with the conformance suite's models.
//!
//! [`decode`] turns an entry point into flat [`code`], and [`machine`] runs that for one subgroup. [`compute`] and
//! [`graphics`] launch the subgroups. Every [`value`] has a shadow that says whether it is defined, and [`memory`]
//! remembers its last accesses.

#![forbid(unsafe_code)]

mod built_ins;
mod code;
mod compute;
mod coverage;
mod decode;
mod diagnosis;
mod execution;
mod graphics;
mod info;
mod kernels;
mod machine;
mod memory;
mod number;
mod texture;
pub mod trace;
mod value;

pub use coverage::Coverage;
pub use diagnosis::{Kind, Listing, Place, Undefined};
pub use info::{SUBGROUP_SIZES, describe};

use self::trace::{Trace, Tracing};
use super::{Backend, Execution, Job};
use crate::Problem;

/// What the user may choose.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// For pipelines that ask for none.
    pub subgroup_size: u32,
    /// The instructions after which a loop counts as endless: those of one workgroup's subgroups, or of one subgroup of
    /// vertices or fragments.
    pub budget: u64,
    pub tracing: Option<Tracing>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { subgroup_size: 32, budget: 100_000_000, tracing: None }
    }
}

/// What the device saw of one test, as far as it came.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// The SPIR-V instructions that ran, counted for each invocation. Labels, merges and debug information do not count.
    pub instructions: u64,
    pub coverage: Coverage,
    pub undefined: Option<Undefined>,
    pub trace: Option<Trace>,
}

pub struct Reference {
    settings: Settings,
    observations: Option<Observations>,
}

impl Reference {
    pub fn new(settings: Settings) -> Reference {
        Reference { settings, observations: None }
    }
}

impl Backend for Reference {
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem> {
        let observations = Observations { trace: self.settings.tracing.map(Trace::new), ..Observations::default() };
        Ok(Box::new(execution::Run::new(job, self.settings, self.observations.insert(observations))?))
    }

    fn take_errors(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn take_observations(&mut self) -> Option<Observations> {
        self.observations.take()
    }
}
