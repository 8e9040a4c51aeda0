//! Expressions.

use super::intrinsics::Values;
use super::{Access, Base, Checked, Checker, Ident, Reported, Ty, Value, ast};
use crate::consts::{BinaryOp, UnaryOp};
use crate::diag::Code;
use crate::hir::ExprKind;
use crate::hlsl::syntax::spelling;
use crate::source::Span;
use crate::types::layout::{Layouts, Rules};
use crate::types::{MatrixOrder, Packing};

impl<'a> Checker<'a> {
    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Checked<Value> {
        self.nested(expr.span, |checker| checker.expr_node(expr))
    }

    fn expr_node(&mut self, expr: &'a ast::Expr) -> Checked<Value> {
        let (syntax, span) = (self.syntax, expr.span);
        match expr.kind {
            ast::ExprKind::Number(text) => self.number_literal(text, span),
            ast::ExprKind::Bool(value) => Ok(self.tree.boolean(value, span)),
            ast::ExprKind::Character(code) => Ok(self.tree.uint(code, span)),
            ast::ExprKind::String(text) => Ok(self.tree.node(ExprKind::String(text), Ty::STRING, span)),
            ast::ExprKind::Name(name) => self.name_value(Ident { name, span }),
            ast::ExprKind::Path(path) => self.path_value(&syntax[path]),
            ast::ExprKind::Unary(op, operand) => self.unary_expr(op, &syntax[operand], span),
            ast::ExprKind::Chain(first, operations) => self.chain(&syntax[first], &syntax[operations]),
            ast::ExprKind::Assign { op, target, value } => self.assignment(op, &syntax[target], &syntax[value], span),
            ast::ExprKind::Conditional(parts) => {
                let [condition, accept, reject] = parts.map(|part| self.expr(&syntax[part]));
                self.tree.ternary(condition?, accept?, reject?, span)
            }
            ast::ExprKind::Comma(parts) => self.comma_expr(&syntax[parts], span),
            ast::ExprKind::Cast(name, operand) => self.cast_expr(&syntax[name], &syntax[operand], span),
            ast::ExprKind::Construct(specifier, arguments) => {
                let ty = self.specified_type(&syntax[specifier])?;
                Ok(Value { access: Access::Computed, ..self.constructor(ty, &syntax[arguments], span)? })
            }
            ast::ExprKind::Call(callee, arguments) => self.call(&syntax[callee], &syntax[arguments]),
            ast::ExprKind::Index(base, index) => {
                let (base, index) = (self.expr(&syntax[base]), self.expr(&syntax[index]));
                self.index_expr(base?, index?, span)
            }
            ast::ExprKind::Member(base, member) => {
                let base = self.expr(&syntax[base])?;
                self.member_access(base, &syntax.path(member, span))
            }
            ast::ExprKind::SizeOf(operand) => self.size_of(&syntax[operand], span),
            ast::ExprKind::List(_) => {
                self.tree.fail(span, Code::MisplacedList, "a list in braces can only initialize something")
            }
        }
    }

    fn comma_expr(&mut self, parts: &'a [ast::Expr], span: Span) -> Checked<Value> {
        let steps: Values = self.exprs(parts)?.into_iter().map(|step| self.tree.concrete(step)).collect();
        Ok(Value { access: steps[steps.len() - 1].access, ..self.tree.sequence(&steps, span) })
    }

    fn index_expr(&mut self, base: Value, index: Value, span: Span) -> Checked<Value> {
        self.overloaded_operator("[]", base, &[index], span).unwrap_or_else(|| match self.tree.object(base.ty) {
            Some(_) => self.intrinsics().index_object(base, index, span),
            None => self.tree.index(base, index, span),
        })
    }

    /// Checks every one, even after one has failed.
    pub(super) fn exprs(&mut self, exprs: &'a [ast::Expr]) -> Checked<Values> {
        let mut values = Values::new();
        for expr in exprs {
            if let Ok(value) = self.expr(expr) {
                values.push(value);
            }
        }
        if values.len() == exprs.len() { Ok(values) } else { Err(Reported) }
    }

    pub(super) fn this(&mut self, span: Span) -> Checked<Value> {
        match self.tree.frame.this {
            Some((variable, ty)) => Ok(self.tree.variable(variable, ty, Access::Writable, span)),
            None => self.tree.fail(
                span,
                Code::NoObject,
                "this needs an object, so it must be in a method that is not static",
            ),
        }
    }

    fn unary_expr(&mut self, op: Option<UnaryOp>, operand: &'a ast::Expr, span: Span) -> Checked<Value> {
        let operand = self.expr(operand)?;
        let symbol = match op {
            None => "+",
            Some(UnaryOp::Negate) => "-",
            Some(UnaryOp::Not) => "!",
            Some(UnaryOp::BitNot) => "~",
            Some(op) => return self.tree.increment(op, operand, span),
        };
        self.overloaded_operator(symbol, operand, &[], span).unwrap_or_else(|| match op {
            Some(op) => self.tree.unary(op, operand, span),
            None if self.tree.long_vector(operand.ty).is_some() => Ok(Value { access: Access::Computed, ..operand }),
            None => {
                let base = self.tree.common_type(&[operand], span)?.base;
                let promoted = self.tree.with_base(operand, if base == Base::Bool { Base::I32 } else { base });
                Ok(Value { access: Access::Computed, ..promoted })
            }
        })
    }

    fn chain(&mut self, first: &'a ast::Expr, operations: &'a [ast::Operation]) -> Checked<Value> {
        let mut left = self.expr(first);
        for ast::Operation { op, span, right } in operations {
            let right = self.expr(right);
            left = left.and_then(|left| self.binary_expr(*op, left, right?, *span));
        }
        left
    }

    fn binary_expr(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Checked<Value> {
        self.overloaded_operator(spelling(op), left, &[right], span)
            .unwrap_or_else(|| self.tree.binary(op, left, right, span))
    }

    fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        let target = self.expr(target);
        let value = match value.kind {
            ast::ExprKind::List(_) if !self.tree.is_dxc() => self.initializer(target?.ty, value)?,
            _ => self.expr(value)?,
        };
        match op {
            None => self.tree.assign(target?, value, span),
            Some(op) => self.tree.compound_assign(op, target?, value, span),
        }
    }

    fn cast_expr(&mut self, name: &'a ast::TypeName, operand: &'a ast::Expr, span: Span) -> Checked<Value> {
        let ty = self.named_type(name)?;
        if matches!(operand.kind, ast::ExprKind::List(_)) && !self.tree.is_dxc() {
            return self.initializer(ty, operand);
        }
        let operand = self.expr(operand)?;
        self.tree.cast(operand, ty, span)
    }

    fn size_of(&mut self, operand: &'a ast::TemplateArgument, span: Span) -> Checked<Value> {
        let ty = match operand {
            ast::TemplateArgument::Type(name) => self.named_type(name)?,
            ast::TemplateArgument::Value(expr) => self.unevaluated_type(expr)?,
        };
        self.require_complete(ty, span)?;
        let rules = Rules { packing: Packing::DirectXStructured, order: MatrixOrder::default() };
        let size = Layouts::default().of_type(&self.tree.cx.types, self.tree.shared(ty), rules).size;
        match u32::try_from(size) {
            Ok(size) if !self.tree.holds_opaque(ty) => Ok(self.tree.uint(size, span)),
            _ => self.tree.fail(
                span,
                Code::NoSize,
                format!("`{}` has no size that `sizeof` can give", self.tree.type_name(ty)),
            ),
        }
    }
}
