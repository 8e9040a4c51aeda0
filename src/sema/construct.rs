//! Conversions and constructors.

use super::fold::{finish, finish_constant, has_flat_values, has_room, highest_precision, inherit, store_each};
use crate::consts::{self, Constant, Value};
use crate::hir::{Context, Expr, ExprId, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeId};

/// `value` with the same shape and another scalar; `value` itself if it has that scalar.
pub fn convert(cx: &mut Context, value: ExprId, to: Scalar, span: Span) -> ExprId {
    let source = cx.ty(value);
    if cx.types.scalar_of(source) == Some(to) {
        return value;
    }
    let ty = cx.types.with_scalar(source, to);
    let Some(from) = cx.types.scalar_of(cx.types.innermost(source)).filter(|_| ty != source) else { return value };
    let expr = Expr { precision: highest_precision(cx, ty, &[value]), ..Expr::new(ExprKind::Convert(value), ty, span) };
    let specializable = matches!(cx.types[ty], Type::Scalar(_) | Type::Vector(..)) && from.is_float() == to.is_float();
    finish(cx, expr, [value], specializable, |cx, values| {
        store_each(cx, values[0].len(), span, |cx, at| {
            Some(consts::convert(consts::convert(cx.constants[values[0]][at], from), to))
        })
    })
}

/// See [`ExprKind::Construct`] for what the arguments must be.
pub fn construct(cx: &mut Context, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
    let kind = ExprKind::Construct(cx.expr_lists.add(arguments.iter().copied()));
    let mut expr = Expr { precision: highest_precision(cx, ty, arguments), ..Expr::new(kind, ty, span) };
    if !inherit(cx, &mut expr, arguments) {
        return cx.add_measured(expr);
    }
    let source = if let [only] = *arguments { Some(cx.type_of(only)) } else { None };
    let is_data =
        !cx.types[ty].is_opaque() && !matches!(cx.types[ty], Type::Reference(_) | Type::Spirv(_) | Type::Error);
    finish_constant(cx, expr, arguments, is_data, |cx, values| {
        let count = cx.types.component_count(ty);
        if !has_flat_values(cx, ty) || !has_room(cx, count, span) {
            return None;
        }
        // Literals in a row already stand in the pool as the whole does.
        if let Some(whole) = Constant::joined(values).filter(|whole| whole.len() == count && source.is_none()) {
            return Some(whole);
        }
        if values.len() == count && values.iter().all(|value| value.len() == 1) {
            return store_each(cx, count, span, |cx, at| Some(cx.constants[values[at]][0]));
        }
        let components = components(cx, cx.types[ty], count, source, values)?;
        Some(cx.constants.add(components))
    })
}

/// `source` is the type of a sole argument.
fn components(cx: &Context, ty: Type, count: usize, source: Option<Type>, values: &[Constant]) -> Option<Vec<Value>> {
    let first = &cx.constants[*values.first()?];
    let components: Vec<Value> = match (ty, source) {
        (Type::Matrix { scalar, rows, .. }, Some(source @ (Type::Scalar(_) | Type::Matrix { .. }))) => {
            let cell = |column: usize, row: usize| match source {
                Type::Matrix { columns, rows, .. } if column < columns.into() && row < rows.into() => {
                    first.get(column * usize::from(rows) + row).copied()
                }
                _ if column != row => Some(Value::zero(scalar)),
                Type::Scalar(_) => first.first().copied(),
                _ => Some(Value::one(scalar)),
            };
            (0..count).filter_map(|at| cell(at / usize::from(rows), at % usize::from(rows))).collect()
        }
        (_, Some(Type::Scalar(_))) => vec![*first.first()?; count],
        _ => values.iter().flat_map(|&value| &cx.constants[value]).copied().take(count).collect(),
    };
    (components.len() == count).then_some(components)
}

/// The constant whose every scalar is zero, or `None` if `ty` has no constants or this one would be too large.
pub fn zero(cx: &mut Context, ty: TypeId, span: Span) -> Option<ExprId> {
    if !has_flat_values(cx, ty) || !has_room(cx, cx.types.component_count(ty), span) {
        return None;
    }
    let mut values = Vec::new();
    push_zeros(cx, ty, &mut values);
    Some(cx.constant_expr(values, ty, span))
}

fn push_zeros(cx: &Context, ty: TypeId, values: &mut Vec<Value>) {
    let (start, count) = (values.len(), cx.types.component_count(ty));
    match (cx.types[ty], cx.types.scalar_of(ty)) {
        _ if count == 0 => {}
        (_, Some(scalar)) => values.resize(start + count, Value::zero(scalar)),
        (Type::Struct(id), _) => cx.types[id].members.iter().for_each(|member| push_zeros(cx, member.ty, values)),
        (Type::Array { element, .. }, _) => {
            push_zeros(cx, element, values);
            let size = values.len() - start;
            (1..count / size.max(1)).for_each(|_| values.extend_from_within(start..start + size));
        }
        _ => {}
    }
}
