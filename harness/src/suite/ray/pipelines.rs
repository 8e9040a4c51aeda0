//! Ray-tracing pipelines with all six stages.

use ash::vk::DescriptorType;

use super::bundle::{Bundle, NO_CARD, card, meet_square, varied_flags};
use super::scene::{Hit, NO_OPAQUE, SKIP_CLOSEST_HIT, Scene, TRIANGLES_MASK};
use crate::program::ray::*;
use crate::program::{Binary, Block, Expr, Mode, Program, Type};
use crate::suite::random::Random;
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Command, Pipeline, PipelineKind, PipelineStage, RayTracing, Scalar, ShaderGroup, Stage, Test};

const SIZE: [u32; 3] = [8, 4, 3];
const ROWS: usize = (SIZE[0] * SIZE[1] * SIZE[2]) as usize;

/// The kinds of hit. Vulkan fixes those of triangles.
const FRONT: u32 = 0xfe;
const BACK: u32 = 0xff;
const SQUARE: u32 = 100;

/// The group in each record of the table of hits. Groups 3 and 4 are for triangles, and 5 and 6 for boxes. The odd ones
/// have the first closest-hit shader, and the even ones the second.
const HIT_RECORDS: [u32; 8] = [3, 4, 4, 3, 6, 5, 5, 6];

fn payload(carried: Carried) -> Expr {
    let ty = Type::structure("Payload", [("card", Type::UINT), ("trail", Type::vector(Scalar::U32, 2))]);
    Expr::declared("payload", ty, carried)
}

fn data(carried: Carried) -> Expr {
    Expr::declared("data", Type::structure("Data", [("number", Type::UINT)]), carried)
}

fn attributes() -> Expr {
    let ty = Type::structure("Attributes", [("at", Type::vector(Scalar::F32, 2))]);
    Expr::declared("attributes", ty, Carried::Attributes)
}

/// Those up to `last`, which must be a pipeline's.
fn properties(last: Property) -> impl Iterator<Item = (Property, Expr)> {
    Property::ALL.into_iter().filter(move |&it| it <= last).map(|it| (it, it.current()))
}

struct Builder<'a> {
    variant: Variant,
    bundle: Bundle<'a>,
    table: Table,
    test: Test,
    stages: Vec<PipelineStage>,
}

