//! A fragment shader's outputs, and its place among the fixed tests.

use ash::vk::{BlendFactor, BlendOp, CompareOp};

use super::FAMILY;
use crate::Case;
use crate::program::interface::{SystemValue, Varying};
use crate::program::{Declaration, Expr, Mode, Printer, Program, Type, Variable};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, coverage, draws, floats, pixel_index, vertex_shader};
use crate::suite::table::Expected;
use crate::suite::variant::Variant;
use crate::test::{Attachment, Blend, Check, Format, Image, Probe, Resource, ResourceId, Rule, Scalar, Stage, Test};

/// Of the triangle in the tests of depth.
const DEPTH: f32 = 0.5;

/// The names of a way to write depth, and the eighths that it may write.
const DEPTH_OUTPUTS: [(&str, &str, [u32; 2]); 3] =
    [("any", "SV_Depth", [0, 8]), ("greater", "SV_DepthGreaterEqual", [4, 8]), ("less", "SV_DepthLessEqual", [0, 4])];

pub fn cases(variant: Variant) -> Vec<Case> {
    let plain = [
        ("targets", targets as fn(Variant, &mut Random) -> Test),
        ("dual-source", dual_source),
        ("sample-mask", sample_mask),
        ("facing", |variant, _| facing(variant)),
        ("early-tests", |variant, random| depth_test(variant, random, true)),
        ("late-tests", |variant, random| depth_test(variant, random, false)),
    ];
    let plain = plain.map(|(name, make)| variant.case(FAMILY, &format!("fragment.{name}"), make));
    let depths = DEPTH_OUTPUTS.map(|output| {
        variant
            .case(FAMILY, &format!("fragment.depth.{}", output.0), move |it, random| written_depth(it, random, output))
    });
    plain.into_iter().chain(depths).collect()
}

fn square() -> Image {
    Image::flat(SIDE as u32, SIDE as u32)
}

/// Three more attachments, which are written in another order than that of their locations.
fn targets(variant: Variant, random: &mut Random) -> Test {
    let ((mut scene, mut fragment), mut checks) = (Scene::square(1), Vec::new());
    scene.graphics().colors.resize(4, None);
    for (location, scalar, size) in [(3, Scalar::F32, 2), (1, Scalar::I32, 1), (2, Scalar::U32, 2)] {
        let (name, format) = (format!("target{location}"), Format::of(scalar, size).expect("it has a format"));
        let target = scene.test.add_resource(Resource::image(&name, format, square(), Vec::new()));
        scene.graphics().colors[location] = Some(Attachment::new(target));
        let values: Vec<_> = (0..PIXELS * size).map(|_| operands::any(scalar.into(), random)).collect();
        let value = scene.table.input(&Type::vector(scalar, size), |pixel| values[pixel * size..][..size].to_vec());
        fragment.main.assign(Expr::output(&name, value.ty.clone(), Varying::at(location as u32)), value);
        checks.push((target, Check::equal(scalar, values)));
    }
    let mut test = scene.cover(variant, fragment);
    checks.into_iter().for_each(|(target, check)| test.expect(target, check));
    test
}

/// One of the two sources of the blending at location 0.
struct BlendSource(u32);

impl Declaration for BlendSource {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (index, declarator) = (self.0, printer.declarator(&variable.ty, &variable.name));
        if printer.is_glsl() {
            printer.global(format!("layout(location = 0, index = {index}) out {declarator};"));
        } else {
            printer.parameter(format!("[[vk::location(0), vk::index({index})]] out {declarator} : SV_Target{index}"));
        }
    }
}

/// White, times the complement of the second source.
fn dual_source(variant: Variant, random: &mut Random) -> Test {
    let (mut scene, mut fragment) = (Scene::square(1).0, Program::new(Stage::Fragment));
    fragment.main.assign(&scene.table.row, pixel_index());
    fragment.main.assign(Expr::declared("first", floats(4), BlendSource(0)), Expr::filled(&floats(4), 1.0));
    let blend = Blend { source: BlendFactor::ONE_MINUS_SRC1_COLOR, destination: BlendFactor::ZERO, op: BlendOp::ADD };
    (scene.graphics().blend, scene.graphics().blend_equations) = (true, [blend; 2]);
    let bytes: Vec<_> = (0..4 * PIXELS).map(|_| f64::from(random.below(256))).collect();
    let second =
        scene.table.input(&floats(4), |pixel| bytes[4 * pixel..][..4].iter().map(|it| (it / 255.0).into()).collect());
    fragment.main.assign(Expr::declared("second", floats(4), BlendSource(1)), second);
    let color = scene.color;
    let mut test = scene.cover(variant, fragment);
    let probe =
        |(at, byte): (usize, &f64)| Probe::new(at, Scalar::U8, Rule::Near { value: 255.0 - byte, tolerance: 1.0 });
    test.expect(color, Check::Values(bytes.iter().enumerate().map(probe).collect()));
    test
}

