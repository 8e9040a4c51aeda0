//! The one layout engine. Checkers, reflection and SPIR-V all take offsets and strides from it.

use std::rc::Rc;

use super::{MatrixOrder, Packing, Qualifiers, Scalar, StructId, Type, TypeId, Types};
use crate::base::HashMap;

/// Everything beside the type that decides a layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Rules {
    pub packing: Packing,
    pub order: MatrixOrder,
}

impl Rules {
    /// The rules of a block with these qualifiers.
    pub fn of_block(qualifiers: &Qualifiers) -> Rules {
        let layout = qualifiers.layout();
        Rules { packing: layout.packing.unwrap_or(Packing::Std140), order: layout.matrix_order.unwrap_or_default() }
    }

    /// The rules inside a member, which may have a matrix order of its own.
    pub fn for_member(self, qualifiers: &Qualifiers) -> Rules {
        Rules { order: qualifiers.layout().matrix_order.unwrap_or(self.order), ..self }
    }

    /// Whether memory holds a matrix of this scalar as an array of vectors. SPIR-V has only float matrices.
    pub fn keeps_as_array(self, scalar: Scalar) -> bool {
        !scalar.is_float() || self.order == MatrixOrder::ColumnArray && self.packing == Packing::DirectXConstant
    }

    /// How many vectors a matrix is in memory, and their size.
    pub fn vectors_of_matrix(self, columns: u8, rows: u8) -> (u8, u8) {
        if self.order == MatrixOrder::RowMajor { (rows, columns) } else { (columns, rows) }
    }

    /// Whether arrays, matrices and structures start on 16 bytes.
    fn has_registers(self) -> bool {
        use Packing::*;
        matches!(self.packing, Shared | Packed | Std140 | RelaxedStd140 | DirectXConstant)
    }

    fn aligns_as_scalars(self) -> bool {
        matches!(self.packing, Packing::Scalar | Packing::DirectXStructured)
    }

    /// Whether a vector member needs only its scalar's alignment, as long as it does not straddle 16 bytes.
    fn relaxes(self, scalar: Scalar) -> bool {
        match self.packing {
            Packing::RelaxedStd140 | Packing::RelaxedStd430 => scalar.bits() <= 32,
            packing => packing == Packing::DirectXConstant,
        }
    }
}

/// The bytes that a value takes. Sizes saturate, so a caller can compare them with its limit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Footprint {
    /// A run-time array counts as empty.
    pub size: u64,
    pub align: u32,
    /// Between an array's elements, or a matrix's columns or rows. Otherwise 0.
    pub stride: u64,
}

#[derive(Clone, Debug)]
pub struct StructLayout {
    pub offsets: Vec<u64>,
    /// Where the last byte of any member ends, before padding.
    pub end: u64,
    pub footprint: Footprint,
}

/// Computes layouts, and remembers those of structures. Make a new one after a structure changes.
#[derive(Default, Debug)]
pub struct Layouts {
    structs: HashMap<(StructId, Rules), Rc<StructLayout>>,
}

impl Layouts {
    pub fn of_type(&mut self, types: &Types, ty: TypeId, rules: Rules) -> Footprint {
        match types[ty] {
            Type::Scalar(scalar) => vector(scalar, 1, rules),
            Type::Vector(scalar, size) => vector(scalar, size.into(), rules),
            Type::LongVector { scalar, length } => vector(scalar, length.value(), rules),
            Type::Matrix { scalar, columns, rows } => {
                let (count, size) = rules.vectors_of_matrix(columns, rows);
                sequence(vector(scalar, size.into(), rules), count.into(), rules)
            }
            Type::Array { element, length } => {
                sequence(self.of_type(types, element, rules), types.length(length).unwrap_or(0), rules)
            }
            Type::Struct(id) => self.of_struct(types, id, rules).footprint,
            Type::Spirv(id) => {
                let (size, align) = types[id].size_and_alignment.unwrap_or((4, 4));
                Footprint { size: size.into(), align: align.max(1), stride: 0 }
            }
            // Device addresses, and bindless samplers and images.
            Type::Reference(_) | Type::Image(_) => vector(Scalar::U64, 1, rules),
            _ => vector(Scalar::U32, 1, rules),
        }
    }

    /// Honours each member's `offset` and `align`.
    pub fn of_struct(&mut self, types: &Types, id: StructId, rules: Rules) -> Rc<StructLayout> {
        if let Some(known) = self.structs.get(&(id, rules)) {
            return known.clone();
        }
        let mut offsets = Vec::with_capacity(types[id].members.len());
        let (mut next, mut end, mut align) = (0, 0, if rules.has_registers() { 16 } else { 1 });
        for member in &types[id].members {
            let rules = rules.for_member(&member.qualifiers);
            let footprint = self.of_type(types, member.ty, rules);
            let layout = member.qualifiers.layout();
            let natural = layout.offset.map_or_else(|| place(types[member.ty], footprint, next, rules), u64::from);
            let offset = round_up(natural, layout.align.unwrap_or(1));
            offsets.push(offset);
            next = offset.saturating_add(footprint.size);
            end = end.max(next);
            align = align.max(footprint.align);
        }
        let padded = !matches!(rules.packing, Packing::Scalar | Packing::DirectXConstant);
        let footprint = Footprint { size: if padded { round_up(end, align) } else { end }, align, stride: 0 };
        let layout = Rc::new(StructLayout { offsets, end, footprint });
        self.structs.insert((id, rules), layout.clone());
        layout
    }

    /// The stride of the matrix that `ty` is, or is an array of.
    pub fn matrix_stride(&mut self, types: &Types, ty: TypeId, rules: Rules) -> Option<u64> {
        let matrix = types.innermost(ty);
        matches!(types[matrix], Type::Matrix { .. }).then(|| self.of_type(types, matrix, rules).stride)
    }
}

/// The first offset from `next` on where the rules let a member start.
pub fn place(ty: Type, footprint: Footprint, next: u64, rules: Rules) -> u64 {
    match ty {
        Type::Vector(scalar, _) if rules.relaxes(scalar) => {
            let offset = round_up(next, scalar.bits().div_ceil(8));
            let straddles = !offset.is_multiple_of(16) && offset % 16 + footprint.size > 16;
            if straddles { round_up(offset, 16) } else { offset }
        }
        _ => round_up(next, footprint.align),
    }
}

fn vector(scalar: Scalar, size: u32, rules: Rules) -> Footprint {
    let bytes = scalar.bits().div_ceil(8);
    let align = match size {
        _ if rules.aligns_as_scalars() || rules.packing == Packing::DirectXConstant => bytes,
        1 | 2 => bytes * size,
        _ => bytes * 4,
    };
    Footprint { size: u64::from(bytes) * u64::from(size), align, stride: 0 }
}

fn sequence(element: Footprint, count: u32, rules: Rules) -> Footprint {
    let align = if rules.has_registers() { element.align.max(16) } else { element.align };
    let stride = round_up(element.size, align);
    let size = match (rules.packing, count) {
        (Packing::Scalar | Packing::DirectXConstant, 1..) => {
            stride.saturating_mul(u64::from(count) - 1).saturating_add(element.size)
        }
        _ => stride.saturating_mul(count.into()),
    };
    Footprint { size, align, stride }
}

pub fn round_up(offset: u64, align: u32) -> u64 {
    offset.checked_next_multiple_of(align.max(1).into()).unwrap_or(u64::MAX)
}
