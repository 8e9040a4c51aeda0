//! Interpolation over a triangle in perspective, whose right edge covers a quarter of a column of pixels.

use super::FAMILY;
use crate::Case;
use crate::program::builtins::FRACT;
use crate::program::fragment::{AT_CENTROID, AT_OFFSET, AT_SAMPLE};
use crate::program::interface::{Interpolation, Sampling, SystemValue, Varying};
use crate::program::{Block, Expr, Language, Program, Type};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, draws, floats, pixel_index, vertex_shader, white};
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Image, Rule, Scalar, Test};

/// The x of the right edge.
const EDGE: f64 = 6.25;
const CORNERS: [[f64; 2]; 3] = [[EDGE, -4.0], [EDGE, 12.0], [EDGE - 16.0, 4.0]];
/// The viewport reaches this far from the origin in each direction. Clipping would split the triangle, and its pixels.
const REACH: f32 = 16.0;
const W: [f64; 3] = [1.0, 1.0, 2.0];
const DEPTHS: [f64; 3] = [0.125, 0.375, 0.75];
/// At each corner. The first component does not change along y, so it shows a small step along x.
const VALUES: [[f64; 2]; 3] = [[8.0, -40.0], [8.0, 72.0], [136.0, 0.0]];
/// A sixteenth of a pixel changes a value by 0.25 or more. Vulkan gives interpolation no precision.
const TOLERANCE: f64 = 0.06;
/// The standard places of four samples.
const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
const BOTH: [Interpolation; 2] = [Interpolation::Smooth, Interpolation::NoPerspective];

/// The least and the greatest place of a rectangle in the framebuffer.
type Region = [[f64; 2]; 2];

pub fn cases(variant: Variant) -> Vec<Case> {
    let name = |subject: &str| format!("interpolation.{subject}");
    let mut cases = vec![
        variant.case(FAMILY, &name("sample-index"), |variant, _| for_each_sample(variant, true)),
        variant.case(FAMILY, &name("sample-qualifier"), |variant, _| for_each_sample(variant, false)),
    ];
    for samples in [1, 4] {
        let by_functions = move |variant, random: &mut Random| functions(variant, random, samples);
        cases
            .push(variant.case(FAMILY, &name(&format!("qualifiers.{samples}x")), move |it, _| qualifiers(it, samples)));
        cases.push(variant.case(FAMILY, &name(&format!("functions.{samples}x")), by_functions));
    }
    cases
}

/// The barycentric coordinates of a place, on the screen.
fn weights([x, y]: [f64; 2]) -> [f64; 3] {
    let left = (EDGE - x) / 16.0;
    let lower = (y + 4.0 - 8.0 * left) / 16.0;
    [1.0 - left - lower, lower, left]
}

fn blend(weights: [f64; 3], values: [f64; 3]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

fn interpolate(interpolation: Interpolation, place: [f64; 2], values: [f64; 3]) -> f64 {
    let divided = |values: [f64; 3]| blend(weights(place), [0, 1, 2].map(|corner| values[corner] / W[corner]));
    match interpolation {
        Interpolation::Flat => values[0],
        Interpolation::NoPerspective => blend(weights(place), values),
        Interpolation::Smooth => divided(values) / divided([1.0; 3]),
    }
}

/// The values in a region. Their extremes are at its corners.
fn within(interpolation: Interpolation, [low, high]: Region) -> Expected {
    let rule = |component: usize| {
        let at = |place| interpolate(interpolation, place, VALUES.map(|value| value[component]));
        let values = [low, [low[0], high[1]], [high[0], low[1]], high].map(at);
        let [least, greatest] = [f64::min, f64::max].map(|pick| values.into_iter().fold(values[0], pick));
        Rule::Between(least - TOLERANCE, greatest + TOLERANCE)
    };
    Expected::Rules(vec![rule(0), rule(1)])
}

fn place_in(pixel: usize, [x, y]: [f64; 2]) -> [f64; 2] {
    [(pixel % SIDE) as f64 + x, (pixel / SIDE) as f64 + y]
}

fn sample_places(samples: u32) -> &'static [[f64; 2]] {
    if samples == 1 { &[[0.5; 2]] } else { &SAMPLES }
}

