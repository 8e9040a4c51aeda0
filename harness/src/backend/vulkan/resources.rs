//! Images and samplers. Images stay in the general layout.

use ash::vk;

use super::device::Device;
use super::objects::Objects;
use crate::Problem;
use crate::test::usage::Use;
use crate::test::{ClearValue, Format, Image, Numeric, Sampler};

pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub struct DeviceImage {
    pub raw: vk::Image,
    pub format: Format,
    pub shape: Image,
}

fn image_usage(usage: Use, format: Format) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Flags;
    match usage {
        Use::Attachment if format.is_color() => Flags::COLOR_ATTACHMENT,
        Use::Attachment => Flags::DEPTH_STENCIL_ATTACHMENT,
        Use::Descriptor(vk::DescriptorType::INPUT_ATTACHMENT) => Flags::INPUT_ATTACHMENT,
        Use::Descriptor(vk::DescriptorType::STORAGE_IMAGE) => Flags::STORAGE,
        _ if usage.is_image() => Flags::SAMPLED,
        _ => Flags::empty(),
    }
}

impl DeviceImage {
    /// The command buffer must be recording.
    pub fn new(objects: &mut Objects, format: Format, shape: Image, uses: &[Use]) -> Result<DeviceImage, Problem> {
        let (device, transfer) =
            (objects.device, vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let usage = uses.iter().fold(transfer, |all, &usage| all | image_usage(usage, format));
        let (kind, flags) = match shape.view {
            vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_1D_ARRAY => {
                (vk::ImageType::TYPE_1D, Default::default())
            }
            vk::ImageViewType::TYPE_2D | vk::ImageViewType::TYPE_2D_ARRAY => {
                (vk::ImageType::TYPE_2D, Default::default())
            }
            vk::ImageViewType::TYPE_3D => (vk::ImageType::TYPE_3D, Default::default()),
            _ => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
        };
        let sparse = vk::ImageCreateFlags::SPARSE_BINDING | vk::ImageCreateFlags::SPARSE_RESIDENCY;
        let info = vk::ImageCreateInfo::default()
            .flags(if shape.resident.is_some() { sparse } else { flags })
            .image_type(kind)
            .format(format.raw())
            .extent(extent(shape.size))
            .mip_levels(shape.mip_levels)
            .array_layers(shape.layers)
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(usage);
        check_support(device, format, &info)?;
        // SAFETY: the device supports this image.
        let raw = objects.own(unsafe { device.raw.create_image(&info, None) }, ash::Device::destroy_image)?;
        match shape.resident {
            Some(resident) => super::sparse::bind(objects, raw, shape, resident)?,
            // SAFETY: the memory is large enough, and bound once.
            None => unsafe {
                let (memory, offset) = objects.image_memory(device.raw.get_image_memory_requirements(raw))?;
                device.raw.bind_image_memory(raw, memory, offset)?;
            },
        }
        let image = DeviceImage { raw, format, shape };
        image.initialize(device);
        Ok(image)
    }

    fn initialize(&self, device: &Device) {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.raw)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .subresource_range(self.range(0, self.shape.mip_levels));
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the command buffer is recording.
        unsafe { device.raw.cmd_pipeline_barrier(device.commands, all, all, Default::default(), &[], &[], &[barrier]) };
        if self.shape.samples > 1 {
            let zero =
                if self.format.is_color() { ClearValue::Color([0.0; 4]) } else { ClearValue::DepthStencil(0.0, 0) };
            self.clear(device, 0, zero);
        }
    }

    fn aspects(&self) -> impl Iterator<Item = vk::ImageAspectFlags> + use<> {
        let aspects = [
            (self.format.is_color(), vk::ImageAspectFlags::COLOR),
            (self.format.has_depth(), vk::ImageAspectFlags::DEPTH),
            (self.format.has_stencil(), vk::ImageAspectFlags::STENCIL),
        ];
        aspects.into_iter().filter(|row| row.0).map(|row| row.1)
    }

