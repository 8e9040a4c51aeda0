//! The room that a value takes between stages: locations, and bytes of transform feedback.

use super::{Flags, Qualifiers, Storage, StructId, Type, TypeId, Types};
use crate::base::HashMap;
use crate::target::Stage;

impl Qualifiers {
    /// Whether the outermost dimension of such a variable counts vertices or primitives, and so takes no locations.
    pub fn is_arrayed_io(&self, stage: Stage) -> bool {
        match (stage, self.storage) {
            (Stage::Geometry, Storage::Input) => true,
            (Stage::TessControl, Storage::Input | Storage::Output) | (Stage::TessEvaluation, Storage::Input) => {
                !self.flags.contains(Flags::PATCH)
            }
            (Stage::Fragment, Storage::Input) => self.flags.contains(Flags::PER_VERTEX),
            (Stage::Mesh, Storage::Output) => !self.flags.contains(Flags::PER_TASK),
            _ => false,
        }
    }
}

impl Types {
    /// The type of a stage input or output for one vertex.
    pub fn per_vertex(&self, ty: TypeId, qualifiers: &Qualifiers, stage: Stage) -> TypeId {
        match self[ty] {
            Type::Array { element, .. } if qualifiers.is_arrayed_io(stage) => element,
            _ => ty,
        }
    }

    /// The locations of a stage input or output. Saturates; an unknown length counts as 1.
    pub fn location_count(&self, ty: TypeId) -> u32 {
        let of_vector = |bits: u32, size: u8| if bits == 64 && size > 2 { 2 } else { 1 };
        let of_leaf = |leaf| match leaf {
            Type::Vector(scalar, size) => of_vector(scalar.bits(), size),
            Type::Matrix { scalar, columns, rows } => u32::from(columns) * of_vector(scalar.bits(), rows),
            _ => 1,
        };
        self.sum_leaves(ty, &of_leaf, &mut HashMap::default())
    }

    /// As [`Self::location_count`]. The views of a `perviewNV` output share its locations.
    pub fn io_location_count(&self, ty: TypeId, qualifiers: &Qualifiers) -> u32 {
        match self[ty] {
            Type::Array { element, .. } if qualifiers.flags.contains(Flags::PER_VIEW) => self.location_count(element),
            _ => self.location_count(ty),
        }
    }

    /// The locations of a uniform outside a block, and the units of an array of samplers.
    pub fn uniform_location_count(&self, ty: TypeId) -> u32 {
        self.sum_leaves(ty, &|_| 1, &mut HashMap::default())
    }

    /// The size and alignment of a value that transform feedback captures. The size saturates.
    pub fn captured_size(&self, ty: TypeId) -> (u32, u32) {
        self.capture(ty, &mut HashMap::default())
    }

    fn sum_leaves(&self, ty: TypeId, of_leaf: &dyn Fn(Type) -> u32, known: &mut HashMap<StructId, u32>) -> u32 {
        match self[ty] {
            Type::Array { element, length } => {
                self.sum_leaves(element, of_leaf, known).saturating_mul(self.length(length).unwrap_or(1))
            }
            Type::Struct(id) => known.get(&id).copied().unwrap_or_else(|| {
                let members = self[id].members.iter();
                let sum =
                    members.fold(0, |sum: u32, member| sum.saturating_add(self.sum_leaves(member.ty, of_leaf, known)));
                known.insert(id, sum);
                sum
            }),
            leaf => of_leaf(leaf),
        }
    }

    fn capture(&self, ty: TypeId, known: &mut HashMap<StructId, (u32, u32)>) -> (u32, u32) {
        let round = |offset: u32, align: u32| offset.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        match self[ty] {
            Type::Array { element, length } => {
                let (size, align) = self.capture(element, known);
                (size.saturating_mul(self.length(length).unwrap_or(1)), align)
            }
            Type::Struct(id) => known.get(&id).copied().unwrap_or_else(|| {
                let (end, align) = self[id].members.iter().fold((0, 1), |(end, widest), member| {
                    let (size, align) = self.capture(member.ty, known);
                    (round(end, align).saturating_add(size), align.max(widest))
                });
                *known.entry(id).or_insert((round(end, align), align))
            }),
            _ => {
                let bytes = self.scalar_of(ty).map_or(8, |scalar| scalar.bits() / 8);
                (bytes.saturating_mul(self.component_count(ty) as u32), bytes)
            }
        }
    }
}
