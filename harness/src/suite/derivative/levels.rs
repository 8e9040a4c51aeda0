//! The level of detail: what a query gives, and which level each form of lookup reads.

use ash::vk::{self, DescriptorType};

use super::{FAMILY, quad_of};
use crate::Case;
use crate::program::sampling::{Level, Lookup};
use crate::program::texture::{Shape, Texture, TextureType, Usage, sampler, sampler_type};
use crate::program::{Block, Expr, Language};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, floats};
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Format, Image, Resource, Rule, Sampler, Scalar, Test};

const SIZE: u32 = 32;
const LEVELS: u32 = 4;
const LAYERS: u32 = 2;
const OFFSET: [i32; 3] = [1, -2, 3];
/// A device may overrate derivatives by half a level, so a lookup aims this far below the level that it must read.
const AIM: f32 = 0.25;
/// What rounding may add to a queried level, of which Vulkan demands four fractional bits.
const SLACK: f64 = 0.125;
/// Depths are whole multiples of this.
const DEPTH_STEP: f32 = 1.0 / 1024.0;

pub fn cases(variant: Variant) -> Vec<Case> {
    use Shape::*;
    let mut cases = Vec::new();
    for shape in [Line, LineArray, Flat, FlatArray, Volume, Cube, CubeArray] {
        let name = format!("query.{}", shape.name());
        cases.push(variant.case(FAMILY, &name, move |variant, random| query(variant, random, shape)));
        for (compares, clamps) in [(false, false), (false, true), (true, false), (true, true)] {
            // Optimizing changes little here, so the shapes take turns.
            if (compares && shape == Volume) || variant.optimized != (shape.is_array() != clamps) {
                continue;
            }
            let (group, texels) = (["lookup", "clamp"][usize::from(clamps)], ["color", "depth"][usize::from(compares)]);
            let (name, lookups) = (format!("{group}.{texels}.{}", shape.name()), Lookups { shape, compares, clamps });
            cases.push(variant.case(FAMILY, &name, move |variant, random| lookups.test(variant, random)));
        }
    }
    cases
}

fn image(shape: Shape) -> Image {
    let size = std::array::from_fn(|axis| if axis < shape.dimensions() { SIZE } else { 1 });
    let image = Image::new(shape.view().expect("it is no buffer"), size).with_mip_levels(LEVELS);
    image.with_layers(image.layers * if shape.is_array() { LAYERS } else { 1 })
}

fn bind(scene: &mut Scene, shape: Shape, resource: Resource, state: Sampler) -> Texture {
    let (image, compares) = (scene.test.add_resource(resource), state.compare.is_some());
    scene.pipeline.set_binding(binding(FREE_BINDING, DescriptorType::SAMPLED_IMAGE, image));
    scene.pipeline.set_binding(binding(FREE_BINDING + 1, DescriptorType::SAMPLER, scene.test.add_sampler(state)));
    let ty = TextureType { channels: 1, compares, ..TextureType::new(shape, Scalar::F32, Usage::Sampled) };
    ty.bind("image", FREE_BINDING).with_sampler(sampler("lookup", sampler_type(compares), FREE_BINDING + 1))
}

/// Where a quad reads. Its coordinates change along one axis of the texture, and along one of the screen.
#[derive(Clone, Copy)]
struct Footprint {
    /// In the first level. Its centre is a quarter of a texel or more from the edges of the texels in every level.
    texel: [u32; 3],
    layer: u32,
    axis: usize,
    /// The bit of a pixel's number that moves the coordinates.
    moves: usize,
}

/// A value for each pixel, which is the same in a quad.
fn by_quad<T: Copy>(mut make: impl FnMut() -> T) -> Vec<T> {
    let values: Vec<T> = (0..PIXELS).map(|_| make()).collect();
    (0..PIXELS).map(|pixel| values[quad_of(pixel)[0]]).collect()
}

impl Footprint {
    fn new(shape: Shape, random: &mut Random) -> Footprint {
        let mut coordinate =
            |axis| if axis < shape.dimensions() { 8 * random.below(2) + random.pick(&[2, 5]) } else { 0 };
        Footprint {
            texel: [0, 1, 2].map(&mut coordinate),
            layer: if shape.is_array() { random.below(LAYERS) } else { 0 },
            axis: random.index(shape.dimensions()),
            moves: random.pick(&[1, SIDE]),
        }
    }

