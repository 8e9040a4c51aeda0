//! Seeded random programs: branches, loops, switches, early exits, calls with `inout`, and nested structures and
//! arrays with constant and run-time indices. The evaluator says what each must compute.

use std::rc::Rc;

use super::{Random, Variant, case, evaluation};
use crate::Case;
use crate::program::{Binary, Block, Data, Direction, Expr, Hint, Label, Loop, Memory, Program, Signature, Stmt};
use crate::program::{Storage, Type, Unary, Variable, evaluate};
use crate::test::{Scalar, Test};

const PROGRAMS: u64 = 24;
/// How often each program runs, with other arguments.
const RUNS: u32 = 4;
const FUNCTIONS: usize = 3;
const MAX_NESTING: usize = 4;
const MAX_LOOPS: usize = 2;
/// Each function has an array of this many nodes.
const NODES: u32 = 2;

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    (0..PROGRAMS).map(|seed| case(variant, "program", &format!("seed_{seed:03}"), test)).collect()
}

fn test(variant: Variant, random: &mut Random) -> Test {
    let program = program(random);
    let inputs: Vec<u32> = (0..2 * RUNS).map(|_| random.below(1 << 16)).collect();
    let mut memory = Memory::from([
        ("inputs".to_owned(), inputs.iter().map(|&word| Data::from(word)).collect()),
        ("outputs".to_owned(), Data::Parts(vec![Data::Unset; 3 * RUNS as usize])),
    ]);
    let values = evaluate(&program, &mut memory).and_then(|()| memory["outputs"].values());
    let label = |index: usize| {
        format!("{} of run {}", ["the result", "the inout argument", "the global"][index % 3], index / 3)
    };
    let outputs = values.expect("the program is sound").into_iter().enumerate();
    evaluation::word_test(variant, &program, &inputs, outputs.map(|(at, it)| (it.to_int() as u32, label(at))).collect())
}

fn node_type() -> Type {
    let lanes = Type::vector(Scalar::U32, 3);
    Type::structure("Node", [("tag", Type::UINT), ("lanes", lanes), ("grid", Type::UINT.array(3).array(2))])
}

fn weighted(terms: impl IntoIterator<Item = (u32, Expr)>) -> Expr {
    let terms = terms.into_iter().map(|(weight, term)| if weight == 1 { term } else { Expr::from(weight) * term });
    terms.reduce(|sum, term| sum + term).expect("there is a term")
}

/// Each function calls only the one before it, and `main` calls the last.
fn program(random: &mut Random) -> Program {
    let (mut program, global) = (Program::compute([1; 3]), Expr::private("g", 7u32));
    let node = [Variable::parameter("n", node_type(), Direction::In)];
    let digest = program.function("digest", Type::UINT, node, |block, [node]| {
        block.returns(weighted([1, 3, 5, 7, 11, 13, 17, 19, 23, 29].into_iter().zip(node.scalars())));
    });
    // Without run-time indices, an optimizer can keep the whole array in registers.
    let dynamic_indices = random.index(2) == 0;
    let mut callee = None;
    for index in 0..FUNCTIONS {
        let parameters = [("v0", Direction::In), ("v1", Direction::InOut)];
        let parameters = parameters.map(|(name, direction)| Variable::parameter(name, Type::UINT, direction));
        callee = Some(program.function(&format!("f{index}"), Type::UINT, parameters, |block, [v0, v1]| {
            let ([v2, v3], nodes) = locals(block, &v0, &v1);
            let digests = [0, 1].map(|index| Expr::call(&digest, [nodes.part(index)]));
            let result =
                weighted([1, 31, 37, 1, 41].into_iter().zip([&v0, &v2, &v3].into_iter().chain(&digests).cloned()));
            let scope = Scope { variables: [v0, v1, v2, v3], global: global.clone(), nodes, callee: callee.take() };
            let (counters, breakable) = (Vec::new(), false);
            let mut generator =
                Generator { random, scope, dynamic_indices, calls_left: 2, counters, breakable, nesting: 0 };
            block.0.extend(generator.block(6).0);
            block.returns(result);
        }));
    }
    let ([inputs, outputs], last) = (evaluation::word_buffers(), callee.expect("there is a function"));
    program.main.repeat("run", RUNS, |block, run| {
        let lent = block.local("lent", inputs.at(&run * 2u32 + 1u32));
        block.assign(outputs.at(&run * 3u32), Expr::call(&last, [&inputs.at(&run * 2u32), &lent]));
        block.assign(outputs.at(&run * 3u32 + 1u32), lent);
        block.assign(outputs.at(&run * 3u32 + 2u32), &global);
    });
    program
}

