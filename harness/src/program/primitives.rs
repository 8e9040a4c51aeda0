//! The stages that see whole primitives: tessellation, geometry, task and mesh shaders.

use std::rc::Rc;

use super::Model::Absent;
use super::Returns::Void;
use super::interface::{Slot, SystemValue};
use super::{Builtin, Declaration, Expr, Mode, Operation, Printer, Type, Variable};
use crate::test::{Scalar, Stage, TargetEnv};

pub const MESH: &[&str] = &["GL_EXT_mesh_shader"];

/// Of the counts of vertices and of primitives.
pub const SET_MESH_OUTPUTS: Builtin =
    Builtin::new("SetMeshOutputsEXT($0, $1)", "SetMeshOutputCounts($0, $1)", Void, Absent);
/// Of three counts of workgroups, and the [`Payload`].
pub const LAUNCH_MESHES: Builtin =
    Builtin::new("EmitMeshTasksEXT($0, $1, $2)", "DispatchMesh($0, $1, $2, $3)", Void, Absent);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Primitive {
    Point,
    Line,
    Triangle,
    AdjacentLine,
    AdjacentTriangle,
}

impl Primitive {
    pub fn vertices(self) -> usize {
        [1, 2, 3, 4, 6][self as usize]
    }

    fn glsl(self) -> &'static str {
        ["points", "lines", "triangles", "lines_adjacency", "triangles_adjacency"][self as usize]
    }

    fn hlsl(self) -> &'static str {
        ["point", "line", "triangle", "lineadj", "triangleadj"][self as usize]
    }

    /// The array in which a mesh shader lists the vertices of `count` such primitives.
    pub fn indices(self, count: usize) -> Expr {
        Expr::declared("connections", Type::vector(Scalar::U32, self.vertices()).array(count), Indices(self))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Domain {
    Triangles,
    Quads,
    Isolines,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
}

#[derive(Clone, Copy)]
pub struct Tessellation {
    pub domain: Domain,
    pub spacing: Spacing,
    pub is_clockwise: bool,
    pub makes_points: bool,
}

impl Domain {
    /// The members of a patch that hold its outer and its inner levels. Isolines have only the first.
    pub fn levels(self) -> Vec<Member> {
        let [outer, inner] = [[3, 1], [4, 2], [2, 0]][self as usize];
        let outer =
            Member::new("outer", Type::FLOAT.array(outer), SystemValue::new("gl_TessLevelOuter", "SV_TessFactor"));
        let inner = Member::new(
            "inner",
            Type::FLOAT.array(inner),
            SystemValue::new("gl_TessLevelInner", "SV_InsideTessFactor"),
        );
        if self == Domain::Isolines { vec![outer] } else { vec![outer, inner] }
    }

    /// Where in it an evaluation shader runs.
    pub fn coordinates(self) -> Expr {
        let (size, glsl) = if self == Domain::Triangles { (3, "gl_TessCoord") } else { (2, "gl_TessCoord.xy") };
        Expr::input("location", Type::vector(Scalar::F32, size), SystemValue::new(glsl, "SV_DomainLocation"))
    }

    fn attribute(self) -> String {
        format!("[domain(\"{}\")]", ["tri", "quad", "isoline"][self as usize])
    }
}

impl Tessellation {
    pub fn of(domain: Domain) -> Tessellation {
        Tessellation { domain, spacing: Spacing::Equal, is_clockwise: false, makes_points: false }
    }

    /// For a control shader that gives so many points.
    pub fn control(self, points: usize) -> Mode {
        let spacing = ["integer", "fractional_even", "fractional_odd"][self.spacing as usize];
        let topology = match self.domain {
            _ if self.makes_points => "point",
            Domain::Isolines => "line",
            _ => ["triangle_ccw", "triangle_cw"][usize::from(self.is_clockwise)],
        };
        let (domain, points_attribute) = (self.domain.attribute(), format!("[outputcontrolpoints({points})]"));
        Mode {
            glsl: format!("layout(vertices = {points}) out;"),
            hlsl: format!("{domain} [partitioning(\"{spacing}\")] [outputtopology(\"{topology}\")] {points_attribute}"),
            ..Mode::default()
        }
    }

    pub fn evaluation(self) -> Mode {
        let domain = ["triangles", "quads", "isolines"][self.domain as usize];
        let spacing = ["equal", "fractional_even", "fractional_odd"][self.spacing as usize];
        let order = if self.is_clockwise { "cw" } else { "ccw" };
        let points = if self.makes_points { ", point_mode" } else { "" };
        let glsl = format!("layout({domain}, {spacing}_spacing, {order}{points}) in;");
        Mode { glsl, hlsl: self.domain.attribute(), ..Mode::default() }
    }
}

impl Mode {
    /// Of a geometry shader: how often it runs for each primitive, and the most vertices that it emits.
    pub fn geometry(invocations: u32, vertices: usize) -> Mode {
        Mode {
            glsl: format!("layout(invocations = {invocations}) in;\nlayout(max_vertices = {vertices}) out;"),
            hlsl: format!("[instance({invocations})] [maxvertexcount({vertices})]"),
            ..Mode::default()
        }
    }

    pub fn task() -> Mode {
        Mode { extensions: MESH, ..Mode::default() }
    }

    /// With the most vertices and primitives that it gives.
    pub fn mesh(primitive: Primitive, vertices: usize, count: usize) -> Mode {
        Mode {
            glsl: format!("layout({}, max_vertices = {vertices}, max_primitives = {count}) out;", primitive.glsl()),
            hlsl: format!("[outputtopology(\"{}\")]", primitive.hlsl()),
            ..Mode::task()
        }
    }
}

impl Expr {
    /// The index of the patch or the primitive that `stage` works on.
    pub fn primitive_index(stage: Stage) -> Expr {
        let glsl = if stage == Stage::Geometry { "uint(gl_PrimitiveIDIn)" } else { "uint(gl_PrimitiveID)" };
        Expr::input("primitive_index", Type::UINT, SystemValue::new(glsl, "SV_PrimitiveID"))
    }

    /// Among the invocations of a control or a geometry shader for one primitive.
    pub fn invocation_index(stage: Stage) -> Expr {
        let hlsl = if stage == Stage::Geometry { "SV_GSInstanceID" } else { "SV_OutputControlPointID" };
        Expr::input("invocation_index", Type::UINT, SystemValue::new("uint(gl_InvocationID)", hlsl))
    }
}

/// What a task shader hands to its mesh shaders. It is a structure.
pub struct Payload;

impl Declaration for Payload {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let declarator = printer.declarator(&variable.ty, &variable.name);
        match (printer.is_glsl(), printer.stage) {
            (false, Stage::Mesh) => printer.parameter(format!("in payload {declarator}")),
            _ => printer.global(format!("{} {declarator};", printer.pick("taskPayloadSharedEXT", "groupshared"))),
        }
    }
}

