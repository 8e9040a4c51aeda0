//! Shared variables of every type, and GLSL's extensions that clear and overlay them.

use super::FAMILY;
use crate::Case;
use crate::program::ordering::barrier;
use crate::program::workgroup::{Cleared, Overlay};
use crate::program::{Expr, Kind, Language, Shared, Type};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Scalar, Test, Value};

const WORKGROUPS: u32 = 3;
const WIDTH: usize = 32;

pub fn cases(variant: Variant) -> Vec<Case> {
    let case = |kind: Kind| {
        variant.case(FAMILY, &format!("shared.{}", kind.name()), move |variant, random| typed(kind, variant, random))
    };
    let mut cases: Vec<_> = operands::kinds(variant.language).map(case).collect();
    if variant.language == Language::Glsl {
        cases.extend([
            variant.case(FAMILY, "shared.cleared", cleared),
            variant.case(FAMILY, "shared.overlaid", overlaid),
        ]);
    }
    cases
}

/// The row of the next invocation in the workgroup.
fn neighbour(row: usize) -> usize {
    row / WIDTH * WIDTH + (row + 1) % WIDTH
}

fn neighbour_index() -> Expr {
    (Expr::local_index() + 1u32) % WIDTH as u32
}

fn finish(table: Table, shader: crate::test::Shader) -> Test {
    let mut test = Test::default();
    table.dispatch(&mut test, shader, WORKGROUPS, []);
    test
}

/// Structures are copied whole. Then neighbours write the components of one vector, which must not disturb each other.
fn typed(kind: Kind, variant: Variant, random: &mut Random) -> Test {
    let (mut table, mut program) = Table::compute(WORKGROUPS, WIDTH as u32);
    let (main, scalar, own) = (&mut program.main, Type::Scalar(kind), Expr::local_index());
    let last = if kind.is_float() { Type::Matrix(kind.stored(), 2, 2) } else { scalar.array(2) };
    let item = Type::structure("Item", [("one", scalar.clone()), ("three", Type::vector(kind, 3)), ("last", last)]);
    let mut draw = |_| (0..item.components()).map(|_| operands::any(kind, random)).collect();
    let values: Vec<Vec<_>> = (0..WORKGROUPS as usize * WIDTH).map(&mut draw).collect();
    let items = Expr::declared("items", item.array(WIDTH), Shared);
    let vectors = Expr::declared("vectors", Type::vector(kind, 4).array(WIDTH / 4), Shared);

    let input = main.local("item", table.input(&item, |row| values[row].clone()));
    main.assign(items.at(&own), &input);
    main.assign(vectors.at(&own / 4u32).at(&own % 4u32), input.member("one"));
    main.run(barrier());
    table.check(main, "the neighbour's item", items.at(neighbour_index()), |row| {
        Expected::values(values[neighbour(row)].clone())
    });
    table.check(main, "the vector", vectors.at(&own / 4u32), |row| {
        Expected::values(values[row / 4 * 4..][..4].iter().map(|item| item[0]))
    });
    finish(table, variant.shader(&program))
}

/// Each workgroup leaves other numbers behind, which the next must not find.
fn cleared(variant: Variant, _: &mut Random) -> Test {
    let (mut table, mut program) = Table::compute(WORKGROUPS, WIDTH as u32);
    let item = Type::structure("Item", [("count", Type::UINT), ("place", Type::vector(Scalar::F32, 3))]);
    let (main, items) = (&mut program.main, Expr::declared("items", item.array(WIDTH), Cleared));
    table.check(main, "the first value", items.at(neighbour_index()), |_| Expected::values([0; 4]));
    main.run(barrier());
    main.assign(items.at(Expr::local_index()), Expr::filled(&item, 7));
    main.run(barrier());
    table.check(main, "the second value", items.at(neighbour_index()), |_| Expected::values([7; 4]));
    finish(table, variant.shader(&program))
}

/// Words that are written to one block are read from another, as vectors of signed numbers.
fn overlaid(variant: Variant, random: &mut Random) -> Test {
    let (mut table, mut program) = Table::compute(WORKGROUPS, WIDTH as u32);
    let values: Vec<_> = (0..WORKGROUPS as usize * WIDTH).map(|_| random.bits() as u32).collect();
    let (main, own) = (&mut program.main, Expr::local_index());
    let singles = Expr::declared("singles", Type::UINT.array(WIDTH), Overlay { offset: 0 });
    let pairs = Expr::declared("pairs", Type::vector(Scalar::I32, 2).array(WIDTH / 2 - 1), Overlay { offset: 8 });
    main.assign(singles.at(&own), table.numbers(|row| values[row]));
    main.run(barrier());
    let count = WIDTH / 2 - 1;
    table.check(main, "a pair", pairs.at(own % count as u32), |row| {
        let first = row / WIDTH * WIDTH + 2 + row % WIDTH % count * 2;
        Expected::values(values[first..][..2].iter().map(|word| Value::from(word.cast_signed())))
    });
    finish(table, variant.shader(&program))
}