/// A bit for each sample that the triangle covers.
fn mask(pixel: usize, samples: u32) -> u32 {
    (0..).zip(sample_places(samples)).map(|(bit, &place)| u32::from(place_in(pixel, place)[0] < EDGE) << bit).sum()
}

/// Where a pixel's input may be interpolated. With several samples, a device chooses.
fn region(pixel: usize, samples: u32, sampling: Sampling) -> Region {
    let [low, high] = if samples == 1 { [[0.5; 2]; 2] } else { [[0.0; 2], [1.0; 2]] }.map(|it| place_in(pixel, it));
    [low, if sampling == Sampling::Centroid { [high[0].min(EDGE), high[1]] } else { high }]
}

fn coverage_input() -> Expr {
    Expr::input("covered", Type::UINT, SystemValue::new("uint(gl_SampleMaskIn[0])", "SV_Coverage"))
}

/// The vertex shader, which gains an output for each input of the fragment shader.
struct Triangle {
    vertex: Program,
    locations: u32,
}

impl Triangle {
    fn new() -> Triangle {
        let position = |corner: usize| {
            let [x, y] = CORNERS[corner].map(|it| it as f32 / REACH);
            [x, y, DEPTHS[corner] as f32, 1.0].map(|it| it * W[corner] as f32)
        };
        Triangle { vertex: vertex_shader(&[0, 1, 2].map(position)), locations: 0 }
    }

    fn input(&mut self, interpolation: Interpolation, sampling: Sampling, values: [[f64; 2]; 3]) -> Expr {
        let varying = Varying { interpolation, sampling, ..Varying::at(self.locations) };
        let (name, main) = (format!("value{}", self.locations), &mut self.vertex.main);
        let list = Expr::construct(&floats(2).array(3), values.map(|value| Expr::join(value.map(|it| it as f32))));
        let list = main.constant(&format!("{name}_list"), list);
        main.assign(Expr::output(&name, floats(2), varying), list.at(Expr::vertex_index()));
        self.locations += 1;
        Expr::input(&name, floats(2), varying)
    }

    fn draw(self, variant: Variant, mut scene: Scene, fragment: Program, samples: u32) -> Test {
        scene.graphics().viewports = vec![[-REACH, -REACH, 2.0 * REACH, 2.0 * REACH, 0.0, 1.0]];
        if samples > 1 {
            scene.test.requirements.features.push("standardSampleLocations".into());
        }
        scene.finish(variant, &[self.vertex, fragment], draws(3))
    }
}

/// Checks a value in the pixels that have a covered sample.
fn check(
    table: &mut Table,
    block: &mut Block,
    samples: u32,
    label: &str,
    value: Expr,
    model: impl Fn(usize) -> Expected,
) {
    table.check(
        block,
        label,
        value,
        |pixel| if mask(pixel, samples) == 0 { Expected::Unreached } else { model(pixel) },
    );
}

fn qualifiers(variant: Variant, samples: u32) -> Test {
    let ((mut scene, mut fragment), mut triangle) = (Scene::square(samples), Triangle::new());
    let (table, main) = (&mut scene.table, &mut fragment.main);
    for interpolation in BOTH.into_iter().chain([Interpolation::Flat]) {
        // HLSL refuses a place for an input that is not interpolated.
        let places = if interpolation == Interpolation::Flat { variant.language.pick(2, 1) } else { 2 };
        for sampling in [Sampling::Center, Sampling::Centroid].into_iter().take(places) {
            let (label, input) =
                (format!("{interpolation:?}, {sampling:?}"), triangle.input(interpolation, sampling, VALUES));
            check(table, main, samples, &label, input, |pixel| within(interpolation, region(pixel, samples, sampling)));
        }
    }
    check(table, main, samples, "the coverage", coverage_input(), |pixel| Expected::value(mask(pixel, samples)));
    if samples == 1 {
        // As DXC does by default, HLSL keeps Vulkan's reciprocal of w.
        check(table, main, samples, "the coordinates", Expr::fragment_coordinates(), |pixel| {
            let centre = place_in(pixel, [0.5; 2]);
            let near = |values| Rule::Near { value: blend(weights(centre), values), tolerance: 1e-3 };
            Expected::Rules(vec![Rule::equal(centre[0]), Rule::equal(centre[1]), near(DEPTHS), near(W.map(f64::recip))])
        });
    }
    triangle.draw(variant, scene, fragment, samples)
}

