//! The attachments of a draw: the tests of depth and stencil, the writing of colours, and resolves.

use ash::vk::StencilOp;

use super::blend;
use super::raster::{self, Quad};
use crate::backend::reference::memory::{FIRST_RESOURCE, Memory};
use crate::backend::reference::texture::{Address, Codec, Texel, View, compare};
use crate::test::{Attachment, Graphics, Numeric, Stencil, Test};

pub struct Surface {
    memory: usize,
    view: View,
}

pub struct ColorTarget {
    pub location: usize,
    /// The channels of the shader's output that can change the attachment.
    pub used_channels: u32,
    pub has_second_source: bool,
    surface: Surface,
    resolve: Option<Surface>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub pixel: [u32; 2],
    pub layer: u32,
    pub index: usize,
}

pub struct Framebuffer<'a> {
    graphics: &'a Graphics,
    pub colors: Vec<ColorTarget>,
    depth: Option<Surface>,
    stencil: Option<Surface>,
    pub layers: u32,
    samples: u32,
}

impl ColorTarget {
    pub fn codec(&self) -> &Codec {
        &self.surface.view.codec
    }

    /// The memory and the offset of a sample.
    pub fn place(&self, sample: Sample) -> Option<(usize, usize)> {
        Some((self.surface.memory, self.surface.offset(sample)?))
    }
}

impl Surface {
    /// `None` outside the attachment.
    #[inline]
    fn offset(&self, Sample { pixel: [x, y], layer, index }: Sample) -> Option<usize> {
        let address = Address { texel: [x.into(), y.into(), 0], layer: layer.into(), level: 0, sample: index as i64 };
        self.view.offset(address).ok()
    }

    #[inline]
    fn bytes<'m>(&self, memories: &'m mut [Memory], sample: Sample) -> Option<&'m mut [u8]> {
        Some(&mut memories[self.memory].bytes[self.offset(sample)?..][..self.view.codec.size])
    }

    fn read(&self, memories: &mut [Memory], sample: Sample) -> Texel {
        self.bytes(memories, sample).map_or([0; 4], |bytes| self.view.codec.decode(bytes))
    }

    fn write(&self, memories: &mut [Memory], sample: Sample, texel: Texel) {
        self.bytes(memories, sample).into_iter().for_each(|bytes| self.view.codec.encode(texel, bytes));
    }

    /// A depth as it would be read back.
    fn quantize(&self, depth: f64) -> f64 {
        let mut bytes = [0; 4];
        self.view.codec.encode([depth.to_bits(); 4], &mut bytes);
        f64::from_bits(self.view.codec.decode(&bytes)[0])
    }
}

impl<'a> Framebuffer<'a> {
    pub fn new(test: &Test, graphics: &'a Graphics) -> Framebuffer<'a> {
        let surface = |Attachment { resource, mip_level }| {
            let (format, image) = test[resource].as_image()?;
            Some(Surface {
                memory: FIRST_RESOURCE + resource.0,
                view: View::new(format, image, mip_level..mip_level + 1),
            })
        };
        let mut resolves = graphics.resolves.iter();
        let target = |(location, color): (usize, &Option<Attachment>)| {
            let (surface, resolve) =
                (surface((*color)?)?, resolves.next().copied().map(Attachment::new).and_then(surface));
            let stored = graphics.color_write_mask.as_raw() & ((1 << surface.view.codec.channels) - 1);
            let used_channels = stored | if blend::uses_source_alpha(graphics) { 0b1000 } else { 0 };
            Some(ColorTarget {
                location,
                used_channels,
                has_second_source: blend::has_second_source(graphics),
                surface,
                resolve,
            })
        };
        let colors = graphics.colors.iter().enumerate().filter_map(target).collect();
        let both = graphics.depth_stencil.and_then(|id| Some((id, test[id].as_image()?)));
        let depth = both.filter(|(_, (format, _))| format.has_depth()).and_then(|(id, _)| surface(Attachment::new(id)));
        let stencil = both.filter(|(_, (format, _))| format.has_stencil() && graphics.stencil_test);
        let stencil = stencil.map(|(id, (format, image))| Surface {
            memory: FIRST_RESOURCE + id.0,
            view: View::stencil(format, image, 0),
        });
        let images = || graphics.attachments().filter_map(|it| test[it.resource].image);
        let (layers, samples) = (images().map(|it| it.layers).min(), images().next().map_or(1, |it| it.samples));
        Framebuffer { graphics, colors, depth, stencil, layers: layers.unwrap_or(graphics.view_mask.max(1)), samples }
    }

    pub fn sample_positions(&self) -> &'static [[u8; 2]] {
        raster::sample_positions(self.samples)
    }

    pub fn tests_depth(&self) -> bool {
        self.depth.is_some() && self.graphics.depth_test
    }

    pub fn tests_stencil(&self) -> bool {
        self.stencil.is_some()
    }

    /// The least difference that the attachment keeps apart, for depths up to `greatest`.
    pub fn depth_resolution(&self, greatest: f64) -> f64 {
        match self.depth.as_ref().map(|it| &it.view.codec) {
            Some(codec) if codec.numeric == Numeric::Sfloat => (greatest.log2().floor() - 23.0).exp2(),
            Some(codec) if codec.size == 2 => 2f64.powi(-16),
            _ => 2f64.powi(-24),
        }
    }

