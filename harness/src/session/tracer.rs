//! Runs variations of one test on the reference device, many times over.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Player, ReadBacks};
use crate::Problem;
use crate::backend::reference::{self, Observations, Reference};
use crate::backend::{Backend, Job};
use crate::device::interface;
use crate::device::needs::{self, Enabled};
use crate::module::Module;
use crate::test::{Code, ResourceId, Test};

/// Reads and checks the modules once, which a session does for each test.
pub(crate) struct Tracer {
    modules: Vec<Module>,
    enabled: Enabled,
}

impl Tracer {
    /// The test's shaders must be words. Its variations must have the same shaders, and need the same of a device.
    pub fn new(test: &Test, subgroup_size: u32) -> Result<Tracer, Problem> {
        test.check().map_err(Problem::Mistake)?;
        let read = |code: &Code| match code {
            Code::Words(words) => Module::read(words).map_err(Problem::Mistake),
            _ => Err(Problem::Mistake("only compiled shaders can be traced".to_owned())),
        };
        let modules = test.shaders.iter().map(|shader| read(&shader.code)).collect::<Result<Vec<_>, _>>()?;
        interface::check(test, &modules).map_err(|(_, cause)| Problem::Mistake(format!("the shader {cause}")))?;
        let enabled = needs::resolve(test, &modules, &reference::describe(subgroup_size))?;
        Ok(Tracer { modules, enabled })
    }

    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub fn run(
        &self,
        test: &Test,
        settings: reference::Settings,
        timeout: Duration,
        is_wanted: impl Fn(ResourceId) -> bool,
    ) -> (Result<ReadBacks, Problem>, Observations) {
        let mut device = Reference::new(settings);
        let job = Job { test, modules: &self.modules, enabled: &self.enabled, timeout };
        let outcome = device.begin(job).and_then(|execution| {
            let mut player = Player { test, execution, seen: BTreeMap::new() };
            player.play(&test.commands)?;
            player.read_back(is_wanted)
        });
        (outcome, device.take_observations().unwrap_or_default())
    }
}
