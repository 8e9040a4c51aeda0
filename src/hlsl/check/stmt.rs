//! Statements.

use spirv::{LoopControl, SelectionControl};

use super::scope::{ScopeId, Symbol};
use super::{Base, Checked, Checker, Ty, TyKind, Value, ast};
use crate::base::{HashMap, HashSet, limits};
use crate::diag::Code;
use crate::hir::{self, Halt, LoopForm, StmtId, StmtKind};
use crate::source::Span;

/// The state of the function body that is being checked.
#[derive(Debug, Default)]
pub struct Body {
    /// The scope of the parameters.
    pub scope: Option<ScopeId>,

    pub result: Option<Ty>,
    /// The function is `auto`, so the first `return` gives it its result.
    pub deduces_result: bool,

    pub has_return: bool,
    /// The selectors of the switches that have a case for each enumerator.
    pub exhaustive: HashSet<hir::ExprId>,
    /// Those of the innermost block, so far.
    pub statements: Vec<StmtId>,
    /// How many default arguments are being checked inside one another.
    pub default_depth: usize,
    /// Inside `decltype` or `sizeof`.
    pub is_unevaluated: bool,
    in_loop: bool,
    in_switch: bool,
}

/// Whether it is a label, or has one with only braces around it.
fn has_label(syntax: &ast::Tree, statement: &ast::Stmt) -> bool {
    match statement.kind {
        ast::StmtKind::Block(block) => syntax[block.statements].iter().any(|inner| has_label(syntax, inner)),
        kind => matches!(kind, ast::StmtKind::Case(_)),
    }
}

/// Checks the statements of a function, and keeps track of its [`Body`].
pub struct Statements<'c, 'a> {
    checker: &'c mut Checker<'a>,
}

impl<'a> Checker<'a> {
    pub fn statements(&mut self) -> Statements<'_, 'a> {
        Statements { checker: self }
    }
}

