//! Statements.

pub mod attributes;
pub mod minimal;
pub mod switch;

use self::minimal::check_loop_form;
use super::Checker;
use super::env::Env;
use super::expr::assign::check_whole_copy;
use super::expr::conversions::{convert_implicitly, mismatch};
use super::expr::expect_bool;
use super::expr::precision::propagate_precision;
use super::state::flow::Construct;
use super::state::symbols::Symbol;
use crate::base::List;
use crate::diag::Code;
use crate::glsl::check::spelling::type_name;
use crate::glsl::syntax as ast;
use crate::hir::{ExprId, Function, FunctionId, Halt, IfArm, Loop, LoopForm, StmtId, StmtKind};
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::{Type, TypeId};

impl Checker<'_> {
    /// Checks a body in the scope that holds its parameters.
    pub fn function_body(&mut self, function: FunctionId, body: ast::StmtId) -> StmtId {
        self.flow.enter_function(function);
        let has_own_scope = self.env.is_es() && self.env.version.number == 100;
        let is_whole = matches!(self.tree[body].kind, ast::StmtKind::Block { damaged: false, .. });
        let block = if has_own_scope { self.scoped(body) } else { self.unscoped(body) };
        let Function { name, result, span, .. } = self.env.cx.functions[function];
        if is_whole && !self.flow.has_returned() && result != TypeId::VOID && result != TypeId::ERROR {
            let message = format!(
                "`{}` must return `{}`, but has no `return`",
                self.env.text(name),
                type_name(self.env.cx, result)
            );
            self.env.error(span, Code::MissingReturn, message);
        }
        self.flow.leave_function();
        block.unwrap_or_else(|| self.env.cx.stmt(StmtKind::Block(Vec::new()), self.tree[body].span))
    }

    /// `None` for a statement that does nothing.
    fn statement(&mut self, id: ast::StmtId) -> Option<StmtId> {
        let ast::Stmt { kind, span } = self.tree[id];
        let kind = match kind {
            ast::StmtKind::Error | ast::StmtKind::Empty => return None,
            ast::StmtKind::Directive(index) => {
                self.directive(index);
                return None;
            }
            ast::StmtKind::Declaration(declaration) => return self.local_declaration(declaration),
            ast::StmtKind::Block { .. } => return self.scoped(id),
            // A structure's name alone is a declaration of nothing, which the parser cannot tell from an expression.
            ast::StmtKind::Expr(value) if self.is_type_name(value) => return None,
            ast::StmtKind::Expr(value) => StmtKind::Expr(self.expression(value)),
            ast::StmtKind::If { arms, otherwise } => self.branches(arms, otherwise),
            ast::StmtKind::Switch { attributes, selector, body } => self.switch(attributes, selector, body, span),
            ast::StmtKind::Case(value) => {
                self.misplaced_label(value, span);
                return None;
            }
            ast::StmtKind::While { attributes, condition, body } => {
                self.checked_loop(LoopForm::While, attributes, span, &|checker, parts| {
                    parts.condition = Some(checker.loop_condition(condition));
                    parts.body = checker.unscoped(body);
                })
            }
            ast::StmtKind::DoWhile { attributes, body, condition } => {
                self.checked_loop(LoopForm::DoWhile, attributes, span, &|checker, parts| {
                    parts.body = checker.scoped(body);
                    parts.condition = Some(checker.condition(condition));
                })
            }
            ast::StmtKind::For { attributes, init, condition, step, body } => {
                self.checked_loop(LoopForm::For, attributes, span, &|checker, parts| {
                    parts.init = checker.statement(init);
                    parts.condition = condition.map(|condition| checker.loop_condition(condition));
                    parts.step = step.map(|step| checker.expression(step));
                    let counter = checker.counters.enter_counted_loop(checker.env, parts, span);
                    parts.body = checker.unscoped(body);
                    checker.counters.leave_counted_loop(checker.env, counter, parts);
                })
            }
            ast::StmtKind::Break => self.flow.jump(self.env, StmtKind::Break, span),
            ast::StmtKind::Continue => self.flow.jump(self.env, StmtKind::Continue, span),
            ast::StmtKind::Return(value) => StmtKind::Return(self.returned_value(value, span)),
            ast::StmtKind::Discard => halt(self.env, Halt::Discard, span),
            ast::StmtKind::Demote => halt(self.env, Halt::Demote, span),
            ast::StmtKind::TerminateInvocation => halt(self.env, Halt::TerminateInvocation, span),
            ast::StmtKind::TerminateRay => halt(self.env, Halt::TerminateRay, span),
            ast::StmtKind::IgnoreIntersection => halt(self.env, Halt::IgnoreIntersection, span),
        };
        Some(self.env.cx.stmt(kind, span))
    }

    fn is_type_name(&self, value: ast::ExprId) -> bool {
        matches!(self.tree[value].kind, ast::ExprKind::Name(name) if matches!(self.symbols.get(name), Some(Symbol::Type(_))))
    }

    fn scoped(&mut self, id: ast::StmtId) -> Option<StmtId> {
        self.push_scope();
        let checked = self.unscoped(id);
        self.pop_scope();
        checked
    }

    /// A statement whose braces, if it has any, open no scope.
    fn unscoped(&mut self, id: ast::StmtId) -> Option<StmtId> {
        let ast::Stmt { kind: ast::StmtKind::Block { body, .. }, span } = self.tree[id] else {
            return self.statement(id);
        };
        let (tree, mut checked) = (self.tree, Vec::with_capacity(body.len()));
        for &statement in &tree[body] {
            self.append_statement(statement, &mut checked);
        }
        Some(self.env.cx.stmt(StmtKind::Block(checked), span))
    }

    /// A first statement that does nothing leaves an empty `Declare`, since the tree text shows that it was there.
    pub fn append_statement(&mut self, id: ast::StmtId, list: &mut Vec<StmtId>) {
        let ast::Stmt { kind, span } = self.tree[id];
        match self.statement(id) {
            Some(checked) => list.push(checked),
            None if matches!(kind, ast::StmtKind::Directive(_)) => {}
            None if list.last().is_none_or(|&last| matches!(self.env.cx.stmts[last].kind, StmtKind::Case(_))) => {
                list.push(self.env.cx.stmt(StmtKind::Declare(Default::default()), span));
            }
            None => {}
        }
    }

    fn branches(&mut self, arms: List<ast::IfArm>, otherwise: Option<ast::StmtId>) -> StmtKind {
        let tree = self.tree;
        let mut entered = false;
        let arm = |arm: &ast::IfArm| {
            let control = self.selection_control(arm.attributes);
            let condition = self.condition(arm.condition);
            // Only the first condition is always evaluated.
            if !std::mem::replace(&mut entered, true) {
                self.flow.enter(Construct::Branch);
            }
            IfArm { condition, body: self.scoped(arm.body), control, span: arm.span }
        };
        let arms = tree[arms].iter().map(arm).collect();
        let otherwise = otherwise.and_then(|otherwise| self.scoped(otherwise));
        if entered {
            self.flow.leave(Construct::Branch);
        }
        StmtKind::If { arms, otherwise }
    }

    /// `fill` checks the loop's parts, in the loop's scope.
    fn checked_loop(
        &mut self,
        form: LoopForm,
        attributes: List<ast::Attribute>,
        span: Span,
        fill: &dyn Fn(&mut Self, &mut Loop),
    ) -> StmtKind {
        check_loop_form(self.env, form, span);
        let (control, control_parameters) = self.loop_control(attributes);
        let mut parts = Loop { form, init: None, condition: None, step: None, body: None, control, control_parameters };
        self.push_scope();
        self.flow.enter(Construct::Loop);
        fill(self, &mut parts);
        self.flow.leave(Construct::Loop);
        self.pop_scope();
        StmtKind::Loop(Box::new(parts))
    }

    fn loop_condition(&mut self, condition: ast::Condition) -> ExprId {
        match condition {
            ast::Condition::Expr(test) => self.condition(test),
            ast::Condition::Declaration(declaration) => {
                let test = self.condition_declaration(declaration);
                expect_bool(self.env, test, self.env.cx.exprs[test].span);
                test
            }
        }
    }

    fn returned_value(&mut self, value: Option<ast::ExprId>, span: Span) -> Option<ExprId> {
        let value = value.map(|value| self.expression(value));
        self.flow.note_return();
        let function = &self.env.cx.functions[self.flow.function()?];
        let (name, result, precision) = (function.name, function.result, function.result_precision);
        let Some(value) = value else {
            if result != TypeId::VOID && result != TypeId::ERROR {
                let message = format!("`{}` must return `{}`", self.env.text(name), type_name(self.env.cx, result));
                self.env.error(span, Code::MissingReturn, message);
            }
            return None;
        };
        if result == TypeId::VOID {
            let message = format!("`{}` is `void`, so it cannot return a value", self.env.text(name));
            self.env.error(span, Code::TypeMismatch, message);
            return None;
        }
        if matches!(self.env.cx.types[self.env.cx.types.innermost(result)], Type::Image(_) | Type::Sampler { .. })
            && (self.env.is_spirv() || !self.env.has(Extension::GL_ARB_bindless_texture))
        {
            self.env
                .error(
                    span,
                    Code::MisplacedType,
                    format!("a function cannot return `{}`", type_name(self.env.cx, result)),
                )
                .help("return an index into an array of them");
        }
        check_whole_copy(self.env, result, "returning a structure or an array", span);
        let converted = convert_implicitly(self.env, value, result).unwrap_or_else(|| {
            mismatch(self.env, value, result, span, "the returned value");
            value
        });
        propagate_precision(self.env.cx, converted, precision);
        Some(converted)
    }
}

fn halt(env: &mut Env, halt: Halt, span: Span) -> StmtKind {
    let (keyword, stage) = match halt {
        Halt::Discard => ("`discard`", Stage::Fragment),
        Halt::Demote => ("`demote`", Stage::Fragment),
        Halt::TerminateInvocation => ("`terminateInvocation`", Stage::Fragment),
        Halt::TerminateRay => ("`terminateRayEXT`", Stage::AnyHit),
        Halt::IgnoreIntersection => ("`ignoreIntersectionEXT`", Stage::AnyHit),
    };
    env.require_stage(span, keyword, &[stage]);
    if halt == Halt::Demote {
        env.require_extension(span, keyword, &[Extension::GL_EXT_demote_to_helper_invocation]);
    }
    StmtKind::Halt(halt)
}
