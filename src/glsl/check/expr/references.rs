//! Arithmetic on buffer references.

use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::hir::{BinaryOp, Context, Expr, ExprFlags, ExprId, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::layout::{Rules, round_up};
use crate::types::{Scalar, StructId, Type, TypeId};

/// The alignment of a reference that declares none.
const DEFAULT_ALIGNMENT: u32 = 16;

/// A reference moved by a number of blocks, or the distance between two; `None` for other operations.
pub fn reference_arithmetic(env: &mut Env, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
    match (op, env.cx.type_of(left), env.cx.type_of(right)) {
        (BinaryOp::Add | BinaryOp::Subtract, Type::Reference(block), Type::Scalar(scalar)) if scalar.is_integer() => {
            let (address, offset) = (address_of(env.cx, left, span), byte_offset(env, block, right, span));
            let moved = sema::binary(env.cx, op, address, offset, span);
            Some(convert_address(env.cx, moved, env.cx.ty(left), span))
        }
        (BinaryOp::Add, Type::Scalar(scalar), Type::Reference(block)) if scalar.is_integer() => {
            let (offset, address) = (byte_offset(env, block, left, span), address_of(env.cx, right, span));
            let moved = sema::binary(env.cx, op, offset, address, span);
            Some(convert_address(env.cx, moved, env.cx.ty(right), span))
        }
        (BinaryOp::Subtract, Type::Reference(block), Type::Reference(other)) if block == other => {
            let [left, right] = [left, right].map(|reference| {
                let address = address_of(env.cx, reference, span);
                sema::convert(env.cx, address, Scalar::I64, span)
            });
            let bytes = sema::binary(env.cx, op, left, right, span);
            let stride = block_stride(env, block, Scalar::I64, span);
            Some(sema::binary(env.cx, BinaryOp::Divide, bytes, stride, span))
        }
        _ => None,
    }
}

fn address_of(cx: &mut Context, reference: ExprId, span: Span) -> ExprId {
    let ty = cx.types.scalar(Scalar::U64);
    convert_address(cx, reference, ty, span)
}

/// Between a reference and another one, a `uint64_t` or a `uvec2`. A constant reference holds its address.
pub fn convert_address(cx: &mut Context, value: ExprId, ty: TypeId, span: Span) -> ExprId {
    let is_address = |ty| matches!(ty, Type::Reference(_) | Type::Scalar(Scalar::U64));
    let kind = match cx.constant(value) {
        Some(address) if is_address(cx.type_of(value)) && is_address(cx.types[ty]) => ExprKind::Constant(address),
        _ => ExprKind::Convert(value),
    };
    let flags = cx.exprs[value].flags & (ExprFlags::NONUNIFORM | ExprFlags::POISONED);
    cx.add_expr(Expr { flags, ..Expr::new(kind, ty, span) })
}

fn byte_offset(env: &mut Env, block: StructId, count: ExprId, span: Span) -> ExprId {
    let count = sema::convert(env.cx, count, Scalar::I64, span);
    let count = sema::convert(env.cx, count, Scalar::U64, span);
    let stride = block_stride(env, block, Scalar::U64, span);
    sema::binary(env.cx, BinaryOp::Multiply, count, stride, span)
}

/// The distance from one block to the next: its size, rounded up to the reference's alignment.
fn block_stride(env: &mut Env, block: StructId, scalar: Scalar, span: Span) -> ExprId {
    env.require_extension(span, "arithmetic on a buffer reference", &[Extension::GL_EXT_buffer_reference2]);
    let ty = env.cx.types.intern(Type::Struct(block));
    let types = &env.cx.types;
    let is_unsized = |part| matches!(part, Type::Array { length, .. } if types.length(length).is_none());
    let stride = match &types[block].block {
        // A block that is only declared so far has no members.
        Some(qualifiers) if !types[block].members.is_empty() && !types.contains(ty, &is_unsized) => {
            let size = env.layouts.of_struct(types, block, Rules::of_block(qualifiers)).end;
            round_up(size, qualifiers.layout().buffer_reference_align.unwrap_or(DEFAULT_ALIGNMENT))
        }
        _ => {
            let message =
                format!("`{}` has no fixed size, so a reference to it cannot be moved", type_name(env.cx, ty));
            env.error(span, Code::UnsizedReference, message);
            1
        }
    };
    env.cx.scalar(Value::Uint(stride), scalar, span)
}

/// The block that `value` names, if it is a reference; otherwise `value`.
pub fn dereferenced(cx: &mut Context, value: ExprId) -> ExprId {
    let (Type::Reference(block) | Type::Handle { block, .. }) = cx.type_of(value) else { return value };
    let ty = cx.types.intern(Type::Struct(block));
    let Expr { span, flags, .. } = cx.exprs[value];
    let place = cx.expr(ExprKind::Deref(value), ty, span);
    cx.exprs[place].flags |= flags & ExprFlags::NONUNIFORM;
    place
}
