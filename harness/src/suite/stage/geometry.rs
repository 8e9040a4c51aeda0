//! The primitives that a geometry shader takes and gives.

use ash::vk::PrimitiveTopology as Topology;

use super::FAMILY;
use super::figures::{self, BANDS, KINDS, STRIP};
use super::route::position;
use crate::Case;
use crate::program::interface::Varying;
use crate::program::primitives::{Interface, Member, Primitive, Role};
use crate::program::{Expr, Mode, Program, Type};
use crate::suite::scene::{Scene, draws, white};
use crate::suite::table::Expected;
use crate::suite::variant::Variant;
use crate::test::{Image, Rule, Stage, Test};

const PRIMITIVES: usize = 4;

/// A topology, what it gives the shader, and how many vertices each primitive is after the last.
const TOPOLOGIES: [(&str, Topology, Primitive, usize); 7] = [
    ("points", Topology::POINT_LIST, Primitive::Point, 1),
    ("lines", Topology::LINE_LIST, Primitive::Line, 2),
    ("line-strip", Topology::LINE_STRIP, Primitive::Line, 1),
    ("adjacent-lines", Topology::LINE_LIST_WITH_ADJACENCY, Primitive::AdjacentLine, 4),
    ("adjacent-line-strip", Topology::LINE_STRIP_WITH_ADJACENCY, Primitive::AdjacentLine, 1),
    ("triangles", Topology::TRIANGLE_LIST, Primitive::Triangle, 3),
    ("adjacent-triangles", Topology::TRIANGLE_LIST_WITH_ADJACENCY, Primitive::AdjacentTriangle, 6),
];

pub fn cases(variant: Variant) -> Vec<Case> {
    let inputs = TOPOLOGIES.map(|(name, topology, primitive, step)| {
        variant.case(FAMILY, &format!("geometry.input.{name}"), move |it, _| input(it, topology, primitive, step))
    });
    let outputs = KINDS.map(|(name, primitive)| {
        variant.case(FAMILY, &format!("geometry.output.{name}"), move |it, _| output(it, primitive))
    });
    inputs.into_iter().chain(outputs).collect()
}

/// It hands on the number of each vertex.
fn vertex_shader() -> (Program, [Member; 2]) {
    let mut program = Program::new(Stage::Vertex);
    program.main.assign(Expr::position(), Expr::join([0f32, 0.0, 0.0, 1.0]));
    program.main.assign(Expr::output("number", Type::UINT, Varying::at(0)), Expr::vertex_index());
    (program, [position(), Member::new("number", Type::UINT, Varying::at(0))])
}

/// The shader writes the numbers of its vertices as the digits of one word. A triangle may begin at any corner.
fn input(variant: Variant, topology: Topology, primitive: Primitive, step: usize) -> Test {
    let (mut scene, count) = (Scene::of_bytes(PRIMITIVES, Image::flat(1, 1)), primitive.vertices());
    scene.graphics().topology = topology;
    let ((vertex, members), mut geometry) = (vertex_shader(), Program::new(Stage::Geometry));
    let inputs = Interface::new(Role::GeometryInput(primitive), members);
    let output = Interface::new(Role::GeometryOutput(Primitive::Line), [position()]);
    geometry.modes.push(Mode::geometry(1, 1));
    let main = &mut geometry.main;
    main.assign(&scene.table.row, Expr::primitive_index(Stage::Geometry));
    let digits = (0..count as u32).fold(Expr::from(0u32), |digits, at| digits * 32u32 + inputs.at(at, "number"));
    scene.table.check(main, "the vertices, in base 32", digits, |row| {
        let digits =
            |turn: usize| (0..count).fold(0, |digits, at| digits * 32 + (row * step + (at + turn) % count) as u32);
        let turns = (0..count).step_by(if count % 3 == 0 { count / 3 } else { count });
        Expected::Rules(vec![Rule::AnyOf(turns.map(|turn| Rule::equal(digits(turn))).collect())])
    });
    main.assign(output.get("position"), inputs.at(0u32, "position"));
    main.run(output.emit());
    scene.finish(variant, &[vertex, geometry, white()], draws((PRIMITIVES - 1) * step + count))
}

/// Each invocation emits the two strips of its band.
fn output(variant: Variant, primitive: Primitive) -> Test {
    let (mut scene, outputs) = figures::scene(primitive);
    scene.graphics().topology = Topology::LINE_LIST;
    let ((vertex, members), mut geometry) = (vertex_shader(), Program::new(Stage::Geometry));
    let inputs = Interface::new(Role::GeometryInput(Primitive::Line), members);
    let output = Interface::new(Role::GeometryOutput(primitive), outputs.iter().map(|output| output.0.clone()));
    geometry.modes.push(Mode::geometry(BANDS as u32, 2 * STRIP));
    // The second vertex has the number 1, so there are two figures.
    geometry.main.repeat("figure", inputs.at(1u32, "number") + 1u32, |block, figure| {
        block.repeat("vertex", STRIP as u32, |block, vertex| {
            block.assign(
                &scene.table.row,
                (Expr::invocation_index(Stage::Geometry) * 2u32 + figure) * STRIP as u32 + vertex,
            );
            outputs.iter().for_each(|(member, value)| block.assign(output.get(&member.name), value));
            block.run(output.emit());
        });
        block.run(output.restart());
    });
    if primitive == Primitive::Point {
        scene.test.requirements.features.push("shaderTessellationAndGeometryPointSize".into());
    }
    let color = scene.color;
    let mut test = scene.finish(variant, &[vertex, geometry, white()], draws(2));
    test.expect(color, figures::picture(primitive));
    test
}
