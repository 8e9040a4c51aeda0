//! Random control flow under maximal reconvergence, which says exactly which lanes are together at each point. A
//! compiler that merges, moves or repeats a subgroup operation changes that.

use super::FAMILY;
use super::lanes::{Lanes, first_bits};
use crate::Case;
use crate::program::subgroup::{Arithmetic, ELECT, Span};
use crate::program::{Block, Expr, Label, Mode, Program, Reduction, Stmt, Type};
use crate::suite::random::Random;
use crate::suite::table::UNWRITTEN;
use crate::suite::variant::Variant;
use crate::test::{Rule, Scalar};

const PROGRAMS: usize = 12;
const DEPTH: usize = 3;

enum Node {
    /// Mixes the sum of the active lanes' keys into the result with this number.
    Record(usize),
    If(Condition, Vec<Node>, Vec<Node>),
    /// Two bits of the key, from this one, are the count.
    Loop(u32, Vec<Node>),
    /// Two bits of the key select a case. Lanes with different selectors that reach one case may or may not be together,
    /// so there are four cases, and none falls through.
    Switch(u32, [Vec<Node>; 4]),
    Call(Vec<Node>),
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy)]
enum Condition {
    /// The key has this bit, counted on by the iteration of the innermost loop.
    Bit(u32),
    Elected,
}

pub fn cases(variant: Variant) -> impl Iterator<Item = Case> {
    (0..PROGRAMS).map(move |seed| {
        variant.session_case(FAMILY, &format!("reconvergence.seed_{seed:02}"), |variant, random, session| {
            let mut generator = Generator { random, records: 0 };
            let nodes = generator.block(Context::default(), 4);
            let records = generator.records;
            let mut lanes = Lanes::new(variant, session.device().subgroup_size, random);
            check(&mut lanes, &nodes, records);
            lanes.play(session)
        })
    })
}

fn check(lanes: &mut Lanes, nodes: &[Node], records: usize) {
    let keys: Vec<_> = (0..lanes.rows()).map(|_| lanes.random.bits() as u32).collect();
    let run = |keys| {
        let mut model = Model { keys, results: vec![vec![UNWRITTEN; lanes.size]; records], left: [0; 3] };
        model.block(nodes, first_bits(lanes.size), 0);
        model.results
    };
    let results: Vec<_> = keys.chunks(lanes.size).map(run).collect();
    let size = lanes.size;
    let place = |record: usize| {
        let rule = |row: usize| Some(Rule::equal(results[row / size][record][row % size]));
        lanes.table.output(&format!("record {record}"), Scalar::U32, rule)
    };
    let places = (0..records).map(place).collect();
    let key = Expr::private("key", 0u32);
    lanes.program.main.assign(&key, lanes.table.numbers(|row| keys[row]));
    lanes.program.modes.push(Mode::maximal_reconvergence());
    lanes.body = Writer { program: &mut lanes.program, key, places, loops: 0 }.block(nodes, &0u32.into());
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
struct Context {
    depth: usize,
    can_break: bool,
    can_continue: bool,
    can_return: bool,
}

struct Generator<'a> {
    random: &'a mut Random,
    records: usize,
}

impl Generator<'_> {
    /// A record follows each statement, to see who is together again.
    fn block(&mut self, context: Context, statements: usize) -> Vec<Node> {
        let mut nodes = vec![self.record()];
        for _ in 0..if context.depth < DEPTH { statements } else { 0 } {
            nodes.extend([self.statement(Context { depth: context.depth + 1, ..context }), self.record()]);
        }
        nodes
    }

    fn record(&mut self) -> Node {
        self.records += 1;
        Node::Record(self.records - 1)
    }

    fn statement(&mut self, context: Context) -> Node {
        let bit = self.random.below(28);
        let condition = if self.random.one_in(5) { Condition::Elected } else { Condition::Bit(bit) };
        let jumps = [
            (context.can_break, Node::Break),
            (context.can_continue, Node::Continue),
            (context.can_return, Node::Return),
        ];
        let mut jumps: Vec<_> = jumps.into_iter().filter(|jump| jump.0).map(|jump| jump.1).collect();
        if !jumps.is_empty() && (context.depth == DEPTH || self.random.one_in(3)) {
            return Node::If(condition, vec![self.record(), jumps.remove(self.random.index(jumps.len()))], Vec::new());
        }
        match self.random.below(7) {
            0 | 1 => Node::If(condition, self.block(context, 1), self.block(context, 0)),
            2 | 3 => Node::Loop(bit, self.block(Context { can_break: true, can_continue: true, ..context }, 2)),
            4 => {
                Node::Switch(bit, [0, 1, 0, 0].map(|count| self.block(Context { can_break: false, ..context }, count)))
            }
            _ => Node::Call(self.block(Context { depth: context.depth, can_return: true, ..Context::default() }, 2)),
        }
    }
}

