//! Patches, levels, spacing and winding.

use super::FAMILY;
use super::route::position;
use super::vertex::POINT_SIZE;
use crate::Case;
use crate::program::builtins::ABS;
use crate::program::interface::{SystemValue, Varying};
use crate::program::primitives::{Domain, Interface, Member, Role, Spacing, Tessellation};
use crate::program::{Expr, Language, Program, Type};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, coverage, draws, floats, white};
use crate::suite::table::{Expected, Table, UNWRITTEN};
use crate::suite::variant::Variant;
use crate::test::{Image, Rule, Scalar, Stage, Test};

const DOMAINS: [(&str, Domain); 3] =
    [("triangles", Domain::Triangles), ("quads", Domain::Quads), ("isolines", Domain::Isolines)];

pub fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = Vec::new();
    let name = |subject: String| format!("tessellation.{subject}");
    for (word, domain) in DOMAINS {
        let plain = Tessellation::of(domain);
        cases.push(variant.case(FAMILY, &name(format!("patch.{word}")), move |it, random| patches(it, random, plain)));
        let spacings = [("equal", Spacing::Equal), ("even", Spacing::FractionalEven), ("odd", Spacing::FractionalOdd)];
        for (spacing_word, spacing) in spacings {
            let make = move |variant, random: &mut Random| edges(variant, random, Tessellation { spacing, ..plain });
            cases.push(variant.case(FAMILY, &name(format!("spacing.{word}.{spacing_word}")), make));
        }
    }
    for (word, domain, is_clockwise) in [("triangles.cw", Domain::Triangles, true), ("quads.ccw", Domain::Quads, false)]
    {
        let tessellation = Tessellation { is_clockwise, ..Tessellation::of(domain) };
        cases.push(variant.case(FAMILY, &name(format!("winding.{word}")), move |it, _| winding(it, tessellation)));
    }
    cases.push(variant.case(FAMILY, &name("points".to_owned()), |variant, _| points(variant)));
    cases
}

/// The three shaders before the rasterizer, for patches of one point. Each stage has chosen the row of its patch.
struct Patches {
    scene: Scene,
    control: Program,
    evaluation: Program,
}

fn origin() -> Expr {
    Expr::join([0f32, 0.0, 0.0, 1.0])
}

impl Patches {
    /// `levels` gives the outer and then the inner levels of a patch.
    fn new(mut scene: Scene, tessellation: Tessellation, levels: impl Fn(usize) -> Vec<f32>) -> Patches {
        scene.graphics().patch_control_points = 1;
        let [mut control, mut evaluation] = [Stage::TessControl, Stage::TessEvaluation].map(Program::new);
        control.modes.push(tessellation.control(1));
        evaluation.modes.push(tessellation.evaluation());
        let [inputs, outputs] =
            [Role::InputPoints(1), Role::OutputPoints(1)].map(|role| Interface::new(role, [position()]));
        control.main.assign(outputs.get("position"), inputs.at(0u32, "position"));
        control.per_patch.assign(&scene.table.row, Expr::primitive_index(Stage::TessControl));
        for (index, level) in all_levels(tessellation.domain, Role::PatchOutput, &[]).into_iter().enumerate() {
            control.per_patch.assign(level, scene.table.input(&Type::FLOAT, |row| vec![levels(row)[index].into()]));
        }
        evaluation.main.assign(&scene.table.row, Expr::primitive_index(Stage::TessEvaluation));
        evaluation.main.assign(Expr::position(), inputs.at(0u32, "position"));
        Patches { scene, control, evaluation }
    }

    fn draw(self, variant: Variant, count: usize, fragment: Program) -> Test {
        let mut vertex = Program::new(Stage::Vertex);
        vertex.main.assign(Expr::position(), origin());
        self.scene.finish(variant, &[vertex, self.control, self.evaluation, fragment], draws(count))
    }
}

fn patch_interface(domain: Domain, role: Role, others: &[Member]) -> Interface {
    Interface::new(role, domain.levels().into_iter().chain(others.iter().cloned()))
}

/// The outer levels, and then the inner ones.
fn all_levels(domain: Domain, role: Role, others: &[Member]) -> Vec<Expr> {
    let patch = patch_interface(domain, role, others);
    domain.levels().iter().flat_map(|levels| patch.get(&levels.name).scalars()).collect()
}

