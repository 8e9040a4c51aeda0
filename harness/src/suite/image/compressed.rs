//! Textures of compressed blocks, with two levels that both end in partial blocks.

use super::blocks::random_block;
use super::grid::bind;
use super::texels::linear;
use super::{FAMILY, format_name, has_turn};
use crate::Case;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Expr, Type};
use crate::suite::random::Random;
use crate::suite::scene::{Scene, white};
use crate::suite::table::{Expected, FREE_BINDING};
use crate::suite::variant::Variant;
use crate::test::{Format, Image, Numeric, Resource, Rule, Scalar, Test};

pub fn cases(variant: Variant) -> Vec<Case> {
    let has_model = |format: &Format| match format.name() {
        name if name.starts_with("ASTC") => [[4, 4], [8, 5], [12, 10]].contains(&format.block_size()),
        name if name.starts_with("EAC") => format.numeric() == Numeric::Unorm,
        name => !name.contains("A1_"),
    };
    let mut formats: Vec<_> = Format::compressed().filter(|it| has_model(it) && has_turn(variant, *it)).collect();
    formats.sort_by_key(|format| format.raw());
    let case = |format: Format| {
        let name = format!("compressed.{}", format_name(format).trim_end_matches("-block"));
        variant.case(FAMILY, &name, move |variant, random| test(variant, random, format))
    };
    formats.into_iter().map(case).collect()
}

fn rule(format: Format, channel: usize, number: f64) -> Rule {
    let tolerance = match &format.name()[..3] {
        // Devices interpolate these ends roughly. Neighbouring indices are a seventh of their distance apart, or more.
        "BC1" | "BC2" | "BC3" | "BC4" | "BC5" => 9.0 / 255.0,
        "BC6" => number.abs() / 512.0 + 1.0 / 16384.0,
        _ => 1.0 / 255.0,
    };
    if format.numeric() == Numeric::Srgb && channel < 3 {
        return Rule::Between(linear(number - tolerance), linear(number + tolerance));
    }
    Rule::Near { value: number, tolerance }
}

fn test(variant: Variant, random: &mut Random, format: Format) -> Test {
    let (image, [block_width, block_height]) = (Image::flat(14, 11).with_mip_levels(2), format.block_size());
    let (mut bytes, mut texels) = (Vec::new(), Vec::new());
    for level in 0..image.mip_levels {
        let [width, height, _] = image.level_size(level);
        let columns = width.div_ceil(block_width);
        let blocks: Vec<_> =
            (0..columns * height.div_ceil(block_height)).map(|_| random_block(format, random)).collect();
        bytes.extend(blocks.iter().flat_map(|block| &block.bytes));
        for (x, y) in (0..width * height).map(|index| (index % width, index / width)) {
            let block = &blocks[(y / block_height * columns + x / block_width) as usize];
            texels.push(([x, y, level], block.texels[(y % block_height * block_width + x % block_width) as usize]));
        }
    }
    // The widths of both levels are multiples of the framebuffer's.
    let (width, mut fragment) = (7, white());
    let mut scene = Scene::of_bytes(texels.len(), Image::flat(width, texels.len() as u32 / width));
    let resource = scene.test.add_resource(Resource::image("blocks", format, image, bytes));
    let ty = TextureType::new(Shape::Flat, Scalar::F32, Usage::Sampled);
    let (texture, descriptor) = bind(ty, "blocks", FREE_BINDING, resource);
    scene.pipeline.set_binding(descriptor);

    let (table, main, pixel) = (&mut scene.table, &mut fragment.main, Expr::pixel().to(Scalar::U32));
    main.assign(&table.row, pixel.part(1) * width + pixel.part(0));
    let at = main.local("at", table.input(&Type::vector(Scalar::I32, 3), |row| texels[row].0.map(Into::into).to_vec()));
    table.check(main, "a fetch", texture.load(&at.swizzle("xy"), Some(at.part(2)), None), |row| {
        Expected::Rules((0..4).map(|channel| rule(format, channel, texels[row].1[channel])).collect())
    });
    scene.cover(variant, fragment)
}
