//! The shader of a layout test.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::generate::{Declaration, Member, Type, Widths};
use super::{Binding, Cell, Dialect, Kind, Packing, Random, Scalar, Spec};

struct Writer<'a> {
    declaration: &'a Declaration,
    kind: Kind,
    glsl: bool,
}

pub(super) fn text(spec: &Spec, declaration: &Declaration, cells: &[Cell], random: &mut Random) -> String {
    let writer = Writer { declaration, kind: spec.kind, glsl: spec.kind.dialect == Dialect::Glsl };
    let mut text = String::from(if writer.glsl { "#version 450\n" } else { "" });
    if writer.glsl && spec.kind.packing == Packing::Scalar {
        text.push_str("#extension GL_EXT_scalar_block_layout : require\n");
    }
    if writer.glsl && spec.widths != Widths::Plain {
        text.push_str("#extension GL_EXT_shader_explicit_arithmetic_types : require\n");
    }
    for (index, members) in declaration.structs.iter().enumerate() {
        let _ = writeln!(text, "struct S{index} {{\n{}}};", writer.members(members));
    }
    let (members, selector) = (writer.members(&declaration.members), spec.kind.selector);
    let order = if declaration.row_major { ", row_major" } else { "" };
    text += &match (writer.glsl, spec.kind.binding) {
        (true, Binding::PushConstants) => format!("layout({selector}{order}) uniform Block {{\n{members}}} block;"),
        (true, Binding::Uniform) => {
            format!("layout({selector}{order}, binding = 0) uniform Block {{\n{members}}} block;")
        }
        (true, Binding::Storage) => {
            format!("layout({selector}{order}, binding = 0) buffer Block {{\n{members}}} block;")
        }
        (false, Binding::PushConstants) => format!("struct Block {{\n{members}}};\n[[vk::push_constant]] Block block;"),
        (false, Binding::Uniform) => format!("cbuffer Block : register(b0) {{\n{members}}};"),
        (false, Binding::Storage) => {
            format!("struct Block {{\n{members}}};\nRWStructuredBuffer<Block> block : register(u0);")
        }
    };
    text.push_str(match writer.glsl {
        true => "\nlayout(binding = 1) buffer Results { uint results[]; };\n\nlayout(local_size_x = 1) in;",
        false => "\nRWStructuredBuffer<uint> results : register(u1);\n\n[numthreads(1, 1, 1)]",
    });
    format!("{text}\nvoid main() {{\n    uint zero = results[0];\n{}}}\n", writer.body(cells, spec.writes, random))
}

