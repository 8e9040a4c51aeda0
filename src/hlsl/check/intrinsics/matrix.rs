//! `mul`, `transpose` and `determinant`.
//!
//! A row of an HLSL matrix is a column of its SPIR-V matrix, so every product swaps its operands.

use spirv::{GlslStd450Op as Glsl, Op};

use super::table::Domain::{Arithmetic, Real};
use super::table::Operation::{Check, Whole};
use super::table::{ELEMENT, Form, Intrinsic, NUMBER, T, row};
use super::{Builder, Intrinsics, Values, dimensions, math, signature};
use crate::diag::Code;
use crate::hir::BinaryOp;
use crate::hlsl::check::{Call, Checked, Value};
use crate::hlsl::numeric::{Numeric, Shape};
use crate::sema;

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("mul", &[NUMBER, NUMBER], NUMBER, Check(|it, call| it.product(call))),
    row("transpose", &[T], NUMBER, Whole(|c, x| transpose(c, x[0]))).of(Form::Matrix),
    row("determinant", &[T], ELEMENT, Check(|it, call| it.determinant(call))).over(Real).of(Form::Matrix),
];

impl Intrinsics<'_, '_> {
    /// DXC takes that of the largest square in the matrix.
    fn determinant(&mut self, call: &Call) -> Checked<Value> {
        let Numeric { base, shape } = self.tree.numeric_argument(call, call.arguments[0])?;
        let (rows, columns) = dimensions(shape);
        if rows != columns && !self.tree.is_dxc() {
            return self.tree.fail(call.span, Code::BadArgument, "only a square matrix has a determinant");
        }
        let (size, scalar) = (rows.min(columns), self.tree.scalar(base));
        let square = self.tree.matrix(base, size, size);
        let matrix = self.tree.convert(call.arguments[0], square)?;
        Ok(if size == 1 {
            Value::computed(matrix.expr, scalar)
        } else {
            self.tree.glsl(Glsl::Determinant, &[matrix], scalar, call.span)
        })
    }

    fn product(&mut self, call: &Call) -> Checked<Value> {
        let [left, right] = self.tree.arguments(call)?;
        let (first, second) = (self.tree.numeric_argument(call, left)?, self.tree.numeric_argument(call, right)?);
        let base = match signature::generic_base(self.tree, Arithmetic, &[(left, first), (right, second)]) {
            Ok(base) => base.concrete(),
            Err(misfit) => return self.report(call, misfit),
        };
        if first.shape == Shape::Scalar || second.shape == Shape::Scalar {
            let code = self.tree.code(call.span);
            return Ok(code.multiply(code.to(left, base), code.to(right, base)));
        }
        // A vector is a row on the left and a column on the right.
        let (rows, left_inner) = dimensions(first.shape);
        let (right_inner, columns) = match second.shape {
            Shape::Vector(size) => (size, 1),
            shape => dimensions(shape),
        };
        let inner = left_inner.min(right_inner);
        if left_inner != right_inner {
            let message = format!("`mul` of `{first}` and `{second}` drops what the smaller one has no match for");
            self.tree.warn(call.span, Code::Truncation, message);
        }

        let shape = match (first.shape, second.shape) {
            (Shape::Vector(_), Shape::Vector(_)) => Shape::Scalar,
            (Shape::Vector(_), _) => Shape::Vector(columns),
            (_, Shape::Vector(_)) => Shape::Vector(rows),
            _ => Shape::Matrix { rows, columns },
        };
        let code = self.tree.code(call.span);
        let operand = |value: Value, own: Shape, rows, columns| {
            let cut = if let Shape::Vector(_) = own { Shape::Vector(inner) } else { Shape::Matrix { rows, columns } };
            let cut = code.tree().numeric_type(base, cut);
            let as_matrix = code.tree().matrix(base, rows, columns);
            Value::computed(code.cast(value, cut).expr, as_matrix)
        };
        let (left, right) = (operand(left, first.shape, rows, inner), operand(right, second.shape, inner, columns));
        Ok(code.shaped(shape, &multiply(&code, left, right)))
    }
}

/// The product of two matrices of any size and scalar, whole or as its rows.
fn multiply(code: &Builder, left: Value, right: Value) -> Values {
    let ((rows, inner), (_, columns)) = (dimensions(code.numeric(left).shape), dimensions(code.numeric(right).shape));
    let base = code.base(left);
    if rows == 1 && columns == 1 {
        return smallvec::smallvec![math::dot(code, code.as_vector(left), code.as_vector(right))];
    }
    if base.is_float() && inner > 1 {
        let mut tree = code.tree();
        let ty = tree.matrix(base, rows, columns);
        let product = sema::binary(tree.cx, BinaryOp::MatrixProduct, right.expr, left.expr, code.span);
        return smallvec::smallvec![Value::computed(product, ty)];
    }
    let (factors, right) = (code.components(left), code.once(right));
    let right_row = |row| code.as_vector(code.element(right, row));
    let row = |factors: &[Value]| {
        let terms: Values = (0..).zip(factors).map(|(at, &factor)| code.multiply(factor, right_row(at))).collect();
        code.reduce(BinaryOp::Add, &terms)
    };
    factors.chunks(inner.into()).map(row).collect()
}

pub(super) fn transpose(code: &Builder, matrix: Value) -> Value {
    let Numeric { base, shape } = code.numeric(matrix);
    let (rows, columns) = dimensions(shape);
    let ty = code.tree().matrix(base, columns, rows);
    if !shape.is_true_matrix() {
        return Value::computed(matrix.expr, ty);
    }
    if base.is_float() {
        return code.core(Op::Transpose, &[matrix], ty);
    }
    let components = code.components(matrix);
    let column = |column: u8| components.iter().skip(column.into()).step_by(columns.into()).copied();
    code.construct(ty, &(0..columns).flat_map(column).collect::<Vec<_>>())
}
