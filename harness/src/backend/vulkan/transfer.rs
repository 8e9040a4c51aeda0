//! A resource's copies on the host and on the device, and the transfers between them.
//!
//! The host's copy is a mapped buffer. Shaders see only a buffer or an image in the device's own memory.

use ash::vk;

use super::device::Device;
use super::objects::{HostBuffer, Objects};
use super::resources::{DeviceImage, LAYOUT};
use crate::Problem;
use crate::backend::{Copies, Place};
use crate::test::Resource;
use crate::test::usage::Use;

/// Copies of depths and stencils must begin at a multiple of this in their buffer.
const DEPTH_ALIGNMENT: u64 = 4;

pub struct DeviceResource {
    pub host: HostBuffer,
    /// Null unless it is used as a buffer.
    pub buffer: vk::Buffer,
    image: Option<DeviceImage>,
    /// Where the planes of an image pass through, if the host's copy has some at offsets that Vulkan refuses.
    padded: Option<vk::Buffer>,
    copies: Copies,
}

impl DeviceResource {
    /// The command buffer must be recording.
    pub fn new(objects: &mut Objects, resource: &Resource, uses: &[Use]) -> Result<DeviceResource, Problem> {
        let (transfer, size) =
            (vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST, resource.size());
        let host = objects.host_buffer(&resource.data, size, transfer)?;
        let usage = uses.iter().fold(transfer, |all, &usage| all | buffer_usage(usage));
        let buffer = if usage == transfer { vk::Buffer::null() } else { objects.device_buffer(size as u64, usage)? };
        let image = resource.as_image().filter(|_| uses.iter().any(|usage| usage.is_image()));
        let image = image.map(|(format, shape)| DeviceImage::new(objects, format, shape, uses)).transpose()?;
        let planes = image.filter(|image| !image.format.is_color()).map_or(Vec::new(), |image| image.planes());
        let is_misaligned = planes.iter().any(|(region, _)| !region.buffer_offset.is_multiple_of(DEPTH_ALIGNMENT));
        let padded_size = planes.iter().map(|(_, size)| size.next_multiple_of(DEPTH_ALIGNMENT)).sum();
        let padded = is_misaligned.then(|| objects.device_buffer(padded_size, transfer)).transpose()?;
        Ok(DeviceResource { host, buffer, image, padded, copies: Copies::new() })
    }

    /// The image of a resource that some pipeline uses as one.
    pub fn image(&self) -> Result<DeviceImage, Problem> {
        self.image.ok_or_else(|| Problem::fail("a buffer is used as an image"))
    }

    pub fn is_current(&self, place: Place) -> bool {
        self.copies.is_current(place)
    }

    /// Records the transfers, if any, that bring one copy up to date before an access.
    pub fn prepare(&mut self, device: &Device, place: Place, writes: bool) {
        for (from, to) in self.copies.access(place, writes) {
            let to_device = from == Place::Host;
            if [from, to].contains(&Place::Buffer) {
                let size = self.host.size as u64;
                self.copy_buffer(device, self.buffer, to_device, &[vk::BufferCopy { size, ..Default::default() }]);
            } else if let Some(image) = self.image.filter(|image| image.shape.samples == 1) {
                self.copy_image(device, image, to_device);
            }
        }
    }

    /// In `regions`, the source is the host's copy whichever way the bytes go.
    fn copy_buffer(&self, device: &Device, other: vk::Buffer, to_device: bool, regions: &[vk::BufferCopy]) {
        let directed =
            |&it: &vk::BufferCopy| if to_device { it } else { it.src_offset(it.dst_offset).dst_offset(it.src_offset) };
        let regions: Vec<_> = regions.iter().filter(|region| region.size > 0).map(directed).collect();
        let (from, to) = if to_device { (self.host.raw, other) } else { (other, self.host.raw) };
        if !regions.is_empty() {
            device.barrier();
            // SAFETY: the regions lie inside both, by the size of the resource.
            unsafe { device.raw.cmd_copy_buffer(device.commands, from, to, &regions) };
        }
    }

    fn copy_image(&self, device: &Device, image: DeviceImage, to_device: bool) {
        let (mut regions, mut moves, mut end) = (Vec::new(), Vec::new(), 0);
        for (region, size) in image.planes() {
            moves.push(vk::BufferCopy { src_offset: region.buffer_offset, dst_offset: end, size });
            regions.push(if self.padded.is_some() { region.buffer_offset(end) } else { region });
            end += size.next_multiple_of(DEPTH_ALIGNMENT);
        }
        let repack = || self.padded.into_iter().for_each(|padded| self.copy_buffer(device, padded, to_device, &moves));
        let buffer = self.padded.unwrap_or(self.host.raw);
        if to_device {
            repack();
            device.barrier();
            // SAFETY: the regions lie inside both, by the size of the resource.
            unsafe { device.raw.cmd_copy_buffer_to_image(device.commands, buffer, image.raw, LAYOUT, &regions) };
        } else {
            device.barrier();
            // SAFETY: as above.
            unsafe { device.raw.cmd_copy_image_to_buffer(device.commands, image.raw, LAYOUT, buffer, &regions) };
            repack();
        }
    }
}

fn buffer_usage(usage: Use) -> vk::BufferUsageFlags {
    use vk::{BufferUsageFlags as Flags, DescriptorType as Kind};
    match usage {
        Use::Vertices => Flags::VERTEX_BUFFER,
        Use::Indices => Flags::INDEX_BUFFER,
        Use::Feedback => Flags::TRANSFORM_FEEDBACK_BUFFER_EXT,
        Use::Addressed => Flags::SHADER_DEVICE_ADDRESS,
        Use::Descriptor(Kind::UNIFORM_BUFFER | Kind::UNIFORM_BUFFER_DYNAMIC) => Flags::UNIFORM_BUFFER,
        Use::Descriptor(Kind::STORAGE_BUFFER | Kind::STORAGE_BUFFER_DYNAMIC) => Flags::STORAGE_BUFFER,
        Use::Descriptor(Kind::UNIFORM_TEXEL_BUFFER) => Flags::UNIFORM_TEXEL_BUFFER,
        Use::Descriptor(Kind::STORAGE_TEXEL_BUFFER) => Flags::STORAGE_TEXEL_BUFFER,
        Use::Descriptor(_) | Use::Attachment => Flags::empty(),
    }
}
