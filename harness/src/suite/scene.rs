//! One draw, whose shaders share a [`Table`].

use ash::vk::PrimitiveTopology;

use super::table::Table;
use super::variant::Variant;
use crate::program::interface::Varying;
use crate::program::{Expr, Program, Type};
use crate::test::{
    Attachment, Check, Command, Draw, Format, Graphics, Image, Pipeline, PipelineId, PipelineKind, PipelineStage,
    Probe, Resource, ResourceId, Rule, Scalar, Stage, Test,
};

/// The width and the height of a [`Scene::square`].
pub const SIDE: usize = 8;
pub const PIXELS: usize = SIDE * SIDE;

pub struct Scene {
    pub test: Test,
    pub table: Table,
    /// It gets its shaders last.
    pub pipeline: Pipeline,
    /// The attachment at location 0, which begins as zeros.
    pub color: ResourceId,
}

pub fn floats(size: usize) -> Type {
    Type::vector(Scalar::F32, size)
}

/// The clip coordinates of a place in the framebuffer, with a depth of 0.
pub fn clip_coordinates(place: [f32; 2], size: [usize; 2]) -> [f32; 4] {
    [2.0 * place[0] / size[0] as f32 - 1.0, 2.0 * place[1] / size[1] as f32 - 1.0, 0.0, 1.0]
}

/// A vertex shader that takes its positions from a list.
pub fn vertex_shader(positions: &[[f32; 4]]) -> Program {
    let mut program = Program::new(Stage::Vertex);
    let list = Expr::construct(&floats(4).array(positions.len()), positions.iter().map(|&it| Expr::join(it)));
    let list = program.main.constant("positions", list);
    program.main.assign(Expr::position(), list.at(Expr::vertex_index()));
    program
}

/// A fragment shader whose colour is all ones.
pub fn white() -> Program {
    let mut program = Program::new(Stage::Fragment);
    program.main.assign(Expr::output("color", floats(4), Varying::at(0)), Expr::filled(&floats(4), 1.0));
    program
}

/// The number of a fragment's pixel in a [`Scene::square`], row by row.
pub fn pixel_index() -> Expr {
    (Expr::pixel().part(1) * SIDE as i32 + Expr::pixel().part(0)).to(Scalar::U32)
}

pub fn draws(vertices: usize) -> impl FnOnce(PipelineId) -> Command {
    move |pipeline| Command::Draw { pipeline, draw: Draw::vertices(vertices as u32) }
}

pub fn launches(groups: [u32; 3]) -> impl FnOnce(PipelineId) -> Command {
    move |pipeline| Command::Dispatch { pipeline, groups }
}

impl Scene {
    /// It draws a list of triangles, or of patches, to the whole of `image`.
    pub fn new(rows: usize, format: Format, image: Image) -> Scene {
        let mut test = Test::default();
        let color = test.add_resource(Resource::image("color", format, image, Vec::new()));
        let graphics = Graphics {
            colors: vec![Some(Attachment::new(color))],
            topology: PrimitiveTopology::TRIANGLE_LIST,
            ..Graphics::new([image.size[0], image.size[1]])
        };
        Scene {
            test,
            table: Table::new(rows),
            pipeline: Pipeline::new(PipelineKind::Graphics(Box::new(graphics))),
            color,
        }
    }

    /// With a byte for each channel, so that a pixel which [`white`] has drawn is the greatest word.
    pub fn of_bytes(rows: usize, image: Image) -> Scene {
        Scene::new(rows, Format::named("R8G8B8A8_UNORM"), image)
    }

    /// With a row for each pixel, and a [`white`] fragment shader that has chosen its row.
    pub fn square(samples: u32) -> (Scene, Program) {
        let scene = Scene::of_bytes(PIXELS, Image { samples, ..Image::flat(SIDE as u32, SIDE as u32) });
        let mut fragment = white();
        fragment.main.assign(&scene.table.row, pixel_index());
        (scene, fragment)
    }

    /// Makes a new scene the next step of a test.
    pub fn follow(&mut self, mut earlier: Test) {
        self.color = earlier.add_resource(self.test[self.color].clone());
        self.graphics().colors = vec![Some(Attachment::new(self.color))];
        self.test = earlier;
    }

    pub fn graphics(&mut self) -> &mut Graphics {
        self.pipeline.graphics_mut().expect("a scene's pipeline draws")
    }

    pub fn finish(mut self, variant: Variant, programs: &[Program], run: impl FnOnce(PipelineId) -> Command) -> Test {
        for program in programs {
            let shader = self.test.add_shader(variant.shader(program));
            self.pipeline.stages.push(PipelineStage::new(shader, program.stage));
            if program.stage == Stage::TessControl {
                self.graphics().topology = PrimitiveTopology::PATCH_LIST;
            }
        }
        self.table.finish(&mut self.test, self.pipeline, run);
        self.test
    }

    /// Runs a fragment shader in every pixel. Clipping would split the triangle, with helper invocations along the
    /// seams, so it lies within a larger viewport.
    pub fn cover(mut self, variant: Variant, fragment: Program) -> Test {
        let [width, height] = self.graphics().size.map(|side| 2.0 * side as f32);
        self.graphics().viewports = vec![[0.0, 0.0, width, height, 0.0, 1.0]];
        let corners = vertex_shader(&[[-1.0, -1.0, 0.0, 1.0], [1.0, -1.0, 0.0, 1.0], [-1.0, 1.0, 0.0, 1.0]]);
        self.finish(variant, &[corners, fragment], draws(3))
    }
}

/// Expects a [`Scene::of_bytes`] to be white where `is_drawn` says so, and untouched where it denies it.
pub fn coverage(pixels: usize, is_drawn: impl Fn(usize) -> Option<bool>) -> Check {
    let probe = |pixel| Some(Probe::new(4 * pixel, Scalar::U32, Rule::equal(u32::MAX * u32::from(is_drawn(pixel)?))));
    Check::Values((0..pixels).filter_map(probe).collect())
}
