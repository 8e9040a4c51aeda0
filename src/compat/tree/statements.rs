//! Statements.

use spirv::{LoopControl, SelectionControl};

use super::qualifiers::Look;
use super::{Line, Printer};
use crate::hir::{Declarator, ExprId, Halt, IfArm, Loop, LoopForm, StmtId, StmtKind};

impl Printer<'_> {
    /// A statement that runs nothing has no node.
    fn is_shown(&self, id: StmtId) -> bool {
        match &self.cx.stmts[id].kind {
            StmtKind::Block(body) => body.iter().any(|&statement| self.is_shown(statement)),
            StmtKind::Declare(variables) => variables.iter().any(|declarator| declarator.value.is_some()),
            _ => true,
        }
    }

    /// A block has the line of its first statement, and none if that has no node.
    fn statement_line(&self, id: StmtId) -> Line {
        let statement = &self.cx.stmts[id];
        match &statement.kind {
            StmtKind::Block(body) => self.statement_line(*body.first()?),
            StmtKind::Declare(variables) => self.line_of(variables.iter().rfind(|it| it.value.is_some())?.span),
            StmtKind::Expr(value) => self.expression_line(*value),
            StmtKind::Loop(parts) if parts.form == LoopForm::DoWhile => self.expression_line(parts.condition?),
            _ => self.line_of(statement.span),
        }
    }

    pub(super) fn statement(&mut self, id: StmtId) {
        if !self.is_shown(id) {
            return;
        }
        let line = self.statement_line(id);
        match &self.cx.stmts[id].kind {
            StmtKind::Block(body) => self.sequence(line, body),
            StmtKind::Expr(value) => self.expression(*value),
            StmtKind::Declare(variables) => {
                self.node(line, "Sequence", &mut |printer| variables.iter().for_each(|it| printer.declarator(it)));
            }
            StmtKind::If { arms, otherwise } => self.branches(arms, *otherwise),
            StmtKind::Loop(parts) if parts.form == LoopForm::For => self.node(line, "Sequence", &mut |printer| {
                parts.init.into_iter().for_each(|init| printer.statement(init));
                printer.loop_node(parts, line);
            }),
            StmtKind::Loop(parts) => self.loop_node(parts, line),
            StmtKind::Switch { selector, body, control } => self.switch(*selector, body, *control, line),
            StmtKind::Case(None) => self.line(line, "default: "),
            StmtKind::Case(Some(value)) => self.with_operand(line, "case:  with expression", *value),
            StmtKind::Break => self.line(line, "Branch: Break"),
            StmtKind::Continue => self.line(line, "Branch: Continue"),
            StmtKind::Return(None) => self.line(line, "Branch: Return"),
            StmtKind::Return(Some(value)) => self.with_operand(line, "Branch: Return with expression", *value),
            StmtKind::Halt(Halt::Discard) => self.line(line, "Branch: Kill"),
            StmtKind::Halt(Halt::Demote) => self.line(line, "Demote"),
            StmtKind::Halt(Halt::TerminateInvocation) => self.line(line, "Branch: TerminateInvocation"),
            StmtKind::Halt(Halt::TerminateRay) => self.line(line, "Branch: TerminateRayKHR"),
            StmtKind::Halt(Halt::IgnoreIntersection) => self.line(line, "Branch: IgnoreIntersectionKHR"),
        }
    }

    fn with_operand(&mut self, line: Line, label: &str, operand: ExprId) {
        self.node(line, label, &mut |printer| printer.expression(operand));
    }

    fn sequence(&mut self, line: Line, body: &[StmtId]) {
        self.node(line, "Sequence", &mut |printer| body.iter().for_each(|&statement| printer.statement(statement)));
    }

    fn declarator(&mut self, declarator: &Declarator) {
        let Some(value) = declarator.value else { return };
        let (line, variable) = (self.line_of(declarator.span), &self.cx.variables[declarator.variable]);
        let precision = variable.qualifiers.precision.max(self.cx.exprs[value].precision);
        let ty = self.type_text(variable.ty, &Look::plain("temp", precision));
        let look =
            self.look_of_variable(declarator.variable).precise_if(self.precise.declared.contains(&declarator.variable));
        self.node(line, format!("move second child to first child ({ty})"), &mut |printer| {
            printer.symbol_as(declarator.variable, &look, line);
            printer.expression(value);
        });
    }

    /// Each `else if` is the false case of the test before it.
    fn branches(&mut self, arms: &[IfArm], otherwise: Option<StmtId>) {
        let (depth, otherwise) = (self.depth, otherwise.filter(|&body| self.is_shown(body)));
        for (at, arm) in arms.iter().enumerate() {
            let line = self.line_of(arm.span);
            self.line(line, format_args!("Test condition and select ( temp void){}", selection_hint(arm.control)));
            self.depth += 1;
            self.line(line, "Condition");
            self.expression(arm.condition);
            self.part(line, arm.body, "true case", "true case is null");
            if at + 1 < arms.len() || otherwise.is_some() {
                self.line(line, "false case");
            }
        }
        otherwise.into_iter().for_each(|body| self.statement(body));
        self.depth = depth;
    }

    fn part(&mut self, line: Line, body: Option<StmtId>, present: &str, absent: &str) {
        let body = body.filter(|&body| self.is_shown(body));
        self.line(line, if body.is_some() { present } else { absent });
        body.into_iter().for_each(|body| self.statement(body));
    }

    fn loop_node(&mut self, parts: &Loop, line: Line) {
        let order = if parts.form == LoopForm::DoWhile { "not " } else { "" };
        self.node(line, format!("Loop with condition {order}tested first{}", loop_hints(parts)), &mut |printer| {
            printer.line(line, if parts.condition.is_some() { "Loop Condition" } else { "No loop condition" });
            parts.condition.into_iter().for_each(|condition| printer.expression(condition));
            printer.part(line, parts.body, "Loop Body", "No loop body");
            if let Some(step) = parts.step {
                printer.line(line, "Loop Terminal Expression");
                printer.expression(step);
            }
        });
    }

    fn switch(&mut self, selector: ExprId, body: &[StmtId], control: SelectionControl, line: Line) {
        let cx = self.cx;
        let is_label = |statement: &StmtId| matches!(cx.stmts[*statement].kind, StmtKind::Case(_));
        if !body.iter().any(is_label) {
            return self.expression(selector);
        }
        self.line(line, format_args!("switch{}", selection_hint(control)));
        self.with_operand(line, "condition", selector);
        self.node(line, "body", &mut |printer| {
            printer.node(line, "Sequence", &mut |printer| {
                for run in body.chunk_by(|first, second| !is_label(first) && !is_label(second)) {
                    if is_label(&run[0]) {
                        printer.statement(run[0]);
                    } else if run.iter().any(|&statement| printer.is_shown(statement)) {
                        printer.sequence(None, run);
                    }
                }
            });
        });
    }
}

fn selection_hint(control: SelectionControl) -> &'static str {
    match control {
        SelectionControl::FLATTEN => ": Flatten",
        SelectionControl::DONT_FLATTEN => ": DontFlatten",
        _ => "",
    }
}

fn loop_hints(parts: &Loop) -> String {
    let hint = |bit| match bit {
        LoopControl::UNROLL => Some(": Unroll".into()),
        LoopControl::DONT_UNROLL => Some(": DontUnroll".into()),
        LoopControl::DEPENDENCY_INFINITE => Some(": Dependency -1".into()),
        LoopControl::DEPENDENCY_LENGTH => Some(format!(": Dependency {}", parts.control_parameters.first()?)),
        _ => None,
    };
    parts.control.iter().filter_map(hint).collect::<Vec<String>>().concat()
}
