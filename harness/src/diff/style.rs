//! The kinds of random numbers that a round of inputs begins with.

use std::ops::RangeInclusive;

use ash::vk::{self, ImageViewType as View, SamplerAddressMode as Wrap};
use spirv::Dim;

use super::interface::ImageType;
use super::plan::SamplerUse;
use crate::backend::reference::trace::Usage;
use crate::suite::random::Random;
use crate::test::{Image, Sampler, Scalar, Value};

pub(super) const SAMPLES: u32 = 4;

#[derive(Clone, Copy)]
enum Floats {
    /// Above 0 and below 1, as colours, depths and coordinates are.
    Unit,
    /// Sums and products of these are exact, and often meet a threshold.
    Eighths,
    Signed,
    /// Of either sign, from 1/128 to 128.
    Wide,
}

#[derive(Clone, Copy, PartialEq)]
enum Images {
    Plain,
    /// Neighbouring texels are alike, so filters that stop at edges go on.
    Smooth,
    /// Smooth, and so large that the neighbours of a workgroup's pixels are inside.
    Large,
    /// Long, for the most mip levels that every device has.
    Deep,
    /// Each has a size of its own.
    Mixed,
}

pub(super) struct Style {
    floats: Floats,
    integers: RangeInclusive<i32>,
    images: Images,
    /// Matrices are nearly the identity, so what they transform stays in view.
    has_mild_matrices: bool,
}

/// Small integers keep indices and loop bounds in range, and larger ones let invocations pass a test against a size.
pub(super) const STYLES: [Style; 11] = [
    Style { floats: Floats::Unit, integers: 0..=3, images: Images::Plain, has_mild_matrices: false },
    Style { floats: Floats::Signed, integers: 1..=8, images: Images::Deep, has_mild_matrices: false },
    Style { floats: Floats::Unit, integers: 8..=31, images: Images::Smooth, has_mild_matrices: true },
    Style { floats: Floats::Eighths, integers: -3..=3, images: Images::Plain, has_mild_matrices: false },
    Style { floats: Floats::Unit, integers: 1..=1, images: Images::Mixed, has_mild_matrices: true },
    Style { floats: Floats::Wide, integers: 0..=9, images: Images::Mixed, has_mild_matrices: false },
    Style { floats: Floats::Unit, integers: 0..=1, images: Images::Smooth, has_mild_matrices: false },
    Style { floats: Floats::Signed, integers: 0..=3, images: Images::Plain, has_mild_matrices: true },
    Style { floats: Floats::Unit, integers: 1..=5, images: Images::Large, has_mild_matrices: true },
    Style { floats: Floats::Wide, integers: -300..=300, images: Images::Plain, has_mild_matrices: false },
    Style { floats: Floats::Unit, integers: 256..=300, images: Images::Smooth, has_mild_matrices: true },
];

/// Above 0 and below 1, with 12 bits.
pub(super) fn fraction(random: &mut Random) -> f64 {
    f64::from(random.within(1..=4095)) / 4096.0
}

pub(super) fn sign(random: &mut Random) -> f64 {
    if random.one_in(2) { -1.0 } else { 1.0 }
}

/// A value for an integer that a shader takes apart.
pub(super) fn for_usage(usage: Usage, scalar: Scalar, random: &mut Random) -> Value {
    // Such a word is a float from 1/32 to 2, and also two halves below 2.
    let mut word = || u64::from(random.within(0x3d00..=0x3fff) as u32) << 16 | random.within(0x3000..=0x3fff) as u64;
    scalar.decode(if usage == Usage::Floats { word() << 32 | word() } else { random.bits() })
}

impl Style {
    pub fn number(&self, scalar: Scalar, random: &mut Random) -> Value {
        if !scalar.is_float() {
            let number = random.within(self.integers.clone());
            return scalar.round(if scalar.is_signed() { number } else { number.abs() }.into());
        }
        Value::Float(match self.floats {
            Floats::Unit => fraction(random),
            Floats::Eighths => f64::from(random.within(-16..=16)) / 8.0,
            Floats::Signed => sign(random) * 2.0 * fraction(random),
            Floats::Wide => sign(random) * (1.0 + fraction(random)) * 2f64.powi(random.within(-7..=6)),
        })
    }

    pub fn matrix_element(&self, scalar: Scalar, is_diagonal: bool, random: &mut Random) -> Value {
        let number = self.number(scalar, random);
        if self.has_mild_matrices { (f64::from(u8::from(is_diagonal)) + number.to_f64() / 64.0).into() } else { number }
    }

    /// `centre` is a number of this style that is the same for a whole channel.
    pub fn texel(&self, scalar: Scalar, centre: f64, random: &mut Random) -> f64 {
        match self.images {
            Images::Smooth | Images::Large if scalar.is_float() => centre * (1.0 - fraction(random) / 64.0),
            _ => self.number(scalar, random).to_f64(),
        }
    }

    /// `None` for a texel buffer. `frame` is the size of the attachments.
    pub fn image(&self, ty: ImageType, frame: [u32; 2], random: &mut Random) -> Option<Image> {
        let has_levels = !ty.storage && !ty.multisampled;
        let [width, height] = match self.images {
            Images::Deep if has_levels => [4096, 2],
            Images::Large if has_levels => [64, 48],
            Images::Mixed => [(); 2].map(|()| random.within(9..=24) as u32),
            _ => [32, 16],
        };
        let (plain, arrayed, size) = match ty.dim {
            Dim::DimBuffer => return None,
            Dim::DimSubpassData => (View::TYPE_2D, View::TYPE_2D, [frame[0], frame[1], 1]),
            Dim::Dim1D => (View::TYPE_1D, View::TYPE_1D_ARRAY, [width, 1, 1]),
            Dim::Dim3D => (View::TYPE_3D, View::TYPE_3D, [(width / 2).min(256), height.div_ceil(2), 4]),
            Dim::DimCube => (View::CUBE, View::CUBE_ARRAY, [(width / 4).min(32), (width / 4).min(32), 1]),
            _ => (View::TYPE_2D, View::TYPE_2D_ARRAY, [width, height, 1]),
        };
        let image = Image::new(if ty.arrayed { arrayed } else { plain }, size);
        let levels = if has_levels && ty.dim != Dim::DimSubpassData { size[0].max(size[1]).ilog2() + 1 } else { 1 };
        let (layers, samples) =
            (image.layers * if ty.arrayed { 3 } else { 1 }, if ty.multisampled { SAMPLES } else { 1 });
        Some(Image { samples, ..image.with_layers(layers).with_mip_levels(levels) })
    }
}

pub(super) fn sampler(usage: &SamplerUse, random: &mut Random) -> Sampler {
    let mut is_linear = || random.one_in(2) && !usage.is_unfiltered;
    let [mag_filter, min_filter] = [(); 2].map(|()| if is_linear() { vk::Filter::LINEAR } else { vk::Filter::NEAREST });
    let mipmap_mode = if is_linear() { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST };
    // Repeating keeps all coordinates apart, so it is the most frequent. A border's colour would have to fit the image.
    let modes = [Wrap::REPEAT, Wrap::REPEAT, Wrap::MIRRORED_REPEAT, Wrap::CLAMP_TO_EDGE];
    Sampler {
        mag_filter,
        min_filter,
        mipmap_mode,
        address_modes: [(); 3].map(|()| random.pick(&modes)),
        compare: usage.compares.then(|| random.pick(&[vk::CompareOp::LESS, vk::CompareOp::GREATER_OR_EQUAL])),
        ..Sampler::default()
    }
}
