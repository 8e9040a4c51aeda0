//! Numbers in types. Equal specialization expressions become one node, so that the types they size are equal too.

use super::super::{Checker, ast};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprId, ExprKind, UnaryOp, VariableId};
use crate::types::{Extent, Type, TypeId};

/// Deeper parts of an expression are compared by identity.
const COMPARED_DEPTH: usize = 32;

/// An expression, with each operand replaced by the first node that was equal to it.
#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Integer(i64),
    Variable(VariableId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Convert(ExprId),
    Component(ExprId, u8),
    Conditional([ExprId; 3]),
}

#[derive(Default)]
pub struct Extents {
    by_shape: HashMap<(Shape, TypeId), ExprId>,
    /// What each constant that is computed from others stands for.
    derived: HashMap<VariableId, ExprId>,
}

impl Checker<'_> {
    /// A number in a type: a constant integer, or one that depends on specialization constants.
    pub(super) fn extent(&mut self, syntax: ast::ExprId) -> Option<Extent> {
        let (expr, span) = (self.size_expression(syntax), self.tree[syntax].span);
        let is_integer = matches!(self.cx.type_of(expr), Type::Scalar(scalar) if scalar.is_integer());
        if !is_integer || !self.cx.is_constant_expression(expr) {
            self.fault(&[expr], span, Code::NotConstant, "a size must be a constant integer");
            return None;
        }
        let mut number = self.first_default(expr).map_or(1, |value| value.as_i64());
        if number < 0 && self.is_derived(expr) {
            number = 1;
        }
        let Some(value) = i32::try_from(number).ok().and_then(|value| u32::try_from(value).ok()) else {
            self.fault(&[expr], span, Code::BadArraySize, format!("a size cannot be {number}"));
            return None;
        };
        Some(self.extent_of(expr, value))
    }

    /// Whether it is computed from specialization constants, whose defaults need not give a sensible size.
    pub fn is_derived(&self, expr: ExprId) -> bool {
        let has_id = |variable: VariableId| self.cx.variables[variable].qualifiers.layout().constant_id.is_some();
        self.cx.is_specialized(expr)
            && !matches!(self.cx.exprs[expr].kind, ExprKind::Variable(variable) if has_id(variable))
    }

    /// The extent for a constant expression whose value, before any specialization, is `value`.
    pub fn extent_of(&mut self, expr: ExprId, value: u32) -> Extent {
        if !self.cx.is_specialized(expr) {
            return Extent::Fixed(value);
        }
        Extent::Specialized { expr: self.canonical(expr), default: value }
    }

    /// The one node that stands, in types, for every specialization expression that is equal to `expr`.
    pub fn canonical(&mut self, expr: ExprId) -> ExprId {
        self.first_equal(expr, COMPARED_DEPTH)
    }

    fn first_equal(&mut self, expr: ExprId, depth: usize) -> ExprId {
        let kind = self.cx.exprs[expr].kind;
        if let ExprKind::Variable(variable) = kind
            && let Some(&known) = self.declarations.extents.derived.get(&variable)
        {
            return known;
        }
        let Some(depth) = depth.checked_sub(1) else { return expr };
        let shape = match kind {
            ExprKind::Constant(_) if let Some(value) = self.cx.constant_integer(expr) => Shape::Integer(value),
            ExprKind::Variable(variable)
                if self.is_derived(expr)
                    && let Some(value) = self.cx.variables[variable].initializer =>
            {
                let first = self.first_equal(value, depth);
                return *self.declarations.extents.derived.entry(variable).or_insert(first);
            }
            ExprKind::Variable(variable) => Shape::Variable(variable),
            ExprKind::Unary { op, operand } => Shape::Unary(op, self.first_equal(operand, depth)),
            ExprKind::Binary { op, left, right } => {
                Shape::Binary(op, self.first_equal(left, depth), self.first_equal(right, depth))
            }
            ExprKind::Convert(operand) => Shape::Convert(self.first_equal(operand, depth)),
            ExprKind::Swizzle { base, components } if let &[component] = components.as_slice() => {
                Shape::Component(self.first_equal(base, depth), component)
            }
            ExprKind::Conditional { condition, accept, reject } => {
                Shape::Conditional([condition, accept, reject].map(|operand| self.first_equal(operand, depth)))
            }
            _ => return expr,
        };
        *self.declarations.extents.by_shape.entry((shape, self.cx.ty(expr))).or_insert(expr)
    }
}
