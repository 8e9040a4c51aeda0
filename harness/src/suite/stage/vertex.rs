//! What a vertex shader gets from the draw, and the points that it sizes.

use ash::vk::{ImageViewType, PrimitiveTopology, VertexInputRate};

use super::FAMILY;
use crate::Case;
use crate::program::interface::{SystemValue, Varying};
use crate::program::{Expr, Language, Program, Type};
use crate::suite::image::texels::{random_texels, read, scalar_of};
use crate::suite::random::Random;
use crate::suite::scene::{PIXELS, SIDE, Scene, clip_coordinates, coverage, draws, floats, vertex_shader, white};
use crate::suite::table::Expected;
use crate::suite::variant::Variant;
use crate::test::{Command, Draw, Format, Image, Resource, Rule, Scalar, Stage, Test, VertexInput};

pub const POINT_SIZE: SystemValue = SystemValue::new("gl_PointSize", "PointSize");

/// Every device takes these as attributes.
const ATTRIBUTES: [(&str, &[&str]); 4] = [
    ("8-bit", &["R8G8_UNORM", "R8G8_UINT", "R8G8B8A8_SINT", "B8G8R8A8_UNORM", "A2B10G10R10_UNORM_PACK32"]),
    ("16-bit", &["R16G16_UNORM", "R16G16_UINT", "R16G16_SINT", "R16G16B16A16_SFLOAT"]),
    ("snorm", &["R16G16_SNORM", "R8G8B8A8_SNORM"]),
    ("32-bit", &["R32_SFLOAT", "R32G32B32_SFLOAT", "R32G32_UINT", "R32G32B32A32_SINT"]),
];

const DRAW: Draw = Draw { first: 3, count: 6, first_instance: 2, instances: 3 };
/// Rows are numbered by the instance, and then by the vertex.
const VERTICES: usize = 9;
const INSTANCES: usize = 5;

pub fn cases(variant: Variant) -> Vec<Case> {
    let mut cases = vec![
        variant.case(FAMILY, "vertex.draw", |variant, _| draw_parameters(variant, false)),
        variant.case(FAMILY, "vertex.indexed-draw", |variant, _| draw_parameters(variant, true)),
        variant.case(FAMILY, "vertex.views", |variant, _| views(variant)),
        variant.case(FAMILY, "vertex.points", |variant, _| points(variant)),
    ];
    for (name, formats) in ATTRIBUTES {
        let make = move |variant, random: &mut Random| attributes(variant, random, formats);
        cases.push(variant.case(FAMILY, &format!("vertex.attributes.{name}"), make));
    }
    cases
}

/// A vertex shader that has chosen its row. Its triangles have no area.
fn instanced() -> (Scene, Program) {
    let (scene, mut program) = (Scene::of_bytes(VERTICES * INSTANCES, Image::flat(1, 1)), Program::new(Stage::Vertex));
    let instance =
        Expr::input("instance_index", Type::UINT, SystemValue::new("uint(gl_InstanceIndex)", "SV_InstanceID"));
    program.main.assign(&scene.table.row, instance * VERTICES as u32 + Expr::vertex_index());
    program.main.assign(Expr::position(), Expr::join([0f32, 0.0, 0.0, 1.0]));
    (scene, program)
}

/// Both indices count from the draw's first, in HLSL too, as they do with DXC.
fn if_drawn(row: usize, expected: Expected) -> Expected {
    let is_drawn = row % VERTICES >= DRAW.first as usize && row / VERTICES >= DRAW.first_instance as usize;
    if is_drawn { expected } else { Expected::Unreached }
}

fn draw_parameters(variant: Variant, is_indexed: bool) -> Test {
    let (mut scene, mut program) = instanced();
    let parameters = [
        ("gl_BaseVertex", "BaseVertex", DRAW.first),
        ("gl_BaseInstance", "BaseInstance", DRAW.first_instance),
        ("gl_DrawID", "DrawIndex", 0),
    ];
    for (glsl, hlsl, value) in parameters {
        let input = Expr::input(&hlsl.to_lowercase(), Type::INT, SystemValue::new(glsl, hlsl));
        scene.table.check(&mut program.main, hlsl, input, |row| if_drawn(row, Expected::value(value)));
    }
    if is_indexed {
        let indices = scene.test.add_resource(Resource::buffer("indices", &[4u32, 0, 5, 2, 1, 3]));
        scene.graphics().indices = Some((indices, Scalar::U32));
    }
    scene.finish(variant, &[program, white()], |pipeline| Command::Draw { pipeline, draw: DRAW })
}

