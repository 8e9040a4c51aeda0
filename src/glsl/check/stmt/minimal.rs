//! The loops and indices that a minimal ESSL 1.00 device supports (the specification's Appendix A).
//!
//! Each rule applies only when the resource limits switch the general form off.

use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::hir::{BinaryOp, Context, Expr, ExprId, ExprKind, Loop, LoopForm, Node, StmtKind, VariableId};
use crate::source::Span;
use crate::target::{Resource, Stage};
use crate::types::{Storage, Type, TypeId};

/// The counters of the `for` loops around the current statement.
#[derive(Default)]
pub struct LoopCounters {
    open: Vec<VariableId>,
}

impl LoopCounters {
    /// Checks that a `for` loop counts from a constant to a constant in constant steps, and gives its counter.
    pub fn enter_counted_loop(&mut self, env: &mut Env, parts: &Loop, span: Span) -> Option<VariableId> {
        let counter = loop_counter(env.cx, parts);
        self.open.extend(counter);
        if !lacks(env, Resource::nonInductiveForLoops) {
            return counter;
        }
        let kind = |part: Option<ExprId>| part.map(|part| env.cx.exprs[part].kind);
        let fits = |variable, other| variable_of(env.cx, variable) == counter && env.cx.constant(other).is_some();
        let tests = matches!(kind(parts.condition), Some(ExprKind::Binary { op, left, right })
            if (op.compares_components() || op.compares_whole_values()) && fits(left, right));
        let steps = match kind(parts.step) {
            Some(ExprKind::Unary { op, operand }) => op.writes() && variable_of(env.cx, operand) == counter,
            Some(ExprKind::Assign { op: Some(BinaryOp::Add | BinaryOp::Subtract), target, value }) => {
                fits(target, value)
            }
            _ => false,
        };
        if counter.is_none() {
            unsupported(env, span, "a `for` loop that does not declare one `int` or `float` with a constant value");
        } else if !tests {
            unsupported(env, span, "a `for` loop that does not compare its counter with a constant");
        } else if !steps {
            unsupported(env, span, "a `for` loop that does not change its counter by a constant");
        }
        counter
    }

    pub fn leave_counted_loop(&mut self, env: &mut Env, counter: Option<VariableId>, parts: &Loop) {
        if counter.is_none() {
            return;
        }
        self.open.pop();
        let Some(body) = parts.body.filter(|_| lacks(env, Resource::nonInductiveForLoops)) else { return };
        let mut last_write = None;
        env.cx.walk_exprs(Node::Stmt(body), &mut |_, expr| {
            if writes(env.cx, expr, counter) {
                last_write = Some(expr.span);
            }
        });
        if let Some(span) = last_write {
            unsupported(env, span, "changing a loop's counter in its body");
        }
    }

    /// Where general indexing is off, an index is made of constants and loop counters.
    pub fn check_index_limits(&self, env: &mut Env, base: ExprId, storage: Option<Storage>, index: ExprId) {
        let (ty, vertex) = (env.cx.type_of(base), env.stage == Stage::Vertex);
        let is_sampler = env.cx.types[env.cx.types.innermost(env.cx.ty(base))].is_opaque();
        let general = match storage {
            _ if env.cx.constant(base).is_some() => Resource::generalConstantMatrixVectorIndexing,
            _ if is_sampler => Resource::generalSamplerIndexing,
            Some(Storage::Uniform | Storage::Buffer) if vertex => return,
            Some(Storage::Uniform | Storage::Buffer) => Resource::generalUniformIndexing,
            Some(Storage::Input) if vertex && !matches!(ty, Type::Array { .. }) => {
                Resource::generalAttributeMatrixVectorIndexing
            }
            Some(Storage::Input | Storage::Output) => Resource::generalVaryingIndexing,
            _ => Resource::generalVariableIndexing,
        };
        if !lacks(env, general) {
            return;
        }
        let mut general_part = None;
        env.cx.walk_exprs(Node::Expr(index), &mut |_, expr| match expr.kind {
            ExprKind::Variable(variable) if self.open.contains(&variable) => {}
            ExprKind::Variable(_) | ExprKind::Call { .. } => general_part = Some(expr.span),
            _ => {}
        });
        if let Some(span) = general_part {
            unsupported(env, span, "an index that is not made of constants and loop counters");
        }
    }
}

fn lacks(env: &Env, feature: Resource) -> bool {
    env.settings.limits.get(feature) == 0
}

fn unsupported(env: &mut Env, span: Span, what: &str) {
    env.error(span, Code::ResourceLimit, format!("the resource limits do not allow {what}"));
}

pub fn check_loop_form(env: &mut Env, form: LoopForm, span: Span) {
    match form {
        LoopForm::While if lacks(env, Resource::whileLoops) => unsupported(env, span, "`while` loops"),
        LoopForm::DoWhile if lacks(env, Resource::doWhileLoops) => unsupported(env, span, "`do` loops"),
        _ => {}
    }
}

fn loop_counter(cx: &Context, parts: &Loop) -> Option<VariableId> {
    let StmtKind::Declare(variables) = &cx.stmts[parts.init?].kind else { return None };
    let [declarator] = variables[..] else { return None };
    let is_number = matches!(cx.variables[declarator.variable].ty, TypeId::I32 | TypeId::F32);
    (is_number && cx.constant(declarator.value?).is_some()).then_some(declarator.variable)
}

fn variable_of(cx: &Context, value: ExprId) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = cx.exprs[value].kind { Some(variable) } else { None }
}

fn writes(cx: &Context, expr: &Expr, variable: Option<VariableId>) -> bool {
    match expr.kind {
        ExprKind::Assign { target, .. } => variable_of(cx, target) == variable,
        ExprKind::Unary { op, operand } => op.writes() && variable_of(cx, operand) == variable,
        ExprKind::Call { function, arguments } => {
            let mut pairs = cx.expr_lists[arguments].iter().zip(&cx.functions[function].parameters);
            pairs.any(|(&argument, &parameter)| {
                variable_of(cx, argument) == variable && cx.variables[parameter].qualifiers.storage != Storage::ParamIn
            })
        }
        _ => false,
    }
}