    /// Without the layer. A cube is read on its face towards +z.
    fn coordinates(self, shape: Shape, pixel: usize, level: f32) -> Vec<f32> {
        let mut place = self.texel.map(|index| (index as f32 + 0.5) / SIZE as f32);
        if pixel & self.moves != 0 {
            place[self.axis] += level.exp2() / SIZE as f32;
        }
        if shape.is_cube() {
            vec![2.0 * place[0] - 1.0, 1.0 - 2.0 * place[1], 1.0]
        } else {
            place[..shape.dimensions()].to_vec()
        }
    }

    /// The number of the texel that the quad's first pixel reads, with repeating coordinates.
    fn read(self, shape: Shape, level: u32, offset: [i32; 3]) -> usize {
        let (image, layer) = (image(shape), if shape.is_cube() { 6 * self.layer + 4 } else { self.layer });
        let size = image.level_size(level);
        let place = |axis: usize| (self.texel[axis] >> level).wrapping_add_signed(offset[axis]) % size[axis];
        image.texels_before(level) + (0..3).rev().fold(layer, |outer, axis| outer * size[axis] + place(axis)) as usize
    }
}

fn input(table: &mut Table, values: impl Fn(usize) -> Vec<f32>) -> Expr {
    table.input(&floats(values(0).len()), |pixel| values(pixel).into_iter().map(Into::into).collect())
}

/// The sampler's range of levels makes the two results differ.
fn query(variant: Variant, random: &mut Random, shape: Shape) -> Test {
    let (mut scene, mut fragment) = Scene::square(1);
    let state =
        Sampler { mipmap_mode: vk::SamplerMipmapMode::LINEAR, min_lod: 1.0, max_lod: 2.0, ..Sampler::default() };
    let resource = Resource::image("image", Format::named("R8_UNORM"), image(shape), Vec::new());
    let texture = bind(&mut scene, shape, resource, state);
    let quads = by_quad(|| (Footprint::new(shape, random), random.within(-4..=14) as f32 / 4.0));
    let at = input(&mut scene.table, |pixel| quads[pixel].0.coordinates(shape, pixel, quads[pixel].1));
    scene.table.check(&mut fragment.main, "the level", texture.query_level(&at), |pixel| {
        let [least, greatest] = [-SLACK, 0.5 + SLACK].map(|error| f64::from(quads[pixel].1) + error);
        Expected::Rules(vec![
            Rule::Between(least.clamp(1.0, 2.0), greatest.clamp(1.0, 2.0)),
            Rule::Between(least, greatest),
        ])
    });
    scene.cover(variant, fragment)
}

/// Every form of lookup in one texture, with and without an offset and a projection.
#[derive(Clone, Copy)]
struct Lookups {
    shape: Shape,
    compares: bool,
    /// Whether each has a least level.
    clamps: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Form {
    Implicit,
    Bias,
    Explicit,
    Gradients,
}

/// What a quad asks.
#[derive(Clone, Copy)]
struct Question {
    footprint: Footprint,
    level: u32,
    /// The level that derivatives select, where a bias makes up the rest.
    unbiased: u32,
    least: u32,
    divisor: f32,
    /// Whether the reference is less than the depth.
    passes: bool,
}

impl Lookups {
    fn forms(self, language: Language) -> impl Iterator<Item = Form> {
        let exists = move |form: &Form| match (form, self.shape) {
            (Form::Explicit, _) if self.clamps => false,
            _ if !self.compares || language == Language::Hlsl => true,
            (Form::Gradients, Shape::CubeArray) => false,
            (Form::Bias, Shape::FlatArray | Shape::CubeArray) => !self.clamps,
            _ => true,
        };
        [Form::Implicit, Form::Bias, Form::Explicit, Form::Gradients].into_iter().filter(exists)
    }

