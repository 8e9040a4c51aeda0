//! Initializer lists and constructors.

use super::intrinsics::Values;
use super::{Checked, Checker, Ty, TyKind, Value, ast};
use crate::diag::Code;
use crate::source::Span;
use crate::types::ArrayLength;

impl<'a> Checker<'a> {
    /// `type(arguments)`.
    pub(super) fn constructor(&mut self, ty: Ty, arguments: &'a [ast::Expr], span: Span) -> Checked<Value> {
        match *self.list_values(arguments)? {
            // A cast splats and truncates, where DXC's constructor counts.
            [only]
                if self.tree.is_dxc()
                    && self.tree.numeric(ty).zip(self.tree.numeric(only.ty)).is_some()
                    && self.tree.leaf_count(only.ty) != self.tree.leaf_count(ty) =>
            {
                self.tree.assemble(ty, &[only], span)
            }
            [only] => self.tree.cast(only, ty, span),
            [] if self.tree.numeric(ty).is_some() => Ok(self.tree.zero(ty, span)),
            ref values if self.tree.total_leaves(values) > self.tree.leaf_count(ty) => {
                let values = self.tree.without_excess(ty, values.to_vec(), span);
                self.tree.assemble(ty, &values, span)
            }
            ref values => self.tree.assemble(ty, values, span),
        }
    }

    /// An expression converted to `ty`, or a list that fills it. The list gives an array without a length its length.
    pub(super) fn initializer(&mut self, mut ty: Ty, expr: &'a ast::Expr) -> Checked<Value> {
        let unsized_element = match self.tree.kind(ty) {
            TyKind::Array { element, length: ArrayLength::Runtime } => Some(self.tree.plain(element)),
            _ => None,
        };
        let ast::ExprKind::List(items) = expr.kind else {
            let value = self.expr(expr)?;
            return match self.tree.kind(value.ty) {
                TyKind::Array { element, .. } if Some(element) == unsized_element => Ok(value),
                _ => self.tree.convert(value, ty),
            };
        };
        let items = &self.syntax[items];
        let values = self.list_values(items)?;
        let given = self.tree.total_leaves(&values);
        if let Some(element) = unsized_element {
            // Where the scalars do not come out even, glslang has an element for each item.
            let size = self.tree.leaf_count(element).max(1);
            let length =
                if self.tree.is_dxc() || given.is_multiple_of(size) { given.div_ceil(size) } else { items.len() };
            ty = self.tree.array(element, ArrayLength::fixed(length.clamp(1, u32::MAX as usize) as u32));
        }
        if given < self.tree.leaf_count(ty) && !self.tree.is_dxc() {
            return self.padded(ty, items, &mut values.into_iter(), expr.span);
        }
        let values = self.tree.without_excess(ty, values.into_vec(), expr.span);
        self.tree.assemble(ty, &values, expr.span)
    }

    /// The values of a list. Inner braces mean nothing.
    fn list_values(&mut self, items: &'a [ast::Expr]) -> Checked<Values> {
        let mut values = Values::with_capacity(items.len());
        for item in items {
            if let ast::ExprKind::List(inner) = item.kind {
                values.append(&mut self.nested(item.span, |checker| checker.list_values(&checker.syntax[inner]))?);
                continue;
            }
            let value = self.expr(item)?;
            if value.ty == Ty::VOID {
                return self.tree.fail(item.span, Code::TypeMismatch, "this gives no value");
            }
            values.push(self.tree.views().object_contents(value).unwrap_or(value));
        }
        Ok(values)
    }

    /// glslang fills up a short list with zeros, and each inner list on its own. `values` are those of `items`.
    fn padded(
        &mut self,
        ty: Ty,
        items: &[ast::Expr],
        values: &mut dyn Iterator<Item = Value>,
        span: Span,
    ) -> Checked<Value> {
        self.tree.require_flat(ty, span)?;
        let part_types: Vec<Ty> = match (self.tree.kind(ty), self.tree.element_type(ty)) {
            (TyKind::Record(id), _) => self
                .tree
                .named_fields(id)
                .into_iter()
                .map(|index| self.tree.records[id].fields[index].declaration.ty)
                .collect(),
            (_, Some(element)) => vec![element; self.tree.leaf_count(ty) / self.tree.leaf_count(element).max(1)],
            _ => vec![ty],
        };
        // Each item starts a part of its own, until one is too large for that.
        let (mut given, mut is_flat) = (Vec::new(), false);
        for (position, item) in items.iter().enumerate() {
            match (item.kind, part_types.get(position)) {
                (ast::ExprKind::List(inner), Some(&part)) => {
                    given.push(self.padded(part, &self.syntax[inner], values, item.span)?)
                }
                (ast::ExprKind::List(_), None) => {
                    return self.tree.fail(item.span, Code::BadConstructor, "this list is one too many");
                }
                (_, Some(&part)) if self.tree.numeric(ty).is_none() && items.len() <= part_types.len() && !is_flat => {
                    let Some(value) = values.next() else { continue };
                    is_flat = self.tree.leaf_count(value.ty) > self.tree.leaf_count(part);
                    given.push(value);
                    let missing = self.tree.leaf_count(part).saturating_sub(self.tree.leaf_count(value.ty));
                    given.extend(std::iter::repeat_n(self.tree.int(0, span), missing));
                }
                _ => given.extend(values.next()),
            }
        }
        let (mut filled, zero) = (self.tree.total_leaves(&given), self.tree.int(0, span));
        for part in part_types {
            let size = self.tree.leaf_count(part);
            match filled {
                0 => given.push(self.tree.zero(part, span)),
                _ => given.extend(std::iter::repeat_n(zero, size.saturating_sub(filled))),
            }
            filled = filled.saturating_sub(size);
        }
        self.tree.assemble(ty, &given, span)
    }
}