impl Writer<'_> {
    fn members(&self, members: &[Member]) -> String {
        let line = |(index, member): (usize, &Member)| {
            let (before, after) = self.qualifiers(member);
            format!("    {before}{}{after};\n", self.declare(&member.ty, &format!("m{index}")))
        };
        members.iter().enumerate().map(line).collect()
    }

    fn qualifiers(&self, member: &Member) -> (String, String) {
        let order = member.row_major.map(|row_major| if row_major == self.glsl { "row_major" } else { "column_major" });
        if self.glsl {
            let numbers = [("offset", member.offset), ("align", member.align)];
            let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
            let list: Vec<_> = order.map(String::from).into_iter().chain(numbers).collect();
            return (
                if list.is_empty() { String::new() } else { format!("layout({}) ", list.join(", ")) },
                String::new(),
            );
        }
        let order = order.map_or(String::new(), |order| format!("{order} "));
        match member.offset {
            Some(offset) if self.kind.binding == Binding::Uniform => {
                let component = ["", ".y", ".z", ".w"][offset as usize % 16 / 4];
                (order, format!(" : packoffset(c{}{component})", offset / 16))
            }
            Some(offset) => (format!("[[vk::offset({offset})]] {order}"), String::new()),
            None => (order, String::new()),
        }
    }

    fn declare(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Array(element, length) => {
                self.declare(element, &format!("{name}[{}]", length.map_or(String::new(), |it| it.to_string())))
            }
            _ => format!("{} {name}", self.type_name(ty)),
        }
    }

    fn type_name(&self, ty: &Type) -> String {
        match *ty {
            Type::Numbers { scalar, count, boolean } => {
                let (name, prefix) = if boolean { ("bool", "b") } else { spellings(scalar) };
                match count {
                    1 => name.to_owned(),
                    _ if self.glsl => format!("{prefix}vec{count}"),
                    _ => format!("{name}{count}"),
                }
            }
            Type::Matrix { scalar, columns, rows } if self.glsl => {
                format!("{}mat{columns}x{rows}", spellings(scalar).1)
            }
            Type::Matrix { scalar, columns, rows } => format!("{}{columns}x{rows}", spellings(scalar).0),
            Type::Array(ref element, _) => self.type_name(element),
            Type::Struct(index) => format!("S{index}"),
        }
    }

    /// Some members are copied whole to a local and back, which changes their layout; the rest are used in place.
    fn body(&self, cells: &[Cell], writes: bool, random: &mut Random) -> String {
        let root = if self.kind.is_structured() { 3 } else { 1 };
        let mut by_member: BTreeMap<&[u32], Vec<_>> = BTreeMap::new();
        for (cell, slot) in cells.iter().filter(|cell| cell.tag.is_some()).zip(1..) {
            by_member.entry(&cell.steps[..root]).or_default().push((cell, slot));
        }
        let mut lines = Vec::new();
        for (number, (steps, cells)) in by_member.into_iter().enumerate() {
            let ty = &self.declaration.members[steps[root - 1] as usize].ty;
            let member = match steps {
                [_, element, member] => format!("block[{}].m{member}", index(*element, random)),
                _ if self.glsl || self.kind.binding != Binding::Uniform => format!("block.m{}", steps[0]),
                _ => format!("m{}", steps[0]),
            };
            let local = (!matches!(ty, Type::Array(_, None)) && random.one_in(4)).then(|| format!("copy{number}"));
            lines.extend(local.iter().map(|local| format!("{} = {member};", self.declare(ty, local))));
            for (cell, slot) in cells {
                let (path, leaf) = self.path(ty, &cell.steps[root..], random);
                let place = format!("{}{path}", local.as_ref().unwrap_or(&member));
                lines.push(match cell.tag.filter(|_| writes) {
                    Some(tag) => format!("{place} = {leaf}({tag});"),
                    None => format!("results[{slot}] = uint({place});"),
                });
            }
            lines.extend(local.filter(|_| writes).map(|local| format!("{member} = {local};")));
        }
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    /// The text that selects a scalar within a value, and the scalar's type.
    fn path(&self, ty: &Type, steps: &[u32], random: &mut Random) -> (String, &'static str) {
        let (selector, inner) = match (ty, steps) {
            (Type::Array(element, _), [step, ..]) => (format!("[{}]", index(*step, random)), &**element),
            (Type::Struct(id), [step, ..]) => (format!(".m{step}"), &self.declaration.structs[*id][*step as usize].ty),
            (Type::Matrix { scalar, .. }, [column, row]) => {
                return (format!("[{}][{row}]", index(*column, random)), spellings(*scalar).0);
            }
            (&Type::Numbers { scalar, boolean, .. }, _) => {
                let swizzle = steps.first().map_or("", |&step| [".x", ".y", ".z", ".w"][step as usize]);
                return (swizzle.to_owned(), if boolean { "bool" } else { spellings(scalar).0 });
            }
            _ => unreachable!("the steps come from the shape of this type"),
        };
        let (rest, leaf) = self.path(inner, &steps[1..], random);
        (selector + &rest, leaf)
    }
}

/// Now and then, an index that only the device knows.
fn index(value: u32, random: &mut Random) -> String {
    if random.one_in(6) { format!("zero + {value}") } else { value.to_string() }
}

/// A scalar's name, and the prefix of GLSL's vectors of it.
fn spellings(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::I8 => ("int8_t", "i8"),
        Scalar::U8 => ("uint8_t", "u8"),
        Scalar::I16 => ("int16_t", "i16"),
        Scalar::U16 => ("uint16_t", "u16"),
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::F32 => ("float", ""),
        Scalar::I64 => ("int64_t", "i64"),
        Scalar::U64 => ("uint64_t", "u64"),
        Scalar::F64 => ("double", "d"),
    }
}
