//! Types.

use std::fmt::Write;

use super::Printer;
use super::qualifiers::Look;
use crate::glsl::{spell_image, spell_numeric};
use crate::types::{ArrayLength, Precision, Scalar, StructId, Type, TypeId};

/// Past this many bytes, members are left out: nested structures can double the text with each level.
const LONGEST_TYPE: usize = 1 << 16;

impl Printer<'_> {
    pub(super) fn type_text(&self, ty: TypeId, look: &Look) -> String {
        let mut text = String::new();
        self.write_type(ty, look, &mut text);
        text
    }

    fn write_type(&self, ty: TypeId, look: &Look, text: &mut String) {
        let element = self.cx.types[self.cx.types.innermost(ty)];
        look.write(self.bindless_word(element, look), text);
        self.write_dimensions(ty, text);
        text.push_str(precision_word(look.precision));
        let _ = match element {
            Type::Vector(_, size) => write!(text, " {size}-component vector of"),
            Type::Matrix { columns, rows, .. } => write!(text, " {columns}X{rows} matrix of"),
            _ => Ok(()),
        };
        let _ = write!(text, " {}", self.base_name(element));
        if let Some(builtin) = look.builtin {
            let _ = write!(text, " {builtin}");
        }
        if let Type::Struct(id) = element {
            self.write_members(id, look, text);
        }
    }

    fn write_dimensions(&self, outermost: TypeId, text: &mut String) {
        let (types, mut ty) = (&self.cx.types, outermost);
        while let Type::Array { element, length } = types[ty] {
            let _ = match (types.length(length), length) {
                (Some(length), _) => write!(text, " {length}-element array of"),
                (None, ArrayLength::Implicit(_)) if ty != outermost => write!(text, " 1-element array of"),
                (None, ArrayLength::Implicit(id)) if !types[id].dynamically_indexed => {
                    write!(text, " unsized {}-element array of", types[id].used.max(1))
                }
                _ => write!(text, " runtime-sized array of"),
            };
            ty = element;
        }
    }

    fn write_members(&self, id: StructId, look: &Look, text: &mut String) {
        text.push('{');
        for (index, member) in self.cx.types[id].members.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { ", " });
            if text.len() > LONGEST_TYPE {
                text.push_str("...");
                break;
            }
            self.write_type(member.ty, &self.look_of_member(id, index, look), text);
            let _ = write!(text, " {}", &self.cx.names[member.name]);
        }
        text.push('}');
    }

    fn base_name(&self, ty: Type) -> String {
        let name = match ty {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => return scalar_name(scalar),
            Type::Image(image) => return spell_image(image),
            Type::Struct(id) if self.cx.types[id].block.is_some() => "block",
            Type::Struct(_) => "structure",
            Type::Error | Type::Array { .. } => "unknown type",
            Type::Void => "void",
            Type::Sampler { .. } => "sampler",
            Type::AtomicCounter => "atomic_uint",
            Type::AccelerationStructure => "accelerationStructureNV",
            Type::RayQuery => "rayQueryEXT",
            Type::HitObject { nv: true } => "hitObjectNV",
            Type::HitObject { nv: false } => "hitObjectEXT",
            Type::String => "string",
            Type::Reference(_) | Type::Handle { .. } => "reference",
            Type::Spirv(_) => "spirv_type",
            Type::CooperativeMatrix { scalar, scope, rows, columns, usage } => {
                let sizes = [scope, rows, columns].into_iter().chain(usage).map(|size| format!(", {}", size.value()));
                return format!("coopmat<{}{}>", scalar_name(scalar), sizes.collect::<String>());
            }
            Type::CooperativeVector { scalar, length } => {
                return format!("coopvecNV<{}, {}>", scalar_name(scalar), length.value());
            }
            Type::LongVector { scalar, length } => {
                return format!("vector<{}, {}>", scalar_name(scalar), length.value());
            }
        };
        name.into()
    }
}

pub(super) fn scalar_name(scalar: Scalar) -> String {
    spell_numeric(scalar, 1, 1)
}

pub(super) fn constructor_name(ty: Type) -> String {
    match ty {
        Type::Scalar(Scalar::I64) => "int64".into(),
        Type::Scalar(Scalar::U64) => "uint64".into(),
        Type::Scalar(scalar) => scalar_name(scalar),
        Type::Vector(scalar, size) => spell_numeric(scalar, 1, size),
        Type::Matrix { scalar, columns, rows } => spell_numeric(scalar, columns, rows),
        Type::Image(_) => "combined texture-sampler".into(),
        Type::Reference(_) => "reference".into(),
        Type::CooperativeMatrix { .. } => "cooperative matrix KHR".into(),
        Type::CooperativeVector { .. } | Type::LongVector { .. } => "cooperative vector NV".into(),
        _ => "structure".into(),
    }
}

pub(super) fn precision_word(precision: Precision) -> &'static str {
    match precision {
        Precision::None => "",
        Precision::Low => " lowp",
        Precision::Medium => " mediump",
        Precision::High => " highp",
    }
}
