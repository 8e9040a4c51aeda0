//! Operators. The caller has checked and converted the operands; the result's type follows from theirs.

use super::fold::{finish, highest_precision, store, store_each};
use crate::consts::{self, Value};
use crate::hir::{BinaryOp, Context, Expr, ExprId, ExprKind, UnaryOp};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeId};

/// Shaders specialize only integer and boolean arithmetic.
fn is_specializable(ty: Type) -> bool {
    matches!(ty, Type::Scalar(scalar) | Type::Vector(scalar, _) if !scalar.is_float())
}

pub fn unary(cx: &mut Context, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
    let Expr { ty, precision, .. } = cx.exprs[operand];
    let expr = Expr { precision, ..Expr::new(ExprKind::Unary { op, operand }, ty, span) };
    finish(cx, expr, [operand], is_specializable(cx.types[ty]) && !op.writes(), |cx, values| {
        let scalar = cx.types.scalar_of(ty)?;
        store_each(cx, values[0].len(), span, |cx, at| consts::unary(op, scalar, cx.constants[values[0]][at]))
    })
}

pub fn binary(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
    let ty = binary_type(cx, op, left, right);
    let precision = highest_precision(cx, ty, &[left, if op.is_shift() { left } else { right }]);
    let expr = Expr { precision, ..Expr::new(ExprKind::Binary { op, left, right }, ty, span) };
    let operands = cx.type_of(left);
    let specializable = is_specializable(operands) && is_specializable(cx.type_of(right));
    finish(cx, expr, [left, right], specializable, |cx, values| {
        let (first, second) = (&cx.constants[values[0]], &cx.constants[values[1]]);
        let scalar = cx.scalar_of(left);
        match op {
            BinaryOp::AllEqual | BinaryOp::AnyNotEqual => {
                store(cx, &[Value::Bool(all_equal(scalar, first, second) == (op == BinaryOp::AllEqual))], span)
            }
            BinaryOp::MatrixProduct => {
                let inner = if let Type::Matrix { columns, .. } = operands { columns.into() } else { first.len() };
                store(cx, &consts::matrix_product(scalar?, first, second, inner)?, span)
            }
            // A scalar goes with each component of the other operand.
            _ => store_each(cx, first.len().max(second.len()), span, |cx, at| {
                let component = |side: &[Value]| side.get(at).or(side.first()).copied();
                consts::binary(op, scalar?, component(&cx.constants[values[0]])?, component(&cx.constants[values[1]])?)
            }),
        }
    })
}

/// `scalar` is absent for structures and arrays.
fn all_equal(scalar: Option<Scalar>, first: &[Value], second: &[Value]) -> bool {
    first.iter().zip(second).all(|(&a, &b)| match scalar {
        Some(scalar) => consts::convert(a, scalar) == consts::convert(b, scalar),
        None => a == b,
    })
}

pub fn binary_type(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId) -> TypeId {
    let (left, right) = (cx.ty(left), cx.ty(right));
    let types = &mut cx.types;
    if op.compares_whole_values() || op.is_logical() {
        return TypeId::BOOL;
    }
    let shape = match (op, types[left], types[right]) {
        (BinaryOp::MatrixProduct, Type::Matrix { scalar, rows, .. }, Type::Matrix { columns, .. }) => {
            types.matrix(scalar, columns, rows)
        }
        (BinaryOp::MatrixProduct, Type::Matrix { scalar, rows: size, .. }, _)
        | (BinaryOp::MatrixProduct, _, Type::Matrix { scalar, columns: size, .. }) => types.vector(scalar, size),
        (_, Type::Scalar(scalar), _) if left != right => types.with_scalar(right, scalar),
        _ => left,
    };
    if op.compares_components() { types.with_scalar(shape, Scalar::Bool) } else { shape }
}

/// Folds only when all three operands are constant, since only then is the whole a constant expression.
pub fn conditional(cx: &mut Context, condition: ExprId, accept: ExprId, reject: ExprId, span: Span) -> ExprId {
    let ty = cx.ty(accept);
    let precision = highest_precision(cx, ty, &[accept, reject]);
    let expr = Expr { precision, ..Expr::new(ExprKind::Conditional { condition, accept, reject }, ty, span) };
    let specializable = matches!(cx.types[ty], Type::Scalar(_) | Type::Vector(..));
    finish(cx, expr, [condition, accept, reject], specializable, |cx, values| {
        Some(if cx.constants[values[0]].first()?.as_bool() { values[1] } else { values[2] })
    })
}
