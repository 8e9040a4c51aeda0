//! Variables and their parts. The caller has checked that the part exists.

use super::fold::{finish, store_each};
use crate::hir::{Context, Expr, ExprFlags, ExprId, ExprKind, Swizzle, VariableId};
use crate::source::Span;
use crate::types::{Flags, Storage, Type, TypeId};

/// A use of a variable. A constant is replaced by its value, which is not copied.
pub fn variable(cx: &mut Context, id: VariableId, span: Span) -> ExprId {
    let node = cx.variable_expr(id, span);
    let variable = &cx.variables[id];
    if let Some(value) = variable.initializer
        && let Some(constant) = cx.constant(value)
        && variable.qualifiers.storage == Storage::Const
        && !cx.is_specialized(node)
    {
        let poisoned = cx.exprs[value].flags & ExprFlags::POISONED;
        cx.exprs[node].kind = ExprKind::Constant(constant);
        cx.exprs[node].flags |= poisoned;
    }
    node
}

/// An element of an array, matrix, vector or cooperative type. A constant index that is out of range is not folded.
pub fn index(cx: &mut Context, base: ExprId, index: ExprId, span: Span) -> ExprId {
    let ty = cx.types.element(cx.ty(base)).unwrap_or(TypeId::ERROR);
    let expr = Expr { precision: cx.exprs[base].precision, ..Expr::new(ExprKind::Index { base, index }, ty, span) };
    let position = cx.constant_integer(index).and_then(|position| usize::try_from(position).ok());
    finish(cx, expr, [base, index], position.is_some() && cx.is_specialized(base), |cx, values| {
        let size = cx.types.component_count(ty);
        Some(values[0].slice(position?.checked_mul(size)?, size)).filter(|part| part.len() == size)
    })
}

pub fn member(cx: &mut Context, base: ExprId, index: u32, span: Span) -> ExprId {
    let Type::Struct(id) = cx.type_of(base) else { return cx.error_expr(TypeId::ERROR, span) };
    let Some(member) = cx.types[id].members.get(index as usize) else { return cx.error_expr(TypeId::ERROR, span) };
    let mut expr = Expr::new(ExprKind::Member { base, index }, member.ty, span);
    expr.precision = member.qualifiers.precision;
    expr.flags.set(ExprFlags::NONUNIFORM, member.qualifiers.flags.contains(Flags::NONUNIFORM));
    finish(cx, expr, [base], true, |cx, values| {
        let before = &cx.types[id].members[..index as usize];
        let offset = before.iter().map(|member| cx.types.component_count(member.ty)).sum();
        Some(values[0].slice(offset, cx.types.component_count(expr.ty)))
    })
}

pub fn swizzle(cx: &mut Context, base: ExprId, components: Swizzle, span: Span) -> ExprId {
    let Some(scalar) = cx.scalar_of(base) else { return cx.error_expr(TypeId::ERROR, span) };
    let ty = cx.types.vector(scalar, components.as_slice().len() as u8);
    let precision = cx.exprs[base].precision;
    let expr = Expr { precision, ..Expr::new(ExprKind::Swizzle { base, components }, ty, span) };
    finish(cx, expr, [base], matches!(cx.type_of(base), Type::Scalar(_) | Type::Vector(..)), |cx, values| {
        let picked = components.as_slice();
        store_each(cx, picked.len(), span, |cx, at| cx.constants[values[0]].get(usize::from(picked[at])).copied())
    })
}