fn functions(variant: Variant, random: &mut Random, samples: u32) -> Test {
    let ((mut scene, mut fragment), mut triangle) = (Scene::square(samples), Triangle::new());
    let (table, main) = (&mut scene.table, &mut fragment.main);
    for interpolation in BOTH {
        let input = triangle.input(interpolation, Sampling::Center, VALUES);
        let label = |place: &str| format!("{interpolation:?} at {place}");
        let at = |pixel, place| within(interpolation, [place_in(pixel, place); 2]);
        check(table, main, samples, &label("the centroid"), AT_CENTROID.of([&input]), |pixel| {
            within(interpolation, region(pixel, samples, Sampling::Centroid))
        });

        let chosen: Vec<_> = (0..PIXELS).map(|_| random.below(samples)).collect();
        let value = AT_SAMPLE.of([&input, &table.numbers(|pixel| chosen[pixel])]);
        check(table, main, samples, &label("a sample"), value, |it| {
            at(it, sample_places(samples)[chosen[it] as usize])
        });

        let offsets: Vec<_> = (0..PIXELS).map(|_| [(); 2].map(|()| random.within(-8..=7))).collect();
        let offset = table.input(&Type::vector(Scalar::I32, 2), |pixel| offsets[pixel].map(Into::into).to_vec());
        let moved = |pixel, offset: [i32; 2]| at(pixel, offset.map(|part| 0.5 + f64::from(part) / 16.0));
        check(table, main, samples, &label("an offset"), AT_OFFSET.of([&input, &offset]), |it| moved(it, offsets[it]));
        let value = AT_OFFSET.of([&input, &Expr::join([-7, 5])]);
        check(table, main, samples, &label("a constant offset"), value, |pixel| moved(pixel, [-7, 5]));
    }
    triangle.draw(variant, scene, fragment, samples)
}

/// Either the sample's index or the qualifier alone makes the shader run for each sample, which has a row.
fn for_each_sample(variant: Variant, has_index: bool) -> Test {
    let mut scene = Scene::of_bytes(4 * PIXELS, Image { samples: 4, ..Image::flat(SIDE as u32, SIDE as u32) });
    let (mut fragment, mut triangle) = (white(), Triangle::new());
    let (table, main) = (&mut scene.table, &mut fragment.main);
    // Each sample has a quarter of the pixel's width to itself.
    let screen = triangle.input(Interpolation::NoPerspective, Sampling::Sample, CORNERS);
    let quarter = (FRACT.of([screen.part(0)]) * 4f32).to(Scalar::U32);
    let sample = if has_index { Expr::sample_index() } else { Expr::join([2u32, 0, 3, 1]).at(quarter) };
    main.assign(&table.row, pixel_index() * 4u32 + sample);

    let mut check = |label: &str, value: Expr, model: &dyn Fn([f64; 2], usize) -> Expected| {
        table.check(main, label, value, |row| match place_in(row / 4, SAMPLES[row % 4]) {
            place if place[0] < EDGE => model(place, row % 4),
            _ => Expected::Unreached,
        });
    };
    for interpolation in BOTH {
        let input = triangle.input(interpolation, Sampling::Sample, VALUES);
        check(&format!("{interpolation:?}"), input, &|place, _| within(interpolation, [place; 2]));
    }
    if has_index && variant.language == Language::Glsl {
        check("the coverage", coverage_input(), &|_, sample| Expected::value(1u32 << sample));
        let position = Expr::input("place", floats(2), SystemValue::new("gl_SamplePosition", ""));
        check("the sample's position", position, &|_, sample| Expected::values(SAMPLES[sample]));
    }
    triangle.draw(variant, scene, fragment, 4)
}