/// Two more variables, and the nodes.
fn locals(block: &mut Block, v0: &Expr, v1: &Expr) -> ([Expr; 2], Expr) {
    let (variables, node) = ([block.local("v2", 2u32), block.local("v3", v0 + v1)], node_type());
    let row = Type::UINT.array(3);
    let rows = [Expr::construct(&row, [4u32, 5, 6]), Expr::construct(&row, [v1.clone(), 8u32.into(), 9u32.into()])];
    let parts = [v0.clone(), Expr::join([1u32.into(), v1.clone(), 3u32.into()]), Expr::construct(&row.array(2), rows)];
    let first = block.local("first", Expr::construct(&node, parts));
    (variables, block.local("nodes", Expr::construct(&node.array(NODES as usize), [&first, &first])))
}

/// What a function's statements may name.
struct Scope {
    variables: [Expr; 4],
    global: Expr,
    nodes: Expr,
    callee: Option<Rc<Signature>>,
}

struct Generator<'a> {
    random: &'a mut Random,
    scope: Scope,
    dynamic_indices: bool,
    calls_left: usize,
    /// Of the loops around the statement.
    counters: Vec<Expr>,
    breakable: bool,
    nesting: usize,
}

impl Generator<'_> {
    fn block(&mut self, length: usize) -> Block {
        self.nesting += 1;
        let mut block = Block((0..length).map(|_| self.stmt()).collect());
        self.nesting -= 1;
        match self.random.index(8) {
            0 | 1 if self.breakable => block.push(Stmt::Break),
            2 if !self.counters.is_empty() => block.push(Stmt::Continue),
            3 if self.nesting > 1 => block.returns(self.expr(1)),
            _ => {}
        }
        block
    }

    fn inner_block(&mut self) -> Block {
        let length = self.random.index(3);
        self.block(length)
    }

    fn stmt(&mut self) -> Stmt {
        match self.random.index(if self.nesting < MAX_NESTING { 14 } else { 7 }) {
            0 => {
                let lanes = self.node().member("lanes");
                Stmt::Assign(lanes.swizzle("zx"), None, lanes.swizzle("xy") + self.expr(1))
            }
            1 => Stmt::Assign(self.node(), None, self.node()),
            2 | 3 if self.may_call() => Stmt::Assign(self.variable(), None, self.call()),
            4 => Stmt::Assign(self.place(1), None, self.expr(2)),
            7..=9 => Stmt::If(Hint::None, self.condition(2, true), self.inner_block(), self.inner_block()),
            10..=12 if self.counters.len() < MAX_LOOPS => self.looped(),
            13 => self.switch(),
            _ => Stmt::Assign(self.place(1), Some(self.operator()), self.expr(2)),
        }
    }

    /// The count is read once, before the loop. In every form, the counter is 1 in the first iteration.
    fn looped(&mut self) -> Stmt {
        let (form, depth, mut scope) = (self.random.index(4), self.counters.len(), Block::default());
        let count = if form == 1 { (2 + self.random.below(2)).into() } else { self.expr(0) };
        let count = scope.local(&format!("n{depth}"), count % 4u32);
        let variable = Rc::new(Variable::new(&format!("i{depth}"), Type::UINT, Storage::Local));
        let counter = Expr::variable(&variable);
        let step = |postfix| counter.unary(Unary::Step { by: 1, postfix });
        if form >= 2 {
            scope.push(Stmt::Declare(variable.clone(), Some(u32::from(form == 3).into())));
        }
        let (kind, condition) = match form {
            0 | 1 => (Loop::For(variable, 1u32.into(), step(true)), counter.at_most(count)),
            2 => (Loop::While, step(true).less(count)),
            _ => (Loop::DoWhile, step(false).at_most(count)),
        };
        let breakable = std::mem::replace(&mut self.breakable, true);
        self.counters.push(counter);
        scope.push(Stmt::Loop(if form == 1 { Hint::Flatten } else { Hint::None }, kind, condition, self.block(2)));
        self.counters.pop();
        self.breakable = breakable;
        Stmt::Scope(scope)
    }

    /// Case `n` has the label `n`, except that `default` may stand for one of them.
    fn switch(&mut self) -> Stmt {
        let selector = self.expr(0) % 4u32;
        let breakable = std::mem::replace(&mut self.breakable, true);
        let mut cases: Vec<_> = (0..3).map(|number| (Label::Case(number), self.inner_block())).collect();
        self.breakable = breakable;
        if let Some((label, _)) = cases.get_mut(self.random.index(5)) {
            *label = Label::Default;
        }
        Stmt::Switch(selector, cases)
    }

    fn may_call(&self) -> bool {
        self.scope.callee.is_some() && self.calls_left > 0
    }

    fn call(&mut self) -> Expr {
        self.calls_left -= 1;
        let arguments = [self.expr(1), self.place(1)];
        Expr::call(self.scope.callee.as_ref().expect("there is a function to call"), arguments)
    }

    fn operator(&mut self) -> Binary {
        use Binary::{Add, BitOr, BitXor, Multiply, Subtract};
        self.random.pick(&[Add, Add, Subtract, Multiply, BitXor, BitXor, BitOr])
    }

    fn subscript(&mut self, length: u32) -> Expr {
        let index = if self.dynamic_indices { self.expr(0) } else { self.random.below(6).into() };
        index % length
    }

    fn variable(&mut self) -> Expr {
        self.scope.variables[self.random.index(4)].clone()
    }

    fn node(&mut self) -> Expr {
        let index = self.subscript(NODES);
        self.scope.nodes.at(index)
    }

    fn place(&mut self, depth: usize) -> Expr {
        match self.random.index(if depth > 0 { 9 } else { 5 }) {
            0 => self.scope.global.clone(),
            5 => self.node().member("tag"),
            6 => self.node().member("lanes").at(self.subscript(3)),
            7 | 8 => self.node().member("grid").at(self.subscript(2)).at(self.subscript(3)),
            _ => self.variable(),
        }
    }

    fn expr(&mut self, depth: usize) -> Expr {
        match self.random.index(if depth > 0 { 10 } else { 5 }) {
            0 => self.random.below(100).into(),
            1 | 2 if !self.counters.is_empty() => self.counters[self.random.index(self.counters.len())].clone(),
            5..=8 => {
                let operator = self.operator();
                self.expr(depth - 1).binary(operator, self.expr(depth - 1))
            }
            9 => self.condition(0, false).choose(self.expr(depth - 1), self.expr(depth - 1)),
            _ => self.place(depth),
        }
    }

    /// Only statements test a call's result, so no order of evaluation is left open.
    fn condition(&mut self, depth: usize, with_effects: bool) -> Expr {
        let choice = self.random.index(if depth > 0 { 7 } else { 3 });
        let mut inner = || self.condition(depth - 1, with_effects);
        match choice {
            3 => !inner(),
            4 => inner().and(inner()),
            5 => inner().or(inner()),
            0 if with_effects && self.may_call() => (self.call() % 2u32).equals(0u32),
            _ => (self.expr(0) & 3u32).less(self.expr(0) & 3u32),
        }
    }
}
