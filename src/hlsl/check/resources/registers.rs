//! Matrices that Direct3D spreads over a constant buffer's registers in a way that SPIR-V's types cannot say.
//!
//! A matrix of one row or column is a vector in the typed tree, and one of integers is an array of its rows. Under
//! Direct3D's layout such a matrix is stored as an array with one element for each register, and converted when read.

use crate::hir::{ExprId, ExprKind};
use crate::hlsl::check::{Checker, Ty, TyKind};
use crate::hlsl::numeric::{Numeric, Shape};
use crate::sema;
use crate::types::{ArrayLength, MatrixOrder, Packing, Qualifiers, Type, TypeId};

impl Checker<'_> {
    /// The type that a `ty` has as a member of a block with these qualifiers.
    pub(super) fn stored_in(&mut self, ty: Ty, block: &Qualifiers) -> TypeId {
        match block.layout().packing {
            Some(Packing::DirectXConstant) => self.in_registers(ty),
            _ => self.shared(ty),
        }
    }

    fn in_registers(&mut self, ty: Ty) -> TypeId {
        match self.kind(ty) {
            TyKind::Numeric(Numeric { base, shape: shape @ Shape::Matrix { rows, columns } }) => {
                let row_major = self
                    .adornments(ty)
                    .order
                    .map_or(self.settings.hlsl.row_major, |order| order == MatrixOrder::ColumnMajor);
                let (registers, size) = if row_major { (rows, columns) } else { (columns, rows) };
                if registers == 1 || shape.is_true_matrix() && (row_major || base.is_float()) {
                    return self.shared(ty);
                }
                let register = self.cx.types.vector(base.scalar(), size);
                self.cx.types.array(register, ArrayLength::fixed(registers.into()))
            }
            TyKind::Array { element, length } => {
                let element = self.in_registers(element);
                self.cx.types.array(element, length)
            }
            TyKind::Record(id) => self.resources.types.in_registers.get(&id).copied().unwrap_or_else(|| {
                let mut definition = self.cx.types[self.records[id].shared].clone();
                let mut changed = false;
                for field in self.records[id].fields.clone().iter().filter(|field| field.bits.is_none()) {
                    let stored = self.in_registers(field.declaration.ty);
                    changed |= std::mem::replace(&mut definition.members[field.member as usize].ty, stored) != stored;
                }
                let stored = if changed { self.cx.types.add_struct(definition).1 } else { self.shared(ty) };
                self.resources.types.in_registers.insert(id, stored);
                stored
            }),
            _ => self.shared(ty),
        }
    }

    /// The value of type `declared` that the place `stored` holds.
    pub(super) fn as_declared(&mut self, stored: ExprId, declared: TypeId) -> ExprId {
        let span = self.cx.exprs[stored].span;
        let (rows, columns) = match self.cx.types[declared] {
            _ if self.cx.ty(stored) == declared => return stored,
            Type::Vector(_, size) => (None, size),
            // The shared matrix's columns are HLSL's rows.
            Type::Matrix { columns, rows, .. } => (Some(columns), rows),
            _ => {
                self.resources.views.pending = true;
                return self.cx.expr(ExprKind::Convert(stored), declared, span);
            }
        };
        let stored = self.cx.once_place(stored);
        let mut components = Vec::new();
        for row in 0..rows.unwrap_or(1) {
            for column in 0..columns {
                let indices = [Some(column), rows.map(|_| row)].into_iter().flatten();
                components.push(indices.fold(stored, |base, at| {
                    let index = self.cx.uint(at.into(), span);
                    sema::index(self.cx, base, index, span)
                }));
            }
        }
        sema::construct(self.cx, declared, &components, span)
    }
}
