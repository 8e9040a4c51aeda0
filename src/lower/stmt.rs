//! Statements.

use spirv::Op;

use super::Lowerer;
use crate::consts;
use crate::hir::{self, Declarator, ExprId, Halt, IfArm, LoopForm, StmtId, StmtKind};
use crate::ir::{Block, Case, Exit, If, Loop, Node, Switch, Value};
use crate::target::SpirvVersion;
use crate::types::{Flags, Scalar, Storage};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        match self.cx.stmts[id].kind {
            StmtKind::Block(_) | StmtKind::Loop(_) | StmtKind::Switch { .. } if self.ir.is_reachable() => {
                self.locate(self.cx.stmts[id].span);
                self.in_block_scope(|this| this.unscoped_statement(id));
            }
            _ => self.unscoped_statement(id),
        }
    }

    /// A statement whose variables belong to the scope around it.
    pub(super) fn unscoped_statement(&mut self, id: StmtId) {
        if !self.ir.is_reachable() {
            return;
        }
        self.locate(self.cx.stmts[id].span);
        self.body.shared.clear();
        match self.cx.stmts[id].kind.clone() {
            StmtKind::Block(statements) => statements.into_iter().for_each(|inner| self.statement(inner)),
            StmtKind::Expr(expr) => self.evaluate(expr),
            StmtKind::Declare(declarators) => declarators.into_iter().for_each(|declarator| self.declare(declarator)),
            StmtKind::If { arms, otherwise } => self.if_chain(&arms, otherwise),
            StmtKind::Loop(looped) => self.looped(*looped),
            StmtKind::Switch { selector, body, control } => self.switch(selector, &body, control),
            StmtKind::Case(_) => {}
            StmtKind::Break => self.ir.exit(self.body.breaks.last().copied().unwrap_or(Exit::Unreachable)),
            StmtKind::Continue => self.ir.exit(Exit::Continue),
            StmtKind::Return(result) => {
                let result = result.map(|result| self.value(result));
                self.return_with(result);
            }
            StmtKind::Halt(halt) => self.halt(halt),
        }
    }

    fn declare(&mut self, Declarator { variable, value, span }: Declarator) {
        let qualifiers = &self.cx.variables[variable].qualifiers;
        let (storage, is_zeroed) = (qualifiers.storage, qualifiers.flags.contains(Flags::NULL_INITIALIZED));
        self.locate(span);
        self.note_declaration(variable);
        let value = match value {
            _ if matches!(storage, Storage::Const | Storage::Uniform) => return,
            Some(value) => self.value(value),
            None if is_zeroed && storage == Storage::Local => {
                let ty = self.ty(self.cx.variables[variable].ty);
                self.ir.null(ty)
            }
            None => return,
        };
        let mut place = self.variable_place(variable);
        self.store(&mut place, value);
    }

    fn block(&mut self, body: Option<StmtId>) -> Block {
        let outer = self.ir.open();
        body.into_iter().for_each(|body| self.statement(body));
        self.ir.close(outer)
    }

    fn condition(&mut self, expr: ExprId) -> Value {
        self.body.shared.clear();
        self.value(expr)
    }

    fn if_chain(&mut self, arms: &[IfArm], otherwise: Option<StmtId>) {
        if !self.may_nest(arms.len()) {
            return;
        }
        let mut pending = Vec::with_capacity(arms.len());
        for arm in arms {
            self.locate(arm.span);
            let (span, condition) = (self.ir.span, self.condition(arm.condition));
            pending.push((condition, self.block(arm.body), arm.control, span, self.ir.open()));
        }
        otherwise.into_iter().for_each(|otherwise| self.statement(otherwise));
        for (condition, accept, control, span, outer) in pending.into_iter().rev() {
            let reject = self.ir.close(outer);
            self.ir.push(Node::If(Box::new(If { condition, accept, reject, control, span, scope: self.ir.scope })));
        }
    }

    fn leave_loop_unless(&mut self, condition: Value) {
        if self.ir.constant_bits(condition) != Some(1) {
            let (stay, leave) = (self.ir.empty_block(Exit::Next), self.ir.empty_block(Exit::LeaveLoop));
            self.ir.push_if(condition, stay, leave);
        }
    }

    fn looped(&mut self, source: hir::Loop) {
        let (span, tests_first) = (self.ir.span, source.form != LoopForm::DoWhile);
        source.init.into_iter().for_each(|init| self.unscoped_statement(init));
        let outer = self.ir.open();
        if let Some(condition) = source.condition.filter(|_| tests_first) {
            let condition = self.condition(condition);
            self.leave_loop_unless(condition);
        }
        self.body.breaks.push(Exit::LeaveLoop);
        source.body.into_iter().for_each(|body| self.statement(body));
        self.body.breaks.pop();
        let body = self.ir.close(outer);
        let repeats = body.exit == Exit::Next || body.takes(Exit::Continue);
        let mut looped = Loop { span, control: source.control, ..self.ir.loop_once(body) };
        looped.control_parameters = source.control_parameters;
        self.drop_newer_loop_controls(&mut looped);
        if repeats {
            let outer = self.ir.open();
            self.body.shared.clear();
            source.step.into_iter().for_each(|step| self.evaluate(step));
            looped.repeat_if = source.condition.filter(|_| !tests_first).map(|condition| self.condition(condition));
            looped.continuing = self.ir.close(outer);
        }
        self.ir.push(Node::Loop(Box::new(looped)));
    }

    /// Loop controls are hints, so those that the target's version lacks are left out.
    fn drop_newer_loop_controls(&self, looped: &mut Loop) {
        use spirv::LoopControl as Control;
        let mut known = Control::UNROLL | Control::DONT_UNROLL;
        if self.spirv_at_least(SpirvVersion::V1_1) {
            known |= Control::DEPENDENCY_INFINITE | Control::DEPENDENCY_LENGTH;
        }
        if !self.spirv_at_least(SpirvVersion::V1_4) {
            looped.control &= known;
            looped.control_parameters.truncate(looped.control.contains(Control::DEPENDENCY_LENGTH).into());
        }
    }

    /// Runs `body` for each index of an array type.
    pub(super) fn for_each_element(&mut self, array: Value, body: impl FnOnce(&mut Self, Value)) {
        let Some(length) = self.ir.id_at(array, 1) else { return };
        let ty = self.ir.type_of(length);
        let (counter, zero, one) = (self.ir.local(ty), self.number(ty, 0), self.number(ty, 1));
        self.ir.store(counter, zero);
        let outer = self.ir.open();
        let index = self.ir.load(counter);
        let within = self.ir.binary(Op::ULessThan, Value::BOOL, index, length);
        self.leave_loop_unless(within);
        body(self, index);
        let next = self.ir.binary(Op::IAdd, ty, index, one);
        self.ir.store(counter, next);
        let (body, continuing) = (self.ir.close(outer), self.ir.empty_block(Exit::Next));
        let looped = Loop { continuing, ..self.ir.loop_once(body) };
        self.ir.push(Node::Loop(Box::new(looped)));
    }

    fn switch(&mut self, selector: ExprId, body: &[StmtId], control: spirv::SelectionControl) {
        let (span, scalar) = (self.ir.span, self.cx.scalar_of(selector).unwrap_or(Scalar::I32));
        let selector = self.value(selector);
        let label = |this: &Self, stmt: StmtId| match this.cx.stmts[stmt].kind {
            StmtKind::Case(label) => Some(label),
            _ => None,
        };
        let mut rest = body.iter().copied().peekable();
        while rest.next_if(|&stmt| label(self, stmt).is_none()).is_some() {}
        let mut cases = Vec::new();
        self.body.breaks.push(Exit::LeaveSwitch);
        while rest.peek().is_some() {
            let (mut labels, mut default) = (Vec::new(), false);
            while let Some(value) = rest.peek().and_then(|&stmt| label(self, stmt)) {
                rest.next();
                match value.and_then(|value| self.cx.default_value(value)) {
                    Some(constant) => {
                        labels.extend(self.cx.constants[constant].first().map(|&v| consts::to_bits(v, scalar)))
                    }
                    None => default = true,
                }
            }
            let outer = self.ir.open();
            while let Some(stmt) = rest.next_if(|&stmt| label(self, stmt).is_none()) {
                self.statement(stmt);
            }
            cases.push(Case { labels, default, body: self.ir.close(outer) });
        }
        self.body.breaks.pop();
        let entry = self.ir.new_edge();
        self.ir.push(Node::Switch(Box::new(Switch { selector, entry, cases, control, span, scope: self.ir.scope })));
    }

    fn halt(&mut self, halt: Halt) {
        let is_modern = self.spirv_at_least(SpirvVersion::V1_6);
        let demotes =
            !self.settings.output.discard_is_terminate && (is_modern || self.unit.requirements.discard_demotes);
        let op = match halt {
            Halt::Discard if demotes => Op::DemoteToHelperInvocation,
            Halt::Discard if is_modern => Op::TerminateInvocation,
            Halt::Discard => Op::Kill,
            Halt::Demote => Op::DemoteToHelperInvocation,
            Halt::TerminateInvocation => Op::TerminateInvocation,
            Halt::TerminateRay => Op::TerminateRayKHR,
            Halt::IgnoreIntersection => Op::IgnoreIntersectionKHR,
        };
        self.ir.effect_op(op, &[]);
    }
}
