//! Statements.

mod attributes;
mod minimal;
mod switch;

use super::{Checker, Symbol};
use crate::base::{HashMap, HashSet, List, Name};
use crate::diag::Code;
use crate::glsl::syntax as ast;
use crate::hir::{ExprId, Function, FunctionId, Halt, IfArm, Loop, LoopForm, StmtId, StmtKind, VariableId};
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::layout::Layouts;
use crate::types::{StructId, Type, TypeId};

/// What checking statements and expressions keeps between them.
#[derive(Default, Debug)]
pub struct BodyState {
    pub function: Option<FunctionId>,
    /// The branches, loops and switches around the current statement.
    pub nesting: u32,
    /// Whether the function has had a `return`.
    pub returned: bool,
    /// The expressions around the current one.
    pub depth: usize,
    /// Whether the current expression is the size of an array.
    pub sizing: bool,
    /// `#pragma promote_uint32_indices`: SPIR-V reads an index as signed, so a `uint` is widened first.
    pub widens_indices: bool,
    loops: u32,
    switches: u32,
    /// Variables that stand in for undeclared names.
    pub undeclared: HashSet<VariableId>,
    pub member_indices: HashMap<StructId, HashMap<Name, u32>>,
    /// The built-in functions that calls with these argument types have matched exactly.
    pub exact_builtins: HashMap<(Name, super::expr::ArgumentTypes), std::rc::Rc<crate::builtins::Overload>>,
    pub layouts: Layouts,
    /// The counters of the loops around the current statement, where ESSL 1.00's limits apply.
    counters: Vec<VariableId>,
}

