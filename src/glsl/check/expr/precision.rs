//! Precision. An operation has the highest precision of its operands; one whose operands have none takes it
//! from what consumes its result.

use crate::base::Name;
use crate::glsl::check::Checker;
use crate::hir::{Expr, ExprId, ExprKind};
use crate::types::{Precision, Scalar};

impl Checker<'_> {
    /// Gives `precision` to `value` and to what it is computed from, as far as they have none.
    #[inline]
    pub fn propagate_precision(&mut self, value: ExprId, precision: Precision) {
        match self.cx.exprs[value].precision {
            own if own >= precision => {}
            Precision::None => self.fill_precision(value, precision),
            _ => self.store_at_precision(value, precision),
        }
    }

    fn fill_precision(&mut self, value: ExprId, precision: Precision) {
        let (mut next, mut pending) = (Some(value), Vec::new());
        while let Some(id) = next {
            let expr = self.cx.exprs[id];
            if self.lacks_precision(&expr) {
                self.cx.exprs[id].precision = precision;
                self.cx.each_operand(expr.kind, &mut |operand| pending.push(operand));
            }
            next = pending.pop();
        }
    }

    /// A constructor with one argument computes nothing, so it takes the precision of where its value goes.
    pub(super) fn store_at_precision(&mut self, value: ExprId, precision: Precision) {
        let expr = &mut self.cx.exprs[value];
        if matches!(expr.kind, ExprKind::Construct(parts) if parts.len() == 1)
            && expr.precision != Precision::None
            && precision != Precision::None
        {
            expr.precision = precision;
        }
    }

    /// In desktop GLSL for Vulkan, a built-in variable is `highp` without saying so.
    pub(super) fn with_builtin_precision(&mut self, name: Name, value: ExprId) -> ExprId {
        let expr = self.cx.exprs[value];
        if self.is_vulkan()
            && !self.is_es()
            && self.is_builtin_name(name)
            && self.lacks_precision(&expr)
            && self.cx.constant(value).is_none()
        {
            self.cx.exprs[value].precision = Precision::High;
        }
        value
    }

    fn lacks_precision(&self, expr: &Expr) -> bool {
        let scalar = self.cx.types.scalar_of(self.cx.types.innermost(expr.ty));
        expr.precision == Precision::None && matches!(scalar, Some(Scalar::I32 | Scalar::U32 | Scalar::F32))
    }

    /// Passes an operation's precision to its operands.
    pub(super) fn share_precision(&mut self, operation: ExprId) -> ExprId {
        let precision = self.cx.exprs[operation].precision;
        match self.cx.exprs[operation].kind {
            _ if precision == Precision::None => {}
            ExprKind::Binary { op, .. } | ExprKind::Assign { op: Some(op), .. } if op.is_shift() => {}
            ExprKind::Binary { left, right, .. } | ExprKind::Assign { target: left, value: right, .. } => {
                self.propagate_precision(left, precision);
                self.propagate_precision(right, precision);
            }
            kind => {
                let mut operands = super::Arguments::new();
                self.cx.each_operand(kind, |operand| operands.push(operand));
                operands.iter().for_each(|&operand| self.propagate_precision(operand, precision));
            }
        }
        operation
    }
}
