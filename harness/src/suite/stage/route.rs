//! A few triangles on their way through the stages. Each covers one pixel, and each corner has a row in every stage.

use crate::program::interface::POSITION;
use crate::program::primitives::{
    Domain, Interface, LAUNCH_MESHES, Member, Payload, Primitive, Role, SET_MESH_OUTPUTS, Tessellation,
};
use crate::program::{Block, Expr, Mode, Program, Type};
use crate::suite::scene::{Scene, clip_coordinates, draws, floats, launches, white};
use crate::suite::table::{Table, workgroup_index};
use crate::suite::variant::Variant;
use crate::test::{Image, Scalar, Stage, Test};

pub const TRIANGLES: usize = 8;
pub const ROWS: usize = 3 * TRIANGLES;

/// Within a pixel, whose centre is their mean.
const CORNERS: [[f32; 2]; 3] = [[0.125, 0.25], [0.875, 0.25], [0.5, 1.0]];

/// The fewest stages before the rasterizer that have `stage` among them.
pub fn through(stage: Stage) -> &'static [Stage] {
    match stage {
        Stage::TessControl | Stage::TessEvaluation => &[Stage::Vertex, Stage::TessControl, Stage::TessEvaluation],
        Stage::Geometry => &[Stage::Vertex, Stage::Geometry],
        Stage::Task => &[Stage::Task, Stage::Mesh],
        Stage::Mesh => &[Stage::Mesh],
        _ => &[Stage::Vertex],
    }
}

/// The row of the corner whose inputs a row reads: the next one of its triangle.
pub fn source_row(row: usize) -> usize {
    row - row % 3 + (row + 1) % 3
}

pub fn position() -> Member {
    Member::new("position", floats(4), POSITION)
}

/// What one stage writes, besides the position.
#[derive(Clone, Default)]
pub struct Outputs {
    pub vertices: Vec<(Member, Expr)>,
    /// They must be the same at all corners of a triangle.
    pub primitives: Vec<(Member, Expr)>,
}

impl Outputs {
    fn all(&self) -> impl Iterator<Item = &(Member, Expr)> {
        self.vertices.iter().chain(&self.primitives)
    }
}

fn members<'a>(outputs: impl IntoIterator<Item = &'a (Member, Expr)>) -> impl Iterator<Item = Member> {
    [position()].into_iter().chain(outputs.into_iter().map(|output| output.0.clone()))
}

pub struct Route {
    pub scene: Scene,
    pub programs: Vec<Program>,
    /// Of the last stage that was added.
    outputs: Outputs,
}

/// The code that a stage runs for each corner. It gets the last stage's outputs, in order, from [`source_row`].
pub trait Body: FnOnce(&mut Table, &mut Block, Vec<Expr>) {}
impl<T: FnOnce(&mut Table, &mut Block, Vec<Expr>)> Body for T {}

impl Route {
    /// The triangles lie side by side, in a viewport that is one pixel high.
    pub fn new(height: u32, layers: u32) -> Route {
        let image = Image::flat(TRIANGLES as u32, height);
        let array = Image { view: ash::vk::ImageViewType::TYPE_2D_ARRAY, layers, ..image };
        let scene = Scene::of_bytes(ROWS, if layers > 1 { array } else { image });
        Route { scene, programs: Vec::new(), outputs: Outputs::default() }
    }

    /// Adds the next stage before the rasterizer.
    pub fn add(&mut self, stage: Stage, outputs: Outputs, body: impl Body) {
        let mut program = Program::new(stage);
        match stage {
            Stage::Vertex => self.vertex(&mut program.main, &outputs, body),
            Stage::TessControl => self.control(&mut program, &outputs, body),
            Stage::TessEvaluation => self.evaluation(&mut program, &outputs, body),
            Stage::Geometry => self.geometry(&mut program, &outputs, body),
            Stage::Task => self.task(&mut program, &outputs, body),
            _ => self.mesh(&mut program, &outputs, body),
        }
        self.programs.push(program);
        self.outputs = outputs;
    }

    /// Adds the fragment shader, which has the rows of the first corners, and draws.
    pub fn finish(mut self, variant: Variant, body: impl FnOnce(&mut Table, &mut Block)) -> Test {
        let mut fragment = white();
        fragment.main.assign(&self.scene.table.row, Expr::pixel().part(0).to(Scalar::U32) * 3u32);
        body(&mut self.scene.table, &mut fragment.main);
        self.programs.push(fragment);
        if self.programs[0].stage == Stage::Vertex {
            self.scene.finish(variant, &self.programs, draws(ROWS))
        } else {
            self.scene.finish(variant, &self.programs, launches([TRIANGLES as u32, 1, 1]))
        }
    }

    fn first_position(&mut self) -> Expr {
        self.scene.table.input(&floats(4), |row| {
            let [x, y] = CORNERS[row % 3];
            clip_coordinates([(row / 3) as f32 + x, y], [TRIANGLES, 1]).map(Into::into).to_vec()
        })
    }

    /// Chooses the row, and runs `body`. `input` gives the last stage's output of a name at a corner.
    fn run(
        &mut self,
        block: &mut Block,
        [triangle, corner]: [&Expr; 2],
        input: impl Fn(Expr, &str) -> Expr,
        body: impl Body,
    ) {
        block.assign(&self.scene.table.row, triangle * 3u32 + corner);
        let inputs = self.outputs.vertices.iter().map(|output| input((corner + 1u32) % 3u32, &output.0.name)).collect();
        body(&mut self.scene.table, block, inputs);
    }

    fn inputs(&self, role: Role) -> Interface {
        Interface::new(role, members(&self.outputs.vertices))
    }

