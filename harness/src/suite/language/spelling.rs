//! How each language writes types and constants.

use super::{Language, Variant};
use crate::test::{Scalar, Value};

/// A scalar type of a shader. Booleans cross buffers as unsigned integers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Bool,
    Number(Scalar),
}

/// A scalar is 1 by 1, and a vector has one group. A matrix's groups are what one index selects: GLSL's columns and
/// HLSL's rows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Shape {
    pub groups: usize,
    pub size: usize,
}

impl Shape {
    pub const SCALAR: Shape = Shape::vector(1);

    pub const fn vector(size: usize) -> Shape {
        Shape { groups: 1, size }
    }

    /// What follows a value to select one component.
    pub fn subscript(self, component: usize) -> String {
        match (self.groups, self.size) {
            (1, 1) => String::new(),
            (1, _) => format!("[{component}]"),
            _ => format!("[{}][{}]", component / self.size, component % self.size),
        }
    }
}

impl Kind {
    pub fn stored(self) -> Scalar {
        if let Kind::Number(scalar) = self { scalar } else { Scalar::U32 }
    }

    /// As in test names.
    pub fn name(self) -> String {
        if let Kind::Number(scalar) = self { format!("{scalar:?}").to_lowercase() } else { "bool".to_owned() }
    }

    pub fn exists_in(self, variant: Variant) -> bool {
        variant.language == Language::Glsl || self.stored().size() > 1
    }

    /// The scalar's name in both languages, and what GLSL's vectors begin with.
    fn words(self) -> (String, String) {
        let Kind::Number(scalar) = self else { return ("bool".to_owned(), "b".to_owned()) };
        let (name, prefix) = match scalar {
            Scalar::I32 => ("int", "i"),
            Scalar::U32 => ("uint", "u"),
            Scalar::F32 => ("float", ""),
            Scalar::F64 => ("double", "d"),
            _ => {
                let base = if scalar.is_float() {
                    "float"
                } else if scalar.is_signed() {
                    "int"
                } else {
                    "uint"
                };
                return (format!("{base}{}_t", scalar.size() * 8), self.name());
            }
        };
        (name.to_owned(), prefix.to_owned())
    }
}

impl Variant {
    pub(super) fn type_name(self, kind: Kind, shape: Shape) -> String {
        let (name, prefix) = kind.words();
        match (shape.groups, shape.size) {
            (1, 1) => name,
            (1, size) => self.pick(format!("{prefix}vec{size}"), format!("{name}{size}")),
            (groups, size) => self.pick(format!("{prefix}mat{groups}x{size}"), format!("{name}{groups}x{size}")),
        }
    }

    pub(super) fn literal(self, kind: Kind, value: Value) -> String {
        let text = match (kind, value) {
            (Kind::Bool, _) => return (value.to_int() != 0).to_string(),
            (Kind::Number(Scalar::F64), _) => format!("{:?}{}", value.to_f64(), self.pick("lf", "L")),
            (_, Value::Float(number)) => format!("{:?}f", number as f32),
            // By its bits, since the lowest signed number has no literal.
            (Kind::Number(scalar), _) if scalar.size() == 8 => {
                format!("{:#x}{}", scalar.to_bits(value), self.pick("ul", "ull"))
            }
            (Kind::Number(scalar), _) => format!("{:#x}u", scalar.to_bits(value)),
        };
        format!("{}({text})", self.type_name(kind, Shape::SCALAR))
    }

    /// The start of a compute shader of one invocation, with the buffers `inputs` and `outputs`, up to `main`.
    pub(super) fn compute_header(self, input: Scalar, output: Scalar) -> String {
        self.compute_header_with(&[], input, output)
    }

    /// As [`Variant::compute_header`], with more of GLSL's extensions.
    pub(super) fn compute_header_with(self, extensions: &[&str], input: Scalar, output: Scalar) -> String {
        let more: String = extensions.iter().map(|name| format!("#extension {name} : require\n")).collect();
        let [input, output] = [input, output].map(|scalar| self.type_name(Kind::Number(scalar), Shape::SCALAR));
        let glsl = format!(
            "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
             #extension GL_EXT_control_flow_attributes : require\n{more}\
             layout(binding = 0) readonly buffer Inputs {{ {input} inputs[]; }};\n\
             layout(binding = 1) buffer Outputs {{ {output} outputs[]; }};\n"
        );
        let hlsl = format!(
            "StructuredBuffer<{input}> inputs : register(t0);\nRWStructuredBuffer<{output}> outputs : register(u1);\n"
        );
        self.pick(glsl, hlsl)
    }

    pub(super) fn compute_main(self) -> &'static str {
        self.pick("void main()", "[numthreads(1, 1, 1)] void main()")
    }
}
