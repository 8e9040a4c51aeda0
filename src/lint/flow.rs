//! Walks a function in the order in which it runs.

use spirv::Op;

use super::assignments::{Assignments, UnsetRead};
use crate::base::HashSet;
use crate::builtins::Words;
use crate::hir::{
    BinaryOp, Context, ExprId, ExprKind, FunctionId, IfArm, Instruction, Loop, LoopForm, Opcode, Operand, StmtId,
    StmtKind, VariableId,
};
use crate::sema::{Root, place_root};
use crate::types::{Storage, Type};

pub struct Findings {
    pub unset_reads: Vec<UnsetRead>,
    /// Control may come to the function's closing brace.
    pub reaches_end: bool,
}

pub fn analyze(cx: &Context, function: FunctionId) -> Findings {
    let function = &cx.functions[function];
    let mut flow = Flow {
        cx,
        assignments: Assignments::default(),
        reachable: true,
        breaks: false,
        continues: false,
        shared: HashSet::default(),
    };
    for &parameter in &function.parameters {
        if cx.variables[parameter].qualifiers.storage == Storage::ParamOut {
            flow.assignments.declare(parameter);
        }
    }
    flow.optional(function.body);
    Findings { reaches_end: flow.reachable, unset_reads: flow.assignments.into_reads() }
}

struct Flow<'a> {
    cx: &'a Context,
    assignments: Assignments,
    reachable: bool,
    /// Whether the innermost loop or `switch` has been left by `break`.
    breaks: bool,
    /// Whether the innermost loop has a `continue`.
    continues: bool,
    /// The `Once` and `OncePlace` nodes that have been evaluated.
    shared: HashSet<ExprId>,
}

