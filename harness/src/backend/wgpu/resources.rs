//! Each resource has its bytes on the host, and a buffer or a texture on the device as its uses ask.

use std::time::Duration;

use ash::vk::{self, DescriptorType as Kind};
use wgpu::hal::{self, CommandEncoder, api::Vulkan};
use wgpu::{BufferUsages, TextureAspect, TextureUsages};

use super::{Gpu, convert, lacks};
use crate::Problem;
use crate::backend::{Copies, Place};
use crate::test::usage::Use;
use crate::test::{Format, Image, Resource, Sampler};

pub struct Mirrored {
    pub bytes: Vec<u8>,
    pub buffer: wgpu::Buffer,
    texture: Option<Texture>,
    copies: Copies,
}

pub struct Texture {
    pub raw: wgpu::Texture,
    pub format: Format,
    pub shape: Image,
}

/// One mip level of one aspect, and where its bytes are in the resource.
struct Plane<'a> {
    source: wgpu::TexelCopyTextureInfo<'a>,
    size: wgpu::Extent3d,
    offset: usize,
    row: usize,
}

impl Plane<'_> {
    /// The bytes of a row in a copy to a buffer.
    fn padded_row(&self) -> usize {
        self.row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
    }

    fn padded_size(&self) -> usize {
        self.padded_row() * self.size.height as usize * self.size.depth_or_array_layers as usize
    }

    fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
        let target = wgpu::TexelCopyBufferInfo { buffer, layout: self.layout(self.padded_row()) };
        encoder.copy_texture_to_buffer(self.source, target, self.size);
    }

    fn layout(&self, row: usize) -> wgpu::TexelCopyBufferLayout {
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row as u32),
            rows_per_image: Some(self.size.height),
        }
    }
}

