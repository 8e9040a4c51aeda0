//! The sizes, levels and samples of every kind of image.

use super::FAMILY;
use super::grid::{Grid, bind};
use crate::Case;
use crate::program::texture::{Shape, TextureType, Usage};
use crate::program::{Access, Language, Type};
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table};
use crate::suite::variant::Variant;
use crate::test::{Format, Image, Scalar, Test};

const ROWS: u32 = 4;
const LEVELS: u32 = 5;
/// A texture's descriptor leaves out its first level.
const BASE_LEVEL: u32 = 1;

pub fn cases(variant: Variant) -> Vec<Case> {
    use Shape::*;
    let storage = Usage::Storage(Some(format()), Access::Read);
    let mut cases = Vec::new();
    for shape in [Line, LineArray, Flat, FlatArray, Volume, Cube, CubeArray, Multisampled, MultisampledArray, Buffer] {
        for (name, usage) in [("texture", Usage::Sampled), ("storage", storage)] {
            if usage != storage || !shape.is_cube() || variant.language == Language::Glsl {
                let (name, ty) =
                    (format!("query.{name}.{}", shape.name()), TextureType::new(shape, Scalar::F32, usage));
                cases.push(variant.case(FAMILY, &name, move |variant, random| test(variant, random, ty)));
            }
        }
    }
    cases
}

fn format() -> Format {
    Format::named("R32G32B32A32_SFLOAT")
}

/// No two of its numbers are equal, and its shortest side reaches 1 before the last level.
fn random_image(ty: TextureType, random: &mut Random) -> Grid {
    let grid = Grid::new(ty.shape, format());
    let sides = [40 + random.below(20), 17 + random.below(10), 7];
    let side =
        |axis: usize| if axis < ty.shape.dimensions() { sides[if ty.shape.is_cube() { 0 } else { axis }] } else { 1 };
    let layers = if ty.shape.is_array() { grid.image.layers / 2 * 3 } else { grid.image.layers };
    let mip_levels = if ty.has_levels() { BASE_LEVEL + LEVELS } else { 1 };
    Grid { image: Image { size: [0, 1, 2].map(side), layers, mip_levels, ..grid.image }, ..grid }
}

fn test(variant: Variant, random: &mut Random, ty: TextureType) -> Test {
    let (mut test, (mut table, mut program)) = (Test::default(), Table::compute(1, ROWS));
    let (grid, base) = (random_image(ty, random), if ty.has_levels() { BASE_LEVEL } else { 0 });
    let (texture, mut descriptor) = bind(ty, "image", FREE_BINDING, grid.add_to(&mut test, "image", Vec::new()));
    descriptor.descriptors[0].base_mip_level = base;
    let (shape, image) = (ty.shape, grid.image);
    let numbers = |level: u32, last: Option<u32>| {
        let length = shape.is_array().then_some(image.layers / if shape.is_cube() { 6 } else { 1 });
        Expected::values(image.level_size(base + level).into_iter().take(shape.dimensions()).chain(length).chain(last))
    };

    let main = &mut program.main;
    let size = main.unset("size", &Type::vector(Scalar::U32, texture.measure_count(false)));
    main.run(texture.measure(None, &size));
    table.check(main, "the size", size, |_| numbers(0, shape.is_multisampled().then_some(image.samples)));
    if ty.has_levels() {
        // One level for all invocations, and then one for each.
        let levels = [(table.uniform(2).to(Scalar::I32), 0), (table.numbers(|row| 1 + row as u32).to(Scalar::I32), 1)];
        for (level, step) in levels {
            let size = main.unset(&format!("size{step}"), &Type::vector(Scalar::U32, texture.measure_count(true)));
            main.run(texture.measure(Some(level), &size));
            let label = ["the size of one level", "the size of each level"][step];
            table.check(main, label, size, |row| numbers(if step == 0 { 2 } else { 1 + row as u32 }, Some(LEVELS)));
        }
    }
    table.dispatch(&mut test, variant.shader(&program), 1, [descriptor]);
    test
}
