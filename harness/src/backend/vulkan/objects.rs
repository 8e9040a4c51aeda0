//! The owner of the Vulkan objects of one test.

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use super::device::Device;
use crate::Problem;

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Destroys what it was given, newest first, when it is dropped.
pub struct Objects<'a> {
    pub device: &'a Device,
    destructors: Vec<Destructor>,
    allocations: Vec<Allocation>,
}

/// A buffer that stays mapped.
#[derive(Clone, Copy)]
pub struct HostBuffer {
    pub raw: vk::Buffer,
    pub size: usize,
    mapped: *mut u8,
}

impl HostBuffer {
    /// # Safety
    /// Its [`Objects`] is alive, the device is not using the buffer, and no other slice of it exists.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `size` bytes are mapped and were zeroed.
        unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) }
    }
}

impl<'a> Objects<'a> {
    pub fn new(device: &'a Device) -> Objects<'a> {
        Objects { device, destructors: Vec::new(), allocations: Vec::new() }
    }

    /// Takes a new object, and the method of [`ash::Device`] that destroys it.
    pub fn own<T: Copy + 'static>(
        &mut self,
        created: Result<T, vk::Result>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Result<T, Problem> {
        let handle = created.map_err(|error| failure(std::any::type_name::<T>(), error))?;
        // SAFETY: it runs once, on an idle device, after all that was made later is gone.
        self.defer(move |device| unsafe { destroy(device, handle, None) });
        Ok(handle)
    }

    pub fn defer(&mut self, destructor: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.push(Box::new(destructor));
    }

    fn allocate(
        &mut self,
        wanted: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<&Allocation, Problem> {
        Ok(self.allocations.push_mut(self.device.allocate(wanted, location, linear)?))
    }

    /// Memory of the device's own for an image, with the offset in it.
    pub fn image_memory(&mut self, wanted: vk::MemoryRequirements) -> Result<(vk::DeviceMemory, u64), Problem> {
        let allocation = self.allocate(wanted, MemoryLocation::GpuOnly, false)?;
        // SAFETY: the memory is only bound, at this offset.
        Ok((unsafe { allocation.memory() }, allocation.offset()))
    }

    fn buffer(
        &mut self,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<(vk::Buffer, &Allocation), Problem> {
        let (device, info) = (&self.device.raw, vk::BufferCreateInfo::default().size(size.max(4)).usage(usage));
        // SAFETY: the memory is large enough, and bound once.
        unsafe {
            let raw = self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let allocation = self.allocate(device.get_buffer_memory_requirements(raw), location, true)?;
            device.bind_buffer_memory(raw, allocation.memory(), allocation.offset())?;
            Ok((raw, allocation))
        }
    }

    /// A buffer in the device's own memory, with unknown contents.
    pub fn device_buffer(&mut self, size: u64, usage: vk::BufferUsageFlags) -> Result<vk::Buffer, Problem> {
        Ok(self.buffer(size, usage, MemoryLocation::GpuOnly)?.0)
    }

    /// A buffer of `size` bytes that begins with `data`; the rest is zeros.
    pub fn host_buffer(
        &mut self,
        data: &[u8],
        size: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<HostBuffer, Problem> {
        // The host reads back only what is the target of transfers. The device reads the others in place.
        let is_read_back = usage.contains(vk::BufferUsageFlags::TRANSFER_DST);
        let location = if is_read_back { MemoryLocation::GpuToCpu } else { MemoryLocation::CpuToGpu };
        let (raw, allocation) = self.buffer(size as u64, usage, location)?;
        let mapped = allocation.mapped_ptr().ok_or_else(Problem::out_of_memory)?.as_ptr().cast::<u8>();
        let mut buffer = HostBuffer { raw, size, mapped };
        // SAFETY: `size` bytes are mapped until the memory is freed, and the buffer is new.
        unsafe {
            mapped.write_bytes(0, size);
            buffer.bytes()[..data.len()].copy_from_slice(data);
        }
        Ok(buffer)
    }
}

/// Why an object of the type `type_name` was not made.
fn failure(type_name: &str, error: vk::Result) -> Problem {
    let kind = type_name.rsplit("::").next().unwrap_or_default();
    // Drivers also give this error when their compiler fails, which must not become a skip.
    let is_compiler = error == vk::Result::ERROR_OUT_OF_HOST_MEMORY && matches!(kind, "Pipeline" | "ShaderModule");
    match Problem::from(error) {
        problem @ (Problem::Crash(_) | Problem::Skip(_)) if !is_compiler => problem,
        _ => Problem::fail(format!("the driver could not make a Vk{kind}: VK_{error:?}")),
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        if !self.device.is_broken() {
            self.destructors.drain(..).rev().for_each(|destructor| destructor(&self.device.raw));
            self.allocations.drain(..).for_each(|allocation| self.device.free(allocation));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::vulkan::Instance;

    #[test]
    fn running_out_of_memory_is_a_skip_but_a_failing_compiler_is_not() {
        use vk::Result as Code;
        assert!(matches!(failure("vk::Image", Code::ERROR_OUT_OF_HOST_MEMORY), Problem::Skip(_)));
        assert!(matches!(failure("vk::Pipeline", Code::ERROR_OUT_OF_DEVICE_MEMORY), Problem::Skip(_)));
        assert!(matches!(failure("vk::Pipeline", Code::ERROR_OUT_OF_HOST_MEMORY), Problem::Fail(_)));
        assert!(matches!(failure("vk::Pipeline", Code::ERROR_DEVICE_LOST), Problem::Crash(_)));
    }

    #[test]
    fn resources_share_blocks_of_device_memory_until_there_is_none() {
        let instance = Instance::new(false).unwrap();
        let device = Device::new(instance.clone(), &instance.devices[0], Default::default()).unwrap();
        let mut objects = Objects::new(&device);
        for _ in 0..5000 {
            objects.device_buffer(16, vk::BufferUsageFlags::STORAGE_BUFFER).unwrap();
        }
        assert!(
            objects.allocations.iter().all(|it| it.memory_properties().contains(vk::MemoryPropertyFlags::DEVICE_LOCAL))
        );
        // SAFETY: the handles are only compared.
        let blocks: std::collections::HashSet<_> =
            objects.allocations.iter().map(|it| unsafe { it.memory() }).collect();
        assert!(blocks.len() <= 8, "{} blocks", blocks.len());
        let vast = vk::MemoryRequirements { size: 1 << 60, alignment: 16, memory_type_bits: u32::MAX };
        assert!(matches!(objects.image_memory(vast), Err(Problem::Skip(_))));
    }
}