impl Checker<'_> {
    /// Checks a body in the scope that holds its parameters.
    pub fn function_body(&mut self, function: FunctionId, body: ast::StmtId) -> StmtId {
        (self.body.function, self.body.returned) = (Some(function), false);
        let has_own_scope = self.is_es() && self.version.number == 100;
        let is_whole = matches!(self.tree[body].kind, ast::StmtKind::Block { damaged: false, .. });
        let block = if has_own_scope { self.scoped(body) } else { self.unscoped(body) };
        let Function { name, result, span, .. } = self.cx.functions[function];
        if is_whole && !self.body.returned && result != TypeId::VOID && result != TypeId::ERROR {
            let message =
                format!("`{}` must return `{}`, but has no `return`", self.text(name), self.type_name(result));
            self.error(span, Code::MissingReturn, message);
        }
        self.body.function = None;
        block.unwrap_or_else(|| self.cx.stmt(StmtKind::Block(Vec::new()), self.tree[body].span))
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
                    let counter = checker.enter_counted_loop(parts, span);
                    parts.body = checker.unscoped(body);
                    checker.leave_counted_loop(counter, parts);
                })
            }
            ast::StmtKind::Break => self.jump(StmtKind::Break, span),
            ast::StmtKind::Continue => self.jump(StmtKind::Continue, span),
            ast::StmtKind::Return(value) => StmtKind::Return(self.returned_value(value, span)),
            ast::StmtKind::Discard => self.halt(Halt::Discard, span),
            ast::StmtKind::Demote => self.halt(Halt::Demote, span),
            ast::StmtKind::TerminateInvocation => self.halt(Halt::TerminateInvocation, span),
            ast::StmtKind::TerminateRay => self.halt(Halt::TerminateRay, span),
            ast::StmtKind::IgnoreIntersection => self.halt(Halt::IgnoreIntersection, span),
        };
        Some(self.cx.stmt(kind, span))
    }

    fn is_type_name(&self, value: ast::ExprId) -> bool {
        matches!(self.tree[value].kind, ast::ExprKind::Name(name) if matches!(self.scopes.get(name), Some(Symbol::Type(_))))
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
        Some(self.cx.stmt(StmtKind::Block(checked), span))
    }

    /// A first statement that does nothing leaves an empty `Declare`, since the tree text shows that it was there.
    fn append_statement(&mut self, id: ast::StmtId, list: &mut Vec<StmtId>) {
        let ast::Stmt { kind, span } = self.tree[id];
        match self.statement(id) {
            Some(checked) => list.push(checked),
            None if matches!(kind, ast::StmtKind::Directive(_)) => {}
            None if list.last().is_none_or(|&last| matches!(self.cx.stmts[last].kind, StmtKind::Case(_))) => {
                list.push(self.cx.stmt(StmtKind::Declare(Default::default()), span));
            }
            None => {}
        }
    }

    fn branches(&mut self, arms: List<ast::IfArm>, otherwise: Option<ast::StmtId>) -> StmtKind {
        let (tree, outer) = (self.tree, self.body.nesting);
        let arm = |arm: &ast::IfArm| {
            let control = self.selection_control(arm.attributes);
            let condition = self.condition(arm.condition);
            self.body.nesting = outer + 1;
            IfArm { condition, body: self.scoped(arm.body), control, span: arm.span }
        };
        let arms = tree[arms].iter().map(arm).collect();
        let otherwise = otherwise.and_then(|otherwise| self.scoped(otherwise));
        self.body.nesting = outer;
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
        self.check_loop_form(form, span);
        let (control, control_parameters) = self.loop_control(attributes);
        let mut parts = Loop { form, init: None, condition: None, step: None, body: None, control, control_parameters };
        self.push_scope();
        self.body.nesting += 1;
        self.body.loops += 1;
        fill(self, &mut parts);
        self.body.loops -= 1;
        self.body.nesting -= 1;
        self.pop_scope();
        StmtKind::Loop(Box::new(parts))
    }

    fn loop_condition(&mut self, condition: ast::Condition) -> ExprId {
        match condition {
            ast::Condition::Expr(test) => self.condition(test),
            ast::Condition::Declaration(declaration) => {
                let test = self.condition_declaration(declaration);
                self.expect_bool(test, self.cx.exprs[test].span);
                test
            }
        }
    }

    fn jump(&mut self, kind: StmtKind, span: Span) -> StmtKind {
        let (targets, message) = match kind {
            StmtKind::Break => (self.body.loops + self.body.switches, "`break` must be inside a loop or a switch"),
            _ => (self.body.loops, "`continue` must be inside a loop"),
        };
        if targets == 0 {
            self.error(span, Code::MisplacedJump, message);
        }
        kind
    }

    fn returned_value(&mut self, value: Option<ast::ExprId>, span: Span) -> Option<ExprId> {
        let value = value.map(|value| self.expression(value));
        self.body.returned = true;
        let function = &self.cx.functions[self.body.function?];
        let (name, result, precision) = (function.name, function.result, function.result_precision);
        let Some(value) = value else {
            if result != TypeId::VOID && result != TypeId::ERROR {
                let message = format!("`{}` must return `{}`", self.text(name), self.type_name(result));
                self.error(span, Code::MissingReturn, message);
            }
            return None;
        };
        if result == TypeId::VOID {
            let message = format!("`{}` is `void`, so it cannot return a value", self.text(name));
            self.error(span, Code::TypeMismatch, message);
            return None;
        }
        if matches!(self.cx.types[self.cx.types.innermost(result)], Type::Image(_) | Type::Sampler { .. })
            && (self.is_spirv() || !self.has(Extension::GL_ARB_bindless_texture))
        {
            self.error(span, Code::MisplacedType, format!("a function cannot return `{}`", self.type_name(result)))
                .help("return an index into an array of them");
        }
        self.check_whole_copy(result, "returning a structure or an array", span);
        let converted = self.convert_implicitly(value, result).unwrap_or_else(|| {
            self.mismatch(value, result, span, "the returned value");
            value
        });
        self.propagate_precision(converted, precision);
        Some(converted)
    }

    fn halt(&mut self, halt: Halt, span: Span) -> StmtKind {
        let (keyword, stage) = match halt {
            Halt::Discard => ("`discard`", Stage::Fragment),
            Halt::Demote => ("`demote`", Stage::Fragment),
            Halt::TerminateInvocation => ("`terminateInvocation`", Stage::Fragment),
            Halt::TerminateRay => ("`terminateRayEXT`", Stage::AnyHit),
            Halt::IgnoreIntersection => ("`ignoreIntersectionEXT`", Stage::AnyHit),
        };
        self.require_stage(span, keyword, &[stage]);
        if halt == Halt::Demote {
            self.require_extension(span, keyword, &[Extension::GL_EXT_demote_to_helper_invocation]);
        }
        StmtKind::Halt(halt)
    }
}
