//! Loads and stores of storage images and storage texel buffers.

use super::grid::{Grid, bind};
use super::texels::{random_texels, read, scalar_of, stored, value};
use super::{FAMILY, format_name};
use crate::Case;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Language};
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING};
use crate::suite::variant::Variant;
use crate::test::{Check, Format, Numeric, Scalar, Test};

/// Every format that SPIR-V has a name for.
fn formats() -> impl Iterator<Item = Format> {
    let kinds = |bits| match bits {
        8 => &["UNORM", "SNORM", "UINT", "SINT"][..],
        16 => &["UNORM", "SNORM", "UINT", "SINT", "SFLOAT"],
        _ => &["UINT", "SINT", "SFLOAT"],
    };
    let mut names =
        ["A2B10G10R10_UNORM_PACK32", "A2B10G10R10_UINT_PACK32", "B10G11R11_UFLOAT_PACK32", "R64_UINT", "R64_SINT"]
            .map(str::to_owned)
            .to_vec();
    for (bits, channels) in [8, 16, 32].into_iter().flat_map(|bits| ["R", "RG", "RGBA"].map(|it| (bits, it))) {
        let fields: String = channels.chars().map(|letter| format!("{letter}{bits}")).collect();
        names.extend(kinds(bits).iter().map(|kind| format!("{fields}_{kind}")));
    }
    names.into_iter().map(|name| Format::named(&name))
}

pub fn cases(variant: Variant) -> Vec<Case> {
    use Shape::*;
    let mut cases = Vec::new();
    let mut add = |group: &str, shape: Shape, format: Format| {
        let (grid, is_declared) = (Grid::new(shape, format), group == "storage");
        let name = format!("{group}.{}.{}", shape.name(), format_name(format));
        cases.push(variant.case(FAMILY, &name, move |variant, random| match shape.is_multisampled() {
            true => multisampled(variant, random, grid),
            false => copy(variant, random, grid, is_declared),
        }));
    };
    // Each format is tried in both languages, on images in one level and on buffers in the other.
    for format in formats() {
        let is_buffer = variant.optimized == (format.raw().as_raw() % 2 == variant.language as i32);
        if !is_buffer || scalar_of(format).size() == 4 {
            add("storage", if is_buffer { Buffer } else { Flat }, format);
        }
    }
    let wide = [Scalar::F32, Scalar::I32, Scalar::U32].map(|scalar| Format::of(scalar, 4).expect("it has a format"));
    let shapes = [Line, LineArray, FlatArray, Volume, Multisampled, MultisampledArray, Cube, CubeArray];
    for (index, shape) in shapes.into_iter().enumerate().take(variant.language.pick(8, 6)) {
        add("storage", shape, wide[(index + usize::from(variant.optimized)) % 3]);
    }
    let unnamed =
        [(Flat, "B8G8R8A8_UNORM"), (Volume, "R16G16_SINT"), (Buffer, "R8_UINT"), (Flat, "R16G16B16A16_SFLOAT")];
    for (shape, format) in unnamed {
        add("formatless", shape, Format::named(format));
    }
    cases
}

/// Loads each texel of one image, and stores other values in another.
fn copy(variant: Variant, random: &mut Random, grid: Grid, is_declared: bool) -> Test {
    let (Grid { shape, format, .. }, count) = (grid, grid.texels());
    let (mut test, (mut table, mut program)) = (Test::default(), grid.compute());
    let ty = |access, channels| {
        let usage = Usage::Storage(is_declared.then_some(format), access);
        TextureType { channels, ..TextureType::new(shape, scalar_of(format), usage) }
    };
    // Reading all four channels shows what stands in for those that the format lacks.
    let channels = format.components().len();
    let read_channels = if scalar_of(format).size() == 8 { 1 } else { 4 };

    let texels = random_texels(format, count, random);
    let source = grid.add_to(&mut test, "source", texels.concat());
    let (source, source_binding) = bind(ty(Access::Read, read_channels), "source", FREE_BINDING, source);
    let (at, _) = grid.address(&mut table, |row| count - 1 - row);
    let texel = if random.one_in(2) { source.load(&at, None, None) } else { source.subscript(&at, None) };
    table.check(&mut program.main, "a load", texel, |row| {
        Expected::Rules(read(format, &texels[count - 1 - row], read_channels))
    });

    let colors = random_colors(format, count, random);
    let target = grid.add_to(&mut test, "target", Vec::new());
    let (image, target_binding) = bind(ty(Access::ReadWrite, channels), "target", FREE_BINDING + 1, target);
    let color =
        table.input(&image.ty.texel(), |row| colors[row][..channels].iter().map(|&it| value(format, it)).collect());
    program.main.run(image.store(&grid.address(&mut table, |row| row).0, None, &color));

    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [source_binding, target_binding]);
    let probes =
        colors.iter().enumerate().flat_map(|(index, &color)| stored(format, color, index * format.texel_size()));
    test.expect(target, Check::Values(probes.collect()));
    test
}

/// Colours to store. Some normalized ones are out of range.
fn random_colors(format: Format, count: usize, random: &mut Random) -> Vec<[f64; 4]> {
    if matches!(format.numeric(), Numeric::Unorm | Numeric::Snorm) {
        // The odd numerators keep a number away from the steps, where a device's product could round across one.
        let number = |random: &mut Random| f64::from(2 * random.within(-40..=40) + 1) / 64.0;
        return (0..count).map(|_| [(); 4].map(|()| number(random))).collect();
    }
    random_texels(format, count, random).iter().map(|texel| format.decode(texel)).collect()
}

/// Only a shader can see samples, so a second one loads them, from the storage image and from a texture.
fn multisampled(variant: Variant, random: &mut Random, grid: Grid) -> Test {
    let (Grid { shape, format, .. }, count, mut test) = (grid, grid.texels(), Test::default());
    let (texels, resource) = (random_texels(format, count, random), grid.add_to(&mut test, "samples", Vec::new()));
    let ty = |usage| TextureType::new(shape, scalar_of(format), usage);
    let (image, storage) = bind(ty(Usage::Storage(Some(format), Access::ReadWrite)), "image", FREE_BINDING, resource);
    let (texture, sampled) = bind(ty(Usage::Sampled), "samples", FREE_BINDING + 1, resource);

    let (mut table, mut program) = grid.compute();
    let color = table.input(&image.ty.texel(), |row| format.decode(&texels[row]).map(|it| value(format, it)).to_vec());
    let (at, sample) = grid.address(&mut table, |row| row);
    program.main.run(image.store(&at, sample, &color));
    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [storage.clone()]);

    let (mut table, mut program) = grid.compute();
    let (at, sample) = grid.address(&mut table, |row| count - 1 - row);
    let mut loads = vec![("a storage load", image.load(&at, sample.clone(), None))];
    loads.push(("a fetch", texture.load(&at, sample.clone(), None)));
    if variant.language == Language::Hlsl {
        loads.push(("a subscript", image.subscript(&at, sample)));
    }
    for (label, texel) in loads {
        table.check(&mut program.main, label, texel, |row| Expected::Rules(read(format, &texels[count - 1 - row], 4)));
    }
    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [storage, sampled]);
    test
}
