//! Blocks whose packing, and whose members' places, are chosen.

use super::{Declaration, Field, Printer, Type, Variable};

/// What a member says about its own place.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Placement {
    /// In SPIR-V's sense, which is GLSL's and the opposite of HLSL's.
    pub row_major: Option<bool>,
    pub offset: Option<u64>,
    /// Only GLSL has this.
    pub align: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BlockClass {
    Uniform,
    Storage,
    PushConstants,
}

/// A block at binding 0. The variable is a structure of its members, or for HLSL's storage a run-time array of that.
pub struct PackedBlock {
    pub class: BlockClass,
    /// A layout qualifier in GLSL, and in HLSL a flag or nothing.
    pub packing: &'static str,
    /// Whether GLSL's matrices go by rows, unless they say otherwise.
    pub row_major: bool,
}

impl Declaration for PackedBlock {
    fn declare(&self, variable: &Variable, printer: &mut Printer) {
        let (name, packing) = (&variable.name, self.packing);
        let members = if variable.ty.part_count() == 0 { variable.ty.part(0) } else { variable.ty.clone() };
        let Type::Struct(block) = &members else { panic!("{members:?} is no block") };
        let text = if printer.is_glsl() {
            if packing == "scalar" {
                printer.extension("GL_EXT_scalar_block_layout");
            }
            let order = if self.row_major { ", row_major" } else { "" };
            let rest = [", binding = 0) uniform", ", binding = 0) buffer", ") uniform"][self.class as usize];
            format!("layout({packing}{order}{rest} {} {{ {}}} {name};", block.name, printer.fields(&block.fields))
        } else {
            printer.flag(packing);
            match self.class {
                BlockClass::Uniform => {
                    let fields: String = block.fields.iter().map(|field| printer.field(field, true)).collect();
                    format!("cbuffer {} : register(b0) {{ {fields}}};", block.name)
                }
                BlockClass::Storage => {
                    format!("RWStructuredBuffer<{}> {name} : register(u0);", printer.type_name(&members))
                }
                BlockClass::PushConstants => format!("[[vk::push_constant]] {} {name};", printer.type_name(&members)),
            }
        };
        printer.global(text);
    }

    /// The members of a `cbuffer` are globals.
    fn spell(&self, variable: &Variable, printer: &mut Printer) -> String {
        if self.class == BlockClass::Uniform && !printer.is_glsl() { String::new() } else { variable.name.clone() }
    }
}

impl Printer {
    /// The members of a structure or a block.
    pub(super) fn fields(&mut self, fields: &[Field]) -> String {
        fields.iter().map(|field| self.field(field, false)).collect()
    }

    fn field(&mut self, Field { name, ty, placement }: &Field, is_in_cbuffer: bool) -> String {
        let declarator = self.declarator(ty, name);
        let order =
            placement.row_major.map(|by_rows| if by_rows == self.is_glsl() { "row_major" } else { "column_major" });
        if self.is_glsl() {
            let numbers = [("offset", placement.offset), ("align", placement.align)];
            let numbers = numbers.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}", value?)));
            let list = order.map(String::from).into_iter().chain(numbers).collect::<Vec<_>>().join(", ");
            return if list.is_empty() { format!("{declarator}; ") } else { format!("layout({list}) {declarator}; ") };
        }
        let declarator = order.map_or(String::new(), |order| format!("{order} ")) + &declarator;
        match placement.offset {
            Some(offset) if is_in_cbuffer => {
                let component = ["", ".y", ".z", ".w"][offset as usize % 16 / 4];
                format!("{declarator} : packoffset(c{}{component}); ", offset / 16)
            }
            Some(offset) => format!("[[vk::offset({offset})]] {declarator}; "),
            None => format!("{declarator}; "),
        }
    }
}
