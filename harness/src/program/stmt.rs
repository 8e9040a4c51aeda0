//! Statements, and the methods that build blocks of them.

use std::rc::Rc;

use super::{Binary, Expr, Storage, Type, Unary, Variable};

#[derive(Clone, Default)]
pub struct Block(pub Vec<Stmt>);

#[derive(Clone)]
pub enum Stmt {
    Declare(Rc<Variable>, Option<Expr>),
    /// A place, the operator of a compound assignment, and a value.
    Assign(Expr, Option<Binary>, Expr),
    Evaluate(Expr),
    If(Hint, Expr, Block, Block),
    /// The condition, and the body.
    Loop(Hint, Loop, Expr, Block),
    /// A case that does not end in a jump falls through.
    Switch(Expr, Vec<(Label, Block)>),
    Scope(Block),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone)]
pub enum Loop {
    /// The counter, its first value, and the step.
    For(Rc<Variable>, Expr, Expr),
    While,
    DoWhile,
}

/// What a branch or a loop asks of the compiler.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hint {
    None,
    /// Flatten the branch, or unroll the loop.
    Flatten,
    Keep,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Label {
    Case(i32),
    Default,
}

impl Block {
    pub fn build(fill: impl FnOnce(&mut Block)) -> Block {
        let mut block = Block::default();
        fill(&mut block);
        block
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.0.push(stmt);
    }

    #[track_caller]
    pub fn declare(&mut self, variable: Variable, value: Option<Expr>) -> Expr {
        assert!(value.as_ref().is_none_or(|value| value.ty == variable.ty), "wrong value for {}", variable.name);
        let variable = Rc::new(variable);
        self.push(Stmt::Declare(variable.clone(), value));
        Expr::variable(&variable)
    }

    pub fn local(&mut self, name: &str, value: impl Into<Expr>) -> Expr {
        let value = value.into();
        self.declare(Variable::new(name, value.ty.clone(), Storage::Local), Some(value))
    }

    pub fn constant(&mut self, name: &str, value: impl Into<Expr>) -> Expr {
        let value = value.into();
        self.declare(Variable::new(name, value.ty.clone(), Storage::Constant), Some(value))
    }

    /// A local without a value.
    pub fn unset(&mut self, name: &str, ty: &Type) -> Expr {
        self.declare(Variable::new(name, ty.clone(), Storage::Local), None)
    }

    #[track_caller]
    pub fn assign(&mut self, place: impl Into<Expr>, value: impl Into<Expr>) {
        let (place, value) = (place.into(), value.into());
        assert_eq!(place.ty, value.ty);
        self.push(Stmt::Assign(place, None, value));
    }

    /// A compound assignment.
    #[track_caller]
    pub fn update(&mut self, place: impl Into<Expr>, operator: Binary, value: impl Into<Expr>) {
        let (place, value) = (place.into(), value.into());
        assert_eq!(place.ty, place.binary(operator, &value).ty);
        self.push(Stmt::Assign(place, Some(operator), value));
    }

    /// Evaluates an expression for its effects.
    pub fn run(&mut self, expr: Expr) {
        self.push(Stmt::Evaluate(expr));
    }

    pub fn returns(&mut self, value: impl Into<Expr>) {
        self.push(Stmt::Return(Some(value.into())));
    }

    #[track_caller]
    pub fn when(&mut self, condition: impl Into<Expr>, accept: impl FnOnce(&mut Block)) {
        self.either(condition, accept, |_| {});
    }

    #[track_caller]
    pub fn either(
        &mut self,
        condition: impl Into<Expr>,
        accept: impl FnOnce(&mut Block),
        reject: impl FnOnce(&mut Block),
    ) {
        let condition = condition.into();
        assert_eq!(condition.ty, Type::BOOL);
        self.push(Stmt::If(Hint::None, condition, Block::build(accept), Block::build(reject)));
    }

    /// A `for` loop, whose `body` gets the counter. It runs from 0, in the type of `count`.
    pub fn repeat(&mut self, counter: &str, count: impl Into<Expr>, body: impl FnOnce(&mut Block, Expr)) {
        let count = count.into();
        let variable = Rc::new(Variable::new(counter, count.ty.clone(), Storage::Local));
        let counter = Expr::variable(&variable);
        let form = Loop::For(variable, Expr::filled(&count.ty, 0), counter.unary(Unary::Step { by: 1, postfix: true }));
        self.push(Stmt::Loop(
            Hint::None,
            form,
            counter.less(count),
            Block::build(|block| body(block, counter.clone())),
        ));
    }

    pub fn repeat_while(&mut self, condition: impl Into<Expr>, body: impl FnOnce(&mut Block)) {
        self.push(Stmt::Loop(Hint::None, Loop::While, condition.into(), Block::build(body)));
    }

    pub fn scope(&mut self, body: impl FnOnce(&mut Block)) {
        self.push(Stmt::Scope(Block::build(body)));
    }
}
