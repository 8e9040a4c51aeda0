//! The questions that a test asks: coordinates at and around the edges, levels, offsets and depth references.

use super::model::{self, Texture};
use super::{Operation, Random, Spec};

pub type OffsetList = [[i32; 3]; 4];

/// The texels from one pixel to the next, which aim a quarter of a level below the wanted one. A device may overrate
/// derivatives by the root of 2, which is half a level, and so it stays a quarter away from the next level too.
const STEP: f32 = 0.84;

/// The shader's `Query` structure, and the level that its fields select.
#[derive(Clone, Copy, Default)]
pub struct Query {
    /// Normalized coordinates or a direction, then the layer. For a load, in texels.
    pub at: [f32; 4],
    pub level: u32,
    /// An explicit level or a bias.
    pub lod: f32,
    pub reference: f32,
    /// How far the coordinate moves from one pixel to the next.
    pub step: [f32; 2],
    pub offsets: OffsetList,
}

/// With `to_limits`, the first offset has one component at an end of the range.
pub fn offsets(spec: &Spec, random: &mut Random, to_limits: bool) -> OffsetList {
    let reach = match spec.operation {
        // A load must stay within the smallest level.
        Operation::Load => 3,
        _ if spec.offsets.far => 32,
        _ => 8,
    };
    let mut offsets = OffsetList::default();
    let dimensions = spec.shape.dimensions();
    for offset in &mut offsets[..spec.offsets.count] {
        offset[..dimensions].fill_with(|| random.within(-reach..=reach - 1));
    }
    if to_limits && spec.offsets.count > 0 {
        offsets[0][random.below(dimensions as u32) as usize] = random.pick(&[-reach, reach - 1]);
    }
    offsets
}

impl Query {
    pub fn new(spec: &Spec, texture: &Texture, constants: OffsetList, index: usize, random: &mut Random) -> Query {
        let offsets = if spec.offsets.constant { constants } else { offsets(spec, random, index.is_multiple_of(2)) };
        let level = if spec.operation.gathers() { 0 } else { random.below(texture.image.mip_levels) };
        let size = texture.image.level_size(level);
        let mut query =
            Query { level, offsets, reference: model::depth_between(random.below(250)), ..Query::default() };

        // The shader's derivatives give one level, and a bias makes up the rest.
        let derived = if spec.operation == Operation::Bias { random.below(texture.image.mip_levels) } else { level };
        query.lod = level as f32 - if spec.operation == Operation::Bias { derived as f32 } else { 0.0 };
        let derived_size = texture.image.level_size(derived);
        query.step = [0, 1].map(|axis| if spec.shape.is_cube() { 0.0 } else { STEP / derived_size[axis] as f32 });

        let aimed = offsets[index % spec.offsets.count.max(1)];
        for axis in 0..spec.shape.dimensions() {
            let place = position(spec, size[axis] as i32, index >> (2 * axis), random) - aimed[axis] as f32;
            query.at[axis] = if spec.operation == Operation::Load { place } else { place / size[axis] as f32 };
        }
        if spec.shape.is_cube() {
            let direction = model::direction(random.below(6), [0, 1].map(|axis| 2.0 * f64::from(query.at[axis]) - 1.0));
            let length = random.pick(&[0.5, 1.0, 4.0]);
            query.at[..3].copy_from_slice(&direction.map(|part| (part * length) as f32));
        }
        if spec.shape.is_array() {
            let last = texture.array_length() as i32 - 1;
            query.at[spec.shape.coordinates() - 1] = match spec.operation {
                Operation::Load => random.within(0..=last) as f32,
                _ => random.within(-1..=last + 1) as f32 + random.pick(&[-0.25, 0.0, 0.25]),
            };
        }
        query
    }

    pub fn words(&self) -> [u32; 16] {
        let floats = self.at.into_iter().chain([self.lod, self.reference]).chain(self.step).map(f32::to_bits);
        let offsets = self.offsets.iter().flat_map(|offset| &offset[..2]).map(|part| part.cast_unsigned());
        let mut words = floats.chain(offsets);
        std::array::from_fn(|_| words.next().unwrap_or(0))
    }

    pub fn describe(&self, spec: &Spec) -> String {
        let place = format!("at {:?} in level {}", &self.at[..spec.shape.coordinates()], self.level);
        let offsets = self.offsets[..spec.offsets.count].iter().map(|offset| &offset[..spec.shape.dimensions()]);
        offsets.fold(place, |text, offset| format!("{text}, offset {offset:?}"))
    }
}

/// A position in texels along one axis, a quarter of a texel or more from where rounding changes the answer.
/// The low bits of `turn` choose the low edge, the high edge or anywhere, so that all corners are met.
fn position(spec: &Spec, size: i32, turn: usize, random: &mut Random) -> f32 {
    let between_texels = spec.operation.gathers() || spec.operation == Operation::Linear;
    let beyond = if spec.shape.is_cube() || spec.operation == Operation::Load { 0 } else { 2 };
    let last = if between_texels { size } else { size - 1 };
    let whole = match turn % 4 {
        0 => random.within(-beyond.min(1)..=0),
        1 => random.within(last..=last + beyond.min(1)),
        _ => random.within(-beyond..=last + beyond),
    };
    let fraction = match spec.operation {
        Operation::Load => 0.0,
        _ if !between_texels => random.pick(&[0.25, 0.5, 0.75]),
        _ if spec.shape.is_cube() && whole == 0 => 0.25,
        _ if spec.shape.is_cube() && whole == size => -0.25,
        _ => random.pick(&[-0.25, 0.0, 0.25]),
    };
    whole as f32 + fraction
}
