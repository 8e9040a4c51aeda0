//! The specialization constants behind the length of an array.

use crate::base::HashSet;
use crate::hir::{Context, ExprId, ExprKind};

/// The id of the constant that `length` is, and the ids of all that it is computed from.
pub(super) fn constants_in(cx: &Context, length: ExprId) -> (Option<u32>, Vec<u32>) {
    let (mut ids, mut pending, mut seen) = (Vec::new(), vec![length], HashSet::default());
    while let Some(expr) = pending.pop() {
        let expr = origin(cx, expr);
        if seen.insert(expr) {
            ids.extend(constant_id(cx, expr));
            cx.each_operand(cx.exprs[expr].kind, |operand| pending.push(operand));
        }
    }
    ids.sort_unstable();
    ids.dedup();
    (constant_id(cx, origin(cx, length)), ids)
}

fn constant_id(cx: &Context, expr: ExprId) -> Option<u32> {
    let ExprKind::Variable(id) = cx.exprs[expr].kind else { return None };
    cx.variables[id].qualifiers.layout().constant_id
}

/// Looks through what keeps a length as it is: names, conversions between `int` and `uint`, and `gl_WorkGroupSize.x`.
fn origin(cx: &Context, expr: ExprId) -> ExprId {
    let is_integer = |expr| cx.scalar_of(expr).is_some_and(|scalar| scalar.is_integer() && scalar.bits() == 32);
    let step = |&expr: &ExprId| match cx.exprs[expr].kind {
        ExprKind::Variable(_) => initializer(cx, expr),
        ExprKind::Convert(operand) if is_integer(expr) && is_integer(operand) => Some(operand),
        ExprKind::Construct(parts) if parts.len() == 1 => {
            Some(cx.expr_lists[parts][0]).filter(|&it| cx.ty(it) == cx.ty(expr))
        }
        ExprKind::Swizzle { base, components } if let [only] = *components.as_slice() => {
            component(cx, base, only.into())
        }
        ExprKind::Index { base, index } => component(cx, base, cx.constant_integer(index)?.try_into().ok()?),
        _ => None,
    };
    std::iter::successors(Some(expr), step).last().unwrap_or(expr)
}

/// The value of a named constant that has no id of its own.
fn initializer(cx: &Context, expr: ExprId) -> Option<ExprId> {
    let ExprKind::Variable(id) = cx.exprs[expr].kind else { return None };
    cx.variables[id].initializer.filter(|_| constant_id(cx, expr).is_none())
}

fn component(cx: &Context, vector: ExprId, index: usize) -> Option<ExprId> {
    let vector = std::iter::successors(Some(vector), |&expr| initializer(cx, expr)).last()?;
    let ExprKind::Construct(parts) = cx.exprs[vector].kind else { return None };
    let is_spelled_out = parts.len() == usize::from(cx.types.vector_size(cx.ty(vector)));
    cx.expr_lists[parts].get(index).copied().filter(|_| is_spelled_out && parts.len() > 1)
}
