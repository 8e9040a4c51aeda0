//! The vertex shader that feeds a fragment shader. It covers the viewport, and reads its outputs from a buffer.

use std::fmt::Write;

use spirv::{Decoration, StorageClass};

use super::interface::{Interface, Leaf};
use crate::module::{Id, Target, Type};
use crate::test::Scalar;

/// Where the buffer has the depth and the w of each corner. The inputs follow.
pub(super) const DEPTHS: usize = 0;
pub(super) const DIVISORS: usize = 16;

pub(super) fn offset_of(leaf: &Leaf) -> usize {
    32 + 16 * (4 * leaf.location + leaf.component) as usize
}

/// Vulkan wants outputs of the very types that the inputs have, so it repeats their declarations.
pub(super) fn source(interface: &Interface, binding: u32, size: usize) -> Result<String, String> {
    let mut printer = Printer { interface, declarations: String::new(), structures: 0 };
    let mut body = String::new();
    let inputs = interface.variables.iter().filter(|it| it.class == StorageClass::Input);
    for variable in inputs.filter(|it| it.leaves().iter().all(|leaf| leaf.builtin.is_none())) {
        let (ty, name) = (printer.type_name(variable.ty)?, format!("v{}", variable.id));
        let qualifier = printer.qualifier((variable.id, None));
        _ = writeln!(printer.declarations, "{qualifier}out {} {name}{};", ty.0, ty.1);
        for leaf in variable.leaves() {
            let scalar = leaf.scalar.ok_or("an input is a Boolean")?;
            let word = format!("corners[{}][gl_VertexIndex]", offset_of(leaf) / 16);
            let conversion = if scalar.is_float() {
                "uintBitsToFloat"
            } else if scalar.is_signed() {
                "int"
            } else {
                ""
            };
            let place = printer.path(variable.ty, &leaf.path);
            _ = writeln!(body, "    {name}{place} = {}({conversion}({word}));", scalar_name(scalar));
        }
    }
    let Printer { declarations, .. } = printer;
    let ([depths, divisors], count) = ([DEPTHS / 16, DIVISORS / 16], size / 16);
    Ok(format!(
        "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = {binding}) uniform Corners {{ uvec4 corners[{count}]; }};
{declarations}void main() {{
{body}    vec2 place = vec2(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1);
    gl_Position = vec4(place, uintBitsToFloat(corners[{depths}][gl_VertexIndex]), 1)
        * uintBitsToFloat(corners[{divisors}][gl_VertexIndex]);
}}
"
    ))
}

struct Printer<'a> {
    interface: &'a Interface,
    declarations: String,
    structures: usize,
}

impl Printer<'_> {
    /// What goes before a name, and what goes after it.
    fn type_name(&mut self, ty: Id) -> Result<(String, String), String> {
        let module = &self.interface.module;
        let scalar = |ty| module.component(ty).scalar().ok_or("an input has a type that cannot be seeded");
        let name = match module.ty(ty) {
            Type::Array { element, length } => {
                let length = length.and_then(|id| self.interface.constants.unsigned(id)).unwrap_or(1);
                return self.type_name(element).map(|(name, rest)| (name, format!("[{length}]{rest}")));
            }
            Type::Struct(members) => self.structure(ty, members)?,
            Type::Matrix { column, count } => {
                let rows = if let Type::Vector { count, .. } = module.ty(column) { count } else { 0 };
                format!("{}mat{count}x{rows}", prefix(scalar(column)?))
            }
            Type::Vector { count, .. } => format!("{}vec{count}", prefix(scalar(ty)?)),
            _ => scalar_name(scalar(ty)?),
        };
        Ok((name, String::new()))
    }

    /// A block is spelled out where it is used.
    fn structure(&mut self, ty: Id, members: &[Id]) -> Result<String, String> {
        let mut body = String::new();
        for (index, &member) in (0..).zip(members) {
            let (name, rest) = self.type_name(member)?;
            _ = write!(body, "{}{name} m{index}{rest}; ", self.qualifier((ty, Some(index))));
        }
        self.structures += 1;
        let name = format!("Type{}", self.structures);
        if self.interface.module.has((ty, None), Decoration::Block) {
            return Ok(format!("{name} {{ {body}}}"));
        }
        _ = writeln!(self.declarations, "struct {name} {{ {body}}};");
        Ok(name)
    }

    fn qualifier(&self, target: Target) -> String {
        let number = |decoration| self.interface.module.decoration(target, decoration);
        let component = number(Decoration::Component).map_or(String::new(), |it| format!(", component = {it}"));
        number(Decoration::Location).map_or(String::new(), |it| format!("layout(location = {it}{component}) "))
    }

    fn path(&self, mut ty: Id, path: &[u32]) -> String {
        let mut step = |&index: &u32| {
            let (part, text) = match self.interface.module.ty(ty) {
                Type::Struct(members) => (members[index as usize], format!(".m{index}")),
                Type::Array { element: part, .. } | Type::Matrix { column: part, .. } => (part, format!("[{index}]")),
                _ => (ty, format!("[{index}]")),
            };
            ty = part;
            text
        };
        path.iter().map(&mut step).collect()
    }
}

fn prefix(scalar: Scalar) -> String {
    format!("{scalar:?}").to_lowercase()
}

fn scalar_name(scalar: Scalar) -> String {
    let kind = if scalar.is_float() {
        "float"
    } else if scalar.is_signed() {
        "int"
    } else {
        "uint"
    };
    format!("{kind}{}_t", scalar.size() * 8)
}