/// Runs one subgroup, with a bit for each lane.
struct Model<'a> {
    keys: &'a [u32],
    results: Vec<Vec<u32>>,
    /// The lanes that wait after a `break`, a `continue` and a `return`.
    left: [u128; 3],
}

impl Model<'_> {
    fn among(&self, active: u128, holds: impl Fn(u32) -> bool) -> u128 {
        active & self.keys.iter().enumerate().map(|(lane, &key)| u128::from(holds(key)) << lane).sum::<u128>()
    }

    /// Gives the lanes that reach the block's end.
    fn block(&mut self, nodes: &[Node], active: u128, iteration: u32) -> u128 {
        nodes.iter().fold(active, |active, node| self.node(node, active, iteration))
    }

    fn node(&mut self, node: &Node, active: u128, iteration: u32) -> u128 {
        match node {
            &Node::Record(record) => {
                let lanes = || (0..self.keys.len()).filter(|lane| active >> lane & 1 == 1);
                let sum = lanes().fold(0u32, |sum, lane| sum.wrapping_add(self.keys[lane]));
                let results = &mut self.results[record];
                lanes().for_each(|lane| results[lane] = results[lane].wrapping_mul(31).wrapping_add(sum));
                active
            }
            Node::If(condition, accept, reject) => {
                let taken = match condition {
                    Condition::Bit(bit) => self.among(active, |key| key >> (bit + iteration) & 1 == 1),
                    Condition::Elected => active & active.wrapping_neg(),
                };
                self.block(accept, taken, iteration) | self.block(reject, active & !taken, iteration)
            }
            Node::Loop(bit, body) => self.repeat(*bit, body, active),
            Node::Switch(bit, cases) => (0..).zip(cases).fold(0, |ended, (case, body)| {
                ended | self.block(body, self.among(active, |key| key >> bit & 3 == case), iteration)
            }),
            Node::Call(body) => {
                let outer = self.left;
                self.block(body, active, 0);
                self.left = outer;
                active
            }
            Node::Break => self.leave(0, active),
            Node::Continue => self.leave(1, active),
            Node::Return => self.leave(2, active),
        }
    }

    fn leave(&mut self, jump: usize, active: u128) -> u128 {
        self.left[jump] |= active;
        0
    }

    fn repeat(&mut self, bit: u32, body: &[Node], active: u128) -> u128 {
        let ([broken, continued, _], mut running) = (self.left, active);
        for iteration in 0..3 {
            self.left[1] = 0;
            running = self.block(body, self.among(running, |key| iteration < key >> bit & 3), iteration) | self.left[1];
        }
        self.left = [broken, continued, self.left[2]];
        active & !self.left[2]
    }
}

struct Writer<'a> {
    program: &'a mut Program,
    key: Expr,
    places: Vec<Expr>,
    loops: usize,
}

impl Writer<'_> {
    fn block(&mut self, nodes: &[Node], iteration: &Expr) -> Block {
        Block::build(|block| nodes.iter().for_each(|node| self.node(block, node, iteration)))
    }

    fn node(&mut self, block: &mut Block, node: &Node, iteration: &Expr) {
        match node {
            &Node::Record(record) => {
                let sum = Expr::apply(Arithmetic(Reduction::Add, Span::Whole), [&self.key]);
                block.assign(&self.places[record], &self.places[record] * 31u32 + sum);
            }
            Node::If(condition, accept, reject) => {
                let condition = match *condition {
                    Condition::Bit(bit) => (&self.key >> (iteration + bit) & 1u32).equals(1u32),
                    Condition::Elected => ELECT.value(),
                };
                let [accept, reject] = [accept, reject].map(|side| self.block(side, iteration));
                block.either(condition, |block| *block = accept, |block| *block = reject);
            }
            Node::Loop(bit, body) => {
                self.loops += 1;
                let (counter, count) = (format!("i{}", self.loops), &self.key >> *bit & 3u32);
                block.repeat(&counter, count, |block, iteration| *block = self.block(body, &iteration));
            }
            Node::Switch(bit, cases) => {
                let labels = [Label::Case(0), Label::Case(1), Label::Case(2), Label::Default];
                let mut cases: Vec<_> =
                    labels.into_iter().zip(cases.iter().map(|it| self.block(it, iteration))).collect();
                cases.iter_mut().for_each(|(_, body)| body.push(Stmt::Break));
                block.push(Stmt::Switch(&self.key >> *bit & 3u32, cases));
            }
            Node::Call(body) => {
                let body = self.block(body, &0u32.into());
                let name = format!("function{}", self.program.functions.len());
                let function = self.program.function(&name, Type::Void, [], |block, []| *block = body);
                block.run(Expr::call(&function, [0u32; 0]));
            }
            Node::Break => block.push(Stmt::Break),
            Node::Continue => block.push(Stmt::Continue),
            Node::Return => block.push(Stmt::Return(None)),
        }
    }
}
