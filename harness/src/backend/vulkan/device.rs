//! A logical device with its one queue and command buffer.

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::Instance;
use crate::backend::timed_out;
use crate::device::features::{self, names};
use crate::device::needs::Enabled;
use crate::{DeviceInfo, Problem};

/// The layout that all feature structures share, with room for the longest.
#[repr(C)]
struct FeatureStructure {
    kind: vk::StructureType,
    next: *mut c_void,
    members: [vk::Bool32; 64],
}

/// `VkPhysicalDeviceFeatures2` and the structures behind it.
pub struct FeatureChain {
    structures: Vec<FeatureStructure>,
    names: Vec<&'static str>,
}

impl FeatureChain {
    pub fn new(info: &DeviceInfo, has_extension: impl Fn(&str) -> bool, is_set: impl Fn(&str) -> bool) -> FeatureChain {
        let others = features::structures(info.used_minor(), has_extension).map(|(kind, _, names)| (kind, names));
        let rows = [(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2, names::CORE)].into_iter().chain(others);
        let structure = |(kind, names): (_, &'static str)| {
            let mut members = [vk::FALSE; 64];
            members.iter_mut().zip(names.split_whitespace()).for_each(|(member, name)| *member = is_set(name).into());
            (FeatureStructure { kind, next: std::ptr::null_mut(), members }, names)
        };
        let (structures, names) = rows.map(structure).unzip();
        FeatureChain { structures, names }
    }

    /// Links the structures, and gives the first.
    pub fn head(&mut self) -> &mut vk::PhysicalDeviceFeatures2<'_> {
        let first = self.structures.as_mut_ptr();
        // SAFETY: the indices are in range, and the first structure begins as `VkPhysicalDeviceFeatures2` does.
        unsafe {
            for index in 1..self.structures.len() {
                (*first.add(index - 1)).next = first.add(index).cast();
            }
            &mut *first.cast()
        }
    }

    pub fn set_members(&self) -> impl Iterator<Item = &'static str> {
        let rows = self.structures.iter().zip(&self.names);
        let members = rows.flat_map(|(structure, names)| names.split_whitespace().zip(structure.members));
        members.filter(|&(_, value)| value != vk::FALSE).map(|(name, _)| name)
    }
}

pub struct Device {
    pub raw: ash::Device,
    pub instance: Arc<Instance>,
    pub physical: vk::PhysicalDevice,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub enabled: Enabled,
    pub commands: vk::CommandBuffer,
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
        // SAFETY: the device belongs to the instance.
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(physical) };
        let general = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(general));
        let family =
            family.ok_or_else(|| Problem::skip("the device has no queue for both graphics and compute"))? as u32;

        let is_extension = |name: &&String| {
            let wanted = enabled.contains(*name) || *name == "VK_KHR_portability_subset";
            wanted && !features::is_core(name, info.used_minor())
        };
        let extensions: Vec<_> =
            info.extensions.iter().filter(is_extension).flat_map(|name| CString::new(&**name)).collect();
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut chain = FeatureChain::new(info, |name| enabled.contains(name), |name| enabled.contains(name));
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut create =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        create.p_next = std::ptr::from_mut(chain.head()).cast();

        // SAFETY: all that `create` points to is live, and dropping the device frees what was made so far.
        unsafe {
            let raw = instance.raw.create_device(physical, &create, None)?;
            let (queue, memory) =
                (raw.get_device_queue(family, 0), instance.raw.get_physical_device_memory_properties(physical));
            let (commands, pool, fence, broken) = Default::default();
            let queue_flags = families[family as usize].queue_flags;
            let mut device =
                Device { raw, instance, physical, memory, enabled, commands, queue, queue_flags, pool, fence, broken };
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

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the device belongs to the instance.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.physical, format) }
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
        if self.is_broken() {
            // Destroying a busy device, or unloading its driver, would hang or crash.
            std::mem::forget(self.instance.clone());
            return;
        }
        // SAFETY: the device is idle, and each test's objects borrow it.
        unsafe {
            self.raw.destroy_fence(self.fence, None);
            self.raw.destroy_command_pool(self.pool, None);
            self.raw.destroy_device(None);
        }
    }
}
