//! Level selection, wrapping, comparison, filtering and gathering.

use ash::vk::{self, SamplerAddressMode as Wrap};

use super::{Address, Texel, View, compare, cube};
use crate::test::Sampler;

/// The device's `maxSamplerLodBias`.
pub const MAX_BIAS: f64 = 16.0;

/// The operands of one lane.
pub struct Lookup {
    /// With the layer.
    pub coordinates: [f64; 4],
    pub reference: Option<f64>,
    /// Without it, the gradients select the level.
    pub level: Option<f64>,
    pub bias: f64,
    pub min_level: Option<f64>,
    /// Along x and y.
    pub gradients: [[f64; 3]; 2],
    pub offset: [i64; 3],
    /// Of a gather with an offset for each texel.
    pub offsets: Option<[[i64; 3]; 4]>,
}

pub struct Sampling<'a> {
    pub view: &'a View,
    pub sampler: &'a Sampler,
    pub bytes: &'a [u8],
}

/// A lookup within one layer or face.
struct Spot {
    coordinates: [f64; 3],
    gradients: [[f64; 3]; 2],
    layer: i64,
    reference: Option<f64>,
}

impl Sampling<'_> {
    pub fn sample(&self, lookup: &Lookup) -> Texel {
        let spot = self.spot(lookup);
        let lambda = self.clamp(self.lambda(lookup, &spot), lookup);
        let filter = if lambda <= 0.0 { self.sampler.mag_filter } else { self.sampler.min_filter };
        let level = self.level(lambda);
        let at = |level: f64| self.filter(&spot, level as usize, filter, lookup.offset);
        if level.fract() == 0.0 { at(level) } else { mix(at(level), at(level + 1.0), level.fract()) }
    }

    pub fn gather(&self, lookup: &Lookup, component: usize) -> Texel {
        let spot = self.spot(lookup);
        let first = self.unnormalize(&spot, 0).map(|it| whole(it - 0.5));
        let corners = [[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]].map(|corner| add(corner, lookup.offset));
        lookup.offsets.unwrap_or(corners).map(|offset| self.texel(&spot, 0, add(first, offset))[component & 3])
    }

    /// The level that would be read, and the level of detail before it is clamped.
    pub fn query_level(&self, lookup: &Lookup) -> Texel {
        let lambda = self.lambda(lookup, &self.spot(lookup));
        [self.level(self.clamp(lambda, lookup)), lambda, 0.0, 0.0].map(f64::to_bits)
    }

    fn spot(&self, lookup: &Lookup) -> Spot {
        let (view, [s, t, r, _]) = (self.view, lookup.coordinates);
        let layer = |axis: usize, count: u32| {
            (lookup.coordinates[axis].round_ties_even() as i64).clamp(0, i64::from(count) - 1)
        };
        let reference = lookup.reference.map(|it| view.codec.range().map_or(it, |(low, high)| it.clamp(low, high)));
        if !view.is_cube() {
            let (coordinates, gradients) = ([s, t, r], lookup.gradients);
            return Spot { coordinates, gradients, layer: layer(view.axes, view.layers), reference };
        }
        let face = cube::face_of([s, t, r]);
        let gradients = lookup.gradients.map(|gradient| cube::project_gradient(face, [s, t, r], gradient));
        let layer = 6 * layer(3, view.layers / 6) + face as i64;
        Spot { coordinates: cube::project(face, [s, t, r]), gradients, layer, reference }
    }

    fn lambda(&self, lookup: &Lookup, spot: &Spot) -> f64 {
        let size = self.view.levels[0].size;
        let squared =
            |gradient: [f64; 3]| (0..self.view.axes).map(|it| (gradient[it] * f64::from(size[it])).powi(2)).sum();
        let [along_x, along_y]: [f64; 2] = spot.gradients.map(squared);
        let base = lookup.level.unwrap_or_else(|| 0.5 * along_x.max(along_y).log2());
        base + (f64::from(self.sampler.lod_bias) + lookup.bias).clamp(-MAX_BIAS, MAX_BIAS)
    }

    fn clamp(&self, lambda: f64, lookup: &Lookup) -> f64 {
        let least = f64::from(self.sampler.min_lod).max(lookup.min_level.unwrap_or(f64::NEG_INFINITY));
        lambda.max(least).min(self.sampler.max_lod.into())
    }

    /// It has a fraction if two levels are mixed.
    fn level(&self, lambda: f64) -> f64 {
        let level = lambda.clamp(0.0, f64::from(self.view.level_count() - 1));
        if self.sampler.mipmap_mode == vk::SamplerMipmapMode::LINEAR { level } else { (level + 0.5).ceil() - 1.0 }
    }

    /// In single precision, so that a coordinate which was meant to lie on a texel's edge does.
    fn unnormalize(&self, spot: &Spot, level: usize) -> [f64; 3] {
        std::array::from_fn(|axis| match spot.coordinates[axis] {
            _ if axis >= self.view.axes => 0.5,
            coordinate if self.sampler.unnormalized => coordinate,
            coordinate => f64::from((coordinate * f64::from(self.view.levels[level].size[axis])) as f32),
        })
    }

    fn filter(&self, spot: &Spot, level: usize, filter: vk::Filter, offset: [i64; 3]) -> Texel {
        let position = self.unnormalize(spot, level);
        if filter == vk::Filter::NEAREST || self.view.codec.is_integer() {
            let last = if self.view.is_cube() { i64::from(self.view.levels[level].size[0]) - 1 } else { i64::MAX };
            return self.texel(spot, level, add(position.map(|it| whole(it).min(last)), offset));
        }
        let first = add(position.map(|it| whole(it - 0.5)), offset);
        self.interpolate(spot, level, first, position.map(|it| (it - 0.5).rem_euclid(1.0)), self.view.axes)
    }

    /// Mixes neighbouring texels along the first `axes` axes.
    fn interpolate(&self, spot: &Spot, level: usize, first: [i64; 3], weights: [f64; 3], axes: usize) -> Texel {
        let Some(axis) = axes.checked_sub(1) else { return self.texel(spot, level, first) };
        let (low, mut next) = (self.interpolate(spot, level, first, weights, axis), first);
        next[axis] += 1;
        if weights[axis] > 0.0 {
            mix(low, self.interpolate(spot, level, next, weights, axis), weights[axis])
        } else {
            low
        }
    }

    /// Wraps the coordinates, and compares.
    fn texel(&self, spot: &Spot, level: usize, texel: [i64; 3]) -> Texel {
        let size = self.view.levels[level].size.map(i64::from);
        let read = |layer, texel| {
            let offset = self.view.offset(Address { texel, layer, level: level as i64, sample: 0 });
            let texel = offset.map_or_else(|_| self.border(), |offset| self.view.codec.decode(&self.bytes[offset..]));
            let (Some(reference), Some(op)) = (spot.reference, self.sampler.compare) else { return texel };
            [f64::from(u8::from(compare(op, reference as f32, f64::from_bits(texel[0]) as f32))).to_bits(); 4]
        };
        if !self.view.is_cube() {
            let wrapped =
                |it| if it < self.view.axes { wrap(self.sampler.address_modes[it], texel[it], size[it]) } else { 0 };
            return read(spot.layer, std::array::from_fn(wrapped));
        }
        let (face, side) = (spot.layer % 6, size[0]);
        let [i, j] = [texel[0], texel[1]].map(|index| index.clamp(-1, side));
        let [inner_i, inner_j] = [i, j].map(|index| index.clamp(0, side - 1));
        let over_edge = |outer| {
            let (next, [i, j]) = cube::neighbour(face as usize, outer, side);
            read(spot.layer - face + next as i64, [i, j, 0])
        };
        match (i == inner_i, j == inner_j) {
            (true, true) => read(spot.layer, [i, j, 0]),
            (true, false) | (false, true) => over_edge([i, j]),
            // Only three texels meet at a corner, and the fourth is their mean.
            (false, false) if self.view.codec.is_integer() => read(spot.layer, [inner_i, inner_j, 0]),
            (false, false) => {
                let edges = mix(over_edge([i, inner_j]), over_edge([inner_i, j]), 0.5);
                mix(edges, read(spot.layer, [inner_i, inner_j, 0]), 1.0 / 3.0)
            }
        }
    }

    fn border(&self) -> Texel {
        self.view.codec.constant(match self.sampler.border_color {
            vk::BorderColor::FLOAT_OPAQUE_BLACK | vk::BorderColor::INT_OPAQUE_BLACK => [0, 0, 0, 1],
            vk::BorderColor::FLOAT_OPAQUE_WHITE | vk::BorderColor::INT_OPAQUE_WHITE => [1; 4],
            _ => [0; 4],
        })
    }
}

/// Rounds down, and leaves room for offsets.
fn whole(coordinate: f64) -> i64 {
    coordinate.floor().clamp(-1e15, 1e15) as i64
}

fn add(a: [i64; 3], b: [i64; 3]) -> [i64; 3] {
    std::array::from_fn(|axis| a[axis].saturating_add(b[axis]))
}

fn mix(a: Texel, b: Texel, weight: f64) -> Texel {
    std::array::from_fn(|at| match (f64::from_bits(a[at]), f64::from_bits(b[at])) {
        (a, b) if a == b => a.to_bits(),
        (a, b) => (a * (1.0 - weight) + b * weight).to_bits(),
    })
}

/// A border leaves the index outside.
fn wrap(mode: Wrap, index: i64, size: i64) -> i64 {
    let mirror = |index: i64| if index >= 0 { index } else { -(1 + index) };
    match mode {
        Wrap::REPEAT => index.rem_euclid(size),
        Wrap::MIRRORED_REPEAT => size - 1 - mirror(index.rem_euclid(2 * size) - size),
        Wrap::CLAMP_TO_EDGE => index.clamp(0, size - 1),
        Wrap::MIRROR_CLAMP_TO_EDGE => mirror(index).min(size - 1),
        _ => index,
    }
}
