//! Buffers, images, samplers and acceleration structures.

use ash::vk;

use super::{Format, Rect, StructureId};

/// The most bytes that one buffer or image may hold.
pub const MAX_RESOURCE_BYTES: usize = 1 << 29;

/// The most bytes that all the resources of a test may hold.
pub const MAX_TEST_BYTES: usize = 1 << 31;

/// Bytes that a test binds as a buffer, and also as an image when they have a shape.
#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    /// The first contents. An image that is given too few bytes is filled up with zeros.
    pub data: Vec<u8>,
    /// The format of its texels, for an image or a texel buffer.
    pub format: Option<Format>,
    pub image: Option<Image>,
}

impl Resource {
    /// A buffer that holds `data`.
    pub fn buffer<T: bytemuck::NoUninit>(name: impl Into<String>, data: &[T]) -> Resource {
        Resource { name: name.into(), data: bytemuck::cast_slice(data).to_vec(), format: None, image: None }
    }

    /// A buffer that is read as texels of `format`.
    pub fn texel_buffer(name: impl Into<String>, format: Format, data: Vec<u8>) -> Resource {
        Resource { name: name.into(), data, format: Some(format), image: None }
    }

    /// An image. `data` holds each mip level in turn, tightly packed by x, y, z and layer. For a format with both
    /// depth and stencil, all the stencil bytes follow all the depths.
    pub fn image(name: impl Into<String>, format: Format, image: Image, data: Vec<u8>) -> Resource {
        Resource { name: name.into(), data, format: Some(format), image: Some(image) }
    }

    /// The format and shape, for an image.
    pub fn as_image(&self) -> Option<(Format, Image)> {
        self.format.zip(self.image)
    }

    /// The number of bytes, saturating at `usize::MAX`.
    pub fn size(&self) -> usize {
        self.texel_bytes().max(self.data.len())
    }

    /// The bytes of all its texels, or 0 if it is no image.
    pub fn texel_bytes(&self) -> usize {
        self.as_image().map_or(0, |(format, image)| {
            let stencil = usize::from(format.has_depth() && format.has_stencil());
            image.blocks_before(format, image.mip_levels).saturating_mul(format.texel_size() + stencil)
        })
    }

    /// The bytes that it takes on a device, where each sample has its own.
    pub fn device_size(&self) -> usize {
        self.size().saturating_mul(self.image.map_or(1, |image| image.samples.clamp(1, 64) as usize))
    }
}

/// The shape of an image.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Image {
    /// How shaders see it.
    pub view: vk::ImageViewType,
    pub size: [u32; 3],
    /// Six for each cube.
    pub layers: u32,
    pub mip_levels: u32,
    pub samples: u32,
    /// For a sparse image, the only texels that have memory.
    pub resident: Option<Rect>,
}

impl Image {
    /// An image with one layer (or one cube), one mip level and one sample.
    pub fn new(view: vk::ImageViewType, size: [u32; 3]) -> Image {
        let cube = matches!(view, vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY);
        Image { view, size, layers: if cube { 6 } else { 1 }, mip_levels: 1, samples: 1, resident: None }
    }

    /// A plain two-dimensional image.
    pub fn flat(width: u32, height: u32) -> Image {
        Image::new(vk::ImageViewType::TYPE_2D, [width, height, 1])
    }

    pub fn with_layers(self, layers: u32) -> Image {
        Image { layers, ..self }
    }

    pub fn with_mip_levels(self, mip_levels: u32) -> Image {
        Image { mip_levels, ..self }
    }

    pub fn level_size(self, level: u32) -> [u32; 3] {
        self.size.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// The number of texels in the mip levels below `level`, saturating at `usize::MAX`.
    pub fn texels_before(self, level: u32) -> usize {
        self.count_before([1, 1], level)
    }

    /// As [`Image::texels_before`], except that a compressed format counts its blocks.
    pub fn blocks_before(self, format: Format, level: u32) -> usize {
        self.count_before(format.block_size(), level)
    }

    fn count_before(self, [across, down]: [u32; 2], level: u32) -> usize {
        let blocks = |level| {
            let [width, height, depth] = self.level_size(level);
            let sides = [width.div_ceil(across), height.div_ceil(down), depth];
            sides.iter().fold(self.layers as usize, |count, &side| count.saturating_mul(side as usize))
        };
        (0..level.min(u32::BITS)).map(blocks).fold(0, usize::saturating_add)
    }
}

/// How an image is sampled. The default is the nearest texel of the nearest mip level, repeating.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Sampler {
    pub mag_filter: vk::Filter,
    pub min_filter: vk::Filter,
    pub mipmap_mode: vk::SamplerMipmapMode,
    pub address_modes: [vk::SamplerAddressMode; 3],
    pub border_color: vk::BorderColor,
    pub min_lod: f32,
    pub max_lod: f32,
    pub lod_bias: f32,
    pub compare: Option<vk::CompareOp>,
    pub unnormalized: bool,
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            mag_filter: vk::Filter::NEAREST,
            min_filter: vk::Filter::NEAREST,
            mipmap_mode: vk::SamplerMipmapMode::NEAREST,
            address_modes: [vk::SamplerAddressMode::REPEAT; 3],
            border_color: vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
            min_lod: 0.0,
            max_lod: vk::LOD_CLAMP_NONE,
            lod_bias: 0.0,
            compare: None,
            unnormalized: false,
        }
    }
}

/// What rays are traced against.
#[derive(Clone, Debug)]
pub enum AccelerationStructure {
    Bottom(Vec<Geometry>),
    Top(Vec<Instance>),
}

/// Triangles (three points each) or axis-aligned boxes (two corners each).
#[derive(Clone, Debug)]
pub struct Geometry {
    pub kind: vk::GeometryTypeKHR,
    pub points: Vec<[f32; 3]>,
    pub flags: vk::GeometryFlagsKHR,
}

/// A placement of an earlier bottom-level structure.
#[derive(Clone, Debug)]
pub struct Instance {
    pub structure: StructureId,
    /// Three rows of four.
    pub transform: [f32; 12],
    pub index: u32,
    pub mask: u8,
    pub table_offset: u32,
    pub flags: vk::GeometryInstanceFlagsKHR,
}

impl Instance {
    /// A placement that moves nothing, and that every ray sees.
    pub fn new(structure: StructureId) -> Instance {
        let transform = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.];
        Instance { structure, transform, index: 0, mask: 255, table_offset: 0, flags: Default::default() }
    }
}