fn buffer(gpu: &Gpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size.max(1).next_multiple_of(4) as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// The bytes that `copy` puts into a new buffer.
fn download(
    gpu: &Gpu,
    size: usize,
    timeout: Duration,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<u8>, Problem> {
    let staging = buffer(gpu, size, BufferUsages::MAP_READ);
    gpu.submit(|encoder| copy(encoder, &staging))?;
    // A failure shows when the range is asked for.
    staging.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait(timeout)?;
    let mapped =
        staging.get_mapped_range(..).map_err(|error| Problem::Crash(format!("a buffer cannot be read: {error}")))?;
    Ok(mapped[..size].to_vec())
}

impl Mirrored {
    pub fn new(gpu: &Gpu, resource: &Resource, uses: &[Use]) -> Result<Mirrored, Problem> {
        let mut bytes = resource.data.clone();
        bytes.resize(resource.size(), 0);
        let texture = resource.as_image().filter(|_| uses.iter().any(|usage| usage.is_image()));
        let texture = texture.map(|(format, shape)| Texture::new(gpu, format, shape, uses)).transpose()?;
        let bound = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::INDEX;
        let size = if uses.iter().all(|usage| usage.is_image()) { 0 } else { bytes.len() };
        let mut copies = Copies::new();
        if bytes.iter().all(|&byte| byte == 0) {
            // wgpu's new textures hold zeros, so this transfer is not needed.
            copies.access(Place::Image, false);
        }
        Ok(Mirrored { bytes, buffer: buffer(gpu, size, bound | BufferUsages::COPY_SRC), texture, copies })
    }

    pub fn texture(&self) -> Result<&Texture, Problem> {
        self.texture.as_ref().ok_or_else(|| Problem::fail("a buffer is used as an image"))
    }

    /// Brings the copy at `place` up to date before an access.
    pub fn prepare(&mut self, gpu: &Gpu, place: Place, writes: bool, timeout: Duration) -> Result<(), Problem> {
        for transfer in self.copies.access(place, writes) {
            match transfer {
                (Place::Image, _) => self.bytes = self.texture()?.read(gpu, timeout)?,
                (Place::Buffer, _) => {
                    self.bytes = download(gpu, self.bytes.len(), timeout, |encoder, to| {
                        encoder.copy_buffer_to_buffer(&self.buffer, 0, to, 0, None)
                    })?
                }
                (_, Place::Image) => self.texture()?.write(gpu, &self.bytes)?,
                _ => {
                    let padding = vec![0; self.buffer.size() as usize - self.bytes.len()];
                    gpu.queue.write_buffer(&self.buffer, 0, &[&self.bytes[..], &padding].concat());
                }
            }
        }
        Ok(())
    }
}

impl Texture {
    fn new(gpu: &Gpu, format: Format, shape: Image, uses: &[Use]) -> Result<Texture, Problem> {
        let usage = |usage: &Use| match *usage {
            Use::Attachment => TextureUsages::RENDER_ATTACHMENT,
            Use::Descriptor(Kind::STORAGE_IMAGE) => TextureUsages::STORAGE_BINDING,
            _ if usage.is_image() => TextureUsages::TEXTURE_BINDING,
            _ => TextureUsages::empty(),
        };
        let base = if shape.samples > 1 {
            TextureUsages::RENDER_ATTACHMENT
        } else {
            TextureUsages::COPY_SRC | TextureUsages::COPY_DST
        };
        let raw = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(shape, 0),
            mip_level_count: shape.mip_levels,
            sample_count: shape.samples,
            dimension: convert::view_dimension(shape.view)?.compatible_texture_dimension(),
            format: convert::texture_format(format.raw())?,
            usage: uses.iter().map(usage).fold(base, |all, usage| all | usage),
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Ok(Texture { raw, format, shape })
    }

    fn planes(&self) -> impl Iterator<Item = Plane<'_>> {
        let first = (
            if self.format.has_depth() { TextureAspect::DepthOnly } else { TextureAspect::All },
            self.format.texel_size(),
            0,
        );
        let stencil = (TextureAspect::StencilOnly, 1, self.shape.texels_before(self.shape.mip_levels) * first.1);
        [first].into_iter().chain(self.format.has_stencil().then_some(stencil)).flat_map(
            move |(aspect, texel, start)| {
                (0..self.shape.mip_levels).map(move |mip_level| Plane {
                    source: wgpu::TexelCopyTextureInfo { mip_level, aspect, ..self.raw.as_image_copy() },
                    size: extent(self.shape, mip_level),
                    offset: start + self.shape.texels_before(mip_level) * texel,
                    row: self.shape.level_size(mip_level)[0] as usize * texel,
                })
            },
        )
    }

    fn write(&self, gpu: &Gpu, bytes: &[u8]) -> Result<(), Problem> {
        if self.shape.samples > 1 {
            return Err(lacks("copies into multisampled images"));
        }
        let is_float_depth = self.format.has_depth() && self.format.texel_size() == 4;
        let (depths, others): (Vec<_>, Vec<_>) =
            self.planes().partition(|plane| is_float_depth && plane.source.aspect == TextureAspect::DepthOnly);
        if is_float_depth {
            self.write_depths(gpu, bytes, &depths)?;
        }
        for plane in others {
            gpu.queue.write_texture(plane.source, &bytes[plane.offset..], plane.layout(plane.row), plane.size);
        }
        Ok(())
    }

    /// WebGPU forbids copies into 32-bit depths, so wgpu-hal records them.
    fn write_depths(&self, gpu: &Gpu, bytes: &[u8], planes: &[Plane]) -> Result<(), Problem> {
        let bytes = &bytes[..self.shape.texels_before(self.shape.mip_levels) * self.format.texel_size()];
        let staging = buffer(gpu, bytes.len(), BufferUsages::COPY_SRC);
        gpu.queue.write_buffer(&staging, 0, bytes);
        let before = gpu.record(|encoder| {
            // wgpu clears a texture at its first use. Reading it makes that happen now, and not after the copy.
            planes
                .iter()
                .for_each(|plane| plane.copy_to(encoder, &buffer(gpu, plane.padded_size(), BufferUsages::empty())));
            let source = wgpu::BufferTransition { buffer: &staging, state: wgpu::BufferUses::COPY_SRC };
            let target =
                wgpu::TextureTransition { texture: &self.raw, selector: None, state: wgpu::TextureUses::COPY_DST };
            encoder.transition_resources([source].into_iter(), [target].into_iter());
        });
        let regions = planes.iter().flat_map(|plane| {
            let wgpu::Extent3d { width, height, depth_or_array_layers } = plane.size;
            (0..depth_or_array_layers).map(move |array_layer| hal::BufferTextureCopy {
                buffer_layout: wgpu::TexelCopyBufferLayout {
                    offset: (plane.offset + plane.row * height as usize * array_layer as usize) as u64,
                    ..plane.layout(plane.row)
                },
                texture_base: hal::TextureCopyBase {
                    mip_level: plane.source.mip_level,
                    array_layer,
                    origin: wgpu::Origin3d::ZERO,
                    aspect: hal::FormatAspects::DEPTH,
                },
                size: hal::CopyExtent { width, height, depth: 1 },
            })
        });
        // SAFETY: the commands before put both in the states for a copy, and keep them alive through the submission.
        let copy = gpu.record(|encoder| unsafe {
            // wgpu lends only one resource at a time. The second handle to the buffer destroys nothing.
            let from = staging.as_hal::<Vulkan>().map(|lent| hal::vulkan::Buffer::from_raw(lent.raw_handle()));
            encoder.as_hal_mut::<Vulkan, _, _>(|encoder| {
                if let (Some(encoder), Some(from), Some(to)) = (encoder, from, self.raw.as_hal::<Vulkan>()) {
                    encoder.copy_buffer_to_texture(&from, &to, regions);
                }
            })
        });
        gpu.queue.submit([before, copy]);
        gpu.refusal(Problem::fail)
    }

    fn read(&self, gpu: &Gpu, timeout: Duration) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        for plane in self.planes() {
            let rows = download(gpu, plane.padded_size(), timeout, |encoder, buffer| plane.copy_to(encoder, buffer))?;
            rows.chunks(plane.padded_row()).for_each(|row| bytes.extend(&row[..plane.row]));
        }
        Ok(bytes)
    }

    /// A view from `level` on, for one use.
    pub fn view(&self, level: u32, usage: Use) -> Result<wgpu::TextureView, Problem> {
        if usage == Use::Attachment && self.shape.view != vk::ImageViewType::TYPE_2D {
            return Err(lacks("rendering to layers"));
        }
        let depth_only = usage != Use::Attachment && self.format.has_depth();
        Ok(self.raw.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(convert::view_dimension(self.shape.view)?),
            aspect: if depth_only { TextureAspect::DepthOnly } else { TextureAspect::All },
            base_mip_level: level,
            mip_level_count: usage.writes().then_some(1),
            ..Default::default()
        }))
    }
}

