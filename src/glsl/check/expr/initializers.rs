//! The values that declarations give their variables.

use super::access::require_420pack;
use super::assign::check_read;
use super::constructors::{constructor, sized_like};
use super::conversions::{convert_implicitly, mismatch};
use super::operators::require_array_values;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::hir::ExprId;
use crate::source::Span;
use crate::types::{ArrayLength, Type, TypeId};

impl Checker<'_> {
    /// An expression or a list as a `ty`. The result's type has the array lengths that `ty` leaves open.
    pub fn initializer(&mut self, id: ast::ExprId, ty: TypeId, span: Span) -> ExprId {
        if matches!(self.tree[id].kind, ast::ExprKind::List(_)) {
            require_420pack(self.env, self.tree[id].span, "an initializer list");
        }
        if !self.env.version.at_least(120, 300) && self.env.contents(ty).contains(Contents::ARRAY) {
            require_array_values(self.env, span, "initializing an array");
        }
        self.initial_value(id, ty, span, "the initial value").unwrap_or_else(|| self.env.cx.error_expr(ty, span))
    }

    fn initial_value(&mut self, id: ast::ExprId, ty: TypeId, span: Span, role: &str) -> Option<ExprId> {
        let tree = self.tree;
        if let ast::ExprKind::List(items) = tree[id].kind {
            return self.list(&tree[items], ty, span);
        }
        let value = self.expression(id);
        check_read(self.env, value, span);
        let ty = sized_like(self.env.cx, ty, self.env.cx.ty(value));
        let converted = convert_implicitly(self.env, value, ty);
        if converted.is_none() {
            mismatch(self.env, value, ty, span, role);
        }
        converted
    }

    fn list(&mut self, items: &[ast::ExprId], ty: TypeId, span: Span) -> Option<ExprId> {
        let needed = match self.env.cx.types[ty] {
            Type::Error => return None,
            Type::Array { length: ArrayLength::Sized(length), .. }
            | Type::LongVector { length, .. }
            | Type::CooperativeVector { length, .. } => length.value() as usize,
            Type::Array { .. } => items.len().max(1),
            Type::Struct(id) => self.env.cx.types[id].members.len(),
            Type::Vector(_, size) | Type::Matrix { columns: size, .. } => size.into(),
            _ => {
                let message = format!("`{}` has no parts for a list to initialize", type_name(self.env.cx, ty));
                self.env.error(span, Code::BadInitializer, message).help("leave out the braces");
                return None;
            }
        };
        if needed != items.len() {
            let message =
                format!("`{}` needs {needed} values, but the list has {}", type_name(self.env.cx, ty), items.len());
            self.env.error(span, Code::BadInitializer, message);
            return None;
        }
        let mut values = Vec::with_capacity(needed);
        for (at, &item) in items.iter().enumerate() {
            let part = match (self.env.cx.types[ty], values.first()) {
                (Type::Struct(id), _) => self.env.cx.types[id].members[at].ty,
                // The first element decides the lengths that the declaration leaves open.
                (_, Some(&first)) => self.env.cx.ty(first),
                _ => self.env.cx.types.element(ty)?,
            };
            values.push(self.initial_value(item, part, span, "a value in the list")?);
        }
        let value = constructor(self.env, ty, &values, span);
        (self.env.cx.types.innermost(self.env.cx.ty(value)) == self.env.cx.types.innermost(ty)).then_some(value)
    }
}
