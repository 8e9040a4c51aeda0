//! A terse way to write formulas into the typed tree.

use std::cell::{RefCell, RefMut};
use std::ops::Range;

use smallvec::SmallVec;
use spirv::{GlslStd450Op as Glsl, Op};

use crate::hir::{BinaryOp, ExprKind, Opcode, Operand, Operation, UnaryOp};
use crate::hlsl::check::{Tree, Ty, Value};
use crate::hlsl::numeric::{Base, Numeric, Shape};
use crate::source::Span;

pub type Values = SmallVec<[Value; 4]>;

/// Builds nodes at one span, from numeric operands whose types are known to fit. Constants are folded.
///
/// Its methods take `&self` so that calls nest as the formula does.
pub struct Builder<'c, 'a> {
    tree: RefCell<&'c mut Tree<'a>>,
    pub span: Span,
}

impl<'c, 'a> Builder<'c, 'a> {
    pub fn tree(&self) -> RefMut<'_, &'c mut Tree<'a>> {
        self.tree.borrow_mut()
    }

    pub fn numeric(&self, value: Value) -> Numeric {
        self.tree().numeric(value.ty).unwrap_or(Numeric { base: Base::U32, shape: Shape::Scalar })
    }

    pub fn base(&self, value: Value) -> Base {
        self.numeric(value).base
    }

    pub fn count(&self, value: Value) -> u8 {
        self.numeric(value).shape.count()
    }

    /// A vector, or for one component the scalar.
    pub fn vector_type(&self, base: Base, size: u8) -> Ty {
        self.tree().vector(base, size)
    }

    /// The type of `value` with another base.
    pub fn rebased(&self, value: Value, base: Base) -> Ty {
        let shape = self.numeric(value).shape;
        self.tree().numeric_type(base, shape)
    }

    pub fn uint(&self, value: u32) -> Value {
        self.tree().uint(value, self.span)
    }

    pub fn number(&self, ty: Ty, value: f64) -> Value {
        self.tree().number(ty, value, self.span)
    }

    /// A constant with the type of `model`.
    pub fn like(&self, model: Value, value: f64) -> Value {
        self.number(model.ty, value)
    }

    pub fn once(&self, value: Value) -> Value {
        self.tree().once(value)
    }

    pub fn sequence(&self, steps: &[Value]) -> Value {
        self.tree().sequence(steps, self.span)
    }

    /// Converts as a cast does. A failure is reported.
    pub fn cast(&self, value: Value, ty: Ty) -> Value {
        self.tree().cast(value, ty, self.span).unwrap_or(Value { ty, ..value })
    }

    /// The same shape with another base.
    pub fn to(&self, value: Value, base: Base) -> Value {
        self.tree().with_base(value, base)
    }

    /// Converts and stores. A target that cannot be written is reported.
    pub fn assign(&self, target: Value, value: Value) -> Value {
        let value = self.cast(value, target.ty);
        self.tree().assign(target, value, self.span).unwrap_or(value)
    }

    pub fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Value {
        match op {
            // HLSL's own `&` and `|` would make integers of them.
            BinaryOp::BitAnd if self.base(left) == Base::Bool => self.core(Op::LogicalAnd, &[left, right], left.ty),
            BinaryOp::BitOr if self.base(left) == Base::Bool => self.core(Op::LogicalOr, &[left, right], left.ty),
            _ => self.tree().binary(op, left, right, self.span).unwrap_or(left),
        }
    }

    /// `left op right`, where `right` becomes a constant of `left`'s type.
    pub fn with(&self, op: BinaryOp, left: Value, right: f64) -> Value {
        self.binary(op, left, self.like(left, right))
    }

    pub fn unary(&self, op: UnaryOp, operand: Value) -> Value {
        self.tree().unary(op, operand, self.span).unwrap_or(operand)
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Add, left, right)
    }

    pub fn subtract(&self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Subtract, left, right)
    }

    pub fn multiply(&self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::Multiply, left, right)
    }

    pub fn or(&self, left: Value, right: Value) -> Value {
        self.binary(BinaryOp::BitOr, left, right)
    }

    /// Combines `terms`, of which there is at least one, from the left.
    pub fn reduce(&self, op: BinaryOp, terms: &[Value]) -> Value {
        terms[1..].iter().fold(terms[0], |sum, &term| self.binary(op, sum, term))
    }

    /// Evaluates both sides.
    pub fn select(&self, condition: Value, accept: Value, reject: Value) -> Value {
        self.tree().select(condition, accept, reject, self.span).unwrap_or(accept)
    }

    /// Evaluates `action` only if `condition` holds, and gives nothing.
    pub fn when(&self, condition: Value, action: Value) -> Value {
        let (done, skipped) = (self.sequence(&[action, self.uint(0)]), self.uint(0));
        let choice = self.tree().conditional(condition, done, skipped, self.span).unwrap_or(action);
        self.sequence(&[choice, self.sequence(&[])])
    }

    /// An element of an array, a row of a matrix or a component of a vector. A scalar is its own.
    pub fn element(&self, value: Value, index: u8) -> Value {
        if self.tree().numeric(value.ty).is_some_and(|numeric| numeric.shape == Shape::Scalar) {
            return value;
        }
        self.tree().element(value, index.into(), self.span)
    }

    pub fn index(&self, base: Value, index: Value) -> Value {
        self.tree().index(base, index, self.span).unwrap_or(base)
    }

    /// A run of a vector's components.
    pub fn slice(&self, vector: Value, range: Range<u8>) -> Value {
        if range == (0..self.count(vector)) {
            return vector;
        }
        self.tree().swizzle(vector, &range.collect::<SmallVec<[u8; 4]>>(), self.span)
    }

    /// The scalars of a value, row by row.
    pub fn components(&self, value: Value) -> Vec<Value> {
        self.tree().components(value)
    }

    pub fn construct(&self, ty: Ty, parts: &[Value]) -> Value {
        match *parts {
            [only] if self.tree().numeric(ty).is_some() => self.cast(only, ty),
            _ => self.tree().construct(ty, parts, self.span),
        }
    }

    /// The scalars and vectors in `parts`, which share a base, as one vector.
    pub fn join(&self, parts: &[Value]) -> Value {
        let size = parts.iter().map(|&part| self.count(part)).sum();
        self.construct(self.vector_type(self.base(parts[0]), size), parts)
    }

    pub fn core(&self, op: Op, arguments: &[Value], ty: Ty) -> Value {
        self.tree().core(op, arguments, ty, self.span)
    }

    pub fn glsl(&self, op: Glsl, arguments: &[Value], ty: Ty) -> Value {
        self.tree().glsl(op, arguments, ty, self.span)
    }

    pub fn instruction(&self, op: Op, operands: Vec<Operand>, ty: Ty) -> Value {
        self.tree().instruction(Opcode::Core(op as u32), operands, ty, self.span)
    }

    pub fn operation(&self, operation: Operation, ty: Ty) -> Value {
        let mut tree = self.tree();
        let id = tree.cx.operations.push(operation);
        tree.node(ExprKind::Operation(id), ty, self.span)
    }

    /// The same bits as another type of the same size.
    pub fn bitcast_to(&self, value: Value, ty: Ty) -> Value {
        let unchanged = {
            let tree = self.tree();
            tree.shared(ty) == tree.shared(value.ty)
        };
        if unchanged { Value::computed(value.expr, ty) } else { self.core(Op::Bitcast, &[value], ty) }
    }

    pub fn bitcast(&self, value: Value, base: Base) -> Value {
        self.bitcast_to(value, self.rebased(value, base))
    }

    /// Applies `formula`, which takes scalars and vectors, to arguments of one shape. A matrix goes row by row.
    pub fn by_rows(&self, arguments: &[Value], formula: &dyn Fn(&[Value]) -> Value) -> Value {
        let shape = self.numeric(arguments[0]).shape;
        let result = match shape {
            Shape::Matrix { rows, .. } if shape.is_true_matrix() => {
                let matrices: Values = arguments.iter().map(|&matrix| self.once(matrix)).collect();
                let row = |row| formula(&matrices.iter().map(|&matrix| self.element(matrix, row)).collect::<Values>());
                (0..rows).map(row).collect::<Values>()
            }
            _ => {
                smallvec::smallvec![formula(&arguments.iter().map(|&value| self.as_vector(value)).collect::<Values>())]
            }
        };
        self.shaped(shape, &result)
    }

    /// Applies `formula`, which takes scalars, to each component of arguments of one shape.
    pub fn by_components(&self, arguments: &[Value], formula: &dyn Fn(&[Value]) -> Value) -> Value {
        let columns: SmallVec<[_; 4]> = arguments.iter().map(|&value| self.components(value)).collect();
        let apply = |at| formula(&columns.iter().map(|column| column[at]).collect::<Values>());
        self.shaped(self.numeric(arguments[0]).shape, &(0..columns[0].len()).map(apply).collect::<Values>())
    }

    /// A value of this shape, from its rows or components.
    pub fn shaped(&self, shape: Shape, parts: &[Value]) -> Value {
        let base = self.base(parts[0]);
        let ty = self.tree().numeric_type(base, shape);
        if let [whole] = *parts { self.bitcast_to(whole, ty) } else { self.construct(ty, parts) }
    }

    /// A matrix of one row or column as a vector, and one component as a scalar.
    pub fn as_vector(&self, value: Value) -> Value {
        Value { ty: self.vector_type(self.base(value), self.count(value)), ..value }
    }
}
impl<'a> Tree<'a> {
    pub fn code(&mut self, span: Span) -> Builder<'_, 'a> {
        Builder { tree: RefCell::new(self), span }
    }
}