/// How many segments an edge has.
fn segments(spacing: Spacing, level: f32) -> u32 {
    let whole = level.ceil() as u32;
    match spacing {
        Spacing::Equal => whole,
        Spacing::FractionalEven => whole.next_multiple_of(2),
        Spacing::FractionalOdd => whole | 1,
    }
}

/// Whether an edge has a vertex at `1 / parts`. With two shorter segments, only their symmetry is certain.
fn has_vertex(spacing: Spacing, level: f32, parts: u32) -> Option<bool> {
    let count = segments(spacing, level);
    let is_regular = spacing == Spacing::Equal || count as f32 == level || level < 2.0 && count == 2;
    (is_regular || parts == 2).then_some(count.is_multiple_of(parts))
}

/// Each edge of each patch has its own level, and the evaluation shader reports where it runs on them.
fn edges(variant: Variant, random: &mut Random, tessellation: Tessellation) -> Test {
    const PATCHES: usize = 12;
    let Tessellation { domain, spacing, .. } = tessellation;
    let levels: Vec<_> =
        (0..PATCHES).map(|_| [(); 6].map(|()| random.pick(&[1.0, 2.0, 2.5, 3.0, 4.0, 4.25, 5.0, 6.0]))).collect();
    let mut patches =
        Patches::new(Scene::of_bytes(PATCHES, Image::flat(1, 1)), tessellation, |row| levels[row].to_vec());
    // For each outer level: the coordinate that is fixed on its edge, that one's value, and the one along the edge.
    let edges: &[(usize, f32, usize)] = match domain {
        Domain::Triangles => &[(0, 0.0, 1), (1, 0.0, 2), (2, 0.0, 0)],
        Domain::Quads => &[(0, 0.0, 1), (1, 0.0, 0), (0, 1.0, 1), (1, 1.0, 0)],
        Domain::Isolines => &[(0, 0.0, 1), (1, 0.0, 0)],
    };
    let (table, at) = (&mut patches.scene.table, domain.coordinates());
    for (edge, &(fixed, value, along)) in edges.iter().enumerate() {
        // The lines themselves are always evenly spaced.
        let spacing = if (domain, edge) == (Domain::Isolines, 0) { Spacing::Equal } else { spacing };
        for parts in 2..=5 {
            let is_there = ABS.of([at.part(along) - 1.0 / parts as f32]).less(0.002f32);
            let mark = table.output(&format!("a vertex at 1/{parts} of edge {edge}"), Scalar::U32, |row| {
                let either = Rule::AnyOf(vec![Rule::equal(1), Rule::equal(UNWRITTEN)]);
                has_vertex(spacing, levels[row][edge], parts).map_or(Some(either), |has| has.then(|| Rule::equal(1)))
            });
            patches.evaluation.main.when(at.part(fixed).equals(value).and(is_there), |there| there.assign(mark, 1u32));
        }
    }
    patches.draw(variant, PATCHES, white())
}

