//! The mistakes that DXC reports only where control can come: a function's end without a result, and a constant index
//! past an array's end. It goes by constant conditions alone, where the warnings of `lint` give the shader every doubt.

use super::{Checker, Tree};
use crate::base::HashSet;
use crate::diag::Code;
use crate::hir::{BinaryOp, Context, ExprId, ExprKind, Halt, IfArm, Loop, LoopForm, StmtId, StmtKind};
use crate::source::Span;
use crate::target::WarningAction;

/// An element that stands for one past the end of its array.
#[derive(Debug)]
pub struct StrayIndex {
    pub element: ExprId,
    pub span: Span,
    pub message: String,
}

struct Walk<'w> {
    cx: &'w Context,
    /// The selectors of the switches that have a case for each enumerator.
    exhaustive: &'w HashSet<ExprId>,
    /// The expressions of the statements that can run, if they are wanted.
    roots: Option<Vec<ExprId>>,
    breaks: bool,
    continues: bool,
}

fn known(cx: &Context, condition: ExprId) -> Option<bool> {
    match cx.exprs[condition].kind {
        ExprKind::Binary { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right } => {
            let decisive = op == BinaryOp::LogicalOr;
            let decides = |side| cx.constant_values(side).is_some_and(|values| values[0].as_bool() == decisive);
            (decides(left) || decides(right)).then_some(decisive)
        }
        _ => Some(cx.constant_values(condition)?.first()?.as_bool()),
    }
}

impl Walk<'_> {
    fn evaluates(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        if let Some(roots) = &mut self.roots {
            roots.extend(exprs);
        }
    }

    /// Whether control can come out at the statement's end.
    fn completes(&mut self, statement: Option<StmtId>) -> bool {
        let Some(statement) = statement else { return true };
        match &self.cx.stmts[statement].kind {
            StmtKind::Block(body) => body.iter().all(|&statement| self.completes(Some(statement))),
            &StmtKind::Expr(expr) => {
                self.evaluates([expr]);
                !self.never_returns(expr)
            }
            StmtKind::Declare(declarators) => {
                self.evaluates(declarators.iter().filter_map(|declarator| declarator.value));
                true
            }
            StmtKind::If { arms, otherwise } => self.branches(arms, *otherwise),
            StmtKind::Loop(parts) => self.repeats(parts),
            StmtKind::Switch { selector, body, .. } => self.switches(*selector, body),
            // What follows `discard` runs on as a helper.
            StmtKind::Case(_) | StmtKind::Halt(Halt::Discard) => true,
            kind @ (StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Halt(_)) => {
                self.evaluates(if let StmtKind::Return(value) = kind { *value } else { None });
                self.breaks |= matches!(kind, StmtKind::Break);
                self.continues |= matches!(kind, StmtKind::Continue);
                false
            }
        }
    }

    fn never_returns(&self, expr: ExprId) -> bool {
        let ExprKind::Call { function, .. } = self.cx.exprs[expr].kind else { return false };
        matches!(&self.cx.names[self.cx.functions[function].name], "IgnoreHit" | "AcceptHitAndEndSearch")
    }

    fn branches(&mut self, arms: &[IfArm], otherwise: Option<StmtId>) -> bool {
        let mut completes = false;
        for arm in arms {
            self.evaluates([arm.condition]);
            match known(self.cx, arm.condition) {
                Some(true) => return self.completes(arm.body) || completes,
                Some(false) => {}
                None => completes |= self.completes(arm.body),
            }
        }
        self.completes(otherwise) || completes
    }

    fn repeats(&mut self, parts: &Loop) -> bool {
        self.completes(parts.init);
        let holds = parts.condition.map_or(Some(true), |condition| known(self.cx, condition));
        let tests_first = parts.form != LoopForm::DoWhile;
        if tests_first && holds == Some(false) {
            return true;
        }
        let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
        let comes_round = self.completes(parts.body) || self.continues;
        self.evaluates(parts.condition.into_iter().chain(parts.step));
        let completes = self.breaks || holds != Some(true) && (tests_first || comes_round);
        (self.breaks, self.continues) = outer;
        completes
    }

    fn switches(&mut self, selector: ExprId, body: &[StmtId]) -> bool {
        let cx = self.cx;
        let label =
            |&statement: &StmtId| if let StmtKind::Case(label) = cx.stmts[statement].kind { Some(label) } else { None };
        let chosen = cx.constant_integer(selector);
        let is_chosen = |label: ExprId| chosen.is_some() && cx.constant_integer(label) == chosen;
        let has_chosen = body.iter().filter_map(label).flatten().any(is_chosen);
        let has_default = body.iter().filter_map(label).any(|label| label.is_none());
        let (outer, mut runs) = (std::mem::take(&mut self.breaks), false);
        self.evaluates([selector]);
        for statement in body {
            runs = match label(statement) {
                Some(label) => runs || label.map_or(!has_chosen, |label| chosen.is_none() || is_chosen(label)),
                None => runs && self.completes(Some(*statement)),
            };
        }
        let may_skip = !(has_chosen || has_default || self.exhaustive.contains(&selector));
        std::mem::replace(&mut self.breaks, outer) || runs || may_skip
    }

    /// What the roots can evaluate as a whole. DXC does not look at an element of which only a part is used.
    fn into_evaluated(self) -> HashSet<ExprId> {
        let (cx, mut pending, mut seen) = (self.cx, self.roots.unwrap_or_default(), HashSet::default());
        let mut bases = Vec::new();
        while let Some(expr) = pending.pop() {
            match cx.exprs[expr].kind {
                _ if !seen.insert(expr) => {}
                ExprKind::Conditional { condition, accept, reject } if let Some(holds) = known(cx, condition) => {
                    pending.extend([condition, if holds { accept } else { reject }]);
                }
                ExprKind::Binary { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, .. }
                    if known(cx, left) == Some(op == BinaryOp::LogicalOr) =>
                {
                    pending.push(left)
                }
                kind => {
                    if let ExprKind::Member { base, .. }
                    | ExprKind::Swizzle { base, .. }
                    | ExprKind::Index { base, .. } = kind
                    {
                        bases.push(base);
                    }
                    cx.each_operand(kind, |operand| pending.push(operand));
                }
            }
        }
        for base in bases {
            seen.remove(&base);
        }
        seen
    }
}

