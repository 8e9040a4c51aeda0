//! The packing rules, written from the specifications of GLSL, its scalar layout, Vulkan and HLSL.

use super::generate::{Declaration, Member, Type};
use super::{Kind, Scalar, Shape};
use crate::layout::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Std140,
    Std430,
    /// Everything is aligned as its scalars, and nothing is padded at its end.
    Scalar,
    /// A member that is a vector of up to 32-bit numbers is aligned as its scalar, unless it would then straddle 16 bytes.
    RelaxedStd140,
    RelaxedStd430,
    /// Direct3D's constant buffers.
    Registers,
    /// Direct3D's structured buffers, and DXC's scalar layout.
    C,
}

struct Placed {
    shape: Shape,
    size: u64,
    align: u64,
}

struct Model<'a> {
    declaration: &'a Declaration,
    packing: Packing,
}

pub(super) fn block(declaration: &Declaration, kind: Kind) -> Shape {
    let model = Model { declaration, packing: kind.packing };
    let members = model.structure(&declaration.members, declaration.row_major);
    if !kind.is_structured() {
        return members.shape;
    }
    Shape::Struct(vec![Field { name: "block".into(), offset: 0, shape: model.array(members, None).shape }])
}

pub(super) fn offsets(declaration: &Declaration, kind: Kind) -> Vec<u64> {
    let members = Model { declaration, packing: kind.packing }.structure(&declaration.members, declaration.row_major);
    members.shape.fields().iter().map(|field| field.offset).collect()
}

impl Model<'_> {
    /// Arrays, matrices and structures are aligned to at least this.
    fn aggregate_alignment(&self) -> u64 {
        if matches!(self.packing, Packing::Std140 | Packing::RelaxedStd140 | Packing::Registers) { 16 } else { 1 }
    }

    /// Whether the next member may start right after the last byte of an array or a structure.
    fn ends_unpadded(&self) -> bool {
        matches!(self.packing, Packing::Scalar | Packing::Registers)
    }

    fn place(&self, ty: &Type, row_major: bool) -> Placed {
        match *ty {
            Type::Numbers { scalar, count, .. } => self.numbers(scalar, count),
            Type::Matrix { scalar, columns, rows } => {
                let (vectors, length) = if row_major { (rows, columns) } else { (columns, rows) };
                let array = self.array(self.numbers(scalar, length), Some(vectors));
                let stride = array.shape.stride().unwrap_or(0);
                Placed { shape: Shape::Matrix { scalar, columns, rows, stride, row_major }, ..array }
            }
            Type::Array(ref element, length) => self.array(self.place(element, row_major), length),
            Type::Struct(index) => self.structure(&self.declaration.structs[index], row_major),
        }
    }

    fn numbers(&self, scalar: Scalar, count: u32) -> Placed {
        let bytes = scalar.size() as u64;
        let as_scalar = matches!(self.packing, Packing::Scalar | Packing::Registers | Packing::C);
        Placed {
            shape: if count == 1 { Shape::Scalar(scalar) } else { Shape::Vector(scalar, count) },
            size: bytes * u64::from(count),
            align: if as_scalar { bytes } else { bytes * u64::from(count.next_power_of_two()) },
        }
    }

    fn array(&self, element: Placed, length: Option<u32>) -> Placed {
        let align = element.align.max(self.aggregate_alignment());
        let stride = element.size.next_multiple_of(align);
        let last = if self.ends_unpadded() { element.size } else { stride };
        let size = length.map_or(0, |length| u64::from(length - 1) * stride + last);
        Placed { shape: Shape::Array { element: Box::new(element.shape), length, stride }, size, align }
    }

    fn structure(&self, members: &[Member], row_major: bool) -> Placed {
        let (mut fields, mut end, mut align) = (Vec::new(), 0, self.aggregate_alignment());
        for (index, member) in members.iter().enumerate() {
            let placed = self.place(&member.ty, member.row_major.unwrap_or(row_major));
            let offset =
                member.offset.unwrap_or(self.first_offset(&placed, end)).next_multiple_of(member.align.unwrap_or(1));
            (end, align) = (offset + placed.size, align.max(placed.align));
            fields.push(Field { name: format!("m{index}"), offset, shape: placed.shape });
        }
        Placed {
            shape: Shape::Struct(fields),
            size: if self.ends_unpadded() { end } else { end.next_multiple_of(align) },
            align,
        }
    }

    fn first_offset(&self, member: &Placed, from: u64) -> u64 {
        let relaxed = matches!(self.packing, Packing::RelaxedStd140 | Packing::RelaxedStd430);
        match member.shape {
            Shape::Vector(scalar, _) if relaxed && scalar.size() <= 4 || self.packing == Packing::Registers => {
                let first = from.next_multiple_of(scalar.size() as u64);
                let straddles = first / 16 != (first + member.size - 1) / 16;
                if straddles { first.next_multiple_of(16) } else { first }
            }
            _ => from.next_multiple_of(member.align),
        }
    }
}