impl<'a> Statements<'_, 'a> {
    /// The statements that `check` adds.
    fn gather(&mut self, check: impl FnOnce(&mut Self)) -> Vec<StmtId> {
        let outer = std::mem::take(&mut self.checker.body.statements);
        check(self);
        std::mem::replace(&mut self.checker.body.statements, outer)
    }

    fn emit(&mut self, kind: StmtKind, span: Span) {
        let statement = self.checker.tree.statement(kind, span);
        self.checker.body.statements.push(statement);
    }

    /// In the current scope.
    pub(super) fn check_all(&mut self, statements: &'a [ast::Stmt]) -> Vec<StmtId> {
        self.gather(|this| {
            this.checker.body.statements.reserve_exact(statements.len());
            for statement in statements {
                this.stmt(statement).ok();
            }
        })
    }

    fn one_statement(&mut self, statements: Vec<StmtId>, span: Span) -> Option<StmtId> {
        if statements.len() > 1 {
            Some(self.checker.tree.statement(StmtKind::Block(statements), span))
        } else {
            statements.first().copied()
        }
    }

    fn substatement(&mut self, statement: &'a ast::Stmt) -> Option<StmtId> {
        let statements =
            self.checker.in_block(|checker| checker.statements().check_all(std::slice::from_ref(statement)));
        self.one_statement(statements, statement.span)
    }

    fn stmt(&mut self, statement: &'a ast::Stmt) -> Checked<()> {
        self.checker.nested(statement.span, |checker| checker.statements().stmt_node(statement))
    }

    fn stmt_node(&mut self, statement: &'a ast::Stmt) -> Checked<()> {
        let (syntax, &ast::Stmt { attributes, kind, span }) = (self.checker.syntax, statement);
        if self.checker.tree.cx.diagnostics.error_count() >= limits::ERRORS {
            return Ok(());
        }

        let kind = match kind {
            ast::StmtKind::Empty => return Ok(()),
            ast::StmtKind::Item(item) => return self.checker.item(&syntax[item]),
            ast::StmtKind::Block(block) => StmtKind::Block(
                self.checker.in_block(|checker| checker.statements().check_all(&syntax[block.statements])),
            ),
            ast::StmtKind::Expr(expr) => StmtKind::Expr(self.effect(&syntax[expr])?),
            ast::StmtKind::If { arms, otherwise } => self
                .checker
                .in_block(|checker| checker.statements().if_statement(&syntax[attributes], &syntax[arms], otherwise)),
            ast::StmtKind::Loop(parts) => self.loop_statement(&syntax[attributes], &syntax[parts], span),
            ast::StmtKind::Switch { selector, body } => self
                .checker
                .in_block(|checker| checker.statements().switch(&syntax[attributes], selector, &syntax[body]))?,
            ast::StmtKind::Case(_) => {
                return self.checker.tree.fail(span, Code::MisplacedLabel, "a label must stand directly in a `switch`");
            }
            ast::StmtKind::Break if self.checker.body.in_loop || self.checker.body.in_switch => StmtKind::Break,
            ast::StmtKind::Break => {
                return self.checker.tree.fail(span, Code::MisplacedJump, "`break` must be in a loop or a `switch`");
            }
            ast::StmtKind::Continue if self.checker.body.in_loop => StmtKind::Continue,
            ast::StmtKind::Continue => {
                return self.checker.tree.fail(span, Code::MisplacedJump, "`continue` must be in a loop");
            }
            ast::StmtKind::Discard => StmtKind::Halt(Halt::Discard),
            ast::StmtKind::Return(value) => self.return_statement(value.map(|value| &syntax[value]), span)?,
        };
        self.emit(kind, span);
        Ok(())
    }

    /// An expression whose value is not used.
    fn effect(&mut self, expr: &'a ast::Expr) -> Checked<hir::ExprId> {
        let value = self.checker.expr(expr)?;
        Ok(if value.ty == Ty::STRING {
            self.checker.tree.sequence(&[], expr.span)
        } else {
            self.checker.tree.concrete(value)
        }
        .expr)
    }

    fn return_statement(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Checked<StmtKind> {
        self.checker.body.has_return = true;
        if self.checker.body.deduces_result {
            let ty = value
                .map(|value| self.checker.previewed(value))
                .transpose()?
                .map_or(Ty::VOID, |value| self.checker.tree.concrete_type(value));
            let first = *self.checker.body.result.get_or_insert(ty);
            if first != ty {
                let (first, ty) = (self.checker.tree.type_name(first), self.checker.tree.type_name(ty));
                return self.checker.tree.fail(
                    span,
                    Code::TypeMismatch,
                    format!("this returns `{ty}`, but an earlier `return` gives `{first}`"),
                );
            }
        }
        match (self.checker.body.result.unwrap_or(Ty::VOID), value) {
            (Ty::VOID, None) => {}
            (Ty::VOID, Some(value)) => {
                let value = self.checker.expr(value)?;
                if value.ty != Ty::VOID {
                    return self.checker.tree.fail(
                        span,
                        Code::TypeMismatch,
                        "this function is `void`, so it cannot return a value",
                    );
                }
                self.emit(StmtKind::Expr(value.expr), span);
            }
            (ty, None) => {
                return self.checker.tree.fail(
                    span,
                    Code::TypeMismatch,
                    format!("this function must return `{}`", self.checker.tree.type_name(ty)),
                );
            }
            (_, Some(list @ ast::Expr { kind: ast::ExprKind::List(_), .. })) if self.checker.tree.is_dxc() => {
                self.checker.expr(list)?;
            }
            (ty, Some(value)) => {
                return Ok(StmtKind::Return(Some(self.checker.initializer(ty, value)?.expr)));
            }
        }
        Ok(StmtKind::Return(None))
    }

    /// A declaration becomes an assignment, so that it runs each time that the condition does.
    fn tested_value(&mut self, condition: ast::Condition) -> Checked<Value> {
        let syntax = self.checker.syntax;
        let variables = match condition {
            ast::Condition::Expr(expr) => return self.checker.expr(&syntax[expr]),
            ast::Condition::Declaration(variables) => &syntax[variables],
        };
        let declared = self.gather(|this| this.checker.variables(variables));
        let place = self.checker.name_value(syntax[variables.declarators][0].ident)?;
        Ok(match declared.first().map(|&statement| &self.checker.tree.cx.stmts[statement].kind) {
            Some(StmtKind::Declare(declarators)) if let Some(expr) = declarators[0].value => {
                self.checker.tree.store(place, Value { expr, ..place }, declarators[0].span)
            }
            _ => place,
        })
    }

    /// After an error, a stand-in, so that the statement's other parts are checked too.
    fn condition(&mut self, condition: ast::Condition) -> hir::ExprId {
        let value = self.tested_value(condition).and_then(|value| self.checker.tree.truth(value));
        value.unwrap_or_else(|_| self.checker.tree.boolean(false, Span::NONE)).expr
    }

    fn has_hint(&self, attributes: &[ast::Attribute], names: &[&str]) -> bool {
        names.iter().any(|name| self.checker.tree.attribute(attributes, "", name).is_some())
    }

    fn selection_control(&self, attributes: &[ast::Attribute]) -> SelectionControl {
        if self.has_hint(attributes, &["branch", "forcecase", "call"]) {
            SelectionControl::DONT_FLATTEN
        } else if self.has_hint(attributes, &["flatten"]) {
            SelectionControl::FLATTEN
        } else {
            SelectionControl::NONE
        }
    }

    fn if_statement(
        &mut self,
        attributes: &[ast::Attribute],
        arms: &'a [ast::IfArm],
        otherwise: Option<ast::StmtId>,
    ) -> StmtKind {
        let syntax = self.checker.syntax;
        let arms = arms.iter().enumerate().map(|(index, arm)| hir::IfArm {
            condition: self.condition(arm.condition),
            body: self.substatement(&arm.body),
            control: self.selection_control(if index == 0 { attributes } else { &syntax[arm.attributes] }),
            span: arm.span,
        });
        StmtKind::If {
            arms: arms.collect(),
            otherwise: otherwise.and_then(|statement| self.substatement(&syntax[statement])),
        }
    }

    fn loop_statement(&mut self, attributes: &[ast::Attribute], syntax: &'a ast::Loop, span: Span) -> StmtKind {
        if self.checker.tree.is_dxc()
            && self.has_hint(attributes, &["unroll"])
            && self.has_hint(attributes, &["loop", "fastopt"])
        {
            self.checker.tree.error(span, Code::BadAttribute, "`unroll` contradicts `loop` and `fastopt`");
        }
        let control = if self.has_hint(attributes, &["unroll"]) {
            LoopControl::UNROLL
        } else if self.has_hint(attributes, &["loop", "fastopt"]) {
            LoopControl::DONT_UNROLL
        } else {
            LoopControl::NONE
        };
        let outer = self.checker.scopes.current;
        self.checker.in_block(|checker| {
            let init = checker.statements().check_all(syntax.init.as_slice());
            let init = checker.statements().one_statement(init, span);
            let head =
                |checker: &mut Checker<'a>| syntax.condition.map(|condition| checker.statements().condition(condition));
            let first = (syntax.form != LoopForm::DoWhile).then(|| head(checker));
            let step = syntax.step.as_ref().and_then(|step| checker.statements().effect(step).ok());
            let in_loop = std::mem::replace(&mut checker.body.in_loop, true);
            let body = checker.statements().substatement(&syntax.body);
            checker.body.in_loop = in_loop;
            let condition = first.unwrap_or_else(|| head(checker));
            checker.statements().leak_loop_variables(syntax, outer);
            let (form, control_parameters) = (syntax.form, Vec::new());
            StmtKind::Loop(Box::new(hir::Loop { form, init, condition, step, body, control, control_parameters }))
        })
    }

    /// Before HLSL 2021, the variables of a `for` belong to the scope around it.
    fn leak_loop_variables(&mut self, syntax: &ast::Loop, outer: ScopeId) {
        let (nodes, Some(ast::StmtKind::Item(item))) = (self.checker.syntax, syntax.init.map(|init| init.kind)) else {
            return;
        };
        let (&ast::Item::Variables(variables), true) =
            (&nodes[item], self.checker.tree.is_dxc() && !self.checker.tree.is_2021())
        else {
            return;
        };
        for name in nodes[nodes[variables].declarators].iter().map(|declarator| declarator.ident.name) {
            if let Some((symbol @ Symbol::Variable(..), _)) =
                self.checker.scopes.own(self.checker.scopes.current, name, false)
            {
                self.checker.scopes.bind(outer, name, symbol, Span::NONE);
            }
        }
    }

    fn switch(
        &mut self,
        attributes: &[ast::Attribute],
        selector: ast::Condition,
        body: &'a [ast::Stmt],
    ) -> Checked<StmtKind> {
        let value = self.tested_value(selector);
        let (selector, mut labels) = (value.and_then(|value| self.selector(value)), HashMap::default());
        let in_switch = std::mem::replace(&mut self.checker.body.in_switch, true);
        let ty = selector.map_or(Ty::INT, |selector| selector.ty);
        let mut body = self.gather(|this| this.cases(body, ty, &mut labels));
        if let TyKind::Enum(id) = self.checker.tree.kind(value.map_or(Ty::VOID, |value| value.ty))
            && self.checker.tree.enums[id].values.iter().all(|&value| labels.contains_key(&Some(value)))
        {
            self.checker.body.exhaustive.extend(selector.map(|selector| selector.expr));
        }
        self.checker.body.in_switch = in_switch;
        let first_label =
            body.iter().position(|&statement| matches!(self.checker.tree.cx.stmts[statement].kind, StmtKind::Case(_)));
        body.drain(..first_label.unwrap_or(body.len()));
        Ok(StmtKind::Switch { selector: selector?.expr, body, control: self.selection_control(attributes) })
    }

    fn selector(&mut self, value: Value) -> Checked<Value> {
        let value = self.checker.tree.concrete(value);
        let base = self.checker.tree.numeric(value.ty).map(|numeric| numeric.base).filter(|base| base.is_integer());
        let ty = self.checker.tree.scalar(base.unwrap_or(Base::I32));
        self.checker.tree.convert_argument(value, ty)
    }

    /// `labels` are the values so far, with `None` for `default`.
    fn cases(&mut self, statements: &'a [ast::Stmt], ty: Ty, labels: &mut HashMap<Option<i64>, Span>) {
        let syntax = self.checker.syntax;
        for statement in statements {
            match statement.kind {
                ast::StmtKind::Case(value) => {
                    self.case_label(value.map(|value| &syntax[value]), ty, labels, statement.span).unwrap_or_default()
                }
                ast::StmtKind::Block(block) if has_label(syntax, statement) => {
                    self.checker.in_block(|checker| checker.statements().cases(&syntax[block.statements], ty, labels));
                }
                _ => self.stmt(statement).unwrap_or_default(),
            }
        }
    }

    fn case_label(
        &mut self,
        value: Option<&'a ast::Expr>,
        ty: Ty,
        labels: &mut HashMap<Option<i64>, Span>,
        span: Span,
    ) -> Checked<()> {
        let number = value.map(|value| self.checker.constant_integer(value)).transpose()?;
        let value = number.map(|number| self.checker.tree.filled(ty, crate::consts::Value::Int(number), span));
        let key = value.and_then(|value| self.checker.tree.constant_of(value)).map(|values| values[0].as_i64());
        if let Some(earlier) = labels.insert(key, span) {
            self.checker
                .tree
                .error(span, Code::DuplicateCase, "this `switch` already has this label")
                .label(earlier, "first here");
        }
        self.emit(StmtKind::Case(value.map(|value| value.expr)), span);
        Ok(())
    }
}
