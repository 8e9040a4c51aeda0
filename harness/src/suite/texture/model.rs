//! What a texture operation must return, from the chapter on image operations in the Vulkan specification.

use ash::vk;

use super::queries::Query;
use super::{Address, Dialect, Image, Operation, Shape, Spec, Texels};

pub const COMPARISONS: [vk::CompareOp; 4] =
    [vk::CompareOp::LESS, vk::CompareOp::LESS_OR_EQUAL, vk::CompareOp::GREATER, vk::CompareOp::GREATER_OR_EQUAL];

/// The texels of a footprint, in the order in which a gather returns them.
const FOOTPRINT: [[i32; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];
const OPAQUE_BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// For each face of a cube: the major axis, then the axes of s and t, each with its sign.
const FACES: [[(usize, f64); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// The direction of a point of a face, which spans -1 to 1.
pub fn direction(face: u32, [s, t]: [f64; 2]) -> [f64; 3] {
    let mut direction = [0.0; 3];
    for ((axis, sign), value) in FACES[face as usize].into_iter().zip([1.0, s, t]) {
        direction[axis] = sign * value;
    }
    direction
}

/// The face that a direction meets, and the normalized coordinates there.
fn project(direction: [f64; 3]) -> (u32, [f64; 3]) {
    let along = |(axis, sign): (usize, f64)| direction[axis] * sign;
    let face = (0..6).max_by(|&a, &b| along(FACES[a][0]).total_cmp(&along(FACES[b][0]))).unwrap_or(0);
    let [major, s, t] = FACES[face].map(along);
    (face as u32, [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0])
}

/// A depth that lies between those of any two texels.
pub fn depth_between(step: u32) -> f32 {
    (step as f32 + 1.5) / 255.0
}

/// An image whose texels and channels all differ; in a format of few bits, those within 250 of each other do.
pub struct Texture {
    spec: Spec,
    pub image: Image,
}

/// One layer or face of one level.
#[derive(Clone, Copy)]
struct Slice {
    level: u32,
    layer: u32,
}

impl Texture {
    pub fn new(spec: &Spec) -> Texture {
        let view = spec.shape.view().expect("these families read only images");
        let layers = match spec.shape {
            Shape::Cube => 6,
            Shape::CubeArray => 12,
            Shape::LineArray | Shape::FlatArray => 3,
            _ => 1,
        };
        // No power of two, so that an offset of the wrong sign does not wrap to the same texel.
        let one_level = spec.operation.gathers() || spec.operation.compares();
        let size = match (spec.shape.is_cube(), one_level) {
            (true, _) => [if one_level { 4 } else { 8 }; 3],
            (false, true) => [11, 7, 1],
            (false, false) => [20, 12, 4],
        };
        let size = [0, 1, 2].map(|axis| if axis < spec.shape.dimensions() { size[axis] } else { 1 });
        // A gather reads level 0, and must not stray into another.
        let levels = if spec.operation.compares() { 1 } else { 3 };
        Texture { spec: *spec, image: Image::new(view, size).with_layers(layers).with_mip_levels(levels) }
    }

    pub fn array_length(&self) -> u32 {
        self.image.layers / if self.spec.shape.is_cube() { 6 } else { 1 }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let format = self.spec.texels.format();
        (0..self.image.texels_before(self.image.mip_levels))
            .flat_map(|number| format.encode(self.color(number)))
            .collect()
    }

    fn color(&self, number: usize) -> [f64; 4] {
        [0, 1, 2, 3].map(|channel| {
            let distinct = (4 * number + channel + 2) as f64;
            let byte = ((number * 37 + channel * 101) % 251 + 1) as f64;
            match self.spec.texels {
                Texels::Float => distinct + 0.5,
                Texels::Int => {
                    if number.is_multiple_of(2) {
                        distinct
                    } else {
                        -distinct
                    }
                }
                Texels::Uint => distinct + if number.is_multiple_of(2) { 0.0 } else { 4e9 },
                Texels::Snorm => (byte - 126.0) / 127.0,
                Texels::Unorm | Texels::Depth32 | Texels::Depth16 => byte / 255.0,
            }
        })
    }

    /// The components of the result; `None` where the specification leaves a device the choice.
    pub fn answer(&self, query: &Query, compare: Option<vk::CompareOp>) -> [Option<f64>; 4] {
        let (slice, at) = self.locate(query);
        let shifted = |by: f64, offset: [i32; 3]| [0, 1, 2].map(|axis| (at[axis] - by).floor() as i32 + offset[axis]);
        let read = |texel: [i32; 3], channel: usize| {
            let value = self.fetch(slice, texel)?[channel];
            Some(compare.map_or(value, |op| f64::from(passes(op, query.reference.into(), value))))
        };
        std::array::from_fn(|lane| match self.spec.operation {
            Operation::Gather(_) | Operation::GatherCompare => {
                let four = self.spec.offsets.count == 4;
                let [i, j, _] = shifted(0.5, query.offsets[if four { lane } else { 0 }]);
                // With four offsets GLSL takes texel (i0, j0) of each footprint, and HLSL the lane's own texel.
                let [right, down] = FOOTPRINT[if four && self.spec.dialect == Dialect::Glsl { 3 } else { lane }];
                read(
                    [i + right, j + down, 0],
                    if let Operation::Gather(channel) = self.spec.operation { channel } else { 0 },
                )
            }
            Operation::Linear => {
                let first = shifted(0.5, query.offsets[0]);
                let dimensions = self.spec.shape.dimensions();
                let corner = |bits: i32| {
                    let far = [0, 1, 2].map(|axis| bits >> axis & 1);
                    let share = |axis: usize| (f64::from(1 - far[axis]) - (at[axis] - 0.5).rem_euclid(1.0)).abs();
                    let weight: f64 = (0..dimensions).map(share).product();
                    Some(weight * read([0, 1, 2].map(|axis| first[axis] + far[axis]), lane)?)
                };
                (0..1 << dimensions).map(corner).sum()
            }
            _ => read(shifted(0.0, query.offsets[0]), if compare.is_some() { 0 } else { lane }),
        })
    }

    /// The slice that a query selects, and its position there in texels.
    fn locate(&self, query: &Query) -> (Slice, [f64; 3]) {
        let (shape, at) = (self.spec.shape, query.at.map(f64::from));
        let element = if shape.is_array() { at[shape.coordinates() - 1].round_ties_even() } else { 0.0 };
        let element = element.clamp(0.0, f64::from(self.array_length() - 1)) as u32;
        let (layer, at) = match [at[0], at[1], at[2]] {
            direction if shape.is_cube() => {
                let (face, at) = project(direction);
                (6 * element + face, at)
            }
            at => (element, at),
        };
        let size = if self.spec.operation == Operation::Load { [1; 3] } else { self.image.level_size(query.level) };
        let at = [0, 1, 2].map(|axis| if axis < shape.dimensions() { at[axis] * f64::from(size[axis]) } else { 0.5 });
        (Slice { level: query.level, layer }, at)
    }

    fn fetch(&self, mut slice: Slice, mut texel: [i32; 3]) -> Option<[f64; 4]> {
        let size = self.image.level_size(slice.level).map(u32::cast_signed);
        if self.spec.shape.is_cube() {
            match (0..2).filter(|&axis| !(0..size[axis]).contains(&texel[axis])).count() {
                0 => {}
                // Past an edge lies the next face: the one that this texel's centre points at.
                1 => {
                    let centre = [0, 1].map(|axis| f64::from(2 * texel[axis] + 1) / f64::from(size[axis]) - 1.0);
                    let (face, at) = project(direction(slice.layer % 6, centre));
                    slice.layer = slice.layer / 6 * 6 + face;
                    texel = at.map(|part| (part * f64::from(size[0])) as i32);
                }
                _ => return None,
            }
        }
        let mut number = slice.layer as usize;
        for axis in (0..3).rev() {
            let Some(index) = wrap(self.spec.address, texel[axis], size[axis]) else { return Some(OPAQUE_BLACK) };
            number = number * size[axis] as usize + index as usize;
        }
        Some(self.color(self.image.texels_before(slice.level) + number))
    }
}

/// `None` is the border.
fn wrap(address: Address, index: i32, size: i32) -> Option<i32> {
    let mirror = |index: i32| if index >= 0 { index } else { -1 - index };
    match address {
        Address::Repeat => Some(index.rem_euclid(size)),
        Address::Mirror => Some(size - 1 - mirror(index.rem_euclid(2 * size) - size)),
        Address::Clamp => Some(index.clamp(0, size - 1)),
        Address::Border => (0..size).contains(&index).then_some(index),
        Address::MirrorOnce => Some(mirror(index).min(size - 1)),
    }
}

/// References never equal a depth, so that the format's rounding cannot matter.
fn passes(op: vk::CompareOp, reference: f64, depth: f64) -> bool {
    (reference < depth) == matches!(op, vk::CompareOp::LESS | vk::CompareOp::LESS_OR_EQUAL)
}
