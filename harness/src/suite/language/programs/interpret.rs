//! Runs a program on the CPU.

use super::{Call, Condition, Expr, Index, LoopForm, Operator, Place, Program, Stmt, VARIABLES};

/// A node's numbers in order: the tag, three lanes and six cells.
const NODE_SIZE: usize = 10;
const DIGEST_WEIGHTS: [u32; NODE_SIZE] = [1, 3, 5, 7, 11, 13, 17, 19, 23, 29];

/// For each pair of inputs: the result, the `inout` argument and the global.
pub(super) fn run(program: &Program, inputs: &[u32]) -> Vec<u32> {
    let mut global = 7;
    let run = |pair: &[u32]| {
        let (result, lent) = invoke(program, program.len() - 1, pair[0], pair[1], &mut global);
        [result, lent, global]
    };
    inputs.chunks(2).flat_map(run).collect()
}

fn invoke(program: &Program, function: usize, v0: u32, v1: u32, global: &mut u32) -> (u32, u32) {
    let node = [v0, 1, v1, 3, 4, 5, 6, v1, 8, 9];
    let memory = [&[v0, v1, 2, v0.wrapping_add(v1)][..], &node, &node].concat();
    let mut frame = Frame { program, global, memory, counters: Vec::new() };
    let result = match frame.block(&program[function]) {
        Err(Jump::Return(result)) => result,
        _ => {
            let weights =
                [[1, 0, 31, 37].as_slice(), &DIGEST_WEIGHTS, &DIGEST_WEIGHTS.map(|weight| weight * 41)].concat();
            frame
                .memory
                .iter()
                .zip(weights)
                .fold(0, |sum: u32, (value, weight)| sum.wrapping_add(value.wrapping_mul(weight)))
        }
    };
    (result, frame.memory[1])
}

enum Jump {
    Break,
    Continue,
    Return(u32),
}

struct Frame<'a> {
    program: &'a Program,
    global: &'a mut u32,
    /// The variables, then the nodes.
    memory: Vec<u32>,
    counters: Vec<u32>,
}

impl Frame<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), Jump> {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), Jump> {
        match stmt {
            Stmt::Assign(place, operator, value) => {
                let (address, value) = (self.address(place), self.value(value));
                let target = self.at(address);
                *target = operator.map_or(value, |operator| apply(operator, *target, value));
            }
            Stmt::Swizzle(node, value) => {
                let (x, value) = (self.node(node) + 1, self.value(value));
                (self.memory[x + 2], self.memory[x]) =
                    (self.memory[x].wrapping_add(value), self.memory[x + 1].wrapping_add(value));
            }
            Stmt::CopyNode(to, from) => {
                let (to, from) = (self.node(to), self.node(from));
                self.memory.copy_within(from..from + NODE_SIZE, to);
            }
            Stmt::Call(variable, call) => self.memory[*variable] = self.call(call),
            Stmt::If(condition, accept, reject) => {
                let side = if self.holds(condition) { accept } else { reject };
                self.block(side)?;
            }
            Stmt::Loop(form, count, body) => self.looped(*form, count, body)?,
            Stmt::Switch { selector, cases, default } => {
                let first = Some(self.index(selector)).filter(|&label| label < cases.len()).or(*default);
                match cases[first.unwrap_or(cases.len())..].iter().try_for_each(|case| self.block(case)) {
                    Err(Jump::Break) => {}
                    other => other?,
                }
            }
            Stmt::Break => return Err(Jump::Break),
            Stmt::Continue => return Err(Jump::Continue),
            Stmt::Return(value) => return Err(Jump::Return(self.value(value))),
        }
        Ok(())
    }

    fn looped(&mut self, form: LoopForm, count: &Index, body: &[Stmt]) -> Result<(), Jump> {
        let count = self.index(count).max(usize::from(form == LoopForm::DoWhile));
        for counter in 1..=count as u32 {
            self.counters.push(counter);
            let outcome = self.block(body);
            self.counters.pop();
            match outcome {
                Err(Jump::Break) => break,
                Err(Jump::Return(_)) => return outcome,
                _ => {}
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &Call) -> u32 {
        let (argument, address) = (self.value(&call.argument), self.address(&call.shared));
        let lent = *self.at(address);
        let (result, lent) = invoke(self.program, call.function, argument, lent, self.global);
        *self.at(address) = lent;
        result
    }

    fn index(&mut self, index: &Index) -> usize {
        (self.value(&index.0) % index.1) as usize
    }

    fn node(&mut self, index: &Index) -> usize {
        VARIABLES + NODE_SIZE * self.index(index)
    }

    /// `None` is the global.
    fn address(&mut self, place: &Place) -> Option<usize> {
        Some(match place {
            Place::Variable(index) => *index,
            Place::Global => return None,
            Place::Tag(node) => self.node(node),
            Place::Lane(node, lane) => self.node(node) + 1 + self.index(lane),
            Place::Cell(node, row, column) => self.node(node) + 4 + 3 * self.index(row) + self.index(column),
        })
    }

    fn at(&mut self, address: Option<usize>) -> &mut u32 {
        address.map_or(self.global, |address| &mut self.memory[address])
    }

    fn value(&mut self, expr: &Expr) -> u32 {
        match expr {
            Expr::Constant(value) => *value,
            Expr::Read(place) => {
                let address = self.address(place);
                *self.at(address)
            }
            Expr::Counter(depth) => self.counters[*depth],
            Expr::Binary(operator, left, right) => apply(*operator, self.value(left), self.value(right)),
            Expr::Choice(condition, accept, reject) => {
                let side = if self.holds(condition) { accept } else { reject };
                self.value(side)
            }
        }
    }

    fn holds(&mut self, condition: &Condition) -> bool {
        match condition {
            Condition::Less(left, right) => self.value(left) & 3 < self.value(right) & 3,
            Condition::Not(inner) => !self.holds(inner),
            Condition::And(left, right) => self.holds(left) && self.holds(right),
            Condition::Or(left, right) => self.holds(left) || self.holds(right),
            Condition::Even(call) => self.call(call).is_multiple_of(2),
        }
    }
}

fn apply(operator: Operator, left: u32, right: u32) -> u32 {
    match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Xor => left ^ right,
        Operator::Or => left | right,
    }
}
