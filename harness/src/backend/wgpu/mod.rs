//! The wgpu back end. Modules are passed through untouched, so it shows what an engine on wgpu would get.

mod bindings;
mod convert;
mod device;
mod execution;
mod pipelines;
mod resources;

use std::sync::{Mutex, PoisonError};

use ash::vk;

use self::device::Gpu;
use super::{Backend, Execution, Job};
use crate::device::features;
use crate::test::{Pipeline, Test};
use crate::{DeviceInfo, Problem};

/// wgpu hands the validation layer's messages to the process's one logger.
struct Log(Mutex<Vec<String>>);

static LOG: Log = Log(Mutex::new(Vec::new()));

impl log::Log for Log {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error
    }

    fn log(&self, record: &log::Record) {
        let text = record.args().to_string();
        if self.enabled(record.metadata()) && text.starts_with("VALIDATION") {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(text);
        }
    }

    fn flush(&self) {}
}

pub struct Wgpu {
    gpu: Option<Gpu>,
    adapter: wgpu::Adapter,
    info: DeviceInfo,
    validates: bool,
}

impl Wgpu {
    pub fn new(all: &[DeviceInfo], wanted: &DeviceInfo, validate: bool) -> Result<Wgpu, String> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        (descriptor.backends, descriptor.flags) =
            (wgpu::Backends::VULKAN, wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER);
        if validate {
            // wgpu would go on without the layer, and every test would look clean.
            super::vulkan::Instance::new(true)?;
            descriptor.flags |= wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::DEBUG;
            // A second session finds the logger in place.
            let _ = log::set_logger(&LOG);
            log::set_max_level(log::max_level().max(log::LevelFilter::Error));
        }
        let adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::VULKAN));
        let twins_before = all[..wanted.index].iter().filter(|other| other.name == wanted.name).count();
        let adapter = adapters.into_iter().filter(|adapter| adapter.get_info().name == wanted.name).nth(twins_before);
        let adapter = adapter.ok_or_else(|| format!("wgpu does not offer the device {}", wanted.name))?;
        Ok(Wgpu { gpu: None, adapter, info: wanted.clone(), validates: validate })
    }
}

/// A skip for something that Vulkan has and wgpu does not.
fn lacks(what: impl std::fmt::Display) -> Problem {
    Problem::skip(format!("wgpu lacks {what}"))
}

/// Refuses what wgpu has no way to say, which would otherwise be left out without a word.
fn check_expressible(test: &Test) -> Result<(), Problem> {
    let any_pipeline = |holds: fn(&Pipeline) -> bool| test.pipelines.iter().any(holds);
    let stages = || test.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
    let mut unsaid = vec![
        (!test.structures.is_empty(), "acceleration structures for modules that are passed through"),
        (test.resources.iter().any(|it| it.image.is_some_and(|image| image.resident.is_some())), "sparse images"),
        (any_pipeline(|pipeline| !pipeline.heap.is_empty()), "descriptor heaps"),
        (any_pipeline(|pipeline| pipeline.binding_groups().any(|group| group.len() > 1)), "mutable descriptors"),
        (stages().any(|stage| stage.subgroup_size.is_some() || !stage.flags.is_empty()), "control over subgroups"),
        (test.requirements.extensions.iter().any(|it| it == "VK_EXT_depth_range_unrestricted"), "unrestricted depths"),
    ];
    for graphics in test.pipelines.iter().filter_map(Pipeline::as_graphics) {
        let is_strip =
            matches!(graphics.topology, vk::PrimitiveTopology::LINE_STRIP | vk::PrimitiveTopology::TRIANGLE_STRIP);
        unsaid.extend([
            (graphics.view_mask != 0, "multiview for modules that are passed through"),
            (graphics.viewports.len() > 1, "several viewports"),
            (!graphics.feedback.is_empty(), "transform feedback"),
            (graphics.line_width != 1.0, "wide lines"),
            (graphics.depth_bounds_test, "the depth bounds test"),
            (graphics.logic_op_enable, "logical operations"),
            (graphics.primitive_restart && !is_strip, "primitive restart in lists"),
            (graphics.indices.is_some_and(|(_, scalar)| scalar.size() == 1), "8-bit indices"),
        ]);
    }
    unsaid.into_iter().find(|row| row.0).map_or(Ok(()), |row| Err(lacks(row.1)))
}

impl Backend for Wgpu {
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem> {
        check_expressible(job.test)?;
        // Under validation a test gets only its own features, since a left-over one could hide an error.
        let old = self.gpu.as_ref().filter(|_| !self.validates);
        let enabled = old.map_or_else(|| job.enabled.clone(), |old| features::accumulate(&old.enabled, job.enabled));
        let gpu = match self.gpu.take().filter(|old| old.enabled == enabled) {
            Some(gpu) => gpu,
            None => Gpu::open(&self.adapter, &self.info, enabled)?,
        };
        let gpu = &*self.gpu.insert(gpu);
        let run = execution::Run::new(gpu, job);
        gpu.refusal(Problem::Skip)?;
        Ok(Box::new(run?))
    }

    fn take_errors(&mut self) -> Vec<String> {
        std::mem::take(&mut LOG.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn mirrors_y(&self) -> bool {
        true
    }
}
