//! One set of inputs: the random numbers of a round, and what a search has changed in them.

use std::collections::{BTreeMap, HashMap};

use spirv::Dim;

use super::capture::blank;
use super::feeder::{DEPTHS, DIVISORS};
use super::launch::Launch;
use super::plan::{Layout, Plan, Shape, Store};
use super::style::{self, STYLES, Style};
use crate::backend::reference::trace::{Input, Usage};
use crate::suite::random::Random;
use crate::test::{Format, Image, Numeric, Resource, ResourceId, Sampler, Scalar, Value};

const BUFFER_TEXELS: usize = 1024;

/// The bytes of rounds that are kept for later runs.
const MAX_KEPT_BYTES: usize = 1 << 27;

#[derive(Clone, Default)]
pub(super) struct Inputs {
    pub round: usize,
    pub patches: BTreeMap<Input, Patch>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Patch {
    pub value: Value,
    pub reach: Reach,
}

/// How many numbers a patch sets. The others of its kind are the same member in the other elements of an array, the
/// same channel of the other texels, and the other corners of a triangle.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Reach {
    /// For an image or a triangle, this is all too.
    One,
    Half,
    All,
}

impl Inputs {
    pub fn of_round(round: usize) -> Inputs {
        Inputs { round, patches: BTreeMap::new() }
    }

    pub fn with(&self, input: Input, value: Value, reach: Reach) -> Inputs {
        let mut changed = self.clone();
        changed.patches.insert(input, Patch { value, reach });
        changed
    }
}

/// Makes the contents of resources.
pub(super) struct Seeder {
    seed: u64,
    /// What shaders have been seen to do with integers.
    usages: HashMap<Input, Usage>,
    /// The resources of each round, as far as they have been made.
    rounds: HashMap<usize, Vec<Resource>>,
}

impl Seeder {
    pub fn new(seed: u64) -> Seeder {
        Seeder { seed, usages: HashMap::new(), rounds: HashMap::new() }
    }

    pub fn random(&self, round: usize, key: &str) -> Random {
        Random::new(&format!("{} {round} {key}", self.seed))
    }

    pub fn usage(&self, input: Input) -> Option<Usage> {
        self.usages.get(&input).copied()
    }

    /// From now on, some rounds give this integer values that suit its usage.
    pub fn learn(&mut self, plan: &Plan, input: Input, usage: Usage) {
        let (Input::Resource(id, offset), true) = (input, self.usage(input) < Some(usage)) else { return };
        self.usages.insert(input, usage);
        for (&round, resources) in self.rounds.iter_mut().filter(|(_, resources)| id.0 < resources.len()) {
            suit(&plan[id], &mut resources[id.0], offset, usage, (self.seed, round));
        }
    }

    pub fn samplers(&self, plan: &Plan, round: usize) -> Vec<Sampler> {
        plan.samplers.iter().map(|usage| style::sampler(usage, &mut self.random(round, &usage.key))).collect()
    }

    /// The number that a buffer has before any patch.
    pub fn seeded(&mut self, plan: &Plan, round: usize, id: ResourceId, offset: usize) -> Option<Value> {
        let Shape::Buffer(layout) = &plan[id].shape else { return None };
        layout.cells.get(&offset)?.scalar.read(&self.round(plan, round)[id.0].data, offset)
    }

    pub fn resources(&mut self, plan: &Plan, inputs: &Inputs, launch: &Launch) -> Vec<Resource> {
        let mut resources = self.round(plan, inputs.round).to_vec();
        for (store, resource) in plan.stores.iter().zip(&mut resources) {
            match store.shape {
                Shape::Corners(_) => (0..3).for_each(|corner| {
                    Scalar::F32.write(&mut resource.data, DEPTHS + 4 * corner, launch.depths[corner].into());
                    Scalar::F32.write(&mut resource.data, DIVISORS + 4 * corner, launch.divisors[corner].into());
                }),
                _ if store.follows_frame() && launch.frame() != Launch::FRAME => {
                    *resource = self.seed(store, inputs.round, launch.frame());
                }
                _ => {}
            }
        }
        let mut patches: Vec<_> = inputs.patches.iter().collect();
        patches.sort_by_key(|(_, patch)| std::cmp::Reverse(patch.reach as u8));
        for (&input, patch) in patches {
            if let Input::Resource(id, offset) = input {
                let (mut random, reach) = (Random::new(&offset.to_string()), patch.reach);
                let value = |index| (index == 0 || reach != Reach::Half || random.one_in(2)).then_some(patch.value);
                set(&plan[id], &mut resources[id.0], offset, reach != Reach::One, value);
            }
        }
        resources
    }

    fn round(&mut self, plan: &Plan, round: usize) -> &[Resource] {
        let kept: usize = self.rounds.values().flatten().map(|resource| resource.data.len()).sum();
        if kept > MAX_KEPT_BYTES && !self.rounds.contains_key(&round) {
            self.rounds.clear();
        }
        let mut resources = self.rounds.remove(&round).unwrap_or_default();
        let known = resources.len();
        resources.extend(plan.stores[known..].iter().map(|store| self.seed(store, round, Launch::FRAME)));
        for (&input, &usage) in self.usages.iter().filter(|_| known < plan.stores.len()) {
            if let Input::Resource(id, offset) = input {
                suit(&plan[id], &mut resources[id.0], offset, usage, (self.seed, round));
            }
        }
        self.rounds.entry(round).or_insert(resources)
    }

