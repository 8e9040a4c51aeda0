//! The built-in outputs of the last stage before the rasterizer, and what a fragment shader reads of them.

use super::route::{Outputs, Route, TRIANGLES, through};
use super::{FAMILY, stage_name};
use crate::Case;
use crate::program::interface::SystemValue;
use crate::program::primitives::Member;
use crate::program::{Block, Expr, Type};
use crate::suite::random::Random;
use crate::suite::scene::coverage;
use crate::suite::table::{Expected, Table};
use crate::suite::variant::Variant;
use crate::test::{Rule, Stage, Test};

const LAYER: SystemValue = SystemValue::new("gl_Layer", "SV_RenderTargetArrayIndex");
const VIEWPORT: SystemValue = SystemValue::new("gl_ViewportIndex", "SV_ViewportArrayIndex");

/// The layer or the viewport of each triangle.
const PLANES: [u32; TRIANGLES] = [0, 2, 1, 1, 0, 2, 2, 0];

const DISTANCES: [SystemValue; 3] = [
    SystemValue::new("gl_ClipDistance[0]", "SV_ClipDistance0"),
    SystemValue::new("gl_ClipDistance[1]", "SV_ClipDistance1"),
    SystemValue::new("gl_CullDistance[0]", "SV_CullDistance0"),
];

pub fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = Vec::new();
    for stage in [Stage::Vertex, Stage::TessEvaluation, Stage::Geometry, Stage::Mesh] {
        let mut add = |subject: &str, make: fn(Variant, &mut Random, Stage) -> Test| {
            let name = format!("output.{}.{subject}", stage_name(stage));
            cases.push(variant.case(FAMILY, &name, move |variant, random| make(variant, random, stage)));
        };
        add("distances", distances);
        add("layer", |variant, _, stage| planes(variant, stage, Route::new(1, 3), LAYER));
        add("viewport", |variant, _, stage| {
            let mut route = Route::new(3, 1);
            route.scene.graphics().viewports =
                [0.0, 1.0, 2.0].map(|y| [0.0, y, TRIANGLES as f32, 1.0, 0.0, 1.0]).to_vec();
            planes(variant, stage, route, VIEWPORT)
        });
        add("primitive-id", primitive_id);
        if stage == Stage::Mesh {
            add("cull", culling);
        }
    }
    cases
}

/// Adds the stages up to `last`, which has the outputs.
fn add_stages(route: &mut Route, last: Stage, outputs: &Outputs) {
    for &stage in through(last) {
        route.add(
            stage,
            if stage == last { outputs.clone() } else { Outputs::default() },
            |_: &mut Table, _: &mut Block, _| {},
        );
    }
}

/// Draws, and checks `inputs` in each triangle that is drawn. `plane` says in which row or layer that must be.
fn draw(
    variant: Variant,
    route: Route,
    inputs: Vec<(&str, Expr, Vec<Rule>)>,
    plane: impl Fn(usize) -> Option<u32>,
) -> Test {
    let color = route.scene.color;
    let mut test = route.finish(variant, |table, block| {
        for (label, input, rules) in inputs {
            table.check(block, label, input, |row| match plane(row / 3) {
                Some(_) if row % 3 == 0 => Expected::Rules(vec![rules[row / 3].clone()]),
                _ => Expected::Unreached,
            });
        }
    });
    let pixels = test[color].size() / 4;
    test.expect(color, coverage(pixels, |pixel| Some(plane(pixel % TRIANGLES) == Some((pixel / TRIANGLES) as u32))));
    test
}

