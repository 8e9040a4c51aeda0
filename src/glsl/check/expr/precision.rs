//! Precision. An operation has the highest precision of its operands; one whose operands have none takes it
//! from what consumes its result.

use crate::base::Name;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::symbols::is_builtin_name;
use crate::hir::{Context, Expr, ExprId, ExprKind};
use crate::types::{Precision, Scalar};

/// Gives `precision` to `value` and to what it is computed from, as far as they have none.
#[inline]
pub fn propagate_precision(cx: &mut Context, value: ExprId, precision: Precision) {
    match cx.exprs[value].precision {
        own if own >= precision => {}
        Precision::None => fill_precision(cx, value, precision),
        _ => store_at_precision(cx, value, precision),
    }
}

fn fill_precision(cx: &mut Context, value: ExprId, precision: Precision) {
    let (mut next, mut pending) = (Some(value), Vec::new());
    while let Some(id) = next {
        let expr = cx.exprs[id];
        if lacks_precision(cx, &expr) {
            cx.exprs[id].precision = precision;
            cx.each_operand(expr.kind, &mut |operand| pending.push(operand));
        }
        next = pending.pop();
    }
}

/// A constructor with one argument computes nothing, so it takes the precision of where its value goes.
pub fn store_at_precision(cx: &mut Context, value: ExprId, precision: Precision) {
    let expr = &mut cx.exprs[value];
    if matches!(expr.kind, ExprKind::Construct(parts) if parts.len() == 1)
        && expr.precision != Precision::None
        && precision != Precision::None
    {
        expr.precision = precision;
    }
}

/// In desktop GLSL for Vulkan, a built-in variable is `highp` without saying so.
pub fn with_builtin_precision(env: &mut Env, name: Name, value: ExprId) -> ExprId {
    let expr = env.cx.exprs[value];
    if env.is_vulkan()
        && !env.is_es()
        && is_builtin_name(env.cx, name)
        && lacks_precision(env.cx, &expr)
        && env.cx.constant(value).is_none()
    {
        env.cx.exprs[value].precision = Precision::High;
    }
    value
}

fn lacks_precision(cx: &Context, expr: &Expr) -> bool {
    let scalar = cx.types.scalar_of(cx.types.innermost(expr.ty));
    expr.precision == Precision::None && matches!(scalar, Some(Scalar::I32 | Scalar::U32 | Scalar::F32))
}

/// Passes an operation's precision to its operands.
pub fn share_precision(cx: &mut Context, operation: ExprId) -> ExprId {
    let precision = cx.exprs[operation].precision;
    match cx.exprs[operation].kind {
        _ if precision == Precision::None => {}
        ExprKind::Binary { op, .. } | ExprKind::Assign { op: Some(op), .. } if op.is_shift() => {}
        ExprKind::Binary { left, right, .. } | ExprKind::Assign { target: left, value: right, .. } => {
            propagate_precision(cx, left, precision);
            propagate_precision(cx, right, precision);
        }
        kind => {
            let mut operands = super::Arguments::new();
            cx.each_operand(kind, |operand| operands.push(operand));
            operands.iter().for_each(|&operand| propagate_precision(cx, operand, precision));
        }
    }
    operation
}
