//! Seeded random programs: branches, loops, switches, early exits, calls with `inout`, and nested structures and
//! arrays with constant and run-time indices. An interpreter says what each must compute.

mod generate;
mod interpret;
mod print;

use super::{Variant, evaluation};
use crate::Case;
use crate::suite::random::Random;
use crate::test::{Probe, Rule, Scalar, Test};

const PROGRAMS: u64 = 24;
/// How often each program runs, with other arguments.
const RUNS: usize = 4;

/// `v0` is a parameter, and `v1` an `inout` one.
const VARIABLES: usize = 4;
/// Each function has `Node nodes[NODES]`, where a node is `{ uint tag; uvec3 lanes; uint grid[2][3]; }`.
const NODES: u32 = 2;

enum Place {
    Variable(usize),
    Global,
    Tag(Index),
    Lane(Index, Index),
    Cell(Index, Index, Index),
}

/// An expression, taken modulo the array's length.
struct Index(Box<Expr>, u32);

enum Expr {
    Constant(u32),
    Read(Place),
    /// The counter of the loop at this depth.
    Counter(usize),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Choice(Box<Condition>, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
    Or,
}

enum Condition {
    /// Whether the lowest two bits of one are less than those of the other.
    Less(Expr, Expr),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
    /// Whether a call's result is even. Only statements test this, so no order of evaluation is left open.
    Even(Call),
}

struct Call {
    function: usize,
    argument: Expr,
    shared: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LoopForm {
    For,
    Unrolled,
    While,
    DoWhile,
}

enum Stmt {
    Assign(Place, Option<Operator>, Expr),
    /// `nodes[i].lanes.zx = nodes[i].lanes.xy + e`.
    Swizzle(Index, Expr),
    CopyNode(Index, Index),
    Call(usize, Call),
    If(Condition, Vec<Stmt>, Vec<Stmt>),
    Loop(LoopForm, Index, Vec<Stmt>),
    /// Case `n` has the label `n`, except that `default` stands for one of them.
    Switch {
        selector: Index,
        cases: Vec<Vec<Stmt>>,
        default: Option<usize>,
    },
    Break,
    Continue,
    Return(Expr),
}

/// Function bodies. Each calls only earlier ones, and `main` calls the last.
type Program = Vec<Vec<Stmt>>;

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    (0..PROGRAMS).map(|seed| variant.case("program", &format!("seed_{seed:03}"), test)).collect()
}

fn test(variant: Variant, random: &mut Random) -> Test {
    let program = generate::program(random);
    let inputs: Vec<u32> = (0..2 * RUNS).map(|_| random.index(1 << 16) as u32).collect();
    let probe = |(index, value): (usize, u32)| {
        let label = format!("{} of run {}", ["the result", "the inout argument", "the global"][index % 3], index / 3);
        Probe::new(index * 4, Scalar::U32, Rule::equal(value)).with_label(label)
    };
    let probes = interpret::run(&program, &inputs).into_iter().enumerate().map(probe).collect();
    evaluation::compute_test(variant, print::shader(variant, &program), bytemuck::cast_slice(&inputs), probes)
}
