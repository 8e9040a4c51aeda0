//! Matrices that Direct3D spreads over a constant buffer's registers in a way that SPIR-V's types cannot say.
//!
//! A matrix of one row or column is a vector in the typed tree. Where Direct3D gives each of its scalars a register,
//! it is stored as an array, and converted when read.

use super::ObjectTypes;
use crate::hir::{ExprId, ExprKind};
use crate::hlsl::check::{Ty, TyKind};
use crate::hlsl::numeric::{Numeric, Shape};
use crate::sema;
use crate::types::layout::{Layouts, Rules, round_up};
use crate::types::{ArrayLength, MatrixOrder, Packing, Qualifiers, StructId, Type, TypeId};

const REGISTER_BYTES: u32 = 16;

impl ObjectTypes<'_, '_> {
    /// The type that a `ty` has as a member of a block with these qualifiers.
    pub(super) fn stored_in(&mut self, ty: Ty, block: &Qualifiers) -> TypeId {
        match block.layout().packing {
            Some(Packing::DirectXConstant) => self.in_registers(ty),
            _ => self.tree.shared(ty),
        }
    }

    fn in_registers(&mut self, ty: Ty) -> TypeId {
        match self.tree.kind(ty) {
            TyKind::Numeric(Numeric { base, shape: shape @ Shape::Matrix { rows, columns } }) => {
                let row_major = self
                    .tree
                    .type_qualifiers(ty)
                    .order
                    .map_or(self.tree.settings.hlsl.row_major, |order| order == MatrixOrder::ColumnMajor);
                let registers = if row_major { rows } else { columns };
                if registers == 1 || shape.is_true_matrix() {
                    return self.tree.shared(ty);
                }
                let scalar = self.tree.cx.types.scalar(base.scalar());
                self.tree.cx.types.array(scalar, ArrayLength::fixed(registers.into()))
            }
            TyKind::Array { element, length } => {
                let element = self.in_registers(element);
                self.tree.cx.types.array(element, length)
            }
            TyKind::Record(id) => self.tree.object_types.in_registers.get(&id).copied().unwrap_or_else(|| {
                let mut definition = self.tree.cx.types[self.tree.records[id].shared].clone();
                let mut changed = false;
                for field in self.tree.records[id].fields.clone().iter().filter(|field| field.bits.is_none()) {
                    let stored = self.in_registers(field.declaration.ty);
                    changed |= std::mem::replace(&mut definition.members[field.member as usize].ty, stored) != stored;
                }
                let stored = if changed { self.tree.cx.types.add_struct(definition).1 } else { self.tree.shared(ty) };
                self.tree.object_types.in_registers.insert(id, stored);
                stored
            }),
            _ => self.tree.shared(ty),
        }
    }

    /// The value of type `declared` that the place `stored` holds.
    pub(super) fn as_declared(&mut self, stored: ExprId, declared: TypeId) -> ExprId {
        let span = self.tree.cx.exprs[stored].span;
        if self.tree.cx.ty(stored) == declared {
            return stored;
        }
        let Type::Vector(_, size) = self.tree.cx.types[declared] else {
            self.tree.views.pending = true;
            return self.tree.cx.expr(ExprKind::Convert(stored), declared, span);
        };
        let stored = self.tree.cx.once_place(stored);
        let component = |at: u8| {
            let index = self.tree.cx.uint(at.into(), span);
            sema::index(self.tree.cx, stored, index, span)
        };
        let components: Vec<_> = (0..size).map(component).collect();
        sema::construct(self.tree.cx, declared, &components, span)
    }

    /// Marks each matrix that ends a member of the structure `id`, and shares its last register with the next member.
    pub(super) fn mark_crowded_matrices(&mut self, id: StructId, rules: Rules, layouts: &mut Layouts) {
        let types = &mut self.tree.cx.types;
        let mut starts: Vec<_> = layouts.of_struct(types, id, rules).offsets.iter().copied().zip(0..).collect();
        starts.sort();
        for (&(start, index), &(next, _)) in starts.iter().zip(starts.iter().skip(1)) {
            let member = &types[id].members[index];
            let mut rules = rules.for_member(&member.qualifiers);
            let end = start.saturating_add(layouts.of_type(types, member.ty, rules).size);
            let (mut owner, mut index) = (id, index);
            while let Some(inner) = types.innermost_struct(types[owner].members[index].ty)
                && let Some(last) = types[inner].members.last()
            {
                (owner, index, rules) = (inner, types[inner].members.len() - 1, rules.for_member(&last.qualifiers));
            }
            let is_matrix = matches!(types[types.innermost(types[owner].members[index].ty)], Type::Matrix { .. });
            if is_matrix && rules.order == MatrixOrder::ColumnMajor && next < round_up(end, REGISTER_BYTES) {
                types[owner].members[index].qualifiers.layout_mut().matrix_order = Some(MatrixOrder::ColumnArray);
            }
        }
    }
}