/// Every second attribute advances with the instance. Each has four channels in the shader.
fn attributes(variant: Variant, random: &mut Random, formats: &[&str]) -> Test {
    let (mut scene, mut program) = instanced();
    for (index, format) in formats.iter().map(|name| Format::named(name)).enumerate() {
        let (location, by_instance) = ((formats.len() - index) as u32, index % 2 == 1);
        let (name, texels) = (format!("attribute{location}"), random_texels(format, VERTICES, random));
        let stride = format.texel_size().next_multiple_of(4);
        let padded = texels.iter().flat_map(|texel| texel.iter().copied().chain([0xee; 3]).take(stride));
        let resource = scene.test.add_resource(Resource::buffer(&name, &padded.collect::<Vec<_>>()));
        let rate = if by_instance { VertexInputRate::INSTANCE } else { VertexInputRate::VERTEX };
        let input = VertexInput { stride: stride as u32, rate, ..VertexInput::new(location, resource, format) };
        scene.graphics().vertex_inputs.push(input);
        let input = Expr::input(&name, Type::vector(scalar_of(format), 4), Varying::at(location));
        scene.table.check(&mut program.main, format.name(), input, |row| {
            if_drawn(
                row,
                Expected::Rules(read(format, &texels[if by_instance { row / VERTICES } else { row % VERTICES }], 4)),
            )
        });
    }
    scene.finish(variant, &[program, white()], |pipeline| Command::Draw { pipeline, draw: DRAW })
}

/// The first and the third view are drawn. Each moves a triangle to the pixel of its own number.
fn views(variant: Variant) -> Test {
    let mut scene = Scene::of_bytes(4, Image::new(ImageViewType::TYPE_2D_ARRAY, [4, 1, 1]).with_layers(3));
    scene.graphics().view_mask = 0b101;
    let slot = SystemValue::new("uint(gl_ViewIndex)", "SV_ViewID").requiring(&["GL_EXT_multiview"]);
    let view = Expr::input("view", Type::UINT, slot);
    let mut vertex = vertex_shader(&[[0.0, 0.0], [1.0, 0.0], [0.5, 1.0]].map(|it| clip_coordinates(it, [4, 1])));
    vertex.main.assign(Expr::position().part(0), Expr::position().part(0) + view.to(Scalar::F32) * 0.5f32);
    let mut fragment = white();
    fragment.main.assign(&scene.table.row, Expr::pixel().part(0).to(Scalar::U32));
    scene.table.check(&mut fragment.main, "the view", view, |row| {
        if row % 2 == 0 { Expected::value(row as u32) } else { Expected::Unreached }
    });
    let color = scene.color;
    let mut test = scene.finish(variant, &[vertex, fragment], draws(3));
    test.expect(color, coverage(12, |pixel| Some(pixel == 0 || pixel == 10)));
    test
}

/// Two squares, by their first pixel and their side.
fn points(variant: Variant) -> Test {
    let squares = [([0, 1], 2), ([3, 4], 4)];
    let (mut scene, mut fragment) = Scene::square(1);
    scene.graphics().topology = PrimitiveTopology::POINT_LIST;
    scene.test.requirements.features.push("largePoints".into());
    let centre =
        |(first, side): ([usize; 2], usize)| clip_coordinates(first.map(|it| (it + side / 2) as f32), [SIDE; 2]);
    let mut vertex = vertex_shader(&squares.map(centre));
    let sides = Expr::join(squares.map(|square| square.1 as f32));
    vertex.main.assign(Expr::output("size", Type::FLOAT, POINT_SIZE), sides.at(Expr::vertex_index()));

    // Where a pixel's centre is in its square, from 0 to 1.
    let place = |pixel: usize| {
        let within = |(first, side): ([usize; 2], usize)| {
            [pixel % SIDE, pixel / SIDE]
                .into_iter()
                .zip(first)
                .map(move |(at, first)| (at as f64 + 0.5 - first as f64) / side as f64)
        };
        squares.map(within).into_iter().map(Vec::from_iter).find(|place| place.iter().all(|it| (0.0..1.0).contains(it)))
    };
    if variant.language == Language::Glsl {
        let input = Expr::input("place", floats(2), SystemValue::new("gl_PointCoord", ""));
        scene.table.check(&mut fragment.main, "the place in the point", input, |pixel| {
            let near = |value| Rule::Near { value, tolerance: 1.0 / 32.0 };
            place(pixel).map_or(Expected::Unreached, |place| Expected::Rules(place.into_iter().map(near).collect()))
        });
    }
    let color = scene.color;
    let mut test = scene.finish(variant, &[vertex, fragment], draws(2));
    test.expect(color, coverage(PIXELS, |pixel| Some(place(pixel).is_some())));
    test
}
