//! Forms that only glslang takes. Most get a warning, since neither DXC nor Direct3D's compiler accepts them.

use crate::base::limits;
use crate::consts::{BinaryOp, UnaryOp};
use crate::hir::{Expr, ExprKind};
use crate::hlsl::check::intrinsics::{all, any};
use crate::hlsl::check::{Base, Checked, Numeric, Shape, Tree, Ty, TyKind, Value};
use crate::source::Span;
use crate::types::ImplicitId;

impl Tree<'_> {
    pub(super) fn note_index(&mut self, id: ImplicitId, index: Value) {
        match self.integer_of(index).map(i32::try_from) {
            Some(Ok(at)) if (0..i32::MAX).contains(&at) => {
                self.cx.types[id].used = self.cx.types[id].used.max(at.cast_unsigned() + 1)
            }
            _ => self.cx.types[id].dynamically_indexed = true,
        }
    }

    /// The operand of a bitwise operator, with floats cut to integers.
    pub(super) fn bitwise_operand(&mut self, value: Value, span: Span) -> Value {
        let is_float = self.numeric(value.ty).is_some_and(|numeric| numeric.base.is_float());
        if is_float && self.tolerates(span, "this operator takes integers, so the float is converted to one") {
            return self.with_base(value, Base::I32);
        }
        value
    }

    /// `*` between shapes that do not go together component by component is GLSL's product, which is `mul(right, left)`.
    pub(super) fn glsl_product(&mut self, left: Value, right: Value, span: Span) -> Option<Value> {
        let (first, second) = (self.numeric(left.ty)?, self.numeric(right.ty)?);
        let shape = match (first.shape, second.shape) {
            _ if self.is_dxc() || super::convert::common_shape(first.shape, second.shape).is_some() => return None,
            (Shape::Vector(size), Shape::Matrix { rows: rows @ 2.., columns }) if size == columns => {
                Shape::Vector(rows)
            }
            (Shape::Matrix { rows, columns: columns @ 2.. }, Shape::Vector(size)) if size == rows => {
                Shape::Vector(columns)
            }
            (
                Shape::Matrix { rows: inner @ 2.., columns: columns @ 2.. },
                Shape::Matrix { rows: rows @ 2.., columns: size },
            ) if inner == size => Shape::Matrix { rows, columns },
            _ => return None,
        };
        let base = Some(first.base.max(second.base).concrete()).filter(|base| base.is_float())?;
        self.tolerates(span, "these shapes differ, so `a * b` stands for `mul(b, a)`");
        let (left, right, ty) =
            (self.with_base(left, base), self.with_base(right, base), self.numeric_type(base, shape));
        Some(self.apply(BinaryOp::MatrixProduct, left, right, ty, span))
    }

    /// The cast of a matrix to one with more rows or columns, which come from the identity.
    pub(super) fn enlarged_matrix(&mut self, value: Value, to: Ty, span: Span) -> Option<Value> {
        let (from, Numeric { base, shape }) = (self.numeric(value.ty)?, self.numeric(to)?);
        let grows = from.shape.is_true_matrix() && shape.is_true_matrix() && from.shape.count() < shape.count();
        (grows && self.tolerates(span, "this matrix is enlarged with parts of the identity")).then(|| {
            let value = self.with_base(value, base);
            self.construct(to, &[value], span)
        })
    }

    /// A comparison of matrices as a condition, where it compares them as wholes.
    pub(super) fn whole_comparison(&mut self, value: Value) -> Option<Value> {
        let Expr { kind: ExprKind::Binary { op, .. }, span, .. } = self.cx.exprs[value.expr] else { return None };
        let (whole, shape) = (if op == BinaryOp::Equal { "all" } else { "any" }, self.numeric(value.ty)?.shape);
        let applies = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) && shape.is_true_matrix();
        if !(applies
            && self.tolerates(span, format!("this compares matrices, so it stands for `{whole}()` of the result")))
        {
            return None;
        }
        let code = self.code(span);
        Some(if op == BinaryOp::Equal { all(&code, value) } else { any(&code, value) })
    }

    /// `++` makes a boolean true, and `--` inverts it.
    pub(super) fn step_boolean(&mut self, op: UnaryOp, place: Value, span: Span) -> Checked<Value> {
        let place = self.once_place(place);
        let old = self.once(place);
        let new = match op {
            UnaryOp::PreIncrement | UnaryOp::PostIncrement => self.number(place.ty, 1.0, span),
            _ => self.unary(UnaryOp::Not, old, span)?,
        };
        let stored = self.store(place, new, span);
        let is_prefix = matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement);
        Ok(if is_prefix { stored } else { self.sequence(&[old, stored, old], span) })
    }

    /// The values of a list or constructor without what is too much for `ty`. An array drops whole values; anything
    /// else only the end of the last one.
    pub fn without_excess(&mut self, ty: Ty, mut values: Vec<Value>, span: Span) -> Vec<Value> {
        let (needed, given) = (self.leaf_count(ty), self.total_leaves(&values));
        let last = values.last().map_or(0, |last| self.leaf_count(last.ty));
        let may_drop =
            matches!(self.kind(ty), TyKind::Array { .. }) || self.numeric(ty).is_some() && given - last < needed;
        if given <= needed || given > limits::CONSTANT_COMPONENTS || !may_drop || self.is_dxc() {
            return values;
        }
        self.tolerates(
            span,
            format!("`{}` takes {needed} components, so the last {} are dropped", self.type_name(ty), given - needed),
        );
        let mut excess = given - needed;
        while let Some(last) = values.pop_if(|_| excess > 0) {
            let size = self.leaf_count(last.ty);
            if size > excess {
                values.extend(self.components(last).into_iter().take(size - excess));
            }
            excess = excess.saturating_sub(size);
        }
        values
    }
}