struct Indices(Primitive);

impl Declaration for Indices {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let declarator = printer.declarator(&variable.ty, &variable.name);
        if !printer.is_glsl() {
            printer.parameter(format!("out indices {declarator}"));
        }
    }

    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        printer.pick(format!("gl_Primitive{:?}IndicesEXT", self.0), variable.name.clone())
    }
}

/// One variable of an [`Interface`].
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub ty: Type,
    pub slot: Slot,
}

impl Member {
    pub fn new(name: &str, ty: Type, slot: impl Into<Slot>) -> Member {
        Member { name: name.to_owned(), ty, slot: slot.into() }
    }
}

/// Which inputs or outputs an [`Interface`] holds. A number is the length of its array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The points of a patch, in either tessellation stage.
    InputPoints(usize),
    OutputPoints(usize),
    PatchInput,
    /// Only [`Program::per_patch`](super::Program::per_patch) writes it.
    PatchOutput,
    GeometryInput(Primitive),
    GeometryOutput(Primitive),
    MeshVertices(usize),
    MeshPrimitives(usize),
    /// What a fragment shader gets of [`Role::MeshPrimitives`].
    PrimitiveInput,
}

/// Variables that are apart in GLSL, and one structure in HLSL.
#[derive(Clone)]
pub struct Interface {
    role: Role,
    members: Rc<[Member]>,
}

/// A use of an interface.
enum Use {
    Member(Interface, usize),
    Emit(Interface),
    Restart,
}

impl Interface {
    pub fn new(role: Role, members: impl IntoIterator<Item = Member>) -> Interface {
        Interface { role, members: members.into_iter().collect() }
    }

    /// Of an interface that is no array, or of a control shader's own point.
    pub fn get(&self, name: &str) -> Expr {
        Expr::apply(self.member(name), [0u32; 0])
    }

    pub fn at(&self, index: impl Into<Expr>, name: &str) -> Expr {
        Expr::apply(self.member(name), [index])
    }

    /// A statement that emits a geometry shader's vertex.
    pub fn emit(&self) -> Expr {
        Expr::apply(Use::Emit(self.clone()), [0u32; 0])
    }

    /// A statement that ends a geometry shader's strip.
    pub fn restart(&self) -> Expr {
        Expr::apply(Use::Restart, [0u32; 0])
    }

    #[track_caller]
    fn member(&self, name: &str) -> Use {
        Use::Member(self.clone(), self.members.iter().position(|it| it.name == name).expect("there is such a member"))
    }

