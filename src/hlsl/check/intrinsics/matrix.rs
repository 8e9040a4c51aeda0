//! `mul`, `transpose` and `determinant`.
//!
//! A row of an HLSL matrix is a column of its SPIR-V matrix, so every product swaps its operands.

use spirv::{GlslStd450Op as Glsl, Op};

use super::{Builder, Domain, Form, Intrinsics, Values, dimensions, math};
use crate::diag::Code;
use crate::hir::BinaryOp;
use crate::hlsl::check::{Call, Checked, Value};
use crate::hlsl::numeric::{Numeric, Shape};
use crate::sema;

impl Intrinsics<'_, '_> {
    pub(super) fn matrix_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "mul" => self.product(call)?,
            "transpose" => {
                let matrix = self.matrix_argument(call, Domain::Any)?;
                transpose(&self.tree.code(call.span), matrix)
            }
            "determinant" => {
                let matrix = self.matrix_argument(call, Domain::Real)?;
                let Numeric { base, shape } = self.tree.numeric_argument(call, matrix)?;
                let scalar = self.tree.scalar(base);
                match dimensions(shape) {
                    (1, 1) => Value::computed(matrix.expr, scalar),
                    (rows, columns) if rows == columns => {
                        self.tree.code(call.span).glsl(Glsl::Determinant, &[matrix], scalar)
                    }
                    _ => return self.tree.fail(call.span, Code::BadArgument, "only a square matrix has a determinant"),
                }
            }
            _ => return Ok(None),
        }))
    }

    fn matrix_argument(&mut self, call: &Call, domain: Domain) -> Checked<Value> {
        let [matrix] = self.tree.arguments(call)?;
        if let Shape::Matrix { .. } = self.tree.numeric_argument(call, matrix)?.shape {
            return Ok(self.unify(call, &[matrix], domain, Form::Whole)?[0]);
        }
        let message =
            format!("`{}` takes a matrix, not `{}`", self.tree.text(call.name), self.tree.type_name(matrix.ty));
        self.tree.fail(call.span, Code::BadArgument, message)
    }

    fn product(&mut self, call: &Call) -> Checked<Value> {
        let [left, right] = self.tree.arguments(call)?;
        let (first, second) = (self.tree.numeric_argument(call, left)?, self.tree.numeric_argument(call, right)?);
        if first.shape == Shape::Scalar || second.shape == Shape::Scalar {
            let factors = self.unify(call, &[left, right], Domain::Number, Form::Whole)?;
            return self.tree.binary(BinaryOp::Multiply, factors[0], factors[1], call.span);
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
        let base = Domain::Number.admit(first.base.max(second.base));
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
