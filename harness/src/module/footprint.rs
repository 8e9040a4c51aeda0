//! The room that values of each type take, in memory and between stages.

use std::collections::HashMap;

use spirv::Decoration;

use super::{Constants, Id, Module, Target, Type};

/// Sizes follow a type's decorations, and the standard storage buffer layout where it has none. They saturate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// Up to the end of the last number. An array of unknown length counts as one element.
    pub size: u64,
    pub alignment: u64,
    pub locations: u64,
    pub has_8_bits: bool,
    pub has_16_bits: bool,
}

impl Footprint {
    fn scalar(bits: u32) -> Footprint {
        let size = bits.div_ceil(8).into();
        Footprint { size, alignment: size, locations: 1, has_8_bits: bits == 8, has_16_bits: bits == 16 }
    }

    /// The first offset from `offset` on at which such a value may begin.
    pub fn align(self, offset: u64) -> u64 {
        offset.checked_next_multiple_of(self.alignment.max(1)).unwrap_or(u64::MAX)
    }

    fn repeated(self, count: u64, stride: Option<u32>) -> Footprint {
        let stride = stride.map_or(self.align(self.size), u64::from);
        let size = stride.saturating_mul(count.saturating_sub(1)).saturating_add(self.size);
        Footprint { size, locations: self.locations.saturating_mul(count), ..self }
    }
}

pub struct Footprints(HashMap<Id, Footprint>);

impl Footprints {
    pub fn new(module: &Module, constants: &Constants) -> Footprints {
        let mut all = Footprints(HashMap::new());
        for id in module.declarations().filter(|it| it.result_type.is_none()).filter_map(|it| it.result) {
            let footprint = match module.ty(id) {
                Type::Bool => Footprint::scalar(32),
                Type::Int { bits, .. } | Type::Float { bits, .. } => Footprint::scalar(bits),
                Type::Pointer { .. } => Footprint::scalar(64),
                Type::Vector { component, count } => {
                    let vector = all.of(component).repeated(count.into(), None);
                    let alignment = vector.alignment * if count == 2 { 2 } else { 4 };
                    Footprint { alignment, locations: vector.size.div_ceil(16), ..vector }
                }
                Type::Matrix { column, count } => all.of(column).repeated(count.into(), None),
                Type::Array { element, length } => {
                    let length = length.and_then(|length| constants.unsigned(length)).unwrap_or(1);
                    all.of(element).repeated(length, module.decoration((id, None), Decoration::ArrayStride))
                }
                Type::Struct(members) => all.structure(module, id, members),
                _ => continue,
            };
            all.0.insert(id, footprint);
        }
        all
    }

    /// Nothing for an opaque type.
    pub fn of(&self, ty: Id) -> Footprint {
        self.0.get(&ty).copied().unwrap_or_default()
    }

    fn structure(&self, module: &Module, id: Id, members: &[Id]) -> Footprint {
        let mut whole = Footprint::default();
        for (&ty, index) in members.iter().zip(0..) {
            let (member, target) = (self.of(ty), (id, Some(index)));
            let offset = module.decoration(target, Decoration::Offset).map_or(member.align(whole.size), u64::from);
            let size = self.strided_size(module, ty, target).unwrap_or(member.size);
            whole = Footprint {
                size: whole.size.max(offset.saturating_add(size)),
                alignment: whole.alignment.max(member.alignment),
                locations: whole.locations.saturating_add(member.locations),
                has_8_bits: whole.has_8_bits || member.has_8_bits,
                has_16_bits: whole.has_16_bits || member.has_16_bits,
            };
        }
        whole
    }

    /// The size of a member that is, or ends with, a matrix with a stride of its own.
    fn strided_size(&self, module: &Module, ty: Id, member: Target) -> Option<u64> {
        let (stride, matrix) = (module.decoration(member, Decoration::MatrixStride)?, module.innermost(ty));
        let Type::Matrix { column, count: columns } = module.ty(matrix) else { return None };
        let Type::Vector { component, count: rows } = module.ty(column) else { return None };
        let (vectors, length) =
            if module.has(member, Decoration::RowMajor) { (rows, columns) } else { (columns, rows) };
        let last = self.of(component).repeated(length.into(), None).repeated(vectors.into(), Some(stride));
        Some(self.of(ty).size.saturating_sub(self.of(matrix).size).saturating_add(last.size))
    }
}
