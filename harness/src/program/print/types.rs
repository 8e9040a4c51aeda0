//! How each language writes types and constants.

use super::Printer;
use crate::program::{Kind, Struct, Type};
use crate::test::{Scalar, Value};

impl Printer {
    /// A structure is declared at its first use. For an array, see [`Printer::declarator`].
    pub fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".to_owned(),
            &Type::Scalar(kind) => self.kind_names(kind).0,
            &Type::Vector(kind, size) => {
                let (name, prefix) = self.kind_names(kind);
                self.pick(format!("{prefix}vec{size}"), format!("{name}{size}"))
            }
            &Type::Matrix(scalar, vectors, size) => {
                let (name, prefix) = self.kind_names(scalar.into());
                self.pick(format!("{prefix}mat{vectors}x{size}"), format!("{name}{vectors}x{size}"))
            }
            Type::Array(..) => self.declarator(ty, "").replace(" [", "["),
            Type::Struct(structure) => self.structure(structure),
            Type::Opaque(opaque) => {
                opaque.extensions.iter().for_each(|name| self.extension(name));
                self.pick(&opaque.glsl, &opaque.hlsl).clone()
            }
        }
    }

    /// A type and a name, as in `uint grid[2][3]`.
    pub fn declarator(&mut self, ty: &Type, name: &str) -> String {
        let Type::Array(element, length) = ty else { return format!("{} {name}", self.type_name(ty)) };
        self.declarator(element, &format!("{name}[{}]", length.map_or(String::new(), |length| length.to_string())))
    }

    /// HLSL returns an array only under a name.
    pub(super) fn result_type(&mut self, ty: &Type) -> String {
        let name = self.type_name(ty);
        if self.is_glsl() || !matches!(ty, Type::Array(..)) {
            return name;
        }
        let alias = name.replace('[', "_").replace(']', "");
        let declarator = self.declarator(ty, &alias);
        self.global(format!("typedef {declarator};"));
        alias
    }

    fn structure(&mut self, Struct { name, fields }: &Struct) -> String {
        if self.declared.insert(name.clone()) {
            let fields = self.fields(fields);
            self.global(format!("struct {name} {{ {fields}}};"));
        }
        name.clone()
    }

    /// The scalar's name in both languages, and what GLSL's vectors begin with.
    fn kind_names(&mut self, kind: Kind) -> (String, String) {
        let (name, prefix) = match kind {
            Kind::Bool => ("bool", "b"),
            Kind::Number(Scalar::I32) => ("int", "i"),
            Kind::Number(Scalar::U32) => ("uint", "u"),
            Kind::Number(Scalar::F32) => ("float", ""),
            Kind::Number(Scalar::F64) => ("double", "d"),
            Kind::Number(scalar) => {
                assert!(self.is_glsl() || scalar.size() > 1, "HLSL has no 8-bit types");
                self.extension("GL_EXT_shader_explicit_arithmetic_types");
                if !self.is_glsl() && scalar.size() == 2 {
                    self.flag("-enable-16bit-types");
                }
                let integer = if scalar.is_signed() { "int" } else { "uint" };
                return (
                    format!("{}{}_t", if scalar.is_float() { "float" } else { integer }, scalar.size() * 8),
                    kind.name(),
                );
            }
        };
        (name.to_owned(), prefix.to_owned())
    }

    /// It has exactly its type, and needs no parentheses. HLSL's plain literals take their type from their context.
    pub(super) fn constant(&mut self, kind: Kind, value: Value) -> String {
        let Kind::Number(scalar) = kind else { return (value.to_int() != 0).to_string() };
        let name = self.kind_names(kind).0;
        let is_negative = value.to_f64().is_sign_negative();
        let (text, has_the_type) = match (scalar, value) {
            (_, Value::Float(number)) if !number.is_finite() => {
                let from_bits = self.pick("uintBitsToFloat", "asfloat");
                (format!("{from_bits}({:#x}u)", (number as f32).to_bits()), scalar == Scalar::F32)
            }
            (Scalar::F64, _) => (format!("{value}{}", self.pick("lf", "L")), true),
            (_, Value::Float(number)) => (format!("{:?}{}", number as f32, self.pick("", "f")), scalar == Scalar::F32),
            (Scalar::U32, _) => (format!("{value}u"), true),
            (Scalar::U64, _) => (format!("{value}{}", self.pick("ul", "ull")), true),
            // The lowest signed number has no literal.
            _ if scalar.size() >= 4 && scalar.to_bits(value) == 1 << (scalar.size() * 8 - 1) => {
                let suffix = if scalar == Scalar::I64 { self.pick("ul", "ull") } else { "u" };
                (format!("{:#x}{suffix}", scalar.to_bits(value)), false)
            }
            (Scalar::I64, _) => (format!("{value}{}", self.pick("l", "ll")), true),
            _ => (value.to_string(), scalar == Scalar::I32 && self.is_glsl()),
        };
        match (has_the_type, is_negative) {
            (false, _) => format!("{name}({text})"),
            (true, true) => format!("({text})"),
            (true, false) => text,
        }
    }
}
