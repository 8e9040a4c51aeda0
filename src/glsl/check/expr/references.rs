//! Arithmetic on buffer references.

use crate::consts::Value;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{BinaryOp, Expr, ExprFlags, ExprId, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::target::Extension;
use crate::types::layout::{Rules, round_up};
use crate::types::{Scalar, StructId, Type, TypeId};

/// The alignment of a reference that declares none.
const DEFAULT_ALIGNMENT: u32 = 16;

impl Checker<'_> {
    /// A reference moved by a number of blocks, or the distance between two; `None` for other operations.
    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        match (op, self.cx.type_of(left), self.cx.type_of(right)) {
            (BinaryOp::Add | BinaryOp::Subtract, Type::Reference(block), Type::Scalar(scalar))
                if scalar.is_integer() =>
            {
                let (address, offset) = (self.address(left, span), self.byte_offset(block, right, span));
                let moved = sema::binary(self.cx, op, address, offset, span);
                Some(self.convert_address(moved, self.cx.ty(left), span))
            }
            (BinaryOp::Add, Type::Scalar(scalar), Type::Reference(block)) if scalar.is_integer() => {
                let (offset, address) = (self.byte_offset(block, left, span), self.address(right, span));
                let moved = sema::binary(self.cx, op, offset, address, span);
                Some(self.convert_address(moved, self.cx.ty(right), span))
            }
            (BinaryOp::Subtract, Type::Reference(block), Type::Reference(other)) if block == other => {
                let [left, right] = [left, right].map(|reference| {
                    let address = self.address(reference, span);
                    sema::convert(self.cx, address, Scalar::I64, span)
                });
                let bytes = sema::binary(self.cx, op, left, right, span);
                let stride = self.block_stride(block, Scalar::I64, span);
                Some(sema::binary(self.cx, BinaryOp::Divide, bytes, stride, span))
            }
            _ => None,
        }
    }

    fn address(&mut self, reference: ExprId, span: Span) -> ExprId {
        let ty = self.cx.types.scalar(Scalar::U64);
        self.convert_address(reference, ty, span)
    }

    /// Between a reference and another one, a `uint64_t` or a `uvec2`. A constant reference holds its address.
    pub(super) fn convert_address(&mut self, value: ExprId, ty: TypeId, span: Span) -> ExprId {
        let is_address = |ty| matches!(ty, Type::Reference(_) | Type::Scalar(Scalar::U64));
        let kind = match self.cx.constant(value) {
            Some(address) if is_address(self.cx.type_of(value)) && is_address(self.cx.types[ty]) => {
                ExprKind::Constant(address)
            }
            _ => ExprKind::Convert(value),
        };
        let flags = self.cx.exprs[value].flags & (ExprFlags::NONUNIFORM | ExprFlags::POISONED);
        self.cx.add_expr(Expr { flags, ..Expr::new(kind, ty, span) })
    }

    fn byte_offset(&mut self, block: StructId, count: ExprId, span: Span) -> ExprId {
        let count = sema::convert(self.cx, count, Scalar::I64, span);
        let count = sema::convert(self.cx, count, Scalar::U64, span);
        let stride = self.block_stride(block, Scalar::U64, span);
        sema::binary(self.cx, BinaryOp::Multiply, count, stride, span)
    }

    /// The distance from one block to the next: its size, rounded up to the reference's alignment.
    fn block_stride(&mut self, block: StructId, scalar: Scalar, span: Span) -> ExprId {
        self.require_extension(span, "arithmetic on a buffer reference", &[Extension::GL_EXT_buffer_reference2]);
        let ty = self.cx.types.intern(Type::Struct(block));
        let types = &self.cx.types;
        let is_unsized = |part| matches!(part, Type::Array { length, .. } if types.length(length).is_none());
        let stride = match &types[block].block {
            // A block that is only declared so far has no members.
            Some(qualifiers) if !types[block].members.is_empty() && !types.contains(ty, &is_unsized) => {
                let size = self.body.layouts.of_struct(types, block, Rules::of_block(qualifiers)).end;
                round_up(size, qualifiers.layout().buffer_reference_align.unwrap_or(DEFAULT_ALIGNMENT))
            }
            _ => {
                let message =
                    format!("`{}` has no fixed size, so a reference to it cannot be moved", self.type_name(ty));
                self.error(span, Code::UnsizedReference, message);
                1
            }
        };
        self.cx.scalar(Value::Uint(stride), scalar, span)
    }

    /// The block that `value` names, if it is a reference; otherwise `value`.
    pub(super) fn dereferenced(&mut self, value: ExprId) -> ExprId {
        let (Type::Reference(block) | Type::Handle { block, .. }) = self.cx.type_of(value) else { return value };
        let ty = self.cx.types.intern(Type::Struct(block));
        let Expr { span, flags, .. } = self.cx.exprs[value];
        let place = self.cx.expr(ExprKind::Deref(value), ty, span);
        self.cx.exprs[place].flags |= flags & ExprFlags::NONUNIFORM;
        place
    }
}
