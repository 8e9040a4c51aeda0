//! Ray queries in a compute shader.

use ash::vk::DescriptorType;

use super::bundle::{Bundle, NO_CARD, card, meet_square, varied_flags};
use super::scene::{Hit, NO_OPAQUE, SKIP_BOXES, SKIP_CLOSEST_HIT, SKIP_TRIANGLES, Scene, TRIANGLES_MASK};
use crate::program::ray::*;
use crate::program::{Binary, Block, Direction, Expr, Language, Mode, Program, Type, Variable};
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Stage, Test};

const WORKGROUPS: u32 = 4;
const ROWS: usize = 128;

fn begin(random: &mut Random) -> (Scene, Table, Program) {
    let (table, mut program) = Table::compute(WORKGROUPS, ROWS as u32 / WORKGROUPS);
    program.modes.push(Mode::rays(Stage::Compute));
    (Scene::random(random), table, program)
}

fn finish(scene: &Scene, table: Table, program: &Program, variant: Variant) -> Test {
    let mut test = Test::default();
    let top = binding(FREE_BINDING, DescriptorType::ACCELERATION_STRUCTURE_KHR, scene.add_to(&mut test));
    table.dispatch(&mut test, variant.shader(program), WORKGROUPS, [top]);
    test
}

/// The loop over the candidates. `visit` is called for each triangle, and then for each box.
fn traverse(
    bundle: &Bundle,
    table: &mut Table,
    block: &mut Block,
    query: &Expr,
    mut visit: impl FnMut(&mut Table, &mut Block, bool),
) {
    let candidate = |property: Property| property.of(query, false);
    let far = block.local("far", bundle.launch(table).far);
    block.repeat_while(PROCEED.of([query]), |block| {
        let is_accepted = block.local("is_accepted", bundle.accepts(table, &card(candidate)));
        let triangle = Block::build(|block| {
            visit(table, block, true);
            block.when(&is_accepted, |block| block.run(CONFIRM.of([query])));
        });
        let square = Block::build(|block| {
            visit(table, block, false);
            let (distance, is_inside) = meet_square(block, candidate);
            // A distance outside the ray's present interval would be undefined.
            let limit = block.local("limit", &far);
            block.when(COMMITTED_TYPE.of([query]).differs(0u32), |block| {
                block.assign(&limit, Property::Distance.of(query, true))
            });
            let is_within = distance.greater(candidate(Property::Near)).and(distance.less(limit));
            let is_hit = is_inside.and(is_within).and(is_accepted.or(IS_OPAQUE_BOX.of([query])));
            block.when(is_hit, |block| block.run(GENERATE.of([query, &distance])));
        });
        block.either(CANDIDATE_TYPE.of([query]).equals(0u32), |block| *block = triangle, |block| *block = square);
    });
}

fn check_card(bundle: &Bundle, table: &mut Table, block: &mut Block, label: &str, query: &Expr) {
    let found = block.local("found", NO_CARD);
    block.when(COMMITTED_TYPE.of([query]).differs(0u32), |block| block.assign(&found, card(|it| it.of(query, true))));
    table.check(block, label, found, |row| Expected::value(bundle.card(row)));
}

/// Those of a hit that any card has, or else those that only a triangle has.
fn properties(query: &Expr, is_committed: bool, of_triangle: bool) -> impl Iterator<Item = (Property, Expr)> {
    let needs_triangle =
        move |property| property >= Property::Barycentrics || (property == Property::Distance && !is_committed);
    let chosen =
        Property::ALL.into_iter().filter(move |&it| it >= Property::Distance && needs_triangle(it) == of_triangle);
    chosen.map(move |property| (property, property.of(query, is_committed)))
}

/// All that a query tells of its ray and its committed hit. The traversal is in a function.
pub fn committed(variant: Variant, random: &mut Random) -> Test {
    let (scene, mut table, mut program) = begin(random);
    let bundle = Bundle::new(&scene, ROWS, random, |row, ray| ray.flags = varied_flags(row));
    let parameter =
        Variable::parameter("pending", query_type(0), variant.language.pick(Direction::In, Direction::InOut));
    let function = program.function("traverse", Type::Void, [parameter], |block, [query]| {
        traverse(&bundle, &mut table, block, &query, |_, _, _| {});
    });
    let (main, hit) = (&mut program.main, |row: usize| bundle.shots[row].hit);
    let query = main.unset("query", &query_type(0));
    main.run(bundle.launch(&mut table).start(&query));
    main.run(Expr::call(&function, [&query]));
    let of_ray = Property::ALL.into_iter().filter(|&it| it < Property::Distance).map(|it| (it, it.of(&query, true)));
    bundle.check((&mut table, main), "the ray", of_ray, |_| true);
    let status = COMMITTED_TYPE.of([&query]);
    table.check(main, "the status", status.clone(), |row| {
        Expected::value(hit(row).map_or(0, |hit| 2 - u32::from(hit.is_triangle())))
    });
    main.when(status.differs(0u32), |block| {
        bundle.check((&mut table, block), "the hit", properties(&query, true, false), |row| hit(row).is_some());
    });
    main.when(status.equals(1u32), |block| {
        let is_triangle = |row| hit(row).is_some_and(|hit| hit.is_triangle());
        bundle.check((&mut table, block), "the triangle", properties(&query, true, true), is_triangle);
    });
    finish(&scene, table, &program, variant)
}

