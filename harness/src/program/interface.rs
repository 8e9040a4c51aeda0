//! The inputs and outputs of a stage. In HLSL they are parameters of `main`, so other functions must be handed them.

use super::{Declaration, Direction, Expr, Printer, Type, Variable};
use crate::test::{Scalar, Stage};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Interpolation {
    #[default]
    Smooth,
    Flat,
    NoPerspective,
}

/// Where in a pixel an input is interpolated.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

/// A variable that the user defines.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Varying {
    pub location: u32,
    /// Only GLSL has this.
    pub component: Option<u32>,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
}

/// A built-in variable.
#[derive(Clone, Copy)]
pub struct SystemValue {
    /// That of an input may be any expression which needs no parentheses.
    pub glsl: &'static str,
    /// A semantic that begins with `SV_`, or else the name for `vk::builtin`.
    pub hlsl: &'static str,
    /// GLSL's.
    pub extensions: &'static [&'static str],
}

/// What connects a variable to the rest of the pipeline.
#[derive(Clone, Copy)]
pub enum Slot {
    Varying(Varying),
    System(SystemValue),
}

impl Varying {
    pub fn at(location: u32) -> Varying {
        Varying { location, ..Varying::default() }
    }

    pub fn flat(location: u32) -> Varying {
        Varying { interpolation: Interpolation::Flat, ..Varying::at(location) }
    }
}

impl SystemValue {
    pub const fn new(glsl: &'static str, hlsl: &'static str) -> SystemValue {
        SystemValue { glsl, hlsl, extensions: &[] }
    }

    pub const fn requiring(self, extensions: &'static [&'static str]) -> SystemValue {
        SystemValue { extensions, ..self }
    }
}

pub const POSITION: SystemValue = SystemValue::new("gl_Position", "SV_Position");

impl From<Varying> for Slot {
    fn from(varying: Varying) -> Slot {
        Slot::Varying(varying)
    }
}

impl From<SystemValue> for Slot {
    fn from(value: SystemValue) -> Slot {
        Slot::System(value)
    }
}

impl Slot {
    /// Declares it in GLSL. `storage` is such as `in` or `patch out`.
    pub(super) fn declare_glsl(self, storage: &str, declarator: &str, printer: &mut Printer) {
        match self {
            Slot::System(value) => value.extensions.iter().for_each(|name| printer.extension(name)),
            Slot::Varying(Varying { location, component, interpolation, sampling }) => {
                let component = component.map_or(String::new(), |first| format!(", component = {first}"));
                let interpolation = ["", "flat ", "noperspective "][interpolation as usize];
                let sampling = ["", "centroid ", "sample "][sampling as usize];
                let layout = format!("layout(location = {location}{component})");
                printer.global(format!("{layout} {interpolation}{sampling}{storage} {declarator};"));
            }
        }
    }

    /// HLSL's text for a parameter or a member. `direction` is empty, or a word and a space.
    pub(super) fn hlsl(self, direction: &str, declarator: &str, stage: Stage) -> String {
        match self {
            Slot::System(SystemValue { hlsl, .. }) if hlsl.starts_with("SV_") => {
                format!("{direction}{declarator} : {hlsl}")
            }
            Slot::System(SystemValue { hlsl, .. }) => {
                format!("[[vk::builtin(\"{hlsl}\")]] {direction}{declarator} : {}", hlsl.to_uppercase())
            }
            Slot::Varying(Varying { location, .. }) if stage == Stage::Fragment && !direction.is_empty() => {
                format!("{direction}{declarator} : SV_Target{location}")
            }
            Slot::Varying(Varying { location, component, interpolation, sampling }) => {
                assert!(component.is_none(), "HLSL has no components");
                let interpolation = ["", "nointerpolation ", "noperspective "][interpolation as usize];
                let sampling = ["", "centroid ", "sample "][sampling as usize];
                let head = format!("[[vk::location({location})]] {direction}{interpolation}{sampling}");
                format!("{head}{declarator} : VARYING{location}")
            }
        }
    }
}

struct Port(Direction, Slot);

impl Port {
    /// DXC takes an output with `vk::builtin` only as a member.
    fn needs_structure(&self) -> bool {
        matches!(self, Port(Direction::Out, Slot::System(value)) if !value.hlsl.starts_with("SV_"))
    }
}

impl Declaration for Port {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (is_input, declarator) = (self.0 == Direction::In, printer.declarator(&variable.ty, &variable.name));
        if printer.is_glsl() {
            self.1.declare_glsl(if is_input { "in" } else { "out" }, &declarator, printer);
        } else if self.needs_structure() {
            let (name, member) = (&variable.name, self.1.hlsl("", &declarator, printer.stage));
            printer.global(format!("struct Holder_{name} {{ {member}; }};"));
            printer.parameter(format!("out Holder_{name} holder_{name}"));
        } else {
            printer.parameter(self.1.hlsl(if is_input { "" } else { "out " }, &declarator, printer.stage));
        }
    }

    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        match self.1 {
            Slot::System(value) if printer.is_glsl() => value.glsl.to_owned(),
            _ if self.needs_structure() => format!("holder_{0}.{0}", variable.name),
            _ => variable.name.clone(),
        }
    }
}

impl Expr {
    pub fn input(name: &str, ty: Type, slot: impl Into<Slot>) -> Expr {
        Expr::declared(name, ty, Port(Direction::In, slot.into()))
    }

    /// In a fragment shader, a [`Varying`] is a colour attachment.
    pub fn output(name: &str, ty: Type, slot: impl Into<Slot>) -> Expr {
        Expr::declared(name, ty, Port(Direction::Out, slot.into()))
    }

    /// The clip coordinates that a stage hands on.
    pub fn position() -> Expr {
        Expr::output("position", Type::vector(Scalar::F32, 4), POSITION)
    }

    pub fn fragment_coordinates() -> Expr {
        Expr::input("coordinates", Type::vector(Scalar::F32, 4), SystemValue::new("gl_FragCoord", "SV_Position"))
    }

    /// The column and the row of a fragment, as signed integers.
    pub fn pixel() -> Expr {
        Expr::fragment_coordinates().swizzle("xy").to(Scalar::I32)
    }

    pub fn vertex_index() -> Expr {
        Expr::input("vertex_index", Type::UINT, SystemValue::new("uint(gl_VertexIndex)", "SV_VertexID"))
    }
}
