//! Image instructions: from registers to the texture unit, and back.

use super::Machine;
use super::memory::Location;
use crate::backend::reference::code::{ImageAction, ImageOp};
use crate::backend::reference::diagnosis::{Cause, Fault, Kind, Stop};
use crate::backend::reference::memory::history::Action;
use crate::backend::reference::memory::regions::{self, BEYOND, Region, SAMPLER_SHIFT};
use crate::backend::reference::number::{float, float_bits, ones, signed};
use crate::backend::reference::texture::{Address, Lookup, Sampling, Texel, View};
use crate::backend::reference::value::{Origin, Slot, Value, lanes};

fn image_region(handle: u64) -> usize {
    handle as u32 as usize
}

fn sampler_region(handle: u64) -> usize {
    (handle >> SAMPLER_SHIFT) as usize
}

/// The image that one lane uses.
#[derive(Clone, Copy)]
struct Bound<'a> {
    index: usize,
    region: &'a Region,
    view: &'a View,
    memory: usize,
}

impl<'a> Machine<'a, '_> {
    pub(super) fn image(&mut self, op: &ImageOp) -> Result<(), Stop> {
        self.suspect(self.get(op.image.slot, self.subgroup.mask.trailing_zeros() as usize).origin);
        self.check_descriptor(op.image, image_region)?;
        self.check_descriptor(op.image, sampler_region)?;
        let writes = op.action == ImageAction::Write;
        let optional = [op.reference, op.level, op.bias, op.min_level, op.sample];
        for lane in lanes(if writes { self.real_lanes() } else { self.subgroup.mask }) {
            let operands =
                op.coordinates.iter().chain(&op.gradients).chain(&op.offsets).chain(optional.iter().flatten());
            let handle = self.get(op.image.slot, lane);
            let origin = operands.fold(handle.origin, |origin, &slot| origin.or(self.get(slot, lane).origin));
            self.suspect(origin);
            if origin.is_defined() && (writes || op.action == ImageAction::Read) {
                self.check_direction(image_region(handle.bits), writes, lane)?;
            }
            let result = match self.bound(handle.bits) {
                _ if !origin.is_defined() && writes => {
                    return Err(Fault::value(origin, "is used in the address of a texel", self.site, lane).into());
                }
                _ if !origin.is_defined() => Err(Value::undefined(origin)),
                None => Err(self.unbound(lane)?),
                Some(bound) if writes => {
                    self.write_texel(op, bound, lane)?;
                    continue;
                }
                Some(bound) => self.evaluate(op, bound, handle.bits, lane)?,
            };
            for (at, &slot) in op.texel.iter().enumerate().take(4) {
                let width = self.width(slot);
                let narrow =
                    |bits| if op.is_float { float_bits(f64::from_bits(bits), width) } else { bits & ones(width) };
                let value = result.map(|texel| Value::derived(narrow(texel[at]), self.texel_label(op, at, lane)));
                self.set(slot, lane, value.unwrap_or_else(|value| value));
            }
        }
        Ok(())
    }

    /// The origin of one component of a result.
    #[inline]
    fn texel_label(&mut self, op: &ImageOp, component: usize, lane: usize) -> Origin {
        let Some(bound) = self.world.trace.as_ref().and_then(|_| self.bound(self.get(op.image.slot, lane).bits)) else {
            return Origin::DEFINED;
        };
        let (channel, offset) = match op.action {
            ImageAction::Gather(channel) => (channel, None),
            ImageAction::Sample => (component, None),
            ImageAction::Read | ImageAction::ReadInput => {
                (component, bound.view.offset(self.address(op, bound.view, lane)).ok())
            }
            _ => return Origin::DEFINED,
        };
        self.label(bound.memory, offset, channel, lane)
    }

    fn bound(&self, handle: u64) -> Option<Bound<'a>> {
        let (index, code) = (image_region(handle), self.code);
        let region = code.regions.get(index)?;
        Some(Bound { index, region, view: region.view.as_ref()?, memory: region.memory? })
    }

    fn unbound(&mut self, lane: usize) -> Result<Value, Stop> {
        if self.is_helper(lane) {
            return Ok(self.undefined(Cause::Helper));
        }
        let what = "a descriptor is used that is not bound, or is of another kind".to_owned();
        Err(self.fault(Kind::OutOfBounds, what, lane).into())
    }

    /// The inner error is the value of every component.
    fn evaluate(&mut self, op: &ImageOp, bound: Bound, handle: u64, lane: usize) -> Result<Result<Texel, Value>, Stop> {
        let view = bound.view;
        let texel = match op.action {
            ImageAction::Levels => Ok([view.level_count().into(); 4]),
            ImageAction::Samples => Ok([view.samples.into(); 4]),
            ImageAction::Size => view.size(op.level.map_or(0, |slot| self.integer(slot, lane))),
            ImageAction::Pointer => {
                let offset =
                    view.offset(self.address(op, view, lane)).map_or(BEYOND, |at| (at - bound.region.start) as u64);
                Ok([regions::pointer(bound.index, offset); 4])
            }
            ImageAction::Read | ImageAction::ReadInput => match view.offset(self.address(op, view, lane)) {
                Ok(offset) => {
                    self.note(
                        location(bound, offset),
                        Action::Read,
                        op.coherence.max(bound.region.coherence),
                        false,
                        lane,
                    )?;
                    Ok(view.codec.decode(&self.world.memories[bound.memory].bytes[offset..]))
                }
                Err(_) if bound.region.is_robust => Ok(view.codec.zero()),
                Err(cause) => Err(cause),
            },
            _ => {
                let Some(sampler) = self.code.regions.get(sampler_region(handle)).and_then(|it| it.sampler.as_ref())
                else {
                    return self.unbound(lane).map(Err);
                };
                let mut lookup = self.lookup(op, lane);
                if let Some(trace) = &mut self.world.trace {
                    // GPUs filter with few bits, and only approximate the level.
                    lookup.coordinates.iter_mut().for_each(|it| *it += trace.rounding.error(1e-3));
                    lookup.bias += trace.rounding.error(if op.level.is_some() { 0.02 } else { 0.6 });
                }
                let sampling = Sampling { view, sampler, bytes: &self.world.memories[bound.memory].bytes };
                Ok(match op.action {
                    ImageAction::Gather(component) => sampling.gather(&lookup, component),
                    ImageAction::Lod => sampling.query_level(&lookup),
                    _ => sampling.sample(&lookup),
                })
            }
        };
        Ok(texel.map_err(|cause| self.undefined(cause)))
    }

    /// A write outside an image has no effect. One outside a texel buffer needs robust access for that.
    fn write_texel(&mut self, op: &ImageOp, bound: Bound, lane: usize) -> Result<(), Stop> {
        let (view, codec) = (bound.view, &bound.view.codec);
        let offset = match view.offset(self.address(op, view, lane)) {
            Ok(offset) => offset,
            Err(cause) if view.is_buffer() && !bound.region.is_robust => {
                return Err(self.fault(Kind::OutOfBounds, format!("a write goes to {cause}"), lane).into());
            }
            Err(_) => return Ok(()),
        };
        let mut texel = codec.zero();
        for (at, &slot) in op.texel.iter().enumerate().take(codec.channels) {
            let (value, width) = (self.get(slot, lane), self.width(slot));
            if !value.is_defined() {
                let fault = Fault::value(value.origin, "is stored in an image", self.site, lane);
                self.spoil(location(bound, offset), 1 << at, fault)?;
            }
            texel[at] = match op.is_float {
                true => float(value.bits, width).to_bits(),
                false if codec.is_signed() => signed(value.bits, width).cast_unsigned(),
                false => value.bits,
            };
        }
        let bytes = &mut self.world.memories[bound.memory].bytes[offset..][..codec.size];
        let old = bytes.to_vec();
        codec.encode(texel, bytes);
        let is_silent = old == bytes;
        self.note(location(bound, offset), Action::Write, op.coherence.max(bound.region.coherence), is_silent, lane)
    }

    fn integer(&self, slot: Slot, lane: usize) -> i64 {
        signed(self.get(slot, lane).bits, self.width(slot))
    }

    fn real(&self, slot: Slot, lane: usize) -> f64 {
        float(self.get(slot, lane).bits, self.width(slot))
    }

    fn address(&self, op: &ImageOp, view: &View, lane: usize) -> Address {
        let at = |slots: &[Slot], axis: usize| slots.get(axis).map_or(0, |&slot| self.integer(slot, lane));
        let (level, sample) = (at(op.level.as_slice(), 0), at(op.sample.as_slice(), 0));
        if let (ImageAction::ReadInput, Some(fragments)) = (op.action, self.fragments) {
            let [x, y, layer] = fragments.pixel(lane);
            return Address { texel: [x, y, 0], layer, level, sample };
        }
        let coordinate =
            |axis| if axis < view.axes { at(&op.coordinates, axis).saturating_add(at(&op.offsets, axis)) } else { 0 };
        let layer = if view.is_layered() { at(&op.coordinates, view.axes) } else { 0 };
        Address { texel: std::array::from_fn(coordinate), layer, level, sample }
    }

    fn lookup(&self, op: &ImageOp, lane: usize) -> Lookup {
        let real = |slot: Slot| self.real(slot, lane);
        let at = |slots: &[Slot], axis: usize| slots.get(axis).copied().map_or(0.0, real);
        let (along_x, along_y) = op.gradients.split_at(op.gradients.len() / 2);
        let offset =
            |slots: &[Slot]| std::array::from_fn(|axis| slots.get(axis).map_or(0, |&it| self.integer(it, lane)));
        let has_four = op.offsets.len() == 8;
        Lookup {
            coordinates: std::array::from_fn(|axis| at(&op.coordinates, axis)),
            reference: op.reference.map(real),
            level: op.level.map(real),
            bias: op.bias.map_or(0.0, real),
            min_level: op.min_level.map(real),
            gradients: [along_x, along_y].map(|slots| std::array::from_fn(|axis| at(slots, axis))),
            offset: if has_four { [0; 3] } else { offset(&op.offsets) },
            offsets: has_four.then(|| std::array::from_fn(|corner| offset(&op.offsets[2 * corner..][..2]))),
        }
    }
}

fn location(bound: Bound, offset: usize) -> Location {
    Location { memory: bound.memory, offset, size: bound.view.codec.size, class: bound.region.class }
}