    /// Gives the samples of `coverage` that pass. The shader may replace the depth and the stencil's reference.
    pub fn test(
        &self,
        memories: &mut [Memory],
        quad: &Quad,
        corner: usize,
        coverage: u32,
        depth: Option<f64>,
        reference: Option<u32>,
    ) -> u32 {
        if !self.tests_depth() && !self.tests_stencil() && !self.graphics.depth_bounds_test {
            return coverage;
        }
        let (primitive, pixel) = (&quad.primitive, quad.pixel(corner));
        let face = self.graphics.stencil[usize::from(!primitive.is_front)];
        let face = Stencil { reference: reference.unwrap_or(face.reference), ..face };
        let [near, far] = primitive.depth_range.unwrap_or([0.0, 1.0]);
        let covered = self.sample_positions().iter().enumerate().filter(|(index, _)| coverage >> index & 1 != 0);
        covered.fold(0, |passed, (index, within)| {
            let at = [0, 1].map(|axis| f64::from(pixel[axis]) + f64::from(within[axis]) / 16.0);
            let depth = depth.unwrap_or_else(|| (primitive.at(at).1 as f32).into()).max(near).min(far);
            passed
                | u32::from(self.test_sample(memories, Sample { pixel, layer: primitive.layer, index }, depth, face))
                    << index
        })
    }

    fn test_sample(&self, memories: &mut [Memory], sample: Sample, depth: f64, face: Stencil) -> bool {
        let graphics = self.graphics;
        let stored = self.depth.as_ref().map(|surface| (surface, f64::from_bits(surface.read(memories, sample)[0])));
        let [least, greatest] = graphics.depth_bounds.map(f64::from);
        if graphics.depth_bounds_test && stored.is_some_and(|(_, stored)| !(least..=greatest).contains(&stored)) {
            return false;
        }
        let tested = stored.filter(|_| graphics.depth_test);
        let mut passes =
            tested.is_none_or(|(surface, stored)| compare(graphics.depth_compare, surface.quantize(depth), stored));
        if let Some(surface) = &self.stencil {
            let [old, reference] = [surface.read(memories, sample)[0] as u8, face.reference as u8];
            let [compared, written] = [face.compare_mask, face.write_mask].map(|mask| mask as u8);
            let agrees = compare(face.compare, reference & compared, old & compared);
            let new = stencil_result(
                if !agrees {
                    face.fail
                } else if passes {
                    face.pass
                } else {
                    face.depth_fail
                },
                old,
                reference,
            );
            surface.write(memories, sample, [u64::from(old & !written | new & written); 4]);
            passes &= agrees;
        }
        if let Some((surface, _)) = tested.filter(|_| passes && graphics.depth_write) {
            surface.write(memories, sample, [depth.to_bits(); 4]);
        }
        passes
    }

    /// Channels that the shader has not `declared` stay as they are.
    pub fn write(
        &self,
        memories: &mut [Memory],
        target: &ColorTarget,
        sample: Sample,
        sources: [Texel; 2],
        declared: u32,
    ) {
        if let Some(bytes) = target.surface.bytes(memories, sample) {
            blend::write(
                self.graphics,
                &target.surface.view.codec,
                sources,
                declared & self.graphics.color_write_mask.as_raw(),
                bytes,
            );
        }
    }

    /// The mean of the samples, or of integers the first.
    pub fn resolve(&self, memories: &mut [Memory]) {
        let [width, height] = self.graphics.size;
        for (surface, resolve) in self.colors.iter().filter_map(|it| Some((&it.surface, it.resolve.as_ref()?))) {
            for (layer, pixel) in
                (0..self.layers).flat_map(|layer| (0..width * height).map(move |it| (layer, [it % width, it / width])))
            {
                let texels: Vec<_> = (0..self.samples as usize)
                    .map(|index| surface.read(memories, Sample { pixel, layer, index }))
                    .collect();
                let mean = |channel: usize| {
                    texels.iter().map(|it| f64::from_bits(it[channel])).sum::<f64>() / texels.len() as f64
                };
                let texel = if surface.view.codec.is_integer() {
                    texels[0]
                } else {
                    std::array::from_fn(|it| mean(it).to_bits())
                };
                resolve.write(memories, Sample { pixel, layer, index: 0 }, texel);
            }
        }
    }
}

fn stencil_result(op: StencilOp, old: u8, reference: u8) -> u8 {
    match op {
        StencilOp::ZERO => 0,
        StencilOp::REPLACE => reference,
        StencilOp::INCREMENT_AND_CLAMP => old.saturating_add(1),
        StencilOp::DECREMENT_AND_CLAMP => old.saturating_sub(1),
        StencilOp::INVERT => !old,
        StencilOp::INCREMENT_AND_WRAP => old.wrapping_add(1),
        StencilOp::DECREMENT_AND_WRAP => old.wrapping_sub(1),
        _ => old,
    }
}
