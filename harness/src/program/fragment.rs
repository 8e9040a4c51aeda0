//! What only fragment shaders do: derivatives, interpolation, discarding, and reading attachments.

use super::Model::Absent;
use super::Returns::{Like, Vector, Void};
use super::interface::SystemValue;
use super::{Builtin, Declaration, Expr, Kind, Opaque, Printer, Spelled, Type, Variable};
use crate::test::Scalar;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Derivative {
    X,
    Y,
    /// The sum of the magnitudes of both.
    Width,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Grain {
    /// The device chooses.
    Either,
    Fine,
    Coarse,
}

impl Derivative {
    /// HLSL has a width only of [`Grain::Either`].
    pub fn of(self, grain: Grain, value: &Expr) -> Expr {
        let mut call = Spelled::new(value.ty.clone());
        let (operand, suffix) = (call.operand(value), ["", "Fine", "Coarse"][grain as usize]);
        let glsl = format!("{}{suffix}({operand})", ["dFdx", "dFdy", "fwidth"][self as usize]);
        let hlsl = match (["ddx", "ddy", "fwidth"][self as usize], grain) {
            (name, Grain::Either) => format!("{name}({operand})"),
            ("fwidth", _) => String::new(),
            (name, _) => format!("{name}_{}({operand})", suffix.to_lowercase()),
        };
        call.finish(glsl, hlsl)
    }
}

const DEMOTION: &[&str] = &["GL_EXT_demote_to_helper_invocation"];

pub const DISCARD: Builtin = Builtin::new("discard", "discard", Void, Absent);
pub const TERMINATE: Builtin =
    Builtin::new("terminateInvocation", "", Void, Absent).requiring(&["GL_EXT_terminate_invocation"]);
/// HLSL's means this from Vulkan 1.3 on.
pub const DEMOTE: Builtin = Builtin::new("demote", "discard", Void, Absent).requiring(DEMOTION);
/// Discards if a component is negative.
pub const CLIP: Builtin = Builtin::new("", "clip($0)", Void, Absent);
/// Whether the invocation is a helper by now.
pub const IS_HELPER: Builtin =
    Builtin::new("helperInvocationEXT()", "IsHelperLane()", Vector(Kind::Bool, 1), Absent).requiring(DEMOTION);

pub const AT_CENTROID: Builtin =
    Builtin::new("interpolateAtCentroid($0)", "EvaluateAttributeCentroid($0)", Like(0), Absent);
pub const AT_SAMPLE: Builtin =
    Builtin::new("interpolateAtSample($0, int($1))", "EvaluateAttributeAtSample($0, $1)", Like(0), Absent);
/// The offset from the pixel's centre is in whole sixteenths, from -8 to 7.
pub const AT_OFFSET: Builtin =
    Builtin::new("interpolateAtOffset($0, vec2($1) / 16.0)", "EvaluateAttributeSnapped($0, $1)", Like(0), Absent);

impl Expr {
    /// Using it makes the shader run for each sample.
    pub fn sample_index() -> Expr {
        Expr::input("sample_index", Type::UINT, SystemValue::new("uint(gl_SampleID)", "SV_SampleIndex"))
    }
}

/// An input attachment, in set 0.
#[derive(Clone, Copy)]
pub struct InputAttachment {
    pub index: u32,
    pub binding: u32,
    pub scalar: Scalar,
}

impl InputAttachment {
    /// The texel under the fragment. It is multisampled if there is a `sample`.
    pub fn load(self, name: &str, sample: Option<Expr>) -> Expr {
        let (prefix, scalar) = match self.scalar {
            Scalar::I32 => ("i", "int"),
            Scalar::U32 => ("u", "uint"),
            _ => ("", "float"),
        };
        let suffix = if sample.is_some() { "MS" } else { "" };
        let (glsl, hlsl) = (format!("{prefix}subpassInput{suffix}"), format!("SubpassInput{suffix}<{scalar}4>"));
        let mut call = Spelled::new(Type::vector(self.scalar, 4));
        call.operand(&Expr::declared(name, Type::opaque(Opaque { glsl, hlsl, extensions: &[] }), self));
        match sample.map(|sample| call.operand(&sample)) {
            Some(sample) => call.finish(format!("subpassLoad($0, {sample})"), format!("$0.SubpassLoad({sample})")),
            None => call.finish("subpassLoad($0)".to_owned(), "$0.SubpassLoad()".to_owned()),
        }
    }
}

impl Declaration for InputAttachment {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (InputAttachment { index, binding, .. }, declarator) =
            (self, printer.declarator(&variable.ty, &variable.name));
        printer.global(printer.pick(
            format!("layout(input_attachment_index = {index}, binding = {binding}) uniform {declarator};"),
            format!("[[vk::input_attachment_index({index})]] {declarator} : register(t{binding});"),
        ));
    }
}
