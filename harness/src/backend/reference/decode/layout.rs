//! Where the parts of a type are, relative to a pointer.

use spirv::Decoration;

use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::code::Leaf;
use crate::backend::reference::memory::regions::REGION_STRIDE;
use crate::module::{Id, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Each scalar takes this much, whatever its width.
    Dense(u64),
    /// An array of descriptors, or one descriptor. Each takes a region.
    Descriptors,
    /// By decorations. Within a member that holds matrices, the strides between columns and between rows.
    Explicit(Option<[u64; 2]>),
}

/// The elements of a vector, matrix or array.
pub struct Elements {
    pub ty: Id,
    pub stride: u64,
    pub count: Option<u64>,
}

impl Decoder<'_> {
    /// The type, layout and offset of a member.
    pub(super) fn member(&mut self, ty: Id, layout: Layout, index: usize) -> Decoded<(Id, Layout, u64)> {
        let Type::Struct(members) = self.module.ty(ty) else { return Err(self.invalid()) };
        let &member = members.get(index).ok_or_else(|| self.invalid())?;
        if let Layout::Dense(unit) = layout {
            let before = members[..index].iter().try_fold(0, |sum, &it| self.scalars(it).map(|it| sum + it.len()))?;
            return Ok((member, layout, before as u64 * unit));
        }
        let decoration = |kind| self.module.decoration((ty, Some(index as u32)), kind).map(u64::from);
        let offset = decoration(Decoration::Offset).ok_or_else(|| self.invalid())?;
        let strides = match (self.module.ty(self.module.innermost(member)), decoration(Decoration::MatrixStride)) {
            (Type::Matrix { column, .. }, Some(stride)) => {
                let scalar = self.module.component(column).scalar().map_or(4, |it| it.size() as u64);
                Some(if decoration(Decoration::RowMajor).is_some() { [scalar, stride] } else { [stride, scalar] })
            }
            _ => None,
        };
        Ok((member, Layout::Explicit(strides), offset))
    }

    pub(super) fn elements(&mut self, ty: Id, layout: Layout) -> Decoded<Elements> {
        let (element, count) = self.repeated(ty).ok_or_else(|| self.invalid())?;
        let stride = match (layout, self.module.ty(ty)) {
            (Layout::Dense(unit), _) => self.scalars(element)?.len() as u64 * unit,
            (Layout::Descriptors, _) => self.descriptor_count(element).saturating_mul(REGION_STRIDE),
            (Layout::Explicit(Some([stride, _])), Type::Matrix { .. })
            | (Layout::Explicit(Some([_, stride])), Type::Vector { .. }) => stride,
            (_, Type::Vector { .. }) => self.module.ty(element).scalar().map_or(4, |it| it.size() as u64),
            (_, Type::Matrix { .. }) => return Err(unsupported("variable pointers to matrices")),
            _ => self.module.decoration((ty, None), Decoration::ArrayStride).ok_or_else(|| self.invalid())?.into(),
        };
        Ok(Elements { ty: element, stride, count })
    }

    /// A run-time array counts as none.
    pub(super) fn descriptor_count(&self, ty: Id) -> u64 {
        self.repeated(ty)
            .map_or(1, |(element, count)| count.unwrap_or(0).saturating_mul(self.descriptor_count(element)))
    }

    pub(super) fn leaves(&mut self, ty: Id, layout: Layout) -> Decoded<Vec<Leaf>> {
        let widths = self.scalars(ty)?;
        if let Layout::Dense(unit) = layout {
            return Ok((0..).zip(widths.iter()).map(|(at, &width)| Leaf { offset: at * unit, width }).collect());
        }
        let shifted = |leaves: &[Leaf], by: u64| -> Vec<_> {
            leaves.iter().map(|leaf| Leaf { offset: leaf.offset.wrapping_add(by), ..*leaf }).collect()
        };
        match self.module.ty(ty) {
            Type::Struct(members) => (0..members.len()).try_fold(Vec::new(), |mut all, index| {
                let (member, layout, offset) = self.member(ty, layout, index)?;
                all.extend(shifted(&self.leaves(member, layout)?, offset));
                Ok(all)
            }),
            Type::Vector { .. } | Type::Matrix { .. } | Type::Array { .. } => {
                let Elements { ty, stride, count } = self.elements(ty, layout)?;
                let one = self.leaves(ty, layout)?;
                Ok((0..count.unwrap_or(0)).flat_map(|at| shifted(&one, at.wrapping_mul(stride))).collect())
            }
            _ => Ok(widths.iter().map(|&width| Leaf { offset: 0, width }).collect()),
        }
    }
}