/// All that a query tells of a candidate. Only the one that ends as the hit is sure to be offered.
pub fn candidate(variant: Variant, random: &mut Random) -> Test {
    let (scene, mut table, mut program) = begin(random);
    let bundle = Bundle::new(&scene, ROWS, random, |row, ray| ray.flags = if row % 2 == 0 { NO_OPAQUE } else { 0 });
    let main = &mut program.main;
    let (query, last) =
        (main.unset("query", &query_type(0)), main.local("last", table.numbers(|row| bundle.card(row))));
    main.run(bundle.launch(&mut table).start(&query));
    traverse(&bundle, &mut table, main, &query, |table, block, is_triangle| {
        let is_offered = |hit: Hit| hit.is_triangle() == is_triangle && !(is_triangle && hit.is_opaque);
        let is_reached = |row: usize| bundle.shots[row].hit.is_some_and(is_offered);
        block.when(card(|it| it.of(&query, false)).equals(&last), |block| {
            let all = properties(&query, false, false).chain(properties(&query, false, true).filter(|_| is_triangle));
            bundle.check((table, block), if is_triangle { "the triangle" } else { "the box" }, all, is_reached);
        });
    });
    check_card(&bundle, &mut table, main, "the card", &query);
    finish(&scene, table, &program, variant)
}

/// The rays have the named flags in turn, in a query that has been used before.
pub fn flags(variant: Variant, random: &mut Random) -> Test {
    named_flags(Vec::from_iter((0..8).map(|bit| 1 << bit).filter(|&bit| bit != SKIP_CLOSEST_HIT)), variant, random)
}

pub fn culling(variant: Variant, random: &mut Random) -> Test {
    named_flags(vec![SKIP_TRIANGLES, SKIP_BOXES], variant, random)
}

fn named_flags(flags: Vec<u32>, variant: Variant, random: &mut Random) -> Test {
    let (scene, mut table, mut program) = begin(random);
    program.modes.extend(flags.contains(&SKIP_BOXES).then(Mode::primitive_culling));
    let bundle = Bundle::new(&scene, ROWS, random, |row, ray| ray.flags = flags[row % flags.len()]);
    let (main, launch) = (&mut program.main, bundle.launch(&mut table));
    let choice = &table.row % flags.len() as u32;
    let named =
        (0u32..).zip(&flags).fold(Expr::from(0u32), |other, (at, &bit)| choice.equals(at).choose(flag(bit), other));
    let query = main.unset("query", &query_type(0));
    // The first ray must leave no trace.
    main.run(Launch { flags: flag(flags[0]), mask: 255u32.into(), ..bundle.launch(&mut table) }.start(&query));
    main.run(PROCEED.of([&query]));
    main.run(Launch { flags: named, ..launch }.start(&query));
    traverse(&bundle, &mut table, main, &query, |_, _, _| {});
    check_card(&bundle, &mut table, main, "the card", &query);
    finish(&scene, table, &program, variant)
}

/// A query that is ended at its first candidate offers no other. In HLSL its flag is in its type.
pub fn terminate(variant: Variant, random: &mut Random) -> Test {
    let (scene, mut table, mut program) = begin(random);
    let bundle = Bundle::new(&scene, ROWS, random, |_, ray| (ray.flags, ray.mask) = (NO_OPAQUE, TRIANGLES_MASK));
    let (main, mut launch) = (&mut program.main, bundle.launch(&mut table));
    let (query, count) = (main.unset("query", &query_type(NO_OPAQUE)), main.local("count", 0u32));
    if variant.language == Language::Hlsl {
        launch.flags = 0u32.into();
    }
    main.run(launch.start(&query));
    main.repeat_while(PROCEED.of([&query]), |block| {
        block.update(&count, Binary::Add, 1u32);
        block.run(TERMINATE.of([&query]));
    });
    table.check(main, "the candidates", count, |row| {
        Expected::value(u32::from(!bundle.shots[row].candidates.is_empty()))
    });
    table.check(main, "the status", COMMITTED_TYPE.of([&query]), |_| Expected::value(0));
    finish(&scene, table, &program, variant)
}
