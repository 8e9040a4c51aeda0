//! The values that declarations give their variables.

use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::decl::Contents;
use crate::glsl::syntax as ast;
use crate::hir::ExprId;
use crate::source::Span;
use crate::types::{ArrayLength, Type, TypeId};

impl Checker<'_> {
    /// An expression or a list as a `ty`. The result's type has the array lengths that `ty` leaves open.
    pub fn initializer(&mut self, id: ast::ExprId, ty: TypeId, span: Span) -> ExprId {
        if matches!(self.tree[id].kind, ast::ExprKind::List(_)) {
            self.require_420pack(self.tree[id].span, "an initializer list");
        }
        if !self.version.at_least(120, 300) && self.contents(ty).contains(Contents::ARRAY) {
            self.require_array_values(span, "initializing an array");
        }
        self.initial_value(id, ty, span, "the initial value").unwrap_or_else(|| self.cx.error_expr(ty, span))
    }

    fn initial_value(&mut self, id: ast::ExprId, ty: TypeId, span: Span, role: &str) -> Option<ExprId> {
        let tree = self.tree;
        if let ast::ExprKind::List(items) = tree[id].kind {
            return self.list(&tree[items], ty, span);
        }
        let value = self.expression(id);
        self.check_read(value, span);
        let ty = self.sized_like(ty, self.cx.ty(value));
        let converted = self.convert_implicitly(value, ty);
        if converted.is_none() {
            self.mismatch(value, ty, span, role);
        }
        converted
    }

    fn list(&mut self, items: &[ast::ExprId], ty: TypeId, span: Span) -> Option<ExprId> {
        let needed = match self.cx.types[ty] {
            Type::Error => return None,
            Type::Array { length: ArrayLength::Sized(length), .. }
            | Type::LongVector { length, .. }
            | Type::CooperativeVector { length, .. } => length.value() as usize,
            Type::Array { .. } => items.len().max(1),
            Type::Struct(id) => self.cx.types[id].members.len(),
            Type::Vector(_, size) | Type::Matrix { columns: size, .. } => size.into(),
            _ => {
                let message = format!("`{}` has no parts for a list to initialize", self.type_name(ty));
                self.error(span, Code::BadInitializer, message).help("leave out the braces");
                return None;
            }
        };
        if needed != items.len() {
            let message = format!("`{}` needs {needed} values, but the list has {}", self.type_name(ty), items.len());
            self.error(span, Code::BadInitializer, message);
            return None;
        }
        let mut values = Vec::with_capacity(needed);
        for (at, &item) in items.iter().enumerate() {
            let part = match (self.cx.types[ty], values.first()) {
                (Type::Struct(id), _) => self.cx.types[id].members[at].ty,
                // The first element decides the lengths that the declaration leaves open.
                (_, Some(&first)) => self.cx.ty(first),
                _ => self.cx.types.element(ty)?,
            };
            values.push(self.initial_value(item, part, span, "a value in the list")?);
        }
        let value = self.constructor(ty, &values, span);
        (self.cx.types.innermost(self.cx.ty(value)) == self.cx.types.innermost(ty)).then_some(value)
    }
}
