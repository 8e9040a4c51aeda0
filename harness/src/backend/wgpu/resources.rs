//! Each resource has its bytes on the host, and a buffer or a texture on the device as its uses ask.

use std::time::Duration;

use ash::vk::{self, DescriptorType as Kind};
use wgpu::{BufferUsages, TextureAspect, TextureUsages};

use super::{Wgpu, convert, lacks};
use crate::Problem;
use crate::test::usage::Use;
use crate::test::{Format, Image, Resource, Sampler};

/// Where a copy of a resource is.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Host,
    Buffer,
    Texture,
}

pub struct Mirrored {
    pub bytes: Vec<u8>,
    pub buffer: wgpu::Buffer,
    texture: Option<Texture>,
    /// The places whose copies are up to date. Never empty.
    current: Vec<Place>,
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
    fn rows(&self) -> usize {
        self.size.height as usize * self.size.depth_or_array_layers as usize
    }

    fn layout(&self, row: usize) -> wgpu::TexelCopyBufferLayout {
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row as u32),
            rows_per_image: Some(self.size.height),
        }
    }
}

fn buffer(gpu: &Wgpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size.max(1).next_multiple_of(4) as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// The bytes that `copy` puts into a new buffer.
fn download(
    gpu: &Wgpu,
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
    pub fn new(gpu: &Wgpu, resource: &Resource, uses: &[Use]) -> Result<Mirrored, Problem> {
        let mut bytes = resource.data.clone();
        bytes.resize(resource.size(), 0);
        let texture = resource.as_image().filter(|_| uses.iter().any(|usage| usage.is_image()));
        let texture = texture.map(|(format, shape)| Texture::new(gpu, format, shape, uses)).transpose()?;
        let bound = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::INDEX;
        let size = if uses.iter().all(|usage| usage.is_image()) { 0 } else { bytes.len() };
        // wgpu's new textures hold zeros.
        let current =
            if bytes.iter().all(|&byte| byte == 0) { vec![Place::Host, Place::Texture] } else { vec![Place::Host] };
        Ok(Mirrored { bytes, buffer: buffer(gpu, size, bound | BufferUsages::COPY_SRC), texture, current })
    }

    pub fn texture(&self) -> Result<&Texture, Problem> {
        self.texture.as_ref().ok_or_else(|| Problem::fail("a buffer is used as an image"))
    }

    /// Brings the copy at `place` up to date before an access.
    pub fn prepare(&mut self, gpu: &Wgpu, place: Place, writes: bool, timeout: Duration) -> Result<(), Problem> {
        if !self.current.contains(&place) {
            if !self.current.contains(&Place::Host) {
                self.bytes = match self.current[0] {
                    Place::Texture => self.texture()?.read(gpu, timeout)?,
                    _ => download(gpu, self.bytes.len(), timeout, |encoder, to| {
                        encoder.copy_buffer_to_buffer(&self.buffer, 0, to, 0, None)
                    })?,
                };
                self.current.push(Place::Host);
            }
            match place {
                Place::Host => {}
                Place::Buffer => {
                    let padding = vec![0; self.buffer.size() as usize - self.bytes.len()];
                    gpu.queue.write_buffer(&self.buffer, 0, &[&self.bytes[..], &padding].concat());
                }
                Place::Texture => self.texture()?.write(gpu, &self.bytes)?,
            }
            self.current.push(place);
        }
        if writes {
            self.current = vec![place];
        }
        Ok(())
    }
}

impl Texture {
    fn new(gpu: &Wgpu, format: Format, shape: Image, uses: &[Use]) -> Result<Texture, Problem> {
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

    fn write(&self, gpu: &Wgpu, bytes: &[u8]) -> Result<(), Problem> {
        if self.shape.samples > 1 || (self.format.has_depth() && self.format.raw() != vk::Format::D16_UNORM) {
            return Err(lacks(format_args!("copies into this image of the format {}", self.format)));
        }
        self.planes().for_each(|plane| {
            gpu.queue.write_texture(plane.source, &bytes[plane.offset..], plane.layout(plane.row), plane.size)
        });
        Ok(())
    }

    fn read(&self, gpu: &Wgpu, timeout: Duration) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        for plane in self.planes() {
            let padded = plane.row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
            let rows = download(gpu, padded * plane.rows(), timeout, |encoder, buffer| {
                encoder.copy_texture_to_buffer(
                    plane.source,
                    wgpu::TexelCopyBufferInfo { buffer, layout: plane.layout(padded) },
                    plane.size,
                );
            })?;
            rows.chunks(padded).for_each(|row| bytes.extend(&row[..plane.row]));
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

pub fn sampler(gpu: &Wgpu, sampler: &Sampler) -> Result<wgpu::Sampler, Problem> {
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