    fn seed(&self, store: &Store, round: usize, frame: [u32; 2]) -> Resource {
        let (style, random, name) = (&STYLES[round % STYLES.len()], &mut self.random(round, &store.key), &store.name);
        match store.shape {
            Shape::Buffer(ref layout) => Resource::buffer(name, &seed_buffer(layout, 1, style, random)),
            Shape::Corners(ref layout) => Resource::buffer(name, &seed_buffer(layout, 3, style, random)),
            Shape::Captured(ref layout) => {
                let mut data = vec![0; layout.size()];
                layout.cells.iter().for_each(|(&at, cell)| cell.scalar.write(&mut data, at, blank(cell.scalar).into()));
                Resource::buffer(name, &data)
            }
            Shape::Attachment(format, _) => {
                let texel = format.encode([blank(texel_scalar(format)); 4]);
                let data = texel.repeat((frame[0] * frame[1]) as usize);
                Resource::image(name, format, Image::flat(frame[0], frame[1]), data)
            }
            Shape::Image(ty, format) => {
                let image = style.image(ty, frame, random);
                let count = image.map_or(BUFFER_TEXELS, |it| it.texels_before(it.mip_levels) * it.samples as usize);
                let data = seed_texels(format, count, style, random);
                Resource { name: name.clone(), data, format: Some(format), image }
            }
        }
    }
}

impl Store {
    /// The type of the input at an offset, or of a channel.
    pub fn scalar_at(&self, offset: usize) -> Option<Scalar> {
        match &self.shape {
            &Shape::Image(_, format) => Some(texel_scalar(format)),
            shape => Some(shape.layout()?.cells.get(&offset)?.scalar),
        }
    }

    fn follows_frame(&self) -> bool {
        match self.shape {
            Shape::Image(ty, _) => ty.dim == Dim::DimSubpassData,
            ref shape => matches!(shape, Shape::Attachment(..)),
        }
    }
}

/// The type that a shader reads texels as.
pub(super) fn texel_scalar(format: Format) -> Scalar {
    match format.numeric() {
        Numeric::Uint => Scalar::U32,
        Numeric::Sint => Scalar::I32,
        _ => Scalar::F32,
    }
}

/// Padding holds numbers too, so that a member read from the wrong place shows. Each cell is set `copies` times.
fn seed_buffer(layout: &Layout, copies: usize, style: &Style, random: &mut Random) -> Vec<u8> {
    let padding: Vec<f32> = (0..61).map(|_| style::fraction(random) as f32).collect();
    let size = layout.size().max(DIVISORS + 16);
    let mut data = bytemuck::cast_slice::<_, u8>(&padding).repeat(size.div_ceil(4 * padding.len()));
    data.truncate(if copies == 1 { layout.size() } else { size });
    for (&offset, cell) in &layout.cells {
        for copy in 0..copies {
            let value = match cell.is_diagonal {
                Some(is_diagonal) => style.matrix_element(cell.scalar, is_diagonal, random),
                None => style.number(cell.scalar, random),
            };
            cell.scalar.write(&mut data, offset + 4 * copy, value);
        }
    }
    data
}

fn seed_texels(format: Format, count: usize, style: &Style, random: &mut Random) -> Vec<u8> {
    // Texels are drawn from a palette, since encoding one takes much longer than copying it.
    const PALETTE: usize = 251;
    let scalar = texel_scalar(format);
    let centres = [(); 4].map(|()| style.number(scalar, random).to_f64());
    let in_range = |number: f64| if format.has_depth() { number.abs().fract() } else { number };
    let color = |_| format.encode(centres.map(|centre| in_range(style.texel(scalar, centre, random))));
    let (palette, mut data): (Vec<_>, _) = ((0..PALETTE).map(color).collect(), Vec::new());
    (0..count).for_each(|_| data.extend_from_slice(&palette[random.index(PALETTE)]));
    data
}

/// Other rounds keep small integers, since the same number may be an index too.
fn suit(store: &Store, resource: &mut Resource, offset: usize, usage: Usage, (seed, round): (u64, usize)) {
    if if usage == Usage::Floats { round % 7 != 6 } else { round % 3 == 2 } {
        let mut random = Random::new(&format!("{seed} {round} {} {offset}", store.key));
        let scalar = store.scalar_at(offset).unwrap_or(Scalar::U32);
        set(store, resource, offset, false, |_| Some(style::for_usage(usage, scalar, &mut random)));
    }
}

/// Sets a number and others of its kind. `value` gets their index, in which the number itself is first.
fn set(
    store: &Store,
    resource: &mut Resource,
    offset: usize,
    is_whole_family: bool,
    mut value: impl FnMut(usize) -> Option<Value>,
) {
    if let Shape::Image(_, format) = store.shape {
        for (index, texel) in resource.data.chunks_exact_mut(format.texel_size()).enumerate() {
            let number =
                value(index).map(|it| if format.has_depth() { it.to_f64().clamp(0.0, 1.0) } else { it.to_f64() });
            number.into_iter().for_each(|number| format.set_channel(texel, offset, number));
        }
    }
    let Some((layout, cell)) = store.shape.layout().and_then(|it| Some((it, it.cells.get(&offset)?))) else { return };
    let others = match store.shape {
        Shape::Corners(_) => &[offset + 4, offset + 8][..],
        _ if is_whole_family => &layout.families[cell.family],
        _ => &[],
    };
    for (index, &at) in [offset].iter().chain(others).enumerate() {
        value(index).into_iter().for_each(|number| cell.scalar.write(&mut resource.data, at, number));
    }
}
