//! Textures and uniform texel buffers, in every uncompressed format.

use ash::vk::{self, DescriptorType};

use super::grid::{Grid, bind};
use super::texels::{linear, random_texels, read, scalar_of};
use super::{FAMILY, format_name, has_turn};
use crate::Case;
use crate::program::sampling::{Level, Lookup};
use crate::program::texture::{Shape, TextureType, Usage, sampler, sampler_type};
use crate::suite::random::Random;
use crate::suite::scene::floats;
use crate::suite::table::{Expected, FREE_BINDING, binding};
use crate::suite::variant::Variant;
use crate::test::{Format, Numeric, Rule, Sampler, Test};

pub fn cases(variant: Variant) -> Vec<Case> {
    let mut formats: Vec<_> =
        Format::all().filter(|it| it.components()[0].bits < 64 && has_turn(variant, *it)).collect();
    formats.sort_by_key(|format| format.raw());
    let mut cases = vec![variant.case(FAMILY, "filter.srgb", filtered_srgb)];
    for format in formats {
        // Scaled formats are for vertices.
        let is_scaled = matches!(format.numeric(), Numeric::Uscaled | Numeric::Sscaled);
        let fits_buffer = format.is_color() && format.numeric() != Numeric::Srgb;
        for &shape in &[Shape::Flat, Shape::Buffer][..if is_scaled { 0 } else { 1 + usize::from(fits_buffer) }] {
            let (name, grid) = (format!("texture.{}.{}", shape.name(), format_name(format)), Grid::new(shape, format));
            cases.push(variant.case(FAMILY, &name, move |variant, random| fetch(variant, random, grid)));
        }
    }
    cases
}

fn fetch(variant: Variant, random: &mut Random, grid: Grid) -> Test {
    let (Grid { shape, format, .. }, count) = (grid, grid.texels());
    let (mut test, (mut table, mut program)) = (Test::default(), grid.compute());
    let channels = if format.is_color() { 4 } else { 1 };
    let texels = random_texels(format, count, random);
    let ty = TextureType { channels, ..TextureType::new(shape, scalar_of(format), Usage::Sampled) };
    let (texture, descriptor) = bind(ty, "texels", FREE_BINDING, grid.add_to(&mut test, "texels", texels.concat()));
    let (at, _) = grid.address(&mut table, |row| count - 1 - row);
    table.check(&mut program.main, "a fetch", texture.subscript(&at, None), |row| {
        Expected::Rules(read(format, &texels[count - 1 - row], channels))
    });
    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [descriptor]);
    test
}

/// Halfway between two texels, whose colours are decoded before they are filtered. Alpha is linear.
fn filtered_srgb(variant: Variant, random: &mut Random) -> Test {
    /// Filtering may round to the format's precision. Filtering before decoding would be ten times as far off.
    const TOLERANCE: f64 = 3.0 / 255.0;
    let grid = Grid::new(Shape::Flat, Format::named("R8G8B8A8_SRGB"));
    let (mut test, (mut table, mut program)) = (Test::default(), grid.compute());
    let (texels, [width, height, _]) = (random_texels(grid.format, grid.texels(), random), grid.image.size);
    let ty = TextureType::new(grid.shape, scalar_of(grid.format), Usage::Sampled);
    let (texture, descriptor) = bind(ty, "texels", FREE_BINDING, grid.add_to(&mut test, "texels", texels.concat()));
    let texture = texture.with_sampler(sampler("lookup", sampler_type(false), FREE_BINDING + 1));
    let state = Sampler { mag_filter: vk::Filter::LINEAR, min_filter: vk::Filter::LINEAR, ..Sampler::default() };
    let state = binding(FREE_BINDING + 1, DescriptorType::SAMPLER, test.add_sampler(state));
    test.requirements.limits.push(("subTexelPrecisionBits".into(), 8));

    let at = table.input(&floats(2), |row| {
        let place = grid.coordinates(row);
        vec![
            (f64::from(place[0] + 1) / f64::from(width)).into(),
            ((f64::from(place[1]) + 0.5) / f64::from(height)).into(),
        ]
    });
    table.check(&mut program.main, "a filtered texel", texture.sample(&Lookup::new(at, Level::Zero)), |row| {
        let width = width as usize;
        let pair = [row, row - row % width + (row + 1) % width].map(|texel| grid.format.decode(&texels[texel]));
        let mean = |at: usize| pair.iter().map(|it| if at < 3 { linear(it[at]) } else { it[at] } / 2.0).sum();
        Expected::Rules((0..4).map(|channel| Rule::Near { value: mean(channel), tolerance: TOLERANCE }).collect())
    });
    table.dispatch(&mut test, variant.shader(&program), grid.workgroups(), [descriptor, state]);
    test
}
