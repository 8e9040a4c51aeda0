//! Makes a random program.

use super::{Call, Condition, Expr, Index, LoopForm, NODES, Operator, Place, Program, Stmt, VARIABLES};
use crate::suite::random::Random;

const FUNCTIONS: usize = 3;
const MAX_NESTING: usize = 4;
const MAX_LOOPS: usize = 2;

pub(super) fn program(random: &mut Random) -> Program {
    // Without run-time indices, an optimizer can keep the whole array in registers.
    let dynamic_indices = random.index(2) == 0;
    let body = |function| {
        Generator { random, dynamic_indices, function, calls_left: 2, loops: 0, breakable: false, nesting: 0 }.block(6)
    };
    (0..FUNCTIONS).map(body).collect()
}

struct Generator<'a> {
    random: &'a mut Random,
    dynamic_indices: bool,
    function: usize,
    calls_left: usize,
    loops: usize,
    breakable: bool,
    nesting: usize,
}

impl Generator<'_> {
    fn block(&mut self, length: usize) -> Vec<Stmt> {
        self.nesting += 1;
        let mut block: Vec<Stmt> = (0..length).map(|_| self.stmt()).collect();
        self.nesting -= 1;
        match self.random.index(8) {
            0 | 1 if self.breakable => block.push(Stmt::Break),
            2 if self.loops > 0 => block.push(Stmt::Continue),
            3 if self.nesting > 1 => block.push(Stmt::Return(self.expr(1))),
            _ => {}
        }
        block
    }

    fn inner_block(&mut self) -> Vec<Stmt> {
        let length = self.random.index(3);
        self.block(length)
    }

    fn stmt(&mut self) -> Stmt {
        match self.random.index(if self.nesting < MAX_NESTING { 14 } else { 7 }) {
            0 => Stmt::Swizzle(self.subscript(NODES), self.expr(1)),
            1 => Stmt::CopyNode(self.subscript(NODES), self.subscript(NODES)),
            2 | 3 if self.may_call() => Stmt::Call(self.random.index(VARIABLES), self.call()),
            4 => Stmt::Assign(self.place(1), None, self.expr(2)),
            7..=9 => Stmt::If(self.condition(2, true), self.inner_block(), self.inner_block()),
            10..=12 if self.loops < MAX_LOOPS => self.looped(),
            13 => self.switch(),
            _ => Stmt::Assign(self.place(1), Some(self.operator()), self.expr(2)),
        }
    }

    fn looped(&mut self) -> Stmt {
        let form = [LoopForm::For, LoopForm::Unrolled, LoopForm::While, LoopForm::DoWhile][self.random.index(4)];
        let count =
            if form == LoopForm::Unrolled { Expr::Constant(2 + self.random.index(2) as u32) } else { self.expr(0) };
        let breakable = std::mem::replace(&mut self.breakable, true);
        self.loops += 1;
        let body = self.block(2);
        self.loops -= 1;
        self.breakable = breakable;
        Stmt::Loop(form, Index(Box::new(count), 4), body)
    }

    fn switch(&mut self) -> Stmt {
        let selector = Index(Box::new(self.expr(0)), 4);
        let breakable = std::mem::replace(&mut self.breakable, true);
        let cases = (0..3).map(|_| self.inner_block()).collect();
        self.breakable = breakable;
        Stmt::Switch { selector, cases, default: Some(self.random.index(5)).filter(|&index| index < 3) }
    }

    fn may_call(&self) -> bool {
        self.function > 0 && self.calls_left > 0
    }

    fn call(&mut self) -> Call {
        self.calls_left -= 1;
        Call { function: self.function - 1, argument: self.expr(1), shared: self.place(1) }
    }

    fn operator(&mut self) -> Operator {
        use Operator::{Add, Multiply, Or, Subtract, Xor};
        [Add, Add, Subtract, Multiply, Xor, Xor, Or][self.random.index(7)]
    }

    fn subscript(&mut self, length: u32) -> Index {
        let index = if self.dynamic_indices { self.expr(0) } else { Expr::Constant(self.random.index(6) as u32) };
        Index(Box::new(index), length)
    }

    fn place(&mut self, depth: usize) -> Place {
        match self.random.index(if depth > 0 { 9 } else { 5 }) {
            0 => Place::Global,
            5 => Place::Tag(self.subscript(NODES)),
            6 => Place::Lane(self.subscript(NODES), self.subscript(3)),
            7 | 8 => Place::Cell(self.subscript(NODES), self.subscript(2), self.subscript(3)),
            _ => Place::Variable(self.random.index(VARIABLES)),
        }
    }

    fn expr(&mut self, depth: usize) -> Expr {
        match self.random.index(if depth > 0 { 10 } else { 5 }) {
            0 => Expr::Constant(self.random.index(100) as u32),
            1 | 2 if self.loops > 0 => Expr::Counter(self.random.index(self.loops)),
            5..=8 => Expr::Binary(self.operator(), Box::new(self.expr(depth - 1)), Box::new(self.expr(depth - 1))),
            9 => Expr::Choice(
                Box::new(self.condition(0, false)),
                Box::new(self.expr(depth - 1)),
                Box::new(self.expr(depth - 1)),
            ),
            _ => Expr::Read(self.place(depth)),
        }
    }

    fn condition(&mut self, depth: usize, with_effects: bool) -> Condition {
        let choice = self.random.index(if depth > 0 { 7 } else { 3 });
        let mut inner = || Box::new(self.condition(depth - 1, with_effects));
        match choice {
            3 => Condition::Not(inner()),
            4 => Condition::And(inner(), inner()),
            5 => Condition::Or(inner(), inner()),
            0 if with_effects && self.may_call() => Condition::Even(self.call()),
            _ => Condition::Less(self.expr(0), self.expr(0)),
        }
    }
}
