//! Images: where their texels are, what the bytes mean, and sampling, by Vulkan's chapter "Image Operations".

mod codec;
mod cube;
mod sampling;

use ash::vk::{self, ImageViewType as Shape};
pub use codec::{Codec, Texel};
pub use sampling::{Lookup, MAX_BIAS, Sampling};

use super::diagnosis::Cause;
use crate::test::{Format, Image};

/// Some mip levels of an image, or a texel buffer. The samples of a texel lie side by side.
pub struct View {
    pub codec: Codec,
    /// `None` for a texel buffer.
    shape: Option<Shape>,
    /// How many coordinates select a texel within a layer.
    pub axes: usize,
    /// Six for each cube.
    pub layers: u32,
    pub samples: u32,
    levels: Vec<Level>,
}

struct Level {
    size: [u32; 3],
    /// The offset of its first byte in the resource.
    start: usize,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub texel: [i64; 3],
    pub layer: i64,
    pub level: i64,
    pub sample: i64,
}

impl View {
    /// Of the colours or depths.
    pub fn new(format: Format, image: Image, levels: std::ops::Range<u32>) -> View {
        View::of_plane(Codec::new(format), image, levels, 0)
    }

    /// The stencil bytes follow all the depths.
    pub fn stencil(format: Format, image: Image, level: u32) -> View {
        let depth_size = if format.has_depth() { format.texel_size() } else { 0 };
        let start = image.texels_before(image.mip_levels) * image.samples as usize * depth_size;
        View::of_plane(Codec::new(Format::named("S8_UINT")), image, level..level + 1, start)
    }

    pub fn buffer(format: Format, start: usize, size: usize) -> View {
        let codec = Codec::new(format);
        let levels = vec![Level { size: [(size / codec.size) as u32, 1, 1], start }];
        View { codec, shape: None, axes: 1, layers: 1, samples: 1, levels }
    }

    fn of_plane(codec: Codec, image: Image, levels: std::ops::Range<u32>, start: usize) -> View {
        let stride = codec.size * image.samples as usize;
        let level = |level| Level { size: image.level_size(level), start: start + image.texels_before(level) * stride };
        let axes = match image.view {
            Shape::TYPE_1D | Shape::TYPE_1D_ARRAY => 1,
            Shape::TYPE_3D => 3,
            _ => 2,
        };
        let (layers, samples, levels) = (image.layers, image.samples, levels.map(level).collect());
        View { codec, shape: Some(image.view), axes, layers, samples, levels }
    }

    pub fn is_buffer(&self) -> bool {
        self.shape.is_none()
    }

    fn is_cube(&self) -> bool {
        matches!(self.shape, Some(Shape::CUBE | Shape::CUBE_ARRAY))
    }

    /// Whether an integer address has a layer or face.
    pub fn is_layered(&self) -> bool {
        self.is_cube() || matches!(self.shape, Some(Shape::TYPE_1D_ARRAY | Shape::TYPE_2D_ARRAY))
    }

    pub fn level_count(&self) -> u32 {
        self.levels.len() as u32
    }

    fn level(&self, level: i64) -> Result<&Level, Cause> {
        let found = usize::try_from(level).ok().and_then(|level| self.levels.get(level));
        found.ok_or(Cause::ImagePart("level", level, self.level_count()))
    }

    /// As a query gives it: the sides, and then the number of layers or cubes.
    pub fn size(&self, level: i64) -> Result<Texel, Cause> {
        let [width, height, depth] = self.level(level)?.size;
        let mut size = [width, height, depth, 0];
        size[self.axes] = if self.is_cube() { self.layers / 6 } else { self.layers };
        Ok(size.map(u64::from))
    }

    /// The offset of a texel's first byte in the resource.
    #[inline]
    pub fn offset(&self, Address { texel, layer, level, sample }: Address) -> Result<usize, Cause> {
        let &Level { size, start } = self.level(level)?;
        let is_within = |index: i64, count: u32| index.cast_unsigned() < count.into();
        if !(0..3).all(|axis| is_within(texel[axis], size[axis])) {
            return Err(Cause::Texel { coordinates: texel, size });
        }
        for (part, index, count) in [("layer", layer, self.layers), ("sample", sample, self.samples)] {
            if !is_within(index, count) {
                return Err(Cause::ImagePart(part, index, count));
            }
        }
        let index = (0..3).rev().fold(layer as usize, |outer, axis| outer * size[axis] as usize + texel[axis] as usize);
        Ok(start + (index * self.samples as usize + sample as usize) * self.codec.size)
    }

    /// Gives every texel of its first level one value.
    pub fn fill(&self, bytes: &mut [u8], texel: Texel) {
        let (Level { size, start }, mut encoded) = (&self.levels[0], vec![0; self.codec.size]);
        self.codec.encode(texel, &mut encoded);
        let count = size.iter().chain([&self.layers, &self.samples]).map(|&it| it as usize).product();
        bytes[*start..].chunks_exact_mut(encoded.len()).take(count).for_each(|it| it.copy_from_slice(&encoded));
    }
}

/// The comparison of depth tests, stencil tests and samplers.
pub fn compare<T: PartialOrd>(op: vk::CompareOp, reference: T, stored: T) -> bool {
    match op {
        vk::CompareOp::NEVER => false,
        vk::CompareOp::LESS => reference < stored,
        vk::CompareOp::EQUAL => reference == stored,
        vk::CompareOp::LESS_OR_EQUAL => reference <= stored,
        vk::CompareOp::GREATER => reference > stored,
        vk::CompareOp::NOT_EQUAL => reference != stored,
        vk::CompareOp::GREATER_OR_EQUAL => reference >= stored,
        _ => true,
    }
}
