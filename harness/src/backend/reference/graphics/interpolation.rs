//! The inputs of fragments.

use spirv::BuiltIn;

use super::fragment::FragmentStage;
use super::primitive::Primitive;
use super::raster::Quad;
use super::vertex::Vertices;
use crate::backend::reference::built_ins;
use crate::backend::reference::code::{Meaning, Port, Position};
use crate::backend::reference::machine::Fragments;
use crate::backend::reference::number::{float, float_bits};
use crate::backend::reference::value::{Origin, Registers, Slot, Source, Value};

const CENTRE: [f64; 2] = [0.5, 0.5];

/// The lanes of one subgroup, four for each quad.
pub struct Interpolator<'a> {
    pub stage: &'a FragmentStage,
    pub vertices: &'a Vertices<'a>,
    pub quads: &'a [Quad],
    pub samples: &'a [[u8; 2]],
}

/// A place on a primitive.
#[derive(Clone, Copy)]
struct Spot {
    at: [f64; 2],
    /// The weights of the vertices, with perspective and without.
    weights: [[f64; 3]; 2],
    depth: f64,
    inverse_w: f64,
}

impl Interpolator<'_> {
    pub fn set_inputs(&self, registers: &mut Registers, lane: usize) {
        if self.stage.code.inputs.is_empty() {
            return;
        }
        let usual = self.spot(lane, self.quads[lane / 4].sample.map_or(CENTRE, |sample| self.sample(sample)));
        for (index, port) in self.stage.code.inputs.iter().enumerate() {
            let value = match port.meaning {
                Meaning::Location { .. } | Meaning::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance, _) => {
                    let spot =
                        if port.interpolation.at_centroid { &self.spot(lane, self.centroid(lane)) } else { &usual };
                    self.varying(index, lane, spot)
                }
                Meaning::BuiltIn(built_in, at) => Value::new(self.built_in(built_in, at, lane, &usual)),
            };
            registers.set(port.slot, lane, value);
        }
    }

    fn sample(&self, index: usize) -> [f64; 2] {
        self.samples.get(index).map_or(CENTRE, |it| it.map(|sixteenths| f64::from(sixteenths) / 16.0))
    }

    /// The centre if the pixel is covered whole, and otherwise a covered sample.
    fn centroid(&self, lane: usize) -> [f64; 2] {
        let coverage = self.quads[lane / 4].coverage[lane % 4];
        if coverage.count_ones() as usize == self.samples.len() {
            CENTRE
        } else {
            self.sample(coverage.trailing_zeros() as usize)
        }
    }

    fn primitive(&self, lane: usize) -> &Primitive {
        &self.quads[lane / 4].primitive
    }

    #[inline]
    fn spot(&self, lane: usize, within: [f64; 2]) -> Spot {
        let ([x, y], primitive) = (self.quads[lane / 4].pixel(lane), self.primitive(lane));
        let at = [f64::from(x) + within[0], f64::from(y) + within[1]];
        let (divided, depth) = primitive.at(at);
        let inverse_w = divided.iter().sum();
        let weights = [divided.map(|it| it / inverse_w), std::array::from_fn(|it| divided[it] * primitive.w[it])];
        Spot { at, weights, depth, inverse_w }
    }

    #[inline]
    fn varying(&self, input: usize, lane: usize, spot: &Spot) -> Value {
        let Port { width, is_float, interpolation, site, .. } = self.stage.code.inputs[input];
        let Some(output) = self.stage.sources[input].filter(|&it| self.vertices.code.outputs[it].width == width) else {
            return Value::undefined(Source::Declared(site).into());
        };
        let values = self.primitive(lane).vertices.map(|vertex| self.vertices.get(vertex, output));
        if interpolation.is_flat || !is_float {
            return values[0];
        }
        let origin = values.iter().fold(Origin::DEFINED, |origin, value| origin.or(value.origin));
        let ([a, b, c], [_, of_b, of_c]) =
            (values.map(|it| float(it.bits, width)), spot.weights[usize::from(interpolation.is_linear)]);
        let number = if a == b && a == c { a } else { a + of_b * (b - a) + of_c * (c - a) };
        Value::derived(float_bits(number, width), origin)
    }

    fn built_in(&self, built_in: BuiltIn, at: usize, lane: usize, spot: &Spot) -> u64 {
        let (quad, primitive) = (&self.quads[lane / 4], self.primitive(lane));
        let number = match built_in {
            BuiltIn::FragCoord => return float_bits([spot.at[0], spot.at[1], spot.depth, spot.inverse_w][at % 4], 32),
            BuiltIn::SamplePosition => return float_bits(spot.at[at % 2].fract(), 32),
            BuiltIn::PointCoord => {
                let offset = primitive.point.map_or(0.0, |(centre, size)| (spot.at[at % 2] - centre[at % 2]) / size);
                return float_bits(0.5 + offset, 32);
            }
            BuiltIn::FrontFacing => primitive.is_front.into(),
            BuiltIn::HelperInvocation => (quad.coverage[lane % 4] == 0).into(),
            BuiltIn::SampleId => quad.sample.unwrap_or(0) as u32,
            BuiltIn::SampleMask if at == 0 => quad.coverage[lane % 4],
            BuiltIn::Layer => primitive.layer,
            BuiltIn::ViewportIndex => primitive.viewport,
            BuiltIn::ViewIndex => self.vertices.view,
            _ => built_ins::of_any_stage(built_in, at, self.stage.code.subgroup_size, lane),
        };
        number.into()
    }
}

impl Fragments for Interpolator<'_> {
    fn interpolate(&self, lane: usize, slot: Slot, at: Position<f64>) -> Value {
        let within = match at {
            Position::Centroid => self.centroid(lane),
            Position::Sample(index) => self.sample(index as usize),
            Position::Offset(offset) => offset.map(|it| 0.5 + it),
        };
        let input = self.stage.code.inputs.binary_search_by_key(&slot, |port| port.slot);
        input.map_or(Value::default(), |input| self.varying(input, lane, &self.spot(lane, within)))
    }

    fn pixel(&self, lane: usize) -> [i64; 3] {
        let [x, y] = self.quads[lane / 4].pixel(lane);
        [x, y, self.primitive(lane).layer].map(i64::from)
    }
}