impl<'a> Builder<'a> {
    fn new(variant: Variant, bundle: Bundle<'a>) -> Builder<'a> {
        Builder { variant, bundle, table: Table::new(ROWS), test: Test::default(), stages: Vec::new() }
    }

    /// Gives the stage's index.
    fn stage(&mut self, stage: Stage, body: impl FnOnce(&Bundle, &mut Table, &mut Block)) -> usize {
        let mut program = Program { modes: vec![Mode::rays(stage)], ..Program::new(stage) };
        let (main, index, size) = (&mut program.main, LAUNCH_INDEX.value(), LAUNCH_SIZE.value());
        main.assign(&self.table.row, index.part(0) + size.part(0) * (index.part(1) + size.part(1) * index.part(2)));
        // HLSL demands these parameters, in this order.
        if matches!(stage, Stage::AnyHit | Stage::ClosestHit) {
            main.local("incoming", payload(Carried::IncomingPayload));
            main.local("place", attributes());
        }
        body(&self.bundle, &mut self.table, main);
        let mut shader = self.variant.shader(&program);
        shader.name += &self.stages.len().to_string();
        self.stages.push(PipelineStage::new(self.test.add_shader(shader), stage));
        self.stages.len() - 1
    }

    fn finish(mut self, groups: Vec<Vec<usize>>, tables: [Vec<u32>; 4]) -> Test {
        let groups = groups.into_iter().map(ShaderGroup).collect();
        let kind = PipelineKind::RayTracing(RayTracing { groups, max_recursion_depth: 1, ..RayTracing::default() });
        let mut pipeline = Pipeline { stages: self.stages, ..Pipeline::new(kind) };
        let top = self.bundle.scene.add_to(&mut self.test);
        pipeline.set_binding(binding(FREE_BINDING, DescriptorType::ACCELERATION_STRUCTURE_KHR, top));
        self.table.finish(&mut self.test, pipeline, |pipeline| Command::TraceRays { pipeline, tables, size: SIZE });
        self.test
    }
}

/// A row's offset and stride in the table of hits, and its index in the table of misses.
fn indices(row: usize) -> [u32; 3] {
    [row & 1, row >> 1 & 1, row >> 2 & 1].map(|bit| bit as u32)
}

/// Gives the payload.
fn trace(bundle: &Bundle, table: &mut Table, block: &mut Block) -> Expr {
    let payload = payload(Carried::Payload);
    block.assign(payload.member("card"), NO_CARD);
    block.assign(payload.member("trail"), Expr::join([table.row.clone(), 0u32.into()]));
    let [offset, stride, miss] = [0, 1, 2].map(|which| table.numbers(|row| indices(row)[which]));
    block.run(bundle.launch(table).trace([&offset, &stride, &miss], &payload));
    payload
}

/// Leaves the number of a shader in the payload.
fn sign(block: &mut Block, number: impl Into<Expr>) {
    let trail = payload(Carried::IncomingPayload).member("trail");
    block.assign(trail.part(1), trail.part(0) * 100u32 + number);
}

fn check_hit(bundle: &Bundle, table: &mut Table, block: &mut Block, label: &str, is_reached: impl Fn(usize) -> bool) {
    let all = properties(Property::WorldToObjectRows).chain([(Property::Barycentrics, attributes().member("at"))]);
    bundle.check((table, block), label, all, &is_reached);
    let kind =
        |hit: Hit| if hit.is_triangle() { [BACK, FRONT][usize::from(hit.is_front)] } else { SQUARE + hit.depth as u32 };
    table.check(block, &format!("{label}: the kind"), HIT_KIND.value(), |row| {
        bundle.shots[row].hit.filter(|_| is_reached(row)).map_or(Expected::Unreached, |hit| Expected::value(kind(hit)))
    });
}

/// Only the candidate that ends as the hit is sure to be offered.
fn when_last(bundle: &Bundle, table: &mut Table, block: &mut Block, body: impl FnOnce(&mut Table, &mut Block)) {
    block.when(card(Property::current).equals(table.numbers(|row| bundle.card(row))), |block| body(table, block));
}

fn any_hit(bundle: &Bundle, table: &mut Table, block: &mut Block) {
    let is_reached = |row: usize| bundle.shots[row].hit.is_some_and(|hit| !hit.is_opaque);
    when_last(bundle, table, block, |table, block| check_hit(bundle, table, block, "any hit", is_reached));
    block.when(!bundle.accepts(table, &card(Property::current)), |block| block.run(IGNORE.value()));
}

/// Each report has the attributes of the ray's last hit, since lavapipe keeps those of reports that were refused.
fn intersection(bundle: &Bundle, table: &mut Table, block: &mut Block) {
    let (distance, is_inside) = meet_square(block, Property::current);
    when_last(bundle, table, block, |table, block| {
        let all = properties(Property::WorldToObjectRows).filter(|pair| pair.0 != Property::Distance);
        let is_reached = |row: usize| bundle.shots[row].hit.is_some_and(|hit| !hit.is_triangle());
        bundle.check((table, block), "intersection", all, is_reached);
    });
    let (place, last) = (attributes().member("at"), |row: usize| bundle.shots[row].hit.map_or([0.0; 2], |hit| hit.at));
    block.assign(&place, table.input(&place.ty, |row| last(row).map(Into::into).into()));
    let kind = card(Property::current) % 4u32 + SQUARE;
    block.when(is_inside, |block| block.run(REPORT.of([distance, kind, attributes()])));
}

/// The shader that a row's ray ends in: 1 and 2 are those of closest hits, and 3 and 4 those of misses.
fn last_shader(bundle: &Bundle, row: usize) -> Option<u32> {
    let ([offset, stride, miss], shot) = (indices(row), &bundle.shots[row]);
    let Some(hit) = shot.hit else { return Some(3 + miss) };
    let record = bundle.scene.0[hit.instance].table_offset + offset + stride * (hit.depth as u32 / 2);
    (shot.ray.flags & SKIP_CLOSEST_HIT == 0).then(|| 1 + (HIT_RECORDS[record as usize] + 1) % 2)
}

/// Each stage checks all that it can ask, and the payload tells which shader the tables led to.
pub fn stages(variant: Variant, random: &mut Random) -> Test {
    let scene = Scene::random(random);
    let flags = |row| varied_flags(row) | if row % 11 == 0 { SKIP_CLOSEST_HIT } else { 0 };
    let mut builder = Builder::new(variant, Bundle::new(&scene, ROWS, random, |row, ray| ray.flags = flags(row)));
    let generation = builder.stage(Stage::RayGeneration, |bundle, table, block| {
        let payload = trace(bundle, table, block);
        table.check(block, "the size of the launch", LAUNCH_SIZE.value(), |_| Expected::values(SIZE));
        table.check(block, "the payload", payload, |row| {
            let card = if flags(row) & SKIP_CLOSEST_HIT == 0 { bundle.card(row) } else { NO_CARD };
            Expected::values([card, row as u32, last_shader(bundle, row).map_or(0, |last| 100 * row as u32 + last)])
        });
    });
    let [first, second] = [1u32, 2].map(|number| {
        builder.stage(Stage::ClosestHit, |bundle, table, block| {
            if number == 1 {
                check_hit(bundle, table, block, "closest hit", |row| last_shader(bundle, row) == Some(1));
            }
            block.assign(payload(Carried::IncomingPayload).member("card"), card(Property::current));
            sign(block, number);
        })
    });
    let misses = [3, 4].map(|number| {
        builder.stage(Stage::Miss, |bundle, table, block| {
            bundle.check((table, block), "miss", properties(Property::Distance), |row| {
                last_shader(bundle, row) == Some(number)
            });
            sign(block, number);
        })
    });
    let (any, square) = (builder.stage(Stage::AnyHit, any_hit), builder.stage(Stage::Intersection, intersection));
    let hits = [vec![any, first], vec![any, second], vec![square, any, first], vec![square, any, second]];
    let groups = [generation, misses[0], misses[1]].map(|stage| vec![stage]).into_iter().chain(hits).collect();
    builder.finish(groups, [vec![0], vec![1, 2], HIT_RECORDS.into(), Vec::new()])
}

/// An any-hit shader ends the search, and what it wrote to the payload stays. Callable shaders then change that.
pub fn calls(variant: Variant, random: &mut Random) -> Test {
    let scene = Scene::random(random);
    let bundle = Bundle::new(&scene, ROWS, random, |_, ray| (ray.flags, ray.mask) = (NO_OPAQUE, TRIANGLES_MASK));
    let mut builder = Builder::new(variant, bundle);
    let generation = builder.stage(Stage::RayGeneration, |bundle, table, block| {
        let (payload, data) = (trace(bundle, table, block), data(Carried::Data));
        block.assign(data.member("number"), payload.member("trail").part(1));
        block.run(CALL.of([&table.row % 2u32, data.clone()]));
        table.check(block, "the data", data, |row| {
            let visits = if bundle.shots[row].candidates.is_empty() { 100 * row + 3 } else { 1 };
            Expected::value((visits * [5, 7][row % 2] + row) as u32)
        });
    });
    let miss = builder.stage(Stage::Miss, |_, _, block| sign(block, 3u32));
    let any = builder.stage(Stage::AnyHit, |_, _, block| {
        block.update(payload(Carried::IncomingPayload).member("trail").part(1), Binary::Add, 1u32);
        block.run(ACCEPT_AND_END.value());
    });
    let callables = [5u32, 7].map(|factor| {
        builder.stage(Stage::Callable, |_, table, block| {
            let number = data(Carried::IncomingData).member("number");
            block.assign(&number, &number * factor + &table.row);
        })
    });
    let groups = [generation, miss, any, callables[0], callables[1]].map(|stage| vec![stage]);
    builder.finish(groups.into(), [vec![0], vec![1, 1], vec![2; HIT_RECORDS.len()], vec![3, 4]])
}
