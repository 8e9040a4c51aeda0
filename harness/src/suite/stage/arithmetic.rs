//! The same function in each stage, against the evaluator, and reads of a texture there.

use ash::vk::DescriptorType;

use super::route::{Body, Outputs, ROWS, Route, through};
use super::{FAMILY, stage_name};
use crate::Case;
use crate::program::builtins::{ABS, CLAMP, DOT, FLOOR, FMA, FRACT, MAX, MIN, SELECT, SIGN, STEP, TRUNC};
use crate::program::sampling::{Level, Lookup};
use crate::program::texture::{Shape, TextureType, Usage, sampler, sampler_type};
use crate::program::{
    Binary, Block, Data, Direction, Expr, Kind, Label, Language, Memory, Program, Shared, Stmt, Type, Variable,
    evaluate,
};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::scene::floats;
use crate::suite::table::{Expected, FREE_BINDING, Table, binding};
use crate::suite::variant::Variant;
use crate::test::{Format, Image, Resource, Sampler, Scalar, Stage, Test, Value};

const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Task, Stage::Mesh];

pub fn cases(variant: Variant) -> Vec<Case> {
    use Scalar::*;
    let groups: [(&str, &[Scalar]); 4] =
        [("32-bit", &[I32, U32, F32]), ("16-bit", &[I16, F16]), ("i64", &[I64]), ("f64", &[F64])];
    let mut cases = Vec::new();
    for stage in STAGES {
        let name = stage_name(stage);
        cases.push(
            variant.case(FAMILY, &format!("texture.{name}"), move |variant, random| texture(variant, random, stage)),
        );
        // The optional types are tried in one level of each language.
        let has_turn = variant.optimized == (stage as usize % 2 == variant.language as usize);
        for &(group, scalars) in &groups[..if has_turn { 4 } else { 1 }] {
            let make = move |variant, random: &mut Random| arithmetic(variant, random, stage, scalars);
            cases.push(variant.case(FAMILY, &format!("arithmetic.{name}.{group}"), make));
        }
    }
    cases
}

/// Adds the stages, of which only `stage` runs `body`. Gives that one's place.
fn add_stages(route: &mut Route, stage: Stage, body: impl Body) -> usize {
    let mut body = Some(body);
    for &next in through(stage) {
        let body = body.take_if(|_| next == stage);
        route.add(next, Outputs::default(), |table: &mut Table, block: &mut Block, inputs| {
            if let Some(body) = body {
                body(table, block, inputs);
            }
        });
    }
    through(stage).iter().take_while(|&&earlier| earlier != stage).count()
}

/// Each is exact for the operands that [`operand`] gives.
fn operations(a: &Expr, b: &Expr) -> Vec<Expr> {
    let number = |value: i32| Expr::filled(&a.ty, value);
    let mut results =
        vec![a + b, a - b, a * b, MIN.of([a, b]), MAX.of([a, b]), SELECT.of([&a.at_most(b), a, &(b + b)])];
    if a.ty.kind().is_float() {
        results.extend([FLOOR.of([a]), TRUNC.of([b]), FRACT.of([b]), ABS.of([a]) * SIGN.of([b]), STEP.of([a, b])]);
        results.extend([FMA.of([a, b, a]), CLAMP.of([a, &number(-1), &number(2)]), DOT.of([a, b]).convert(&a.ty)]);
    } else {
        let (count, dividend, divisor) = (b & number(7), a & number(0x3fff), b & number(31) | number(1));
        results.extend([a & b, a | !b, a ^ b, a << &count, a >> &count, &dividend / &divisor, dividend % divisor]);
    }
    results
}

fn operand(scalar: Scalar, random: &mut Random) -> Value {
    if scalar.is_float() {
        (f64::from(random.within(-15..=15)) / 4.0).into()
    } else {
        operands::any(scalar.into(), random)
    }
}

/// Fills an array with the operations' results, and goes on with a loop, a switch and indices that `steps` decides.
fn compute(body: &mut Block, [a, b, steps]: [Expr; 3]) {
    let results = operations(&a, &b);
    let results = body.local("results", Expr::construct(&a.ty.array(results.len()), results));
    body.repeat("turn", &steps, |body, turn| {
        let target = results.at(turn % 2u32);
        let case = |label, operator, operand: &Expr| {
            (label, Block(vec![Stmt::Assign(target.clone(), Some(operator), operand.clone()), Stmt::Break]))
        };
        let (first, second) = (case(Label::Case(1), Binary::Add, &a), case(Label::Case(4), Binary::Subtract, &b));
        body.push(Stmt::Switch(steps.clone(), vec![first, second, case(Label::Default, Binary::Add, &b)]));
    });
    body.returns(results);
}