impl Flow<'_> {
    fn optional(&mut self, statement: Option<StmtId>) {
        statement.into_iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, id: StmtId) {
        if !self.reachable {
            return;
        }
        match &self.cx.stmts[id].kind {
            StmtKind::Block(body) => body.iter().for_each(|&statement| self.statement(statement)),
            StmtKind::Expr(_) if self.assignments.is_idle() => {}
            StmtKind::Expr(expr) => _ = self.place(*expr),
            StmtKind::Declare(declarators) => {
                for declarator in declarators {
                    self.assignments.declare(declarator.variable);
                    if let Some(value) = declarator.value {
                        self.value(value);
                        self.assignments.forget(declarator.variable);
                    }
                }
            }
            StmtKind::If { arms, otherwise } => self.branches(arms, *otherwise),
            StmtKind::Loop(parts) => self.repeat(parts),
            StmtKind::Switch { selector, body, .. } => self.switch(*selector, body),
            StmtKind::Case(_) => {}
            kind @ (StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Halt(_)) => {
                if let StmtKind::Return(Some(value)) = kind {
                    self.value(*value);
                }
                self.breaks |= matches!(kind, StmtKind::Break);
                self.continues |= matches!(kind, StmtKind::Continue);
                self.reachable = false;
                self.assignments.jump();
            }
        }
    }

    fn known(&self, condition: ExprId) -> Option<bool> {
        Some(self.cx.constant_values(condition)?.first()?.as_bool())
    }

    fn branches(&mut self, arms: &[IfArm], mut otherwise: Option<StmtId>) {
        let (mut fork, mut goes_on, mut has_forked) = (self.assignments.fork(), false, false);
        for arm in arms {
            match self.known(arm.condition) {
                Some(true) => {
                    otherwise = arm.body;
                    break;
                }
                Some(false) => continue,
                None => self.value(arm.condition),
            }
            let start = self.assignments.begin_path();
            self.optional(arm.body);
            self.assignments.end_path(&mut fork, start, self.reachable);
            goes_on |= std::mem::replace(&mut self.reachable, true);
            has_forked = true;
        }
        if !has_forked {
            return self.optional(otherwise);
        }
        let start = self.assignments.begin_path();
        self.optional(otherwise);
        self.assignments.end_path(&mut fork, start, self.reachable);
        self.reachable |= goes_on;
        self.assignments.merge(fork);
    }

    fn repeat(&mut self, parts: &Loop) {
        self.optional(parts.init);
        let (holds, tests_first) =
            (parts.condition.map_or(Some(true), |it| self.known(it)), parts.form != LoopForm::DoWhile);
        if tests_first && holds == Some(false) {
            return;
        }
        let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let start = self.assignments.begin_loop();
        parts.condition.filter(|_| tests_first).into_iter().for_each(|condition| self.value(condition));
        self.optional(parts.body);
        let comes_round = self.reachable || self.continues;
        // What the body set before a `continue` is not known here, so these count as conditional.
        if self.continues {
            self.assignments.begin_path();
        }
        let last = parts.step.into_iter().chain(parts.condition.filter(|_| !tests_first));
        last.filter(|_| comes_round).for_each(|expr| self.value(expr));
        self.assignments.end_loop(start);
        self.reachable = self.breaks || holds != Some(true) && (tests_first || comes_round);
        (self.breaks, self.continues) = outer;
    }

    fn switch(&mut self, selector: ExprId, body: &[StmtId]) {
        self.value(selector);
        let (outer, start) = (std::mem::take(&mut self.breaks), self.assignments.mark());
        for &statement in body {
            if let StmtKind::Case(_) = self.cx.stmts[statement].kind {
                self.reachable = true;
                self.assignments.begin_path();
            }
            self.statement(statement);
        }
        self.assignments.assume_set_since(start);
        self.reachable |= std::mem::replace(&mut self.breaks, outer);
    }

    /// Evaluates the indices in `expr`, and gives the variable that it is a part of. Anything else is evaluated.
    fn place(&mut self, expr: ExprId) -> Option<VariableId> {
        match self.cx.exprs[expr].kind {
            ExprKind::Variable(variable) => Some(variable),
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => self.place(base),
            ExprKind::Index { base, index } => {
                self.value(index);
                self.place(base)
            }
            ExprKind::OncePlace(place) if self.shared.insert(expr) => self.place(place),
            ExprKind::OncePlace(place) => match place_root(self.cx, place)? {
                Root::Variable(variable) => Some(variable),
                Root::Deref(_) => None,
            },
            _ => {
                self.operation(expr);
                None
            }
        }
    }

    fn value(&mut self, expr: ExprId) {
        if self.assignments.is_idle() || self.cx.constant(expr).is_some() {
            return;
        }
        let Some(variable) = self.place(expr) else { return };
        // A whole structure or array is often passed on to be filled, as a ray's payload is.
        if matches!(self.cx.type_of(expr), Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. }) {
            self.assignments.read(variable, self.cx.exprs[expr].span);
        } else {
            self.assignments.write(variable);
        }
    }

    fn target(&mut self, expr: ExprId) {
        if let Some(variable) = self.place(expr) {
            self.assignments.write(variable);
        }
    }

    fn operation(&mut self, expr: ExprId) {
        let cx = self.cx;
        match cx.exprs[expr].kind {
            ExprKind::Assign { op: None, target, value } => {
                self.value(value);
                self.target(target);
            }
            ExprKind::Binary { op: BinaryOp::LogicalAnd | BinaryOp::LogicalOr, left, right } => {
                self.value(left);
                self.conditionally([right]);
            }
            ExprKind::Conditional { condition, accept, reject } => {
                self.value(condition);
                self.conditionally([accept, reject]);
            }
            ExprKind::Call { function, arguments } => {
                let parameters = cx.functions[function].parameters.iter();
                let outputs = parameters.map(|&it| cx.variables[it].qualifiers.storage != Storage::ParamIn);
                self.call(&cx.expr_lists[arguments], outputs);
            }
            ExprKind::Builtin { function, arguments } => {
                let outputs = function.formals(arguments.len()).map(|formal| formal.is(Words::OUT | Words::INOUT));
                self.call(&cx.expr_lists[arguments], outputs);
            }
            ExprKind::Instruction(id) => self.instruction(&cx.instructions[id]),
            ExprKind::Length(array) => _ = self.place(array),
            ExprKind::Once(_) if !self.shared.insert(expr) => {}
            kind => cx.each_operand(kind, |operand| self.value(operand)),
        }
    }

    fn conditionally(&mut self, operands: impl IntoIterator<Item = ExprId>) {
        let fork = self.assignments.fork();
        self.assignments.begin_path();
        operands.into_iter().for_each(|operand| self.value(operand));
        self.assignments.merge(fork);
    }

    /// An `inout` argument counts as set, since the callee may only write it.
    fn call(&mut self, arguments: &[ExprId], outputs: impl Iterator<Item = bool>) {
        for (&argument, is_output) in arguments.iter().zip(outputs.chain(std::iter::repeat(false))) {
            if is_output { self.target(argument) } else { self.value(argument) }
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let selects = instruction.opcode == Opcode::Core(Op::Select as u32);
        for &operand in &instruction.operands {
            match operand {
                Operand::Value(value) if selects => self.conditionally([value]),
                Operand::Value(value) => self.value(value),
                Operand::Pointer(place) => self.target(place),
                _ => {}
            }
        }
    }
}
