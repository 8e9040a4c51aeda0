//! `switch` and its labels.

use crate::base::{HashMap, List};
use crate::consts::to_bits;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::expr::{first_default, quoted_type};
use crate::glsl::check::state::flow::Construct;
use crate::glsl::syntax as ast;
use crate::hir::{Context, ExprId, StmtId, StmtKind};
use crate::sema;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// Where each value has its label. `None` is `default`.
type Labels = HashMap<Option<u64>, Span>;

impl Checker<'_> {
    pub(super) fn switch(
        &mut self,
        attributes: List<ast::Attribute>,
        selector: ast::ExprId,
        body: List<ast::StmtId>,
        span: Span,
    ) -> StmtKind {
        self.env.require(span, "`switch`", 130, 300, &[]);
        let control = self.selection_control(attributes);
        let selector = self.expression(selector);
        let scalar = match self.env.cx.type_of(selector) {
            Type::Scalar(scalar) if scalar.is_integer() => scalar,
            _ => {
                let message = format!("`switch` needs an integer, but this is {}", quoted_type(self.env.cx, selector));
                self.env.fault(&[selector], span, Code::TypeMismatch, message);
                Scalar::I32
            }
        };
        self.push_scope();
        self.flow.enter(Construct::Switch);
        let mut body = self.switch_body(body, scalar);
        self.flow.leave(Construct::Switch);
        self.pop_scope();
        close_last_case(self.env, &mut body, span);
        StmtKind::Switch { selector, body, control }
    }

    fn switch_body(&mut self, body: List<ast::StmtId>, scalar: Scalar) -> Vec<StmtId> {
        let (tree, mut labels, mut checked) = (self.tree, Labels::default(), Vec::with_capacity(body.len()));
        for &statement in &tree[body] {
            let ast::Stmt { kind: ast::StmtKind::Case(value), span } = tree[statement] else {
                self.append_statement(statement, &mut checked);
                continue;
            };
            if labels.is_empty() && checked.iter().any(|&earlier| !does_nothing(self.env.cx, earlier)) {
                self.env.error(
                    span,
                    Code::UnreachableStatement,
                    "statements before the first label of a switch never run",
                );
            }
            let value = value.map(|value| self.label_value(value, scalar, span));
            let key = value.and_then(|value| first_default(self.env.cx, value)).map(|value| to_bits(value, scalar));
            if let Some(earlier) = labels.insert(key, span).filter(|_| key.is_some() || value.is_none()) {
                self.env
                    .fault(value.as_slice(), span, Code::DuplicateCase, "the switch already has this label")
                    .label(earlier, "the first one");
            }
            checked.push(self.env.cx.stmt(StmtKind::Case(value), span));
        }
        if labels.is_empty()
            && let Some(&first) = checked.iter().find(|&&statement| !does_nothing(self.env.cx, statement))
        {
            self.env.error(
                self.env.cx.stmts[first].span,
                Code::UnreachableStatement,
                "a switch without labels runs nothing",
            );
        }
        checked
    }

    fn label_value(&mut self, value: ast::ExprId, scalar: Scalar, span: Span) -> ExprId {
        let value = self.constant_expression(value);
        if self.env.cx.constant_integer(value).is_some() {
            let signed = self.env.cx.scalar_of(value).is_some_and(Scalar::is_signed_integer);
            return sema::convert(self.env.cx, value, scalar.to_integer(signed), self.env.cx.exprs[value].span);
        }
        let message = if self.env.cx.is_specialized(value) {
            "a `case` label cannot be a specialization constant"
        } else {
            "a `case` label must be a constant integer"
        };
        self.env.fault(&[value], span, Code::NotConstant, message);
        self.env.cx.error_expr(self.env.cx.ty(value), span)
    }

    pub(super) fn misplaced_label(&mut self, value: Option<ast::ExprId>, span: Span) {
        if let Some(value) = value {
            self.expression(value);
        }
        let message = if self.flow.is_in_switch() {
            "a label must be directly in its switch, not in a nested statement"
        } else {
            "a label must be inside a switch"
        };
        self.env.error(span, Code::MisplacedLabel, message);
    }
}

fn does_nothing(cx: &Context, statement: StmtId) -> bool {
    let StmtKind::Declare(variables) = &cx.stmts[statement].kind else { return false };
    variables.iter().all(|declarator| declarator.value.is_none())
}

/// A last label without a statement is an error in the versions whose specifications say so.
fn close_last_case(env: &mut Env, body: &mut Vec<StmtId>, span: Span) {
    let Some(&last) = body.last().filter(|&&last| matches!(env.cx.stmts[last].kind, StmtKind::Case(_))) else {
        return;
    };
    let (message, label) = ("the last label of this switch has no statement", env.cx.stmts[last].span);
    let diagnostic = match env.version.number {
        310 | 440 | 450 => env.warning(span, Code::EmptyCase, message),
        _ => env.relaxable_error(span, Code::EmptyCase, message),
    };
    diagnostic.label(label, "add `break;` after it");
    body.push(env.cx.stmt(StmtKind::Break, span));
}
