//! A logical device with its one queue and command buffer.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use super::Instance;
use super::chain::Chain;
use crate::backend::timed_out;
use crate::device::needs::Enabled;
use crate::device::registry::REGISTRY;
use crate::{DeviceInfo, Problem};

/// The first and the largest block of memory that resources share. Most tests are small, and every worker has a device.
const BLOCK_BYTES: [u64; 2] = [8 << 20, 128 << 20];

/// Gives a logical device with one queue for both graphics and compute, and that queue's family.
///
/// # Safety
/// `physical` belongs to the instance, and `info` describes it.
pub unsafe fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    info: &DeviceInfo,
    enabled: &Enabled,
) -> Result<(ash::Device, u32), Problem> {
    // SAFETY: the device belongs to the instance.
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
    let general = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let family = families.iter().position(|family| family.queue_flags.contains(general));
    let family = family.ok_or_else(|| Problem::skip("the device has no queue for both graphics and compute"))? as u32;

    let extensions: Vec<_> = info.extensions.intersection(enabled).flat_map(|name| CString::new(&**name)).collect();
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut chain =
        Chain::new(&REGISTRY.features, info, |name| enabled.contains(name) && info.extensions.contains(name));
    chain.set_features(|name| enabled.contains(name));
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut create = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
    create.p_next = chain.head();
    // SAFETY: all that `create` points to is live.
    Ok((unsafe { instance.create_device(physical, &create, None) }?, family))
}

pub struct Device {
    pub raw: ash::Device,
    pub instance: Arc<Instance>,
    pub physical: vk::PhysicalDevice,
    pub enabled: Enabled,
    pub commands: vk::CommandBuffer,
    /// Taken when the device is dropped.
    allocator: RefCell<Option<Allocator>>,
    queue: vk::Queue,
    queue_flags: vk::QueueFlags,
    pool: vk::CommandPool,
    fence: vk::Fence,
    /// Work may still be running, so nothing can be destroyed.
    broken: Cell<bool>,
}

impl Device {
    pub fn new(instance: Arc<Instance>, info: &DeviceInfo, enabled: Enabled) -> Result<Device, Problem> {
        let physical = instance.physical[info.index];
        // SAFETY: the device belongs to the instance, and dropping it frees what was made so far.
        unsafe {
            let (raw, family) = create_device(&instance.raw, physical, info, &enabled)?;
            let queue = raw.get_device_queue(family, 0);
            let queue_flags =
                instance.raw.get_physical_device_queue_family_properties(physical)[family as usize].queue_flags;
            let [first, largest] = BLOCK_BYTES;
            let sizes = AllocationSizes::new(first, first);
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.raw.clone(),
                device: raw.clone(),
                physical_device: physical,
                debug_settings: Default::default(),
                buffer_device_address: enabled.contains("bufferDeviceAddress"),
                allocation_sizes: sizes.with_max_device_memblock_size(largest).with_max_host_memblock_size(largest),
            });
            let (allocator, (commands, pool, fence, broken)) = (RefCell::new(allocator.ok()), Default::default());
            let mut device = Device {
                raw,
                instance,
                physical,
                enabled,
                commands,
                allocator,
                queue,
                queue_flags,
                pool,
                fence,
                broken,
            };
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            device.pool = device.raw.create_command_pool(&pool, None)?;
            let buffers = vk::CommandBufferAllocateInfo::default().command_pool(device.pool).command_buffer_count(1);
            device.commands = device.raw.allocate_command_buffers(&buffers)?[0];
            device.fence = device.raw.create_fence(&vk::FenceCreateInfo::default(), None)?;
            Ok(device)
        }
    }

    pub fn is_broken(&self) -> bool {
        self.broken.get()
    }

    pub fn is_vulkan_1_2(&self) -> bool {
        // SAFETY: the device belongs to the instance.
        unsafe { self.instance.raw.get_physical_device_properties(self.physical) }.api_version >= vk::API_VERSION_1_2
    }

    /// `linear` tells buffers from images, which some devices must keep apart.
    pub fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation, Problem> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wanted = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        match self.allocator.borrow_mut().as_mut().map(|allocator| allocator.allocate(&wanted)) {
            Some(Ok(allocation)) => Ok(allocation),
            Some(Err(gpu_allocator::AllocationError::InvalidAllocationCreateDesc)) => {
                Err(Problem::fail(format!("the driver asks for impossible memory: {requirements:?}")))
            }
            _ => Err(Problem::out_of_memory()),
        }
    }

    /// Nothing may use the memory any more.
    pub fn free(&self, allocation: Allocation) {
        // It fails only for an allocation of another allocator.
        let _ = self.allocator.borrow_mut().as_mut().map(|allocator| allocator.free(allocation));
    }

    /// Starts the command buffer afresh.
    pub fn begin(&self) -> Result<(), Problem> {
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: `submit` waited for the last use, and a broken device is not used again.
        unsafe {
            self.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            Ok(self.raw.begin_command_buffer(self.commands, &once)?)
        }
    }

    /// Makes all that was recorded visible to all that follows, the host included.
    pub fn barrier(&self) {
        let later = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ;
        let barrier =
            vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(later);
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        // SAFETY: the command buffer is being recorded.
        unsafe {
            self.raw.cmd_pipeline_barrier(self.commands, all, all | host, Default::default(), &[barrier], &[], &[])
        };
    }

    /// Binds memory to tiles of a sparse image, and waits for that.
    pub fn bind_sparse(&self, tiles: vk::SparseImageMemoryBindInfo) -> Result<(), Problem> {
        if !self.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING) {
            return Err(Problem::skip("the device's queue for graphics and compute does not bind sparse memory"));
        }
        let images = [tiles];
        let info = vk::BindSparseInfo::default().image_binds(&images);
        // SAFETY: `info` borrows all that it points to, and nothing else is on the queue.
        unsafe { self.raw.queue_bind_sparse(self.queue, &[info], vk::Fence::null()) }?;
        self.wait_idle()
    }

    /// Has no time limit, so no shader may be running.
    pub fn wait_idle(&self) -> Result<(), Problem> {
        // SAFETY: the queue is used by this thread alone.
        Ok(unsafe { self.raw.queue_wait_idle(self.queue) }?)
    }

    /// Runs the command buffer to its end.
    pub fn submit(&self, timeout: Duration) -> Result<(), Problem> {
        self.barrier();
        let buffers = [self.commands];
        self.broken.set(true);
        // SAFETY: the objects that the commands use stay until this returns, or for ever if it fails.
        unsafe {
            self.raw.end_command_buffer(self.commands)?;
            self.raw.queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&buffers)], self.fence)?;
            match self.raw.wait_for_fences(&[self.fence], true, timeout.as_nanos().try_into().unwrap_or(u64::MAX)) {
                Err(vk::Result::TIMEOUT) => return Err(timed_out(timeout)),
                waited => waited?,
            }
            self.raw.reset_fences(&[self.fence])?;
        }
        self.broken.set(false);
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let allocator = self.allocator.take();
        if self.is_broken() {
            // Destroying a busy device, or unloading its driver, would hang or crash.
            std::mem::forget((self.instance.clone(), allocator));
            return;
        }
        drop(allocator);
        // SAFETY: the device is idle, and each test's objects borrow it.
        unsafe {
            self.raw.destroy_fence(self.fence, None);
            self.raw.destroy_command_pool(self.pool, None);
            self.raw.destroy_device(None);
        }
    }
}
