//! Images that are rendered: multisampled textures, input attachments, and sRGB targets.

use ash::vk::DescriptorType;

use super::grid::{Grid, bind};
use super::texels::{linear, random_texels, read, scalar_of, value};
use super::{FAMILY, format_name};
use crate::Case;
use crate::program::fragment::InputAttachment;
use crate::program::interface::Varying;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Expr, Language, Program, Type};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, pixel_index};
use crate::suite::table::{Expected, FREE_BINDING, binding};
use crate::suite::variant::Variant;
use crate::test::{Check, Descriptor, Format, Image, Probe, Resource, Rule, Scalar, Stage, Test};

pub fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = vec![variant.case(FAMILY, "target.srgb", srgb_target), variant.case(FAMILY, "input.1x", inputs)];
    cases.push(variant.case(FAMILY, "input.4x", multisampled_input));
    for (samples, format) in
        [(2, "R16G16_SFLOAT"), (4, "R8G8B8A8_SINT"), (4, "R16G16B16A16_SFLOAT"), (8, "R16G16_UINT")]
    {
        let format = Format::named(format);
        let name = format!("multisampled.{samples}x.{}", format_name(format));
        cases.push(variant.case(FAMILY, &name, move |variant, random| fetch(variant, random, grid(format, samples))));
    }
    cases
}

fn grid(format: Format, samples: u32) -> Grid {
    let shape = if samples > 1 { Shape::Multisampled } else { Shape::Flat };
    Grid { shape, format, image: Image { samples, ..Image::flat(SIDE as u32, SIDE as u32) } }
}

/// A scene whose fragment shader gives each sample the colour that `color` has for it.
fn paint(grid: Grid, color: impl Fn(usize) -> [f64; 4]) -> (Scene, Program) {
    let (mut scene, mut fragment) = (Scene::new(grid.texels(), grid.format, grid.image), Program::new(Stage::Fragment));
    let (ty, samples) = (Type::vector(scalar_of(grid.format), 4), grid.image.samples);
    let row = if samples > 1 { pixel_index() * samples + Expr::sample_index() } else { pixel_index() };
    fragment.main.assign(&scene.table.row, row);
    let input = scene.table.input(&ty, |row| color(row).map(|number| value(grid.format, number)).to_vec());
    fragment.main.assign(Expr::output("color", ty, Varying::at(0)), input);
    (scene, fragment)
}

fn fetch(variant: Variant, random: &mut Random, grid: Grid) -> Test {
    let (format, count) = (grid.format, grid.texels());
    let texels = random_texels(format, count, random);
    let (scene, fragment) = paint(grid, |row| format.decode(&texels[row]));
    let ty = TextureType::new(grid.shape, scalar_of(format), Usage::Sampled);
    let (texture, descriptor) = bind(ty, "samples", FREE_BINDING, scene.color);
    let mut test = scene.cover(variant, fragment);

    let (mut table, mut program) = grid.compute();
    let (at, sample) = grid.address(&mut table, |row| count - 1 - row);
    let mut loads = vec![("a fetch", texture.load(&at, sample.clone(), None))];
    if variant.language == Language::Hlsl {
        let offset = Expr::join([2, -1]);
        loads.push(("a subscript", texture.subscript(&at, sample.clone())));
        loads.push(("a fetch with an offset", texture.load(&(&at - &offset), sample, Some(offset))));
    }
    for (label, texel) in loads {
        table.check(&mut program.main, label, texel, |row| Expected::Rules(read(format, &texels[count - 1 - row], 4)));
    }
    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [descriptor]);
    test
}

/// A colour is encoded as it is written, and alpha is not.
fn srgb_target(variant: Variant, random: &mut Random) -> Test {
    let grid = grid(Format::named("R8G8B8A8_SRGB"), 1);
    let texels = random_texels(grid.format, PIXELS, random);
    let decoded = |pixel: usize| {
        let [red, green, blue, alpha] = grid.format.decode(&texels[pixel]);
        [linear(red), linear(green), linear(blue), alpha]
    };
    let (scene, fragment) = paint(grid, decoded);
    let color = scene.color;
    let mut test = scene.cover(variant, fragment);
    let probe = |(at, byte): (usize, u8)| Probe::new(at, Scalar::U8, Rule::Near { value: byte.into(), tolerance: 1.0 });
    test.expect(color, Check::Values(texels.concat().into_iter().enumerate().map(probe).collect()));
    test
}

/// The indices are in another order than the bindings.
fn inputs(variant: Variant, random: &mut Random) -> Test {
    let (mut scene, mut fragment) = Scene::square(1);
    let formats = ["R16G16B16A16_SFLOAT", "R8G8B8A8_SINT", "R16G16_UINT", "R8G8B8A8_UNORM"].map(Format::named);
    for ((number, index), format) in (FREE_BINDING..).zip([2, 0, 3, 1]).zip(formats) {
        let (name, texels) = (format!("input{index}"), random_texels(format, PIXELS, random));
        let image = scene.test.add_resource(Resource::image(&name, format, grid(format, 1).image, texels.concat()));
        let descriptor = Descriptor { input_index: index, ..image.into() };
        scene.pipeline.set_binding(binding(number, DescriptorType::INPUT_ATTACHMENT, descriptor));
        let texel = InputAttachment { index, binding: number, scalar: scalar_of(format) }.load(&name, None);
        scene.table.check(&mut fragment.main, &name, texel, |pixel| Expected::Rules(read(format, &texels[pixel], 4)));
    }
    scene.cover(variant, fragment)
}

fn multisampled_input(variant: Variant, random: &mut Random) -> Test {
    let grid = grid(Format::named("R16G16B16A16_SFLOAT"), 4);
    let texels = random_texels(grid.format, grid.texels(), random);
    let (first, fragment) = paint(grid, |row| grid.format.decode(&texels[row]));
    let image = first.color;
    let (mut scene, mut reader) = Scene::square(4);
    scene.follow(first.cover(variant, fragment));

    scene.pipeline.set_binding(binding(FREE_BINDING, DescriptorType::INPUT_ATTACHMENT, image));
    let samples: Vec<_> = (0..PIXELS).map(|_| random.index(4)).collect();
    let sample = scene.table.numbers(|pixel| samples[pixel] as u32).to(Scalar::I32);
    let texel = InputAttachment { index: 0, binding: FREE_BINDING, scalar: Scalar::F32 }.load("samples", Some(sample));
    scene.table.check(&mut reader.main, "a sample", texel, |pixel| {
        Expected::Rules(read(grid.format, &texels[4 * pixel + samples[pixel]], 4))
    });
    scene.cover(variant, reader)
}
