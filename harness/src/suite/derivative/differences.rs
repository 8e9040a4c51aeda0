//! Explicit derivatives of random whole numbers, which are exact.

use super::{FAMILY, quad_of};
use crate::Case;
use crate::program::fragment::{Derivative, Grain};
use crate::program::{Block, Direction, Expr, Language, Mode, Program, Type, Variable};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, floats};
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Rule, Scalar, TargetEnv, Test};

/// How invocations form quads.
#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    Fragments,
    Squares,
    /// Four invocations of a compute shader in a row.
    Runs,
}

pub fn cases(variant: Variant) -> Vec<Case> {
    let groupings =
        [("fragment", Grouping::Fragments), ("compute-quads", Grouping::Squares), ("compute-linear", Grouping::Runs)];
    let mut cases = Vec::new();
    for (name, grouping) in groupings {
        for (subject, fill) in [("types", of_each_type as Fill), ("flow", in_control_flow)] {
            let make = move |variant, random: &mut Random| grouping.test(variant, random, fill);
            cases.push(variant.case(FAMILY, &format!("difference.{name}.{subject}"), make));
        }
    }
    cases
}

type Fill = fn(&mut Checker, &mut Program);

struct Checker<'a> {
    table: &'a mut Table,
    random: &'a mut Random,
    grouping: Grouping,
    language: Language,
}

/// An input, and its components in each row.
struct Field(Expr, Vec<Vec<f64>>);

impl Grouping {
    fn quad(self, row: usize) -> [usize; 4] {
        if self == Grouping::Runs { [0, 1, 2, 3].map(|lane| row & !3 | lane) } else { quad_of(row) }
    }

    fn test(self, variant: Variant, random: &mut Random, fill: Fill) -> Test {
        let language = variant.language;
        if self == Grouping::Fragments {
            let (mut scene, mut program) = Scene::square(1);
            fill(&mut Checker { table: &mut scene.table, random, grouping: self, language }, &mut program);
            return scene.cover(variant, program);
        }
        // HLSL goes by the shape of the workgroup.
        let (size, word) = if self == Grouping::Runs { ([PIXELS, 1, 1], "linear") } else { ([SIDE, SIDE, 1], "quads") };
        let (mut table, mut program) = (Table::new(PIXELS), Program::compute(size.map(|side| side as u32)));
        program.modes.push(Mode {
            glsl: format!("layout(derivative_group_{word}KHR) in;"),
            extensions: &["GL_KHR_compute_shader_derivatives"],
            target: TargetEnv::vulkan(3),
            ..Mode::default()
        });
        program.main.assign(&table.row, Expr::local_index());
        fill(&mut Checker { table: &mut table, random, grouping: self, language }, &mut program);
        let mut test = Test::default();
        table.dispatch(&mut test, variant.shader(&program), 1, []);
        test
    }
}

/// What the invocation `lane` may give, where its quad holds `values`. Unless a derivative is fine, it may be that of
/// either row or column.
fn allowed(derivative: Derivative, grain: Grain, values: [f64; 4], lane: usize) -> Rule {
    let lines = |own: usize| if grain == Grain::Fine { [own; 2] } else { [0, 1] };
    let across = lines(lane / 2).map(|row| values[2 * row + 1] - values[2 * row]);
    let down = lines(lane % 2).map(|column| values[column + 2] - values[column]);
    let mut results = match derivative {
        Derivative::X => across.to_vec(),
        Derivative::Y => down.to_vec(),
        Derivative::Width => across.iter().flat_map(|x| down.map(|y| x.abs() + y.abs())).collect(),
    };
    results.dedup();
    Rule::AnyOf(results.into_iter().map(Rule::equal).collect())
}

impl Checker<'_> {
    fn field(&mut self, block: &mut Block, name: &str, ty: &Type) -> Field {
        let mut row = |_| (0..ty.components()).map(|_| f64::from(self.random.within(-200..=200))).collect::<Vec<_>>();
        let rows: Vec<_> = (0..PIXELS).map(&mut row).collect();
        let input = self.table.input(ty, |row| rows[row].iter().map(|&number| number.into()).collect());
        Field(block.local(name, input), rows)
    }

    /// `value` must be this derivative of `field`.
    fn check(&mut self, block: &mut Block, label: &str, value: Expr, field: &Field, form: (Derivative, Grain)) {
        let grouping = self.grouping;
        self.table.check(block, &format!("{label}, {form:?}"), value, |row| {
            let quad = grouping.quad(row);
            let lane = quad.iter().filter(|&&other| other < row).count();
            let rule = |component: usize| allowed(form.0, form.1, quad.map(|row| field.1[row][component]), lane);
            Expected::Rules((0..field.0.ty.components()).map(rule).collect())
        });
    }
}

fn of_each_type(checker: &mut Checker, program: &mut Program) {
    let mut types = vec![floats(1), floats(3)];
    if checker.language == Language::Hlsl {
        types.push(Type::Matrix(Scalar::F32, 2, 2));
    }
    for (index, ty) in types.iter().enumerate() {
        let name = format!("field{index}");
        let field = checker.field(&mut program.main, &name, ty);
        for derivative in [Derivative::X, Derivative::Y, Derivative::Width] {
            let has_grains = derivative != Derivative::Width || checker.language == Language::Glsl;
            for &grain in &[Grain::Either, Grain::Fine, Grain::Coarse][..if has_grains { 3 } else { 1 }] {
                checker.check(&mut program.main, &name, derivative.of(grain, &field.0), &field, (derivative, grain));
            }
        }
    }
}

/// No derivative may move to where only part of its quad runs.
fn in_control_flow(checker: &mut Checker, program: &mut Program) {
    let (across, down) = ((Derivative::X, Grain::Fine), (Derivative::Y, Grain::Fine));
    let parameter = Variable::parameter("value", floats(2), Direction::In);
    let slope =
        program.function("slope", floats(2), [parameter], |body, [value]| body.returns(down.0.of(down.1, &value)));
    let main = &mut program.main;
    let field = checker.field(main, "field", &floats(2));
    checker.check(main, "in a function", Expr::call(&slope, [&field.0]), &field, down);

    main.when(checker.table.uniform(1).equals(1u32), |branch| {
        checker.check(branch, "in a uniform branch", across.0.of(across.1, &field.0), &field, across);
    });
    let sum = main.local("sum", Expr::filled(&floats(2), 0.0));
    main.repeat("turn", checker.table.uniform(2), |body, _| body.assign(&sum, &sum + across.0.of(across.1, &field.0)));
    checker.check(main, "in a uniform loop", sum * 0.5f32, &field, across);

    let other = checker.field(main, "other", &floats(2));
    let (early, late) =
        (main.local("early", down.0.of(down.1, &other.0)), main.local("late", Expr::filled(&floats(2), 0.0)));
    let is_first = checker.table.conditions(|_| checker.random.one_in(2));
    main.when(&is_first, |branch| branch.assign(&late, &early));
    main.when(!is_first, |branch| branch.assign(&late, &late + &early));
    checker.check(main, "used in divergent branches", late, &other, down);
}