    fn test(self, variant: Variant, random: &mut Random) -> Test {
        let (Lookups { shape, compares, clamps }, (mut scene, mut fragment)) = (self, Scene::square(1));
        let texel = |index: usize| if compares { (1 + index * 389 % 1021) as f32 * DEPTH_STEP } else { index as f32 };
        let texels: Vec<f32> = (0..image(shape).texels_before(LEVELS)).map(texel).collect();
        let format = Format::named(if compares { "D32_SFLOAT" } else { "R32_SFLOAT" });
        let resource = Resource::image("image", format, image(shape), bytemuck::cast_slice(&texels).to_vec());
        let state = Sampler { compare: compares.then_some(vk::CompareOp::LESS), ..Sampler::default() };
        let texture = bind(&mut scene, shape, resource, state);

        let projects = variant.language == Language::Glsl && !(shape.is_cube() || shape.is_array() || clamps);
        let extras = [(false, false), (true, false), (false, true), (true, true)];
        for form in self.forms(variant.language) {
            for extras in extras.into_iter().filter(|it| (!it.0 || !shape.is_cube()) && (!it.1 || projects)) {
                let questions = by_quad(|| Question {
                    footprint: Footprint::new(shape, random),
                    level: random.below(LEVELS),
                    unbiased: random.below(LEVELS),
                    least: if clamps { random.below(LEVELS) } else { 0 },
                    divisor: if extras.1 { random.pick(&[0.5, 2.0, 4.0]) } else { 1.0 },
                    passes: random.one_in(2),
                });
                self.check((&mut scene.table, &mut fragment.main), (&texture, &texels), &questions, form, extras);
            }
        }
        scene.cover(variant, fragment)
    }

    fn level(self, table: &mut Table, questions: &[Question], form: Form) -> Level {
        match form {
            Form::Implicit => Level::Implicit,
            Form::Bias => {
                Level::Bias(input(table, |it| vec![questions[it].level as f32 - questions[it].unbiased as f32]))
            }
            Form::Explicit => Level::Explicit(input(table, |pixel| vec![questions[pixel].level as f32])),
            Form::Gradients => Level::Gradients([1, SIDE].map(|next| {
                input(table, |pixel| {
                    let Question { footprint, level, .. } = questions[pixel];
                    let [from, to] =
                        [0, next].map(|pixel| footprint.coordinates(self.shape, pixel, level as f32 - AIM));
                    from.iter().zip(to).map(|(from, to)| to - from).collect()
                })
            })),
        }
    }

    fn check(
        self,
        (table, block): (&mut Table, &mut Block),
        (texture, texels): (&Texture, &[f32]),
        questions: &[Question],
        form: Form,
        (is_offset, is_projected): (bool, bool),
    ) {
        let (shape, dimensions) = (self.shape, self.shape.dimensions());
        let offset = std::array::from_fn(|axis| if is_offset && axis < dimensions { OFFSET[axis] } else { 0 });
        let texel = |it: Question| texels[it.footprint.read(shape, it.level.max(it.least), offset)];
        let at = input(table, |pixel| {
            // Where derivatives must not count, they point at another level.
            let Question { footprint, level, unbiased, divisor, .. } = questions[pixel];
            let derived = if form == Form::Implicit { level } else { unbiased };
            let at = footprint.coordinates(shape, pixel, derived as f32 - AIM).into_iter().map(|it| it * divisor);
            at.chain(shape.is_array().then_some(footprint.layer as f32)).collect()
        });
        let reference = |it: Question| (texel(it) + DEPTH_STEP * if it.passes { -0.5 } else { 0.5 }) * it.divisor;
        let lookup = Lookup {
            at,
            level: self.level(table, questions, form),
            reference: self.compares.then(|| input(table, |pixel| vec![reference(questions[pixel])])),
            offsets: is_offset.then(|| Expr::join(OFFSET[..dimensions].iter().copied())).into_iter().collect(),
            divisor: is_projected.then(|| input(table, |pixel| vec![questions[pixel].divisor])),
            least_level: self.clamps.then(|| input(table, |pixel| vec![questions[pixel].least as f32])),
        };
        let extras = [(is_offset, ", with an offset"), (is_projected, ", projected")];
        let label: String = extras.iter().filter(|extra| extra.0).map(|extra| extra.1).collect();
        let value = texture.sample(&lookup);
        table.check(block, &format!("{form:?}{label}"), value, |pixel| match questions[pixel] {
            // The other pixels only give the first its derivatives.
            _ if pixel != quad_of(pixel)[0] => Expected::Undefined,
            question if self.compares => Expected::value(f32::from(question.passes)),
            question => Expected::value(texel(question)),
        });
    }
}