/// Five points come in and four go out. The patch's own outputs are made of those of all its invocations.
fn patches(variant: Variant, random: &mut Random, tessellation: Tessellation) -> Test {
    const PATCHES: usize = 3;
    const INPUTS: usize = 5;
    const OUTPUTS: usize = 4;
    let (mut scene, domain) = (Scene::of_bytes(PATCHES * INPUTS, Image::flat(1, 1)), tessellation.domain);
    scene.graphics().patch_control_points = INPUTS as u32;
    let numbers: Vec<_> = (0..PATCHES * INPUTS).map(|_| random.below(1000)).collect();
    let output = |patch: usize, at: usize| numbers[patch * INPUTS + at] * 1000 + numbers[patch * INPUTS + at + 1];
    let table = &mut scene.table;
    let [mut vertex, mut control, mut evaluation] =
        [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation].map(Program::new);
    vertex.main.assign(&table.row, Expr::vertex_index());
    vertex.main.assign(Expr::position(), origin());
    vertex.main.assign(Expr::output("number", Type::UINT, Varying::at(0)), table.numbers(|row| numbers[row]));

    let point = [position(), Member::new("number", Type::UINT, Varying::at(0))];
    let roles = [Role::InputPoints(INPUTS), Role::OutputPoints(OUTPUTS), Role::InputPoints(OUTPUTS)];
    let [inputs, outputs, controlled] = roles.map(|role| Interface::new(role, point.clone()));
    let own = [
        Member::new("all", Type::vector(Scalar::U32, OUTPUTS), Varying::at(2)),
        Member::new("last", Type::UINT, Varying::at(1)),
    ];
    let (me, patch) = (Expr::invocation_index(Stage::TessControl), patch_interface(domain, Role::PatchOutput, &own));
    control.modes.push(tessellation.control(OUTPUTS));
    control.main.assign(outputs.get("position"), inputs.at(&me, "position"));
    control.main.assign(outputs.get("number"), inputs.at(&me, "number") * 1000u32 + inputs.at(&me + 1u32, "number"));
    control.per_patch.assign(patch.get("all"), Expr::join((0..OUTPUTS as u32).map(|at| outputs.at(at, "number"))));
    control.per_patch.assign(patch.get("last"), inputs.at(INPUTS as u32 - 1, "number"));
    let index = Expr::primitive_index(Stage::TessControl);
    for (at, level) in (1u32..).zip(all_levels(domain, Role::PatchOutput, &own)) {
        control.per_patch.assign(level, (&index + at).to(Scalar::F32));
    }

    evaluation.modes.push(tessellation.evaluation());
    let (main, patch) = (&mut evaluation.main, patch_interface(domain, Role::PatchInput, &own));
    main.assign(&table.row, Expr::primitive_index(Stage::TessEvaluation));
    main.assign(Expr::position(), controlled.at(0u32, "position"));
    let mut check =
        |table: &mut Table, label: &str, value: Expr, model: &dyn Fn(usize) -> u32| {
            table.check(main, label, value, |row| {
                if row < PATCHES { Expected::value(model(row)) } else { Expected::Unreached }
            });
        };
    for at in 0..OUTPUTS {
        check(table, &format!("point {at}"), controlled.at(at as u32, "number"), &|patch| output(patch, at));
        check(table, &format!("the patch's copy of point {at}"), patch.get("all").part(at), &|patch| output(patch, at));
    }
    check(table, "the last input", patch.get("last"), &|patch| numbers[patch * INPUTS + INPUTS - 1]);
    for (at, level) in (1u32..).zip(all_levels(domain, Role::PatchInput, &own)) {
        check(table, &format!("level {at}"), level, &|patch| patch as u32 + at);
    }
    if variant.language == Language::Glsl {
        let count = Expr::input("count", Type::INT, SystemValue::new("gl_PatchVerticesIn", ""));
        check(table, "the number of points", count, &|_| OUTPUTS as u32);
    }
    scene.finish(variant, &[vertex, control, evaluation, white()], draws(PATCHES * INPUTS))
}

/// The domain lies on the framebuffer, with u to the right and v down, so both have the same winding.
fn winding(variant: Variant, tessellation: Tessellation) -> Test {
    let (scene, mut fragment) = Scene::square(1);
    let mut patches = Patches::new(scene, tessellation, |_| vec![3.0; 6]);
    // A triangle needs twice the size to cover every pixel.
    let size = if tessellation.domain == Domain::Triangles { 4f32 } else { 2.0 };
    patches
        .evaluation
        .main
        .assign(Expr::position().swizzle("xy"), tessellation.domain.coordinates().swizzle("xy") * size - 1f32);
    let is_front = Expr::input("is_front", Type::BOOL, SystemValue::new("gl_FrontFacing", "SV_IsFrontFace"));
    patches
        .scene
        .table
        .check(&mut fragment.main, "facing the front", is_front, |_| Expected::value(!tessellation.is_clockwise));
    patches.draw(variant, 1, fragment)
}

/// A quad of two by two cells gives nine points, three pixels apart. The inner levels make the middle one.
fn points(variant: Variant) -> Test {
    let tessellation = Tessellation { makes_points: true, ..Tessellation::of(Domain::Quads) };
    let mut patches = Patches::new(Scene::square(1).0, tessellation, |_| vec![2.0; 6]);
    let (main, color) = (&mut patches.evaluation.main, patches.scene.color);
    let place = Domain::Quads.coordinates() * 6f32 + 0.5f32;
    main.assign(Expr::position().swizzle("xy"), place * (2.0 / SIDE as f32) - Expr::filled(&floats(2), 1.0));
    main.assign(Expr::output("size", Type::FLOAT, POINT_SIZE), 1f32);
    patches.scene.test.requirements.features.push("shaderTessellationAndGeometryPointSize".into());
    let mut test = patches.draw(variant, 1, white());
    test.expect(
        color,
        coverage(PIXELS, |pixel| Some((pixel % SIDE).is_multiple_of(3) && (pixel / SIDE).is_multiple_of(3))),
    );
    test
}