impl Checker<'_> {
    /// Reports the stray indices of a body that is checked, and tells whether control can come to its end.
    pub(super) fn follow_control(
        &mut self,
        body: StmtId,
        exhaustive: &HashSet<ExprId>,
        strays: Vec<StrayIndex>,
    ) -> bool {
        let roots = (!strays.is_empty()).then(Vec::new);
        let mut walk = Walk { cx: self.tree.cx, exhaustive, roots, breaks: false, continues: false };
        let reaches_end = walk.completes(Some(body));
        let evaluated = walk.into_evaluated();
        for stray in strays {
            self.tree.report_stray_index(evaluated.contains(&stray.element), stray);
        }
        reaches_end
    }
}

impl Tree<'_> {
    pub fn report_stray_index(&mut self, can_run: bool, StrayIndex { span, message, .. }: StrayIndex) {
        if can_run && !self.is_demoted("array-bounds") {
            self.error(span, Code::IndexOutOfRange, message);
        } else {
            self.warn(span, Code::IndexOutOfRange, message).note("the last element is used instead");
        }
    }

    /// Whether a `-W` flag makes a warning of what DXC takes for an error by default.
    pub fn is_demoted(&self, name: &str) -> bool {
        let last = self.settings.hlsl.warning_flags.iter().rfind(|flag| flag.1 == name || flag.1 == "everything");
        last.is_some_and(|flag| matches!(flag.0, WarningAction::Ignore | WarningAction::KeepAsWarning))
    }
}