    fn range(&self, first_level: u32, levels: u32) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspects().fold(Default::default(), |all, aspect| all | aspect))
            .base_mip_level(first_level)
            .level_count(levels)
            .layer_count(self.shape.layers)
    }

    /// Each mip level of each aspect, at its offset in the bytes of the resource, with its size there.
    pub fn planes(&self) -> Vec<(vk::BufferImageCopy, u64)> {
        let (mut regions, mut start) = (Vec::new(), 0);
        for aspect in self.aspects() {
            let texel = if aspect == vk::ImageAspectFlags::STENCIL { 1 } else { self.format.texel_size() };
            regions.extend((0..self.shape.mip_levels).map(|level| {
                let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect).mip_level(level);
                let [begin, end] = [level, level + 1]
                    .map(|level| (start + self.shape.blocks_before(self.format, level) * texel) as u64);
                let region = vk::BufferImageCopy::default()
                    .buffer_offset(begin)
                    .image_subresource(layers.layer_count(self.shape.layers))
                    .image_extent(extent(self.shape.level_size(level)));
                (region, end - begin)
            }));
            start += self.shape.texels_before(self.shape.mip_levels) * texel;
        }
        regions
    }

    pub fn clear(&self, device: &Device, level: u32, value: ClearValue) {
        let (commands, range) = (device.commands, [self.range(level, 1)]);
        // SAFETY: the command buffer is recording, and the level exists.
        unsafe {
            match value {
                ClearValue::Color(color) => {
                    let color = match self.format.numeric() {
                        Numeric::Uint => vk::ClearColorValue { uint32: color.map(|value| value as u32) },
                        Numeric::Sint => vk::ClearColorValue { int32: color.map(|value| value as i32) },
                        _ => vk::ClearColorValue { float32: color.map(|value| value as f32) },
                    };
                    device.raw.cmd_clear_color_image(commands, self.raw, LAYOUT, &color, &range);
                }
                ClearValue::DepthStencil(depth, stencil) => {
                    let bounded = !device.enabled.contains("VK_EXT_depth_range_unrestricted");
                    let depth = if bounded { depth.clamp(0.0, 1.0) } else { depth };
                    let value = vk::ClearDepthStencilValue { depth, stencil };
                    device.raw.cmd_clear_depth_stencil_image(commands, self.raw, LAYOUT, &value, &range);
                }
            }
        }
    }

    /// A view from `level` on, for one use.
    pub fn view_info(&self, level: u32, usage: Use) -> vk::ImageViewCreateInfo<'static> {
        let one_level = usage.writes() || usage.is_in_framebuffer();
        let mut range = self.range(level, if one_level { 1 } else { self.shape.mip_levels - level });
        let mut kind = self.shape.view;
        if usage != Use::Attachment {
            range.aspect_mask = self.aspects().next().unwrap_or_default();
        } else if self.shape.layers > 1 {
            kind = vk::ImageViewType::TYPE_2D_ARRAY;
        }
        vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(kind)
            .format(self.format.raw())
            .subresource_range(range)
    }

    pub fn view(&self, objects: &mut Objects, level: u32, usage: Use) -> Result<vk::ImageView, Problem> {
        let info = self.view_info(level, usage);
        // SAFETY: the range lies inside the image.
        objects.own(unsafe { objects.device.raw.create_image_view(&info, None) }, ash::Device::destroy_image_view)
    }
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

fn check_support(device: &Device, format: Format, info: &vk::ImageCreateInfo) -> Result<(), Problem> {
    let vk::ImageCreateInfo { image_type, tiling, usage, flags, extent, samples, .. } = *info;
    let instance = &device.instance.raw;
    // SAFETY: the device belongs to the instance.
    let most = unsafe {
        instance.get_physical_device_image_format_properties(
            device.physical,
            info.format,
            image_type,
            tiling,
            usage,
            flags,
        )
    };
    let lack = match most {
        Err(_) => format!("{image_type:?} images for {usage:?}"),
        Ok(most) if !most.sample_counts.contains(samples) => format!("images with {} samples", samples.as_raw()),
        Ok(most) if info.array_layers > most.max_array_layers => format!("images with {} layers", info.array_layers),
        Ok(most) if info.mip_levels > most.max_mip_levels => format!("images with {} mip levels", info.mip_levels),
        Ok(vk::ImageFormatProperties { max_extent: most, .. })
            if extent.width > most.width || extent.height > most.height || extent.depth > most.depth =>
        {
            format!("images of {}x{}x{} texels", extent.width, extent.height, extent.depth)
        }
        Ok(_) => return Ok(()),
    };
    Err(Problem::skip(format!("the device lacks {lack} in the format {format}")))
}

pub fn sampler_info(sampler: &Sampler) -> vk::SamplerCreateInfo<'static> {
    let [u, v, w] = sampler.address_modes;
    vk::SamplerCreateInfo::default()
        .mag_filter(sampler.mag_filter)
        .min_filter(sampler.min_filter)
        .mipmap_mode(sampler.mipmap_mode)
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .border_color(sampler.border_color)
        .min_lod(sampler.min_lod)
        .max_lod(sampler.max_lod)
        .mip_lod_bias(sampler.lod_bias)
        .compare_enable(sampler.compare.is_some())
        .compare_op(sampler.compare.unwrap_or_default())
        .unnormalized_coordinates(sampler.unnormalized)
}

pub fn sampler(objects: &mut Objects, sampler: &Sampler) -> Result<vk::Sampler, Problem> {
    let info = sampler_info(sampler);
    // SAFETY: `info` points to nothing.
    objects.own(unsafe { objects.device.raw.create_sampler(&info, None) }, ash::Device::destroy_sampler)
}
