//! Descriptor heaps. `VK_EXT_descriptor_heap` is newer than the bindings, so its structures are declared here.

use std::ffi::{CStr, c_void};
use std::ptr::{from_mut, from_ref, null};

use ash::vk::{self, DescriptorType as Kind};

use super::execution::Run;
use super::resources::{LAYOUT, sampler_info};
use crate::Problem;
use crate::test::usage::Use;
use crate::test::{Binding, Descriptor};

pub const PIPELINE_FLAG: vk::PipelineCreateFlags2KHR = vk::PipelineCreateFlags2KHR::from_raw(1 << 36);
const USAGE: vk::BufferUsageFlags = vk::BufferUsageFlags::from_raw(1 << 28);

/// The extension's structure types, from its first.
#[derive(Clone, Copy)]
enum Tag {
    TexelBuffer = 0,
    Image = 1,
    Resource = 2,
    BindHeap = 3,
    PushData = 4,
    Properties = 8,
}

/// A structure of the extension. Each body is a C structure, or a single member.
#[repr(C)]
struct Tagged<T>(vk::StructureType, *const c_void, T);

fn tagged<T>(tag: Tag, body: T) -> Tagged<T> {
    Tagged(vk::StructureType::from_raw(1_000_135_000 + tag as i32), null(), body)
}

#[repr(C)]
struct Pair<A, B>(A, B);

/// An address and a size.
type HostRange = Pair<*mut u8, usize>;
type DeviceRange = [u64; 2];

/// The whole heap, and the offset and size of the part that is reserved for the driver.
type Heap = [DeviceRange; 2];

/// Pairs are for the sampler heap and the resource heap, and triples for samplers, images and buffers.
#[repr(C)]
#[derive(Default)]
struct Properties {
    heap_alignments: [u64; 2],
    max_heap_sizes: [u64; 2],
    reserved_for_samplers: u64,
    _reserved_with_embedded_samplers: u64,
    reserved_for_resources: u64,
    descriptor_sizes: [u64; 3],
    descriptor_alignments: [u64; 3],
    _max_push_data_size: u64,
    _capture_size: usize,
    _counts_and_flags: [u32; 4],
}

type Write = unsafe extern "system" fn(vk::Device, u32, *const c_void, *const HostRange) -> vk::Result;
type Record = unsafe extern "system" fn(vk::CommandBuffer, *const c_void);

/// The sampler heap and the resource heap of a pipeline, with the commands that use them.
pub struct Heaps {
    heaps: [(Heap, Record); 2],
    push_data: Record,
}

impl Heaps {
    /// Binds both, and pushes `constants`.
    ///
    /// # Safety
    /// The command buffer is recording, on the device of the heaps.
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, constants: &[u8]) {
        let data = tagged(Tag::PushData, Pair(0u32, Pair(constants.as_ptr(), constants.len())));
        // SAFETY: each command gets its own structure, which outlives the call.
        unsafe {
            for (heap, bind) in self.heaps {
                bind(commands, from_ref(&tagged(Tag::BindHeap, heap)).cast());
            }
            if !constants.is_empty() {
                (self.push_data)(commands, from_ref(&data).cast());
            }
        }
    }
}