    fn vertex(&mut self, main: &mut Block, outputs: &Outputs, body: impl Body) {
        main.assign(&self.scene.table.row, Expr::vertex_index());
        body(&mut self.scene.table, main, Vec::new());
        write_plainly(main, self.first_position(), outputs);
    }

    fn control(&mut self, program: &mut Program, outputs: &Outputs, body: impl Body) {
        program.modes.push(Tessellation::of(Domain::Triangles).control(3));
        let (main, corner) = (&mut program.main, Expr::invocation_index(Stage::TessControl));
        let (inputs, points) =
            (self.inputs(Role::InputPoints(3)), Interface::new(Role::OutputPoints(3), members(outputs.all())));
        self.run(main, [&Expr::primitive_index(Stage::TessControl), &corner], |at, name| inputs.at(at, name), body);
        main.assign(points.get("position"), inputs.at(corner, "position"));
        outputs.all().for_each(|(member, value)| write(main, points.get(&member.name), value));
        // With every level at 1, the tessellator gives the patch's own triangle.
        let patch = Interface::new(Role::PatchOutput, Domain::Triangles.levels());
        for level in ["outer", "inner"].into_iter().flat_map(|name| patch.get(name).scalars()) {
            program.per_patch.assign(level, 1f32);
        }
    }

    fn evaluation(&mut self, program: &mut Program, outputs: &Outputs, body: impl Body) {
        program.modes.push(Tessellation::of(Domain::Triangles).evaluation());
        let (main, weights) = (&mut program.main, Domain::Triangles.coordinates());
        let corner = main.local("corner", (weights.part(1) + weights.part(2) * 2f32).to(Scalar::U32));
        let inputs = self.inputs(Role::InputPoints(3));
        self.run(main, [&Expr::primitive_index(Stage::TessEvaluation), &corner], |at, name| inputs.at(at, name), body);
        write_plainly(main, inputs.at(corner, "position"), outputs);
    }

    fn geometry(&mut self, program: &mut Program, outputs: &Outputs, body: impl Body) {
        program.modes.push(Mode::geometry(1, 3));
        let inputs = self.inputs(Role::GeometryInput(Primitive::Triangle));
        let vertex = Interface::new(Role::GeometryOutput(Primitive::Triangle), members(outputs.all()));
        program.main.repeat("corner", 3u32, |block, corner| {
            self.run(block, [&Expr::primitive_index(Stage::Geometry), &corner], |at, name| inputs.at(at, name), body);
            block.assign(vertex.get("position"), inputs.at(corner, "position"));
            outputs.all().for_each(|(member, value)| write(block, vertex.get(&member.name), value));
            block.run(vertex.emit());
        });
    }

    fn task(&mut self, program: &mut Program, outputs: &Outputs, body: impl Body) {
        program.modes.extend([Mode::task(), Mode::workgroup([3, 1, 1])]);
        let (main, corner, payload) = (&mut program.main, Expr::local_index(), payload(outputs));
        main.assign(&self.scene.table.row, workgroup_index() * 3u32 + &corner);
        body(&mut self.scene.table, main, Vec::new());
        outputs.all().for_each(|(member, value)| write(main, payload.member(&member.name).at(&corner), value));
        main.when(corner.equals(0u32), |first| first.assign(payload.member("number"), workgroup_index()));
        main.run(LAUNCH_MESHES.of([1u32.into(), 1u32.into(), 1u32.into(), payload]));
    }

    fn mesh(&mut self, program: &mut Program, outputs: &Outputs, body: impl Body) {
        program.modes.extend([Mode::mesh(Primitive::Triangle, 3, 1), Mode::workgroup([3, 1, 1])]);
        let (main, corner, payload) = (&mut program.main, Expr::local_index(), payload(&self.outputs));
        let triangle = if self.programs.is_empty() { workgroup_index() } else { payload.member("number") };
        main.run(SET_MESH_OUTPUTS.of([3u32, 1]));
        self.run(main, [&triangle, &corner], |at, name| payload.member(name).at(at), body);
        let vertices = Interface::new(Role::MeshVertices(3), members(&outputs.vertices));
        main.assign(vertices.at(&corner, "position"), self.first_position());
        outputs.vertices.iter().for_each(|(member, value)| write(main, vertices.at(&corner, &member.name), value));
        let faces = Interface::new(Role::MeshPrimitives(1), members(&outputs.primitives).skip(1));
        main.when(corner.equals(0u32), |first| {
            first.assign(Primitive::Triangle.indices(1).at(0u32), Expr::join([0u32, 1, 2]));
            outputs.primitives.iter().for_each(|(member, value)| write(first, faces.at(0u32, &member.name), value));
        });
    }
}

/// HLSL makes an array only in an initializer.
fn write(block: &mut Block, output: Expr, value: &Expr) {
    if value.ty.is_aggregate() {
        block.scope(|block| {
            let whole = block.local("whole", value);
            block.assign(output, whole);
        });
    } else {
        block.assign(output, value);
    }
}

/// For a stage whose outputs are no array.
fn write_plainly(block: &mut Block, position: Expr, outputs: &Outputs) {
    block.assign(Expr::position(), position);
    for (Member { name, ty, slot }, value) in outputs.all() {
        write(block, Expr::output(name, ty.clone(), *slot), value);
    }
}

/// The number of the triangle, and a task shader's outputs at each corner.
fn payload(outputs: &Outputs) -> Expr {
    let fields = outputs.all().map(|(member, _)| (member.name.as_str(), member.ty.array(3)));
    Expr::declared("work", Type::structure("Work", [("number", Type::UINT)].into_iter().chain(fields)), Payload)
}
