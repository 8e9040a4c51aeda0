//! Numbers in types. Equal specialization expressions become one node, so that the types they size are equal too.

use crate::base::HashMap;
use crate::hir::{BinaryOp, Context, ExprId, ExprKind, UnaryOp, VariableId};
use crate::types::{Extent, TypeId};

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

impl Extents {
    /// The extent for a constant expression whose value, before any specialization, is `value`.
    pub fn extent_of(&mut self, cx: &mut Context, expr: ExprId, value: u32) -> Extent {
        if !cx.is_specialized(expr) {
            return Extent::Fixed(value);
        }
        Extent::Specialized { expr: self.canonical(cx, expr), default: value }
    }

    /// The one node that stands, in types, for every specialization expression that is equal to `expr`.
    pub fn canonical(&mut self, cx: &mut Context, expr: ExprId) -> ExprId {
        self.first_equal(cx, expr, COMPARED_DEPTH)
    }

    fn first_equal(&mut self, cx: &mut Context, expr: ExprId, depth: usize) -> ExprId {
        let kind = cx.exprs[expr].kind;
        if let ExprKind::Variable(variable) = kind
            && let Some(&known) = self.derived.get(&variable)
        {
            return known;
        }
        let Some(depth) = depth.checked_sub(1) else { return expr };
        let shape = match kind {
            ExprKind::Constant(_) if let Some(value) = cx.constant_integer(expr) => Shape::Integer(value),
            ExprKind::Variable(variable)
                if is_derived(cx, expr)
                    && let Some(value) = cx.variables[variable].initializer =>
            {
                let first = self.first_equal(cx, value, depth);
                return *self.derived.entry(variable).or_insert(first);
            }
            ExprKind::Variable(variable) => Shape::Variable(variable),
            ExprKind::Unary { op, operand } => Shape::Unary(op, self.first_equal(cx, operand, depth)),
            ExprKind::Binary { op, left, right } => {
                Shape::Binary(op, self.first_equal(cx, left, depth), self.first_equal(cx, right, depth))
            }
            ExprKind::Convert(operand) => Shape::Convert(self.first_equal(cx, operand, depth)),
            ExprKind::Swizzle { base, components } if let &[component] = components.as_slice() => {
                Shape::Component(self.first_equal(cx, base, depth), component)
            }
            ExprKind::Conditional { condition, accept, reject } => {
                Shape::Conditional([condition, accept, reject].map(|operand| self.first_equal(cx, operand, depth)))
            }
            _ => return expr,
        };
        *self.by_shape.entry((shape, cx.ty(expr))).or_insert(expr)
    }
}

/// Whether it is computed from specialization constants, whose defaults need not give a sensible size.
pub fn is_derived(cx: &Context, expr: ExprId) -> bool {
    let has_id = |variable: VariableId| cx.variables[variable].qualifiers.layout().constant_id.is_some();
    cx.is_specialized(expr) && !matches!(cx.exprs[expr].kind, ExprKind::Variable(variable) if has_id(variable))
}
