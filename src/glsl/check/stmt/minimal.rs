//! The loops and indices that a minimal ESSL 1.00 device supports (the specification's Appendix A).
//!
//! Each rule applies only when the resource limits switch the general form off.

use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::hir::{BinaryOp, Expr, ExprId, ExprKind, Loop, LoopForm, Node, StmtKind, VariableId};
use crate::source::Span;
use crate::target::{Resource, Stage};
use crate::types::{Storage, Type, TypeId};

impl Checker<'_> {
    fn lacks(&self, feature: Resource) -> bool {
        self.settings.limits.get(feature) == 0
    }

    fn unsupported(&mut self, span: Span, what: &str) {
        self.error(span, Code::ResourceLimit, format!("the resource limits do not allow {what}"));
    }

    pub(super) fn check_loop_form(&mut self, form: LoopForm, span: Span) {
        match form {
            LoopForm::While if self.lacks(Resource::whileLoops) => self.unsupported(span, "`while` loops"),
            LoopForm::DoWhile if self.lacks(Resource::doWhileLoops) => self.unsupported(span, "`do` loops"),
            _ => {}
        }
    }

    /// Checks that a `for` loop counts from a constant to a constant in constant steps, and gives its counter.
    pub(super) fn enter_counted_loop(&mut self, parts: &Loop, span: Span) -> Option<VariableId> {
        let counter = self.loop_counter(parts);
        self.body.counters.extend(counter);
        if !self.lacks(Resource::nonInductiveForLoops) {
            return counter;
        }
        let kind = |part: Option<ExprId>| part.map(|part| self.cx.exprs[part].kind);
        let fits = |variable, other| self.variable_of(variable) == counter && self.cx.constant(other).is_some();
        let tests = matches!(kind(parts.condition), Some(ExprKind::Binary { op, left, right })
            if (op.compares_components() || op.compares_whole_values()) && fits(left, right));
        let steps = match kind(parts.step) {
            Some(ExprKind::Unary { op, operand }) => op.writes() && self.variable_of(operand) == counter,
            Some(ExprKind::Assign { op: Some(BinaryOp::Add | BinaryOp::Subtract), target, value }) => {
                fits(target, value)
            }
            _ => false,
        };
        if counter.is_none() {
            self.unsupported(span, "a `for` loop that does not declare one `int` or `float` with a constant value");
        } else if !tests {
            self.unsupported(span, "a `for` loop that does not compare its counter with a constant");
        } else if !steps {
            self.unsupported(span, "a `for` loop that does not change its counter by a constant");
        }
        counter
    }

    fn loop_counter(&self, parts: &Loop) -> Option<VariableId> {
        let StmtKind::Declare(variables) = &self.cx.stmts[parts.init?].kind else { return None };
        let [declarator] = variables[..] else { return None };
        let is_number = matches!(self.cx.variables[declarator.variable].ty, TypeId::I32 | TypeId::F32);
        (is_number && self.cx.constant(declarator.value?).is_some()).then_some(declarator.variable)
    }

    fn variable_of(&self, value: ExprId) -> Option<VariableId> {
        if let ExprKind::Variable(variable) = self.cx.exprs[value].kind { Some(variable) } else { None }
    }

    pub(super) fn leave_counted_loop(&mut self, counter: Option<VariableId>, parts: &Loop) {
        if counter.is_none() {
            return;
        }
        self.body.counters.pop();
        let Some(body) = parts.body.filter(|_| self.lacks(Resource::nonInductiveForLoops)) else { return };
        let mut last_write = None;
        self.cx.walk_exprs(Node::Stmt(body), &mut |_, expr| {
            if self.writes(expr, counter) {
                last_write = Some(expr.span);
            }
        });
        if let Some(span) = last_write {
            self.unsupported(span, "changing a loop's counter in its body");
        }
    }

    fn writes(&self, expr: &Expr, variable: Option<VariableId>) -> bool {
        match expr.kind {
            ExprKind::Assign { target, .. } => self.variable_of(target) == variable,
            ExprKind::Unary { op, operand } => op.writes() && self.variable_of(operand) == variable,
            ExprKind::Call { function, arguments } => {
                let mut pairs = self.cx.expr_lists[arguments].iter().zip(&self.cx.functions[function].parameters);
                pairs.any(|(&argument, &parameter)| {
                    self.variable_of(argument) == variable
                        && self.cx.variables[parameter].qualifiers.storage != Storage::ParamIn
                })
            }
            _ => false,
        }
    }

    /// Where general indexing is off, an index is made of constants and loop counters.
    pub fn check_index_limits(&mut self, base: ExprId, storage: Option<Storage>, index: ExprId) {
        let (ty, vertex) = (self.cx.type_of(base), self.stage == Stage::Vertex);
        let is_sampler = self.cx.types[self.cx.types.innermost(self.cx.ty(base))].is_opaque();
        let general = match storage {
            _ if self.cx.constant(base).is_some() => Resource::generalConstantMatrixVectorIndexing,
            _ if is_sampler => Resource::generalSamplerIndexing,
            Some(Storage::Uniform | Storage::Buffer) if vertex => return,
            Some(Storage::Uniform | Storage::Buffer) => Resource::generalUniformIndexing,
            Some(Storage::Input) if vertex && !matches!(ty, Type::Array { .. }) => {
                Resource::generalAttributeMatrixVectorIndexing
            }
            Some(Storage::Input | Storage::Output) => Resource::generalVaryingIndexing,
            _ => Resource::generalVariableIndexing,
        };
        if !self.lacks(general) {
            return;
        }
        let mut general_part = None;
        self.cx.walk_exprs(Node::Expr(index), &mut |_, expr| match expr.kind {
            ExprKind::Variable(variable) if self.body.counters.contains(&variable) => {}
            ExprKind::Variable(_) | ExprKind::Call { .. } => general_part = Some(expr.span),
            _ => {}
        });
        if let Some(span) = general_part {
            self.unsupported(span, "an index that is not made of constants and loop counters");
        }
    }
}