    /// Its name, GLSL's storage for it, and GLSL's array of its built-in members, which is empty if it is no array.
    fn words(&self) -> [&'static str; 3] {
        match self.role {
            Role::InputPoints(_) | Role::GeometryInput(_) => ["inputs", "in", "gl_in"],
            Role::OutputPoints(_) => ["outputs", "out", "gl_out"],
            Role::PatchInput => ["whole", "patch in", ""],
            Role::PatchOutput => ["whole", "patch out", ""],
            Role::GeometryOutput(_) => ["outputs", "out", ""],
            Role::MeshVertices(_) => ["outputs", "out", "gl_MeshVerticesEXT"],
            Role::MeshPrimitives(_) => ["faces", "perprimitiveEXT out", "gl_MeshPrimitivesEXT"],
            Role::PrimitiveInput => ["face", "perprimitiveEXT in", ""],
        }
    }

    fn declare_glsl(&self, printer: &mut Printer) {
        match self.role {
            Role::GeometryInput(primitive) => printer.global(format!("layout({}) in;", primitive.glsl())),
            Role::GeometryOutput(primitive) => {
                printer
                    .global(format!("layout({}) out;", ["points", "line_strip", "triangle_strip"][primitive as usize]));
            }
            Role::PrimitiveInput => printer.extension(MESH[0]),
            _ => {}
        }
        let [name, storage, array] = self.words();
        for member in self.members.iter() {
            let brackets = if array.is_empty() { "" } else { "[]" };
            let declarator = printer.declarator(&member.ty, &format!("{name}_{}{brackets}", member.name));
            member.slot.declare_glsl(storage, &declarator, printer);
        }
    }

    /// Gives the name of the variable, or of the array if it `is_indexed`.
    fn declare_hlsl(&self, is_indexed: bool, printer: &mut Printer) -> &'static str {
        let [name, ..] = self.words();
        let ty = name[..1].to_uppercase() + &name[1..];
        // HLSL has no word of its own for an input that is the same in the whole primitive.
        let mut mark = "";
        if self.role == Role::PrimitiveInput {
            printer.attribute("[[vk::ext_extension(\"SPV_EXT_mesh_shader\"), vk::ext_capability(5283)]]");
            mark = "[[vk::ext_decorate(5271)]] ";
        }
        let mut text = format!("struct {ty} {{\n");
        for member in self.members.iter() {
            let declarator = printer.declarator(&member.ty, &member.name);
            text += &format!("    {mark}{};\n", member.slot.hlsl("", &declarator, printer.stage));
        }
        printer.global(text + "};");
        match self.role {
            Role::InputPoints(count) => {
                let patch = if printer.stage == Stage::TessControl { "InputPatch" } else { "const OutputPatch" };
                printer.parameter(format!("{patch}<{ty}, {count}> {name}"));
            }
            Role::OutputPoints(count) if is_indexed => {
                printer.parameter(format!("const OutputPatch<{ty}, {count}> {name}"))
            }
            Role::OutputPoints(_) | Role::PatchOutput => printer.returns(&ty, name),
            Role::PatchInput | Role::PrimitiveInput => printer.parameter(format!("{ty} {name}")),
            Role::GeometryInput(it) => printer.parameter(format!("{} {ty} {name}[{}]", it.hlsl(), it.vertices())),
            Role::GeometryOutput(primitive) => {
                printer.global(format!("static {ty} {name};"));
                printer.parameter(format!("inout {primitive:?}Stream<{ty}> stream"));
            }
            Role::MeshVertices(count) => printer.parameter(format!("out vertices {ty} {name}[{count}]")),
            Role::MeshPrimitives(count) => printer.parameter(format!("out primitives {ty} {name}[{count}]")),
        }
        name
    }

    fn spell(&self, member: &Member, index: Option<String>, printer: &mut Printer) -> String {
        if self.role == Role::PrimitiveInput {
            printer.require_target(TargetEnv::spirv(4));
        }
        let brackets = index.as_ref().map(|index| format!("[{index}]"));
        if !printer.is_glsl() {
            let name = self.declare_hlsl(index.is_some(), printer);
            return format!("{name}{}.{}", brackets.unwrap_or_default(), member.name);
        }
        self.declare_glsl(printer);
        let [name, _, array] = self.words();
        let brackets = brackets.as_deref().unwrap_or(if array.is_empty() { "" } else { "[gl_InvocationID]" });
        match member.slot {
            Slot::System(value) if array.is_empty() => value.glsl.to_owned(),
            Slot::System(value) => format!("{array}{brackets}.{}", value.glsl),
            Slot::Varying(_) => format!("{name}_{}{brackets}", member.name),
        }
    }
}

impl Operation for Use {
    fn result(&self, _: &[Expr]) -> Type {
        if let Use::Member(interface, index) = self { interface.members[*index].ty.clone() } else { Type::Void }
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        match self {
            Use::Member(interface, member) => {
                let index = call.operands.first().map(|index| printer.expr(index));
                interface.spell(&interface.members[*member], index, printer)
            }
            Use::Emit(_) if printer.is_glsl() => "EmitVertex()".to_owned(),
            Use::Emit(interface) => format!("stream.Append({})", interface.declare_hlsl(false, printer)),
            Use::Restart => printer.pick("EndPrimitive()", "stream.RestartStrip()").to_owned(),
        }
    }
}
