//! The wgpu back end. Modules are passed through untouched, so it shows what an engine on wgpu would get.

mod convert;
mod execution;
mod pipelines;
mod resources;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use wgpu::Features;

use super::{Backend, Execution, Job, timed_out};
use crate::device::features::names;
use crate::{DeviceInfo, Problem};

/// The Vulkan features that wgpu enables wherever the device has them.
const ALWAYS_ENABLED: &str = "robustBufferAccess independentBlend sampleRateShading imageCubeArray depthBiasClamp \
    fragmentStoresAndAtomics shaderInt8 shaderZeroInitializeWorkgroupMemory shaderIntegerDotProduct";

/// wgpu's features, each with the Vulkan features that it enables.
const FEATURES: &[(Features, &str)] = &[
    (
        Features::SHADER_F16,
        "shaderFloat16 storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storageInputOutput16",
    ),
    (Features::SHADER_F64, "shaderFloat64"),
    (Features::SHADER_I16, "shaderInt16"),
    (Features::SHADER_INT64, "shaderInt64"),
    (Features::SHADER_INT64_ATOMIC_ALL_OPS, "shaderBufferInt64Atomics shaderSharedInt64Atomics"),
    (Features::CLIP_DISTANCES, "shaderClipDistance"),
    (Features::PRIMITIVE_INDEX, "geometryShader"),
    (Features::POLYGON_MODE_LINE.union(Features::POLYGON_MODE_POINT), "fillModeNonSolid"),
    (Features::DEPTH_CLIP_CONTROL, "depthClamp"),
    (Features::DUAL_SOURCE_BLENDING, "dualSrcBlend"),
    (Features::VERTEX_WRITABLE_STORAGE, "vertexPipelineStoresAndAtomics"),
    (Features::SHADER_DRAW_INDEX, "shaderDrawParameters"),
    (Features::IMMEDIATES, ""),
    (Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES, ""),
    (Features::TEXTURE_FORMAT_16BIT_NORM, ""),
    (Features::DEPTH32FLOAT_STENCIL8, ""),
    (Features::BGRA8UNORM_STORAGE, ""),
    (Features::FLOAT32_BLENDABLE, ""),
    (Features::ADDRESS_MODE_CLAMP_TO_BORDER, ""),
    (Features::ADDRESS_MODE_CLAMP_TO_ZERO, ""),
];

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
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// What wgpu itself has refused.
    refusals: Arc<Mutex<Vec<String>>>,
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
        let optional = FEATURES.iter().fold(Features::empty(), |all, row| all | row.0) & adapter.features();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: Features::PASSTHROUGH_SHADERS | optional,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (device, queue) = opened.map_err(|error| format!("wgpu cannot open {}: {error}", wanted.name))?;
        let refusals = Arc::<Mutex<Vec<String>>>::default();
        let sink = refusals.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            let text = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(text);
        }));
        Ok(Wgpu { device, queue, refusals })
    }

    /// The first thing that wgpu has refused since the last call, as the given kind of problem.
    fn refusal(&self, problem: fn(String) -> Problem) -> Result<(), Problem> {
        let all = std::mem::take(&mut *self.refusals.lock().unwrap_or_else(PoisonError::into_inner));
        all.first().map_or(Ok(()), |first| Err(problem(format!("wgpu refuses the test: {first}"))))
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), Problem> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.refusal(Problem::fail)
    }

    fn wait(&self, timeout: Duration) -> Result<(), Problem> {
        self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(timeout) }).map(drop).map_err(
            |error| {
                // Dropping the last handle would wait for the device.
                std::mem::forget((self.device.clone(), self.queue.clone()));
                if matches!(error, wgpu::PollError::Timeout) {
                    timed_out(timeout)
                } else {
                    Problem::Crash(error.to_string())
                }
            },
        )
    }
}

/// A skip for something that Vulkan has and wgpu does not.
fn lacks(what: impl std::fmt::Display) -> Problem {
    Problem::skip(format!("wgpu lacks {what}"))
}

impl Backend for Wgpu {
    fn begin<'a>(&'a mut self, job: Job<'a>) -> Result<Box<dyn Execution + 'a>, Problem> {
        let run = execution::Run::new(self, job);
        self.refusal(Problem::Skip)?;
        Ok(Box::new(run?))
    }

    fn take_errors(&mut self) -> Vec<String> {
        std::mem::take(&mut LOG.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn restrict(&self, device: &mut DeviceInfo) {
        let optional = FEATURES.iter().filter(|row| self.device.features().contains(row.0)).map(|row| row.1);
        let properties = [names::FLOAT_CONTROLS, names::SUBGROUP_OPERATIONS, names::SUBGROUP_STAGES];
        let kept: Vec<_> = optional.chain(properties).chain([ALWAYS_ENABLED]).flat_map(str::split_whitespace).collect();
        device.features.retain(|name| kept.contains(name));
        device.extensions.clear();
        device.subject = "wgpu on this device";
    }

    fn mirrors_y(&self) -> bool {
        true
    }
}
