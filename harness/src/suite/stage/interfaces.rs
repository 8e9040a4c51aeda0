//! Variables of many types between each pair of stages. Each stage checks what it gets, and writes new values.

use super::FAMILY;
use super::route::{Outputs, ROWS, Route, TRIANGLES, source_row, through};
use crate::Case;
use crate::program::interface::Varying;
use crate::program::primitives::{Interface, Member, Role};
use crate::program::{Block, Expr, Language, Type};
use crate::suite::operands;
use crate::suite::random::Random;
use crate::suite::scene::{coverage, floats};
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Scalar, Stage, Test, Value};

/// Makes the variables between two stages.
type Set = fn() -> Vec<Member>;

/// The components of a variable in each row.
type Rows = Vec<Vec<Value>>;

const ALL_STAGES: [Stage; 4] = [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry];

pub fn cases(variant: Variant) -> Vec<Case> {
    let routes = [
        ("vertex", through(Stage::Vertex)),
        ("tessellation", through(Stage::TessControl)),
        ("geometry", through(Stage::Geometry)),
        ("all", &ALL_STAGES),
        ("mesh", through(Stage::Mesh)),
        ("task", through(Stage::Task)),
    ];
    let sets = [("vectors", vectors as Set), ("aggregates", aggregates), ("16-bit", narrow), ("f64", doubles)];
    let of_glsl = [("components", components as Set), ("structures", structures)];
    let sets = sets.into_iter().chain(of_glsl.into_iter().filter(|_| variant.language == Language::Glsl));
    let mut cases = Vec::new();
    for (index, (set_name, set)) in sets.enumerate() {
        // Only the first two sets are tried on every route.
        for (route_name, stages) in
            routes.into_iter().filter(|route| index < 2 || matches!(route.0, "vertex" | "all" | "task"))
        {
            let make = move |variant, random: &mut Random| test(variant, random, stages, set);
            cases.push(variant.case(FAMILY, &format!("interface.{route_name}.{set_name}"), make));
        }
    }
    cases
}

/// Their locations have gaps, and are not in the order of declaration.
fn placed(variables: impl IntoIterator<Item = (u32, Type)>) -> Vec<Member> {
    variables.into_iter().map(|(at, ty)| Member::new(&format!("value{at}"), ty, Varying::flat(at))).collect()
}

fn vectors() -> Vec<Member> {
    let integers = [(0, Type::INT), (5, Type::vector(Scalar::U32, 3)), (2, Type::vector(Scalar::I32, 4))];
    placed([(3, floats(4)), (1, floats(1)), (7, floats(2))].into_iter().chain(integers))
}

fn aggregates() -> Vec<Member> {
    placed([
        (4, Type::Matrix(Scalar::F32, 2, 3)),
        (0, Type::vector(Scalar::I32, 2).array(3)),
        (6, Type::UINT),
        (3, floats(1)),
    ])
}

/// HLSL would need a location for each member.
fn structures() -> Vec<Member> {
    let inner = Type::structure("Inner", [("pair", floats(2)), ("count", Type::UINT)]);
    placed([
        (1, Type::structure("Outer", [("number", Type::INT), ("inner", inner), ("last", floats(3))])),
        (0, floats(1)),
    ])
}

fn narrow() -> Vec<Member> {
    placed([(1, Type::vector(Scalar::F16, 3)), (0, Type::scalar(Scalar::I16)), (2, Type::vector(Scalar::U16, 2))])
}

/// Three doubles take two locations.
fn doubles() -> Vec<Member> {
    placed([(1, Type::vector(Scalar::F64, 3)), (0, Type::scalar(Scalar::F64)), (3, floats(2))])
}

fn components() -> Vec<Member> {
    let variables = [
        (0, 3, floats(1)),
        (0, 0, floats(2)),
        (0, 2, floats(1)),
        (1, 1, Type::vector(Scalar::I32, 3)),
        (1, 0, Type::INT),
    ];
    let member = |(at, first, ty): (u32, u32, Type)| {
        Member::new(&format!("value{at}_{first}"), ty, Varying { component: Some(first), ..Varying::flat(at) })
    };
    variables.map(member).to_vec()
}

/// Each variable with the input that gives its random values, and those values.
fn fill(
    table: &mut Table,
    random: &mut Random,
    members: Vec<Member>,
    is_per_triangle: bool,
) -> (Vec<(Member, Expr)>, Vec<Rows>) {
    let fill = |member: Member| {
        let scalars = Expr::filled(&member.ty, 0).scalars();
        let mut row = |_| scalars.iter().map(|it| operands::any(it.ty.kind(), random)).collect::<Vec<_>>();
        let rows: Rows = (0..ROWS).map(&mut row).collect();
        let rows: Rows = (0..ROWS).map(|row| rows[if is_per_triangle { row - row % 3 } else { row }].clone()).collect();
        let input = table.input(&member.ty, |row| rows[row].clone());
        ((member, input), rows)
    };
    members.into_iter().map(fill).unzip()
}

fn test(variant: Variant, random: &mut Random, stages: &[Stage], set: Set) -> Test {
    let (mut route, mut written, mut faces) = (Route::new(1, 1), Vec::<Rows>::new(), Vec::new());
    let per_primitive = placed([(9, floats(3)), (8, Type::INT)]);
    for &stage in stages {
        // The tessellator may begin a triangle at any corner.
        let (vertices, values) = fill(&mut route.scene.table, random, set(), stage == Stage::TessEvaluation);
        let mut outputs = Outputs { vertices, primitives: Vec::new() };
        if stage == Stage::Mesh {
            (outputs.primitives, faces) = fill(&mut route.scene.table, random, per_primitive.clone(), true);
        }
        let earlier = std::mem::replace(&mut written, values);
        route.add(stage, outputs, |table: &mut Table, block: &mut Block, inputs: Vec<Expr>| {
            for ((input, rows), member) in inputs.into_iter().zip(earlier).zip(set()) {
                let label = format!("{} in the {} shader", member.name, stage.name());
                table.check(block, &label, input, |row| Expected::values(rows[source_row(row)].clone()));
            }
        });
    }
    let color = route.scene.color;
    let mut test = route.finish(variant, |table, block| {
        let face = Interface::new(Role::PrimitiveInput, per_primitive.clone());
        let inputs = set().into_iter().map(|it| (Expr::input(&it.name, it.ty, it.slot), it.name));
        let inputs = inputs.chain(per_primitive.iter().map(|it| (face.get(&it.name), it.name.clone())));
        for ((input, name), rows) in inputs.zip(written.iter().chain(&faces)) {
            table.check(block, &format!("{name} in the fragment shader"), input, |row| {
                if row % 3 == 0 { Expected::values(rows[row].clone()) } else { Expected::Unreached }
            });
        }
    });
    test.expect(color, coverage(TRIANGLES, |_| Some(true)));
    test
}