impl Run<'_> {
    /// # Safety
    /// `T` is the type of the command.
    unsafe fn command<T>(&self, name: &CStr) -> Result<T, Problem> {
        // SAFETY: the device is live, and the caller vouches for the type.
        unsafe {
            let found = self.device.instance.raw.get_device_proc_addr(self.device.raw.handle(), name.as_ptr());
            let function = found.ok_or_else(|| Problem::fail(format!("the driver lacks the command {name:?}")))?;
            Ok(std::mem::transmute_copy(&function))
        }
    }

    fn heap_properties(&self) -> Properties {
        let mut properties = tagged(Tag::Properties, Properties::default());
        let mut all = vk::PhysicalDeviceProperties2 { p_next: from_mut(&mut properties).cast(), ..Default::default() };
        // SAFETY: the device has the extension.
        unsafe { self.device.instance.raw.get_physical_device_properties2(self.device.physical, &mut all) };
        properties.2
    }

    pub(super) fn heaps(&mut self, bindings: &[Binding]) -> Result<Heaps, Problem> {
        let properties = self.heap_properties();
        let (mut contents, mut taken) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        for &Binding { binding: first, kind, ref descriptors, .. } in bindings {
            let texels = matches!(kind, Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER);
            let (heap, class) = match kind {
                Kind::SAMPLER => (0, 0),
                _ if texels || Use::Descriptor(kind).is_image() => (1, 1),
                _ => (1, 2),
            };
            let size = properties.descriptor_sizes[class].next_multiple_of(properties.descriptor_alignments[class]);
            for (index, descriptor) in (first as usize..).zip(descriptors) {
                let place = index * size as usize..(index + 1) * size as usize;
                contents[heap].resize(contents[heap].len().max(place.end), 0);
                self.write_to_heap(kind, descriptor, &mut contents[heap][place.clone()])?;
                taken[heap].push(place);
            }
        }
        for places in &mut taken {
            places.sort_by_key(|place| place.start);
            if places.windows(2).any(|pair| pair[0].end > pair[1].start) {
                return Err(Problem::fail("with this device's sizes, two descriptors overlap in a heap"));
            }
        }
        // SAFETY: the three commands take a command buffer and one structure.
        let [samplers, resources, push_data] =
            [c"vkCmdBindSamplerHeapEXT", c"vkCmdBindResourceHeapEXT", c"vkCmdPushDataEXT"]
                .map(|name| unsafe { self.command::<Record>(name) });
        let heaps = [
            (self.heap(0, &contents[0], &properties)?, samplers?),
            (self.heap(1, &contents[1], &properties)?, resources?),
        ];
        Ok(Heaps { heaps, push_data: push_data? })
    }

    /// Makes the sampler heap (0) or the resource heap (1).
    fn heap(&mut self, heap: usize, contents: &[u8], properties: &Properties) -> Result<Heap, Problem> {
        let reserved = [properties.reserved_for_samplers, properties.reserved_for_resources][heap];
        let alignment = properties.descriptor_alignments.into_iter().fold(properties.heap_alignments[heap], u64::max);
        let used = (contents.len().max(1) as u64).next_multiple_of(alignment);
        let (size, most) = (used + reserved, properties.max_heap_sizes[heap]);
        if size > most {
            return Err(Problem::skip(format!(
                "the device's heaps have at most {most} bytes, and the test needs {size}"
            )));
        }
        Ok([[self.aligned_buffer(contents, size as usize, alignment as usize, USAGE)?, size], [used, reserved]])
    }

    fn write_to_heap(&self, kind: Kind, descriptor: &Descriptor, place: &mut [u8]) -> Result<(), Problem> {
        let place: HostRange = Pair(place.as_mut_ptr(), place.len());
        // SAFETY: both commands take a count, as many descriptions, and as many places that are large enough.
        let write = |name, description: *const c_void| unsafe {
            Ok(self.command::<Write>(name)?(self.device.raw.handle(), 1, description, &place).result()?)
        };
        let write_resource = |data: *const c_void| {
            write(c"vkWriteResourceDescriptorsEXT", from_ref(&tagged(Tag::Resource, Pair(kind, data))).cast())
        };
        let (test, usage) = (self.job.test, Use::Descriptor(kind));
        match *descriptor {
            Descriptor { sampler: Some(id), .. } => {
                write(c"vkWriteSamplerDescriptorsEXT", from_ref(&sampler_info(&test[id])).cast())
            }
            Descriptor { structure: Some(id), .. } => {
                write_resource([self.structures[id.0].address, 0].as_ptr().cast())
            }
            Descriptor { resource: Some(id), base_mip_level, .. } if usage.is_image() => {
                let view = self.resources[id.0].image()?.view_info(base_mip_level, usage);
                write_resource(from_ref(&tagged(Tag::Image, Pair(&view, LAYOUT))).cast())
            }
            Descriptor { resource: Some(id), offset, .. } => {
                let range: DeviceRange =
                    [self.address_of(self.resources[id.0].buffer) + offset, test.range_of(descriptor)];
                if matches!(kind, Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER) {
                    return write_resource(range.as_ptr().cast());
                }
                write_resource(from_ref(&tagged(Tag::TexelBuffer, Pair(self.texel_format(id)?, range))).cast())
            }
            _ => Err(Problem::fail("a descriptor points to nothing")),
        }
    }
}
