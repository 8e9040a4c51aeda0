//! The Vulkan back end, on ash.

mod chain;
mod describe;
mod descriptors;
mod device;
mod execution;
mod graphics;
mod heaps;
mod instance;
mod objects;
mod pipelines;
mod rays;
mod resources;
mod sparse;
mod transfer;

use std::sync::Arc;

#[cfg(feature = "wgpu")]
pub(super) use self::{chain::enabled_features, device::create_device};
pub use instance::Instance;

use super::{Backend, Execution, Job};
use crate::device::features;
use crate::device::needs::Enabled;
use crate::test::{Command, Test};
use crate::{DeviceInfo, Problem};
use device::Device;

/// Runs tests on one physical device.
pub struct Vulkan {
    device: Option<Device>,
    instance: Arc<Instance>,
    /// For the tests whose shaders print; made when the first of them runs.
    printing: Option<Arc<Instance>>,
    info: DeviceInfo,
}

impl Vulkan {
    pub fn new(instance: Arc<Instance>, info: DeviceInfo) -> Vulkan {
        Vulkan { device: None, instance, printing: None, info }
    }

    fn instance_for(&mut self, test: &Test) -> Result<Arc<Instance>, Problem> {
        if !test.all_commands().iter().any(|command| matches!(command, Command::ExpectPrinted { .. })) {
            return Ok(self.instance.clone());
        }
        if !self.instance.validates() {
            return Err(Problem::skip("shaders print through the validation layer, so the test needs --validate"));
        }
        let instance = self.printing.take().map_or_else(Instance::printing, Ok).map_err(Problem::fail)?;
        // An earlier test may have printed after its last look.
        instance.take_printed();
        Ok(self.printing.insert(instance).clone())
    }

    /// Under validation a test gets only its own features, since a left-over one could hide an error.
    fn next_features(&self, wanted: &Enabled) -> Enabled {
        let old = self.device.as_ref().filter(|_| !self.instance.validates());
        old.map_or_else(|| wanted.clone(), |old| features::accumulate(&old.enabled, wanted))
    }
}

impl Backend for Vulkan {
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem> {
        if let Some(name) = job.test.requirements.instance_extensions.iter().find(|name| !self.instance.offers(name)) {
            return Err(Problem::skip(format!("the Vulkan loader lacks the instance extension {name}")));
        }
        let (enabled, instance) = (self.next_features(job.enabled), self.instance_for(job.test)?);
        let fits = |old: &Device| old.enabled == enabled && Arc::ptr_eq(&old.instance, &instance) && !old.is_broken();
        let device = match self.device.take().filter(fits) {
            Some(device) => device,
            None => Device::new(instance, &self.info, enabled)?,
        };
        Ok(Box::new(execution::Run::new(self.device.insert(device), job)?))
    }

    fn take_errors(&mut self) -> Vec<String> {
        self.printing.iter().chain([&self.instance]).flat_map(|instance| instance.take_errors()).collect()
    }
}