fn extent(shape: Image, level: u32) -> wgpu::Extent3d {
    let [width, height, depth] = shape.level_size(level);
    wgpu::Extent3d { width, height, depth_or_array_layers: depth * shape.layers }
}

pub fn sampler(gpu: &Gpu, sampler: &Sampler) -> Result<wgpu::Sampler, Problem> {
    if sampler.unnormalized || sampler.lod_bias != 0.0 {
        return Err(lacks("samplers with unnormalized coordinates or a bias"));
    }
    let [u, v, w] = sampler.address_modes.map(convert::address_mode);
    let has_border = sampler.address_modes.contains(&vk::SamplerAddressMode::CLAMP_TO_BORDER);
    Ok(gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: u?,
        address_mode_v: v?,
        address_mode_w: w?,
        mag_filter: convert::filter(sampler.mag_filter)?,
        min_filter: convert::filter(sampler.min_filter)?,
        mipmap_filter: convert::mipmap_filter(sampler.mipmap_mode)?,
        lod_min_clamp: sampler.min_lod,
        lod_max_clamp: sampler.max_lod,
        compare: sampler.compare.map(convert::compare).transpose()?,
        border_color: has_border.then(|| convert::border_color(sampler.border_color)).transpose()?,
        ..Default::default()
    }))
}