/// A clip distance cuts a triangle. A cull distance removes it, but only if it is negative at every corner.
fn distances(variant: Variant, _: &mut Random, stage: Stage) -> Test {
    let [inside, mostly_in, mostly_out, outside] =
        [[1f32, 2.0, 6.0], [-1.0, 4.0, 3.0], [-4.0, 1.0, -3.0], [-1.0, -2.0, -3.0]];
    let triangles = [
        [inside, mostly_in, inside],
        [mostly_out, inside, inside],
        [inside, mostly_out, inside],
        [inside, inside, mostly_out],
        [inside, inside, outside],
        [mostly_in, inside, mostly_in],
        [outside, inside, mostly_in],
        [mostly_in, mostly_in, mostly_out],
    ];
    let mean = |triangle: usize, distance: usize| f64::from(triangles[triangle][distance].iter().sum::<f32>() / 3.0);
    let (mut route, mut outputs, mut inputs) = (Route::new(1, 1), Outputs::default(), Vec::new());
    for (index, (name, slot)) in ["first", "second", "culling"].into_iter().zip(DISTANCES).enumerate() {
        let value = route.scene.table.input(&Type::FLOAT, |row| vec![triangles[row / 3][index][row % 3].into()]);
        outputs.vertices.push((Member::new(name, Type::FLOAT, slot), value));
        // Clipping makes new corners, which a device snaps to as little as a sixteenth of a pixel.
        let rules = (0..TRIANGLES).map(|triangle| Rule::Near { value: mean(triangle, index), tolerance: 0.45 });
        inputs.push((name, Expr::input(name, Type::FLOAT, slot), rules.collect()));
    }
    add_stages(&mut route, stage, &outputs);
    draw(variant, route, inputs, |it| {
        (mean(it, 0) > 0.0 && mean(it, 1) > 0.0 && triangles[it][2] != outside).then_some(0)
    })
}

/// An output for each triangle, and the same variable in the fragment shader.
fn per_triangle(route: &mut Route, slot: SystemValue, numbers: &[u32]) -> (Outputs, (&'static str, Expr, Vec<Rule>)) {
    let value = route.scene.table.input(&Type::INT, |row| vec![numbers[row / 3].into()]);
    let outputs = Outputs { vertices: Vec::new(), primitives: vec![(Member::new("number", Type::INT, slot), value)] };
    let input = Expr::input("number", Type::INT, slot.requiring(&[]));
    (outputs, (slot.glsl, input, numbers.iter().map(|&number| Rule::equal(number)).collect()))
}

fn planes(variant: Variant, stage: Stage, mut route: Route, slot: SystemValue) -> Test {
    let is_core = matches!(stage, Stage::Geometry | Stage::Mesh);
    let slot = if is_core { slot } else { slot.requiring(&["GL_ARB_shader_viewport_layer_array"]) };
    let (outputs, input) = per_triangle(&mut route, slot, &PLANES);
    add_stages(&mut route, stage, &outputs);
    draw(variant, route, vec![input], |triangle| Some(PLANES[triangle]))
}

/// Geometry and mesh shaders choose it. After other stages it counts the primitives or the patches.
fn primitive_id(variant: Variant, random: &mut Random, stage: Stage) -> Test {
    let (mut route, chooses) = (Route::new(1, 1), matches!(stage, Stage::Geometry | Stage::Mesh));
    let numbers: Vec<_> =
        (0..TRIANGLES as u32).map(|index| if chooses { random.below(1 << 20) } else { index }).collect();
    let (outputs, input) = per_triangle(&mut route, SystemValue::new("gl_PrimitiveID", "SV_PrimitiveID"), &numbers);
    add_stages(&mut route, stage, &if chooses { outputs } else { Outputs::default() });
    draw(variant, route, vec![input], |_| Some(0))
}

fn culling(variant: Variant, _: &mut Random, stage: Stage) -> Test {
    let mut route = Route::new(1, 1);
    let member = Member::new("is_culled", Type::BOOL, SystemValue::new("gl_CullPrimitiveEXT", "SV_CullPrimitive"));
    let is_culled = route.scene.table.conditions(|row| PLANES[row / 3] == 2);
    add_stages(&mut route, stage, &Outputs { vertices: Vec::new(), primitives: vec![(member, is_culled)] });
    draw(variant, route, Vec::new(), |triangle| (PLANES[triangle] != 2).then_some(0))
}