/// A resolved pixel shows how many of its samples the mask kept.
fn sample_mask(variant: Variant, random: &mut Random) -> Test {
    let (mut scene, mut fragment) = Scene::square(4);
    let resolved = Resource { name: "resolved".to_owned(), image: Some(square()), ..scene.test[scene.color].clone() };
    let resolved = scene.test.add_resource(resolved);
    scene.graphics().resolves.push(resolved);
    let masks: Vec<_> = (0..PIXELS).map(|_| random.below(16)).collect();
    let scalar = variant.language.pick(Scalar::I32, Scalar::U32);
    let output = Expr::output("mask", Type::scalar(scalar), SystemValue::new("gl_SampleMask[0]", "SV_Coverage"));
    fragment.main.assign(output, scene.table.numbers(|pixel| masks[pixel]).to(scalar));
    let mut test = scene.cover(variant, fragment);
    let probe = |(pixel, mask): (usize, &u32)| {
        Probe::new(
            4 * pixel,
            Scalar::U8,
            Rule::Near { value: f64::from(mask.count_ones()) * 255.0 / 4.0, tolerance: 2.0 },
        )
    };
    test.expect(resolved, Check::Values(masks.iter().enumerate().map(probe).collect()));
    test
}

/// The left half is drawn counter-clockwise, and the right half clockwise.
fn facing(variant: Variant) -> Test {
    let (mut scene, mut fragment) = Scene::square(1);
    let corners = [[0.0, -3.0], [-4.0, 0.0], [0.0, 3.0], [0.0, -3.0], [4.0, 0.0], [0.0, 3.0]];
    let is_front = Expr::input("is_front", Type::BOOL, SystemValue::new("gl_FrontFacing", "SV_IsFrontFace"));
    scene
        .table
        .check(&mut fragment.main, "facing the front", is_front, |pixel| Expected::value(pixel % SIDE < SIDE / 2));
    scene.finish(variant, &[vertex_shader(&corners.map(|[x, y]| [x, y, 0.0, 1.0])), fragment], draws(6))
}

/// Covers the framebuffer at [`DEPTH`], where the depth buffer holds `before` and a lesser depth passes.
fn draw_with_depth(variant: Variant, mut scene: Scene, fragment: Program, before: &[f32]) -> (Test, ResourceId) {
    let data = bytemuck::cast_slice(before).to_vec();
    let depths = scene.test.add_resource(Resource::image("depths", Format::named("D32_SFLOAT"), square(), data));
    let graphics = scene.graphics();
    (graphics.depth_stencil, graphics.depth_compare) = (Some(depths), CompareOp::LESS);
    (graphics.depth_test, graphics.depth_write) = (true, true);
    let corners = vertex_shader(&[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| [x, y, DEPTH, 1.0]));
    (scene.finish(variant, &[corners, fragment], draws(3)), depths)
}

/// Odd sixteenths, which equal no depth of a fragment.
fn random_depths(random: &mut Random) -> Vec<f32> {
    (0..PIXELS).map(|_| (2 * random.below(8) + 1) as f32 / 16.0).collect()
}

/// A shader with side effects runs for a hidden fragment, unless it asks for the tests to come first.
fn depth_test(variant: Variant, random: &mut Random, is_early: bool) -> Test {
    let ((mut scene, mut fragment), before) = (Scene::square(1), random_depths(random));
    if is_early {
        let (glsl, hlsl) = ("layout(early_fragment_tests) in;".to_owned(), "[earlydepthstencil]".to_owned());
        fragment.modes.push(Mode { glsl, hlsl, ..Mode::default() });
    }
    scene.table.check(&mut fragment.main, "a store", 1u32.into(), |pixel| {
        if is_early && before[pixel] < DEPTH { Expected::Unreached } else { Expected::value(1) }
    });
    let color = scene.color;
    let (mut test, _) = draw_with_depth(variant, scene, fragment, &before);
    test.expect(color, coverage(PIXELS, |pixel| Some(DEPTH < before[pixel])));
    test
}

fn written_depth(
    variant: Variant,
    random: &mut Random,
    (word, semantic, [least, most]): (&str, &'static str, [u32; 2]),
) -> Test {
    let ((mut scene, mut fragment), before) = (Scene::square(1), random_depths(random));
    let written: Vec<_> = (0..PIXELS).map(|_| (least + random.below(most - least + 1)) as f32 / 8.0).collect();
    fragment.modes.push(Mode { glsl: format!("layout(depth_{word}) out float gl_FragDepth;"), ..Mode::default() });
    let output = Expr::output("depth", Type::FLOAT, SystemValue::new("gl_FragDepth", semantic));
    fragment.main.assign(output, scene.table.input(&Type::FLOAT, |pixel| vec![written[pixel].into()]));
    let color = scene.color;
    let (mut test, depths) = draw_with_depth(variant, scene, fragment, &before);
    test.expect(color, coverage(PIXELS, |pixel| Some(written[pixel] < before[pixel])));
    test.expect(depths, Check::equal(Scalar::F32, written.iter().zip(&before).map(|(new, old)| new.min(*old))));
    test
}
