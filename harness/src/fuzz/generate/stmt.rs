//! Statements. A loop has a counter that its body cannot change, and a call with side effects stands where no order of
//! evaluation is left open.

use std::rc::Rc;

use super::scope::Context;
use super::{Generator, words};
use crate::program::{Binary, Block, Direction, Expr, Hint, Label, Loop, Op, Stmt, Storage, Type, Unary, Variable};

const MAX_NESTING: usize = 3;
const MAX_LOOPS: usize = 2;
/// The most scalars that one statement shows.
const SHOWN: usize = 4;

impl Generator<'_> {
    pub(super) fn statements(&mut self, block: &mut Block, count: usize) {
        for _ in 0..count {
            let may_nest = self.scope.context.nesting < MAX_NESTING;
            match self.random.index(20) {
                0..=2 if may_nest && self.has("if") => self.branch(block),
                3..=5 if may_nest && self.scope.context.loops < MAX_LOOPS && self.has("loops") => self.repeat(block),
                6 if may_nest && self.has("switch") => self.switch(block),
                7 if self.scope.context.nesting > 0 || self.scope.context.result.is_some() => self.guarded_jump(block),
                8 if !self.callees.is_empty() && self.take_call() => {
                    let callee = self.random.index(self.callees.len());
                    self.call_statement(block, callee);
                }
                9 | 10 if !self.scope.context.is_pure => {
                    let variables = self.scope.readable();
                    let shown = variables.len() - 1 - self.random.index(variables.len().min(3));
                    self.show(block, &variables[shown]);
                }
                11..=14 => self.local(block),
                _ => self.assignment(block),
            }
        }
    }

    /// Lets some scalars of a variable change the program's output.
    pub(super) fn show(&mut self, block: &mut Block, variable: &Expr) {
        let mut scalars = variable.scalars();
        while scalars.len() > SHOWN {
            scalars.remove(self.random.index(scalars.len()));
        }
        block.assign(&self.hash, &self.hash * 31u32 + words::digest(&scalars));
    }

    /// Assigns to all of a place, at once or part by part.
    pub(super) fn fill(&mut self, block: &mut Block, place: &Expr) {
        if (2..=3).contains(&place.ty.part_count()) && place.ty.components() <= 6 && self.random.one_in(2) {
            return (0..place.ty.part_count()).for_each(|index| self.fill(block, &place.part(index)));
        }
        let value = self.argument(block, &place.ty);
        block.assign(place, value);
    }

    /// A value of any type, which may need a new local.
    fn argument(&mut self, block: &mut Block, ty: &Type) -> Expr {
        self.value(ty, 2).unwrap_or_else(|| self.new_local(block, ty))
    }

    fn new_local(&mut self, block: &mut Block, ty: &Type) -> Expr {
        let value = self.initializer(ty, 3);
        let local = block.local(&self.name('v'), value);
        self.scope.add(local.clone(), true);
        local
    }

    fn local(&mut self, block: &mut Block) {
        let (ty, name) = (self.types.any(self.random), self.name('v'));
        match self.random.index(8) {
            0 => {
                let value = self.constant(&ty);
                self.scope.add(block.constant(&name, value), false);
            }
            1 => {
                let local = block.unset(&name, &ty);
                self.fill(block, &local);
                self.scope.add(local, true);
            }
            _ => _ = self.new_local(block, &ty),
        }
    }

    fn assignment(&mut self, block: &mut Block) {
        let ty = self.types.any(self.random);
        let Some(place) = self.part_of(self.scope.writable(), &ty, 1) else { return drop(self.new_local(block, &ty)) };
        if ty.try_kind().is_some_and(|kind| kind.is_integer()) && !self.random.one_in(3) {
            if self.random.one_in(8) {
                let step = Unary::Step { by: self.random.pick(&[1, -1]), postfix: self.random.one_in(2) };
                let stepped = block.local(&self.name('v'), place.unary(step));
                return self.scope.add(stepped, true);
            }
            let (operator, right) = self.operator_with_operand(&ty, 2);
            if operator != Binary::Remainder || !ty.kind().stored().is_signed() {
                return block.update(place, operator, right);
            }
        }
        let value = self.value(&ty, 3).unwrap_or_else(|| self.new_local(block, &ty));
        block.assign(place, value);
    }

    /// `None` if a pure function would call an impure one.
    fn call(&mut self, block: &mut Block, callee: usize) -> Option<Expr> {
        let callee = &self.callees[callee];
        let signature = (callee.is_pure || !self.scope.context.is_pure).then(|| callee.signature.clone())?;
        // The order in which results are copied out is open, so no variable takes two.
        let (mut arguments, mut free) = (Vec::new(), self.scope.writable());
        for parameter in &signature.parameters {
            if parameter.direction() == Direction::In {
                arguments.push(self.argument(block, &parameter.ty));
                continue;
            }
            let place = self.part_of(free.clone(), &parameter.ty, 0);
            let place = place.unwrap_or_else(|| self.new_local(block, &parameter.ty));
            free.retain(|variable| !Rc::ptr_eq(root(variable), root(&place)));
            arguments.push(place);
        }
        Some(Expr::call(&signature, arguments))
    }

    pub(super) fn call_statement(&mut self, block: &mut Block, callee: usize) {
        match self.call(block, callee) {
            Some(call) if call.ty == Type::Void => block.run(call),
            Some(call) => {
                let result = block.local(&self.name('v'), call);
                self.scope.add(result, true);
            }
            None => {}
        }
    }

    /// Now and then it holds a call with side effects, which `&&` or `||` may skip.
    fn branch_condition(&mut self, block: &mut Block) -> Expr {
        let condition = self.expr(&Type::BOOL, 2);
        let callee = self.callees.iter().rposition(|callee| callee.signature.result.is_scalar());
        let callee = callee.filter(|_| self.random.one_in(4) && self.take_call());
        let Some(call) = callee.and_then(|callee| self.call(block, callee)) else { return condition };
        condition.binary(self.random.pick(&[Binary::And, Binary::Or]), call.convert(&Type::BOOL))
    }

    fn hint(&mut self) -> Hint {
        if self.has("hints") { self.random.pick(&[Hint::None, Hint::Flatten, Hint::Keep]) } else { Hint::None }
    }

    /// A block within the present one. It may end with a jump.
    fn inner(&mut self, context: Context, counter: Option<&Expr>) -> Block {
        let outer = self.scope.enter(Context { nesting: context.nesting + 1, ..context });
        counter.into_iter().for_each(|counter| self.scope.add(counter.clone(), false));
        let (mut block, length) = (Block::default(), 1 + self.random.index(3));
        self.statements(&mut block, length);
        if self.random.one_in(6) {
            self.jump(&mut block);
        }
        self.scope.leave(outer);
        block
    }

    fn branch(&mut self, block: &mut Block) {
        let (condition, accept) = (self.branch_condition(block), self.inner(self.scope.context.clone(), None));
        let reject =
            if self.random.one_in(2) { self.inner(self.scope.context.clone(), None) } else { Block::default() };
        block.push(Stmt::If(self.hint(), condition, accept, reject));
    }

    fn guarded_jump(&mut self, block: &mut Block) {
        let condition = self.expr(&Type::BOOL, 2);
        let outer = self.scope.enter(self.scope.context.clone());
        block.when(condition, |block| self.jump(block));
        self.scope.leave(outer);
    }

    fn jump(&mut self, block: &mut Block) {
        let Context { loops, may_break, .. } = self.scope.context;
        match self.random.index(5) {
            0 | 1 if may_break && self.has("break") => block.push(Stmt::Break),
            2 | 3 if loops > 0 && self.has("continue") => block.push(Stmt::Continue),
            _ if self.has("return") && (self.scope.context.result.is_some() || self.random.one_in(4)) => {
                self.finish(block)
            }
            _ => {}
        }
    }

    /// Leaves the function.
    pub(super) fn finish(&mut self, block: &mut Block) {
        match self.scope.context.result.clone() {
            None => block.assign(&self.world.output, &self.hash),
            Some(Type::Void) => {}
            Some(ty) => {
                let result = self.argument(block, &ty);
                return block.returns(result);
            }
        }
        block.push(Stmt::Return(None));
    }

    fn repeat(&mut self, block: &mut Block) {
        let is_fixed = self.random.one_in(2);
        let count = if is_fixed { (1 + self.random.below(4)).into() } else { self.below(4, 1) };
        let variable = Rc::new(Variable::new(&self.name('i'), count.ty.clone(), Storage::Local));
        let (counter, zero) = (Expr::variable(&variable), Expr::filled(&count.ty, 0));
        let step = |by, postfix| counter.unary(Unary::Step { by, postfix });
        let context = Context { loops: self.scope.context.loops + 1, may_break: true, ..self.scope.context.clone() };
        let mut body = self.inner(context, Some(&counter));
        let (form, mut condition) =
            match self.choose(&[("for", 0), ("down", 1), ("while", 2), ("do", 3), ("forever", 4)]) {
                0 => (Loop::For(variable.clone(), zero.clone(), step(1, true)), counter.less(count)),
                1 => (Loop::For(variable.clone(), count, step(-1, false)), counter.greater(&zero)),
                2 => (Loop::While, step(1, true).less(count)),
                3 => (Loop::DoWhile, step(1, false).less(count)),
                _ => {
                    let exit =
                        Stmt::If(Hint::None, step(1, true).at_least(count), Block(vec![Stmt::Break]), Block::default());
                    body.0.insert(0, exit);
                    (Loop::While, true.into())
                }
            };
        if !matches!(form, Loop::For(..)) {
            block.push(Stmt::Declare(variable, Some(zero)));
        }
        if !is_fixed && self.random.one_in(3) {
            condition = condition.and(self.expr(&Type::BOOL, 1));
        }
        block.push(Stmt::Loop(if is_fixed { self.hint() } else { Hint::None }, form, condition, body));
    }

    fn switch(&mut self, block: &mut Block) {
        let selector = self.below(5, 2);
        let mut labels: Vec<_> = (0..4).map(Label::Case).chain([Label::Default]).collect();
        let mut cases = Vec::new();
        for _ in 0..1 + self.random.index(4) {
            let label = labels.remove(self.random.index(labels.len()));
            let mut body = self.inner(Context { may_break: true, ..self.scope.context.clone() }, None);
            let ends = matches!(body.0.last(), Some(Stmt::Break | Stmt::Continue | Stmt::Return(_)));
            if !(ends || self.has("fallthrough") && self.random.one_in(2)) {
                body.push(Stmt::Break);
            }
            cases.push((label, body));
        }
        block.push(Stmt::Switch(selector, cases));
    }
}

/// The variable that a place is a part of.
fn root(place: &Expr) -> &Rc<Variable> {
    if let Op::Variable(variable) = &place.op { variable } else { root(&place.operands[0]) }
}
