//! The Vulkan back end, on ash.

mod descriptors;
mod device;
mod execution;
mod graphics;
mod instance;
mod objects;
mod pipelines;
mod rays;
mod resources;

use std::sync::Arc;

pub use instance::Instance;

use super::{Backend, Execution, Job};
use crate::device::needs::{Enabled, is_robustness};
use crate::{DeviceInfo, Problem};
use device::Device;

/// Runs tests on one physical device.
pub struct Vulkan {
    device: Option<Device>,
    instance: Arc<Instance>,
    info: DeviceInfo,
}

impl Vulkan {
    pub fn new(instance: Arc<Instance>, info: DeviceInfo) -> Vulkan {
        Vulkan { device: None, instance, info }
    }

    /// What the next logical device has. Features pile up, so that few devices are made, unless a left-over one
    /// could change a result or hide a validation error.
    fn next_features(&self, wanted: &Enabled) -> Enabled {
        let kept = self.device.iter().filter(|_| !self.instance.validates()).flat_map(|device| &device.enabled);
        kept.filter(|name| !is_robustness(name)).chain(wanted).cloned().collect()
    }
}

impl Backend for Vulkan {
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem> {
        if let Some(name) = job.test.requirements.instance_extensions.iter().find(|name| !self.instance.offers(name)) {
            return Err(Problem::skip(format!("the Vulkan loader lacks the instance extension {name}")));
        }
        let enabled = self.next_features(job.enabled);
        let device = match self.device.take().filter(|device| device.enabled == enabled && !device.is_broken()) {
            Some(device) => device,
            None => Device::new(self.instance.clone(), &self.info, enabled)?,
        };
        Ok(Box::new(execution::Run::new(self.device.insert(device), job)?))
    }

    fn take_errors(&mut self) -> Vec<String> {
        self.instance.take_errors()
    }
}