fn arithmetic(variant: Variant, random: &mut Random, stage: Stage, scalars: &[Scalar]) -> Test {
    let (mut route, mut model) = (Route::new(1, 1), Program::new(stage));
    let place = add_stages(&mut route, stage, |table: &mut Table, block: &mut Block, _| {
        for &scalar in scalars {
            let (name, pair) = (format!("compute_{}", Kind::from(scalar).name()), Type::vector(scalar, 2));
            let types = [pair.clone(), pair.clone(), Type::UINT];
            let parameters =
                [0, 1, 2].map(|at| Variable::parameter(["a", "b", "steps"][at], types[at].clone(), Direction::In));
            let one = Expr::filled(&pair, 1);
            let function = model.function(&name, pair.array(operations(&one, &one).len()), parameters, compute);

            let mut pair = || vec![operand(scalar, random), operand(scalar, random)];
            let rows: Vec<_> = (0..ROWS).map(|row| [pair(), pair(), vec![(row as u32 % 5).into()]]).collect();
            let inputs = [0, 1, 2].map(|at| table.input(&types[at], |row| rows[row][at].clone()));
            table.check(block, &name, Expr::call(&function, inputs), |row| {
                let constant =
                    |at: usize| Expr::join(rows[row][at].iter().map(|&it| Expr::constant(types[at].kind(), it)));
                Expected::values(value_of(&model, Expr::call(&function, [0, 1, 2].map(constant))))
            });
        }
    });
    route.programs[place].functions = model.functions;
    route.finish(variant, |_, _| {})
}

fn value_of(functions: &Program, call: Expr) -> Vec<Value> {
    let mut program = functions.clone();
    program.main.assign(Expr::declared("result", call.ty.clone(), Shared), call);
    let mut memory = Memory::from([("result".to_owned(), Data::Unset)]);
    evaluate(&program, &mut memory).and_then(|()| memory["result"].values()).expect("every operation is exact")
}

/// Without derivatives, GLSL's plain lookup reads the first level.
fn texture(variant: Variant, random: &mut Random, stage: Stage) -> Test {
    let (mut route, image) = (Route::new(1, 1), Image::flat(8, 8).with_mip_levels(3));
    let texels: Vec<f32> = (0..image.texels_before(3)).map(|index| index as f32).collect();
    let resource = Resource::image("image", Format::named("R32_SFLOAT"), image, bytemuck::cast_slice(&texels).to_vec());
    let scene = &mut route.scene;
    scene.pipeline.set_binding(binding(FREE_BINDING, DescriptorType::SAMPLED_IMAGE, scene.test.add_resource(resource)));
    let state = scene.test.add_sampler(Sampler::default());
    scene.pipeline.set_binding(binding(FREE_BINDING + 1, DescriptorType::SAMPLER, state));
    let ty = TextureType { channels: 1, ..TextureType::new(Shape::Flat, Scalar::F32, Usage::Sampled) };
    let texture = ty.bind("image", FREE_BINDING).with_sampler(sampler("lookup", sampler_type(false), FREE_BINDING + 1));

    // A place is in the middle half of a texel, in every level.
    let mut question = |_| ([(); 2].map(|()| random.pick(&[1, 2, 5, 6])), random.below(3));
    let questions: Vec<([u32; 2], u32)> = (0..ROWS).map(&mut question).collect();
    let texel = |[x, y]: [u32; 2], level: u32| {
        Expected::value(texels[image.texels_before(level) + ((y >> level) * (8 >> level) + (x >> level)) as usize])
    };
    add_stages(&mut route, stage, |table: &mut Table, block: &mut Block, _| {
        let at = table.input(&floats(2), |row| questions[row].0.map(|it| ((it as f32 + 0.5) / 8.0).into()).to_vec());
        let level = table.numbers(|row| questions[row].1);
        let explicit = texture.sample(&Lookup::new(at.clone(), Level::Explicit(level.to(Scalar::F32))));
        let place = ((&at * 8f32).to(Scalar::U32) >> &level).to(Scalar::I32);
        for (label, value) in
            [("a level", explicit), ("a fetch", texture.load(&place, Some(level.to(Scalar::I32)), None))]
        {
            table.check(block, label, value, |row| texel(questions[row].0, questions[row].1));
        }
        if variant.language == Language::Glsl {
            table.check(block, "no level", texture.sample(&Lookup::new(at, Level::Implicit)), |row| {
                texel(questions[row].0, 0)
            });
        }
    });
    route.finish(variant, |_, _| {})
}
