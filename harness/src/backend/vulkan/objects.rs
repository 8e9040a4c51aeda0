//! The owner of the Vulkan objects of one test.

use ash::vk;

use super::device::Device;
use crate::Problem;

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Destroys what it was given, newest first, when it is dropped.
pub struct Objects<'a> {
    pub device: &'a Device,
    destructors: Vec<Destructor>,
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
        Objects { device, destructors: Vec::new() }
    }

    /// Takes a new object, and the method of [`ash::Device`] that destroys it.
    pub fn own<T: Copy + 'static>(
        &mut self,
        created: Result<T, vk::Result>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Result<T, Problem> {
        let failed = |error| match Problem::from(error) {
            Problem::Fail(_) => {
                let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
                Problem::fail(format!("the driver could not make a Vk{kind}: VK_{error:?}"))
            }
            lost => lost,
        };
        let handle = created.map_err(failed)?;
        // SAFETY: it runs once, on an idle device, after all that was made later is gone.
        self.defer(move |device| unsafe { destroy(device, handle, None) });
        Ok(handle)
    }

    pub fn defer(&mut self, destructor: impl FnOnce(&ash::Device) + 'static) {
        self.destructors.push(Box::new(destructor));
    }

    /// Memory of the first type that has `preferred`, or else `required`.
    pub fn allocate(
        &mut self,
        wanted: vk::MemoryRequirements,
        [preferred, required]: [vk::MemoryPropertyFlags; 2],
        addressed: bool,
    ) -> Result<vk::DeviceMemory, Problem> {
        let types = self.device.memory.memory_types_as_slice();
        let find = |flags| {
            (0..types.len()).find(|&i| wanted.memory_type_bits >> i & 1 != 0 && types[i].property_flags.contains(flags))
        };
        let index = find(preferred | required).or_else(|| find(required));
        let index =
            index.ok_or_else(|| Problem::skip(format!("the device has no {required:?} memory for a resource")))?;
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(wanted.size).memory_type_index(index as u32);
        if addressed {
            info = info.push_next(&mut flags);
        }
        // SAFETY: the type exists on this device.
        self.own(unsafe { self.device.raw.allocate_memory(&info, None) }, ash::Device::free_memory)
    }

    /// A buffer of `size` bytes that begins with `data`; the rest is zeros.
    pub fn buffer(&mut self, data: &[u8], size: usize, usage: vk::BufferUsageFlags) -> Result<HostBuffer, Problem> {
        use vk::MemoryPropertyFlags as Memory;
        let device = &self.device.raw;
        let info = vk::BufferCreateInfo::default().size(size.max(4) as u64).usage(usage);
        let addressed = usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        // SAFETY: the memory is large enough, bound once, and mapped until it is freed.
        unsafe {
            let raw = self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let kinds = [Memory::HOST_CACHED, Memory::HOST_VISIBLE | Memory::HOST_COHERENT];
            let memory = self.allocate(device.get_buffer_memory_requirements(raw), kinds, addressed)?;
            device.bind_buffer_memory(raw, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            mapped.write_bytes(0, size);
            let mut buffer = HostBuffer { raw, size, mapped };
            buffer.bytes()[..data.len()].copy_from_slice(data);
            Ok(buffer)
        }
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        if !self.device.is_broken() {
            self.destructors.drain(..).rev().for_each(|destructor| destructor(&self.device.raw));
        }
    }
}
