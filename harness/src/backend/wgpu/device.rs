//! Opens a device for wgpu. wgpu has no names for most of the features that SPIR-V may need, so the Vulkan device is
//! made here, with those beside wgpu's own, and handed over through wgpu-hal.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ash::vk;
use wgpu::Features;
use wgpu::hal::api::Vulkan;

use crate::backend::{timed_out, vulkan};
use crate::device::needs::Enabled;
use crate::{DeviceInfo, Problem};

/// What the back end asks of wgpu wherever the adapter has it.
const OPTIONAL: Features = Features::IMMEDIATES
    .union(Features::POLYGON_MODE_LINE)
    .union(Features::POLYGON_MODE_POINT)
    .union(Features::DEPTH_CLIP_CONTROL)
    .union(Features::DUAL_SOURCE_BLENDING)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::ADDRESS_MODE_CLAMP_TO_BORDER)
    .union(Features::ADDRESS_MODE_CLAMP_TO_ZERO);

pub const ARRAYS: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::BUFFER_BINDING_ARRAY)
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY);

/// For arrays of descriptors, wgpu enables updates after binding, which not every device allows beside the robust access
/// that wgpu always has.
fn array_features(adapter: &wgpu::Adapter) -> Features {
    let (offered, mut indexing) =
        (ARRAYS & adapter.features(), vk::PhysicalDeviceDescriptorIndexingProperties::default());
    // SAFETY: only properties are read, of a device that has descriptor indexing.
    unsafe {
        if let Some(hal) = adapter.as_hal::<Vulkan>().filter(|_| !offered.is_empty()) {
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut indexing);
            hal.shared_instance()
                .raw_instance()
                .get_physical_device_properties2(hal.raw_physical_device(), &mut properties);
        }
    }
    if indexing.robust_buffer_access_update_after_bind == vk::TRUE { offered } else { Features::empty() }
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// What it has for the sake of tests.
    pub enabled: Enabled,
    /// What wgpu itself has refused.
    refusals: Arc<Mutex<Vec<wgpu::Error>>>,
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter, info: &DeviceInfo, enabled: Enabled) -> Result<Gpu, Problem> {
        let cannot = |error: &dyn std::fmt::Display| Problem::fail(format!("wgpu cannot open {}: {error}", info.name));
        let descriptor = wgpu::DeviceDescriptor {
            required_features: Features::PASSTHROUGH_SHADERS | OPTIONAL & adapter.features() | array_features(adapter),
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let wgpu::DeviceDescriptor {
            required_features: features, required_limits: limits, memory_hints: hints, ..
        } = &descriptor;
        // SAFETY: the device belongs to this adapter, has all that wgpu asks for, and is wgpu's to destroy.
        let (device, queue) = unsafe {
            let hal = adapter.as_hal::<Vulkan>().ok_or_else(|| cannot(&"its adapter is not Vulkan's"))?;
            let extensions = hal.required_device_extensions(*features);
            let mut own = hal.physical_device_features(&extensions, *features);
            let own = vulkan::enabled_features(&own.add_to_device_create(vk::DeviceCreateInfo::default()));
            let names = extensions.iter().filter_map(|name| name.to_str().ok()).chain(own).map(str::to_owned);
            let all = names.chain(enabled.iter().cloned()).collect();
            let instance = hal.shared_instance().raw_instance();
            let (raw, family) = vulkan::create_device(instance, hal.raw_physical_device(), info, &all)?;
            let opened = hal.device_from_raw(raw, None, &extensions, *features, limits, hints, family, 0);
            adapter.create_device_from_hal(opened.map_err(|error| cannot(&error))?, &descriptor)
        }
        .map_err(|error| cannot(&error))?;
        let refusals = Arc::<Mutex<Vec<_>>>::default();
        let sink = refusals.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(error)
        }));
        Ok(Gpu { device, queue, enabled, refusals })
    }

    /// The first thing that wgpu has refused since the last call, as the given kind of problem.
    pub fn refusal(&self, problem: fn(String) -> Problem) -> Result<(), Problem> {
        match std::mem::take(&mut *self.refusals.lock().unwrap_or_else(PoisonError::into_inner)).first() {
            None => Ok(()),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Problem::out_of_memory()),
            Some(error) => {
                let text = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
                Err(problem(format!("wgpu refuses the test: {text}")))
            }
        }
    }

    pub fn record(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        commands(&mut encoder);
        encoder.finish()
    }

    pub fn submit(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), Problem> {
        self.queue.submit([self.record(commands)]);
        self.refusal(Problem::fail)
    }

    pub fn wait(&self, timeout: Duration) -> Result<(), Problem> {
        let Err(error) = self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(timeout) })
        else {
            return Ok(());
        };
        // Dropping the last handle would wait for the device.
        std::mem::forget((self.device.clone(), self.queue.clone()));
        Err(if matches!(error, wgpu::PollError::Timeout) {
            timed_out(timeout)
        } else {
            Problem::Crash(error.to_string())
        })
    }
}
