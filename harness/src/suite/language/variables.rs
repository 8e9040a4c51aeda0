//! Kinds of variable, and the ways to reach their parts.

use super::domain::Domain::{self, Bits, Whole};
use super::evaluation::{self, Evaluations};
use super::{Random, Variant, case};
use crate::Case;
use crate::program::builtins::PRODUCT;
use crate::program::{
    Access, Binary, Block, Expr, Kind, Program, Specialization, Stmt, Storage, Type, Unary, Variable,
};
use crate::test::Scalar::{self, F32, I32, U32};
use crate::test::{Rule, TargetEnv, Test, Value};

type Row = (&'static str, fn() -> Vec<(Type, Domain)>, fn(&mut Block, &[Expr]) -> Vec<Expr>);

const ROUNDS: usize = 6;

fn vector() -> (Type, Domain) {
    (Type::vector(I32, 4), Bits)
}

fn index(count: i32) -> (Type, Domain) {
    (Type::INT, Whole(0, count - 1))
}

const ROWS: &[Row] = &[
    ("component", || vec![vector(), vector(), index(4)], |_, x| vec![(&x[0] + &x[1]).at(&x[2])]),
    ("swizzled_component", || vec![vector(), index(3)], |_, x| vec![x[0].swizzle("wxz").at(&x[1])]),
    ("set_component", || vec![vector(), index(4), (Type::INT, Bits)], set_component),
    ("set_column", || vec![(Type::Matrix(F32, 4, 4), Domain::SMALL); 2], set_column),
    ("zeros", || vec![index(79)], zeros),
    ("set_swizzle", || vec![vector(), vector()], set_swizzle),
    ("set_matrix_cell", || vec![(Type::Matrix(F32, 3, 2), Domain::ANY), index(3), index(2)], set_matrix_cell),
    ("steps", || vec![vector(), index(3)], steps),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let drawn = ROWS.iter().map(|&(name, operands, compute)| {
        case(variant, "variable", name, move |variant, random| {
            evaluation::test(variant, random, vec![operands(); ROUNDS], &compute)
        })
    });
    let others = [
        ("precise", precise as fn(Variant, &mut Random) -> Test),
        ("specialization", specialization),
        ("copied_structure", copied_structure),
    ];
    drawn.chain(others.map(|(name, test)| case(variant, "variable", name, test))).collect()
}

fn set_component(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let vector = block.local("changed", &x[0]);
    block.assign(vector.at(&x[1]), &x[2]);
    vec![vector]
}

/// The products keep an optimizer from taking the matrix apart.
fn set_column(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let matrix = block.local("changed", PRODUCT.of(x));
    block.assign(matrix.part(1), x[0].part(2));
    vec![PRODUCT.of([&matrix, &x[1]])]
}

/// A long constant of zeros has a short form in a module.
fn zeros(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let array = block.local("zeros", Expr::filled(&Type::INT.array(80), 0));
    block.assign(array.at(&x[0]), 7);
    vec![array.at(&x[0]), array.at(&x[0] + 1)]
}

fn set_swizzle(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let vector = block.local("changed", &x[0]);
    block.assign(vector.swizzle("wx"), x[1].swizzle("yz"));
    block.update(vector.swizzle("zyx"), Binary::Subtract, vector.swizzle("xwz"));
    vec![vector]
}

fn set_matrix_cell(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let matrix = block.local("changed", &x[0]);
    block.update(matrix.at(&x[1]).at(&x[2]), Binary::Add, 32f32);
    block.assign(matrix.at((&x[1] + 1) % 3), matrix.at(&x[1]).swizzle("yx"));
    vec![matrix]
}

/// The index of a compound assignment is evaluated once.
fn steps(block: &mut Block, x: &[Expr]) -> Vec<Expr> {
    let (vector, index) = (block.local("changed", &x[0]), block.local("index", &x[1]));
    block.update(vector.at(index.unary(Unary::Step { by: 1, postfix: true })), Binary::Add, 100);
    let before = block.local("before", vector.unary(Unary::Step { by: -1, postfix: true }));
    let after = block.local("after", vector.at(&index).unary(Unary::Step { by: -1, postfix: false }));
    vec![vector, index, before, after]
}

/// A structure has one type in a buffer and another in a local. SPIR-V 1.4 has an instruction that copies between them.
fn copied_structure(variant: Variant, random: &mut Random) -> Test {
    let ty = Type::structure("Record", [("tag", Type::UINT), ("list", Type::UINT.array(3))]);
    let (mut program, [_, outputs]) = (Program::compute([1; 3]), evaluation::word_buffers());
    let record = program.main.local("record", Expr::buffer("inputs", &ty, 0, Access::Read).at(1u32));
    for (slot, scalar) in (0u32..).zip(record.scalars().into_iter().rev()) {
        program.main.assign(outputs.at(slot), scalar);
    }
    let inputs: Vec<u32> = (0..8).map(|_| random.bits() as u32).collect();
    let copied = inputs[4..].iter().rev().map(|&word| (word, String::new())).collect();
    let mut test = evaluation::word_test(variant, &program, &inputs, copied);
    test.shaders[0].target = Some(TargetEnv::vulkan(2));
    test
}

/// Without `precise`, a device may simplify `a + b - a`, and may round `a * a - c` only once. With it, each step
/// is rounded up or down. There are no constants here, since GLSL may fold those with more precision.
fn precise(variant: Variant, _: &mut Random) -> Test {
    let mut evaluations = Evaluations::new(variant);
    let mut add = |operands: [f32; 2], formula: fn(&Expr, &Expr) -> Expr, results: [f32; 2]| {
        let (mut block, [a, b]) = (Block::default(), operands.map(|it| evaluations.input(F32.into(), it.into())));
        let value = formula(&block.local("a", a), &block.local("b", b));
        let label = format!("{}, for {operands:?}", value.text(variant.language));
        let variable = Variable { is_precise: true, ..Variable::new("stepwise", Type::FLOAT, Storage::Local) };
        let result = block.declare(variable, Some(value));
        evaluations.check(&mut block, &result, &Rule::AnyOf(results.map(Rule::equal).into()), label);
        evaluations.program.main.push(Stmt::Scope(block));
    };
    add([33_554_432.0, 1.0], |a, b| a + b - a, [0.0, 4.0]);
    add([8193.0, 67_125_248.0], |a, c| a * a - c, [0.0, 8.0]);
    evaluations.finish()
}

/// Every other constant is given a value by the pipeline, and the rest keep their defaults.
fn specialization(variant: Variant, random: &mut Random) -> Test {
    const KINDS: [Kind; 4] = [Kind::Number(I32), Kind::Number(U32), Kind::Number(F32), Kind::Bool];
    let (mut evaluations, mut block) = (Evaluations::new(variant), Block::default());
    let (mut given, mut constants, mut known) = (Vec::new(), Vec::new(), Vec::new());
    for (id, kind) in (0..).zip(KINDS.into_iter().flat_map(|kind| [kind; 2]).chain([Kind::Bool; 2])) {
        let mut draw = || kind.stored().round(Whole(1, 1000).draw(kind.stored(), random));
        let (default, other) =
            if kind == Kind::Bool { (Value::from(id < 8), Value::from(id >= 8)) } else { (draw(), draw()) };
        let declaration = Specialization { id, default: Expr::constant(kind, default) };
        constants.push(Expr::declared(&format!("constant{id}"), Type::Scalar(kind), declaration));
        given.extend((id % 2 == 0).then(|| (id, (Scalar::to_bits(kind.stored(), other) as u32).to_le_bytes().into())));
        known.push(Expr::constant(kind, if id % 2 == 0 { other } else { default }));
    }
    let results = |x: &[Expr]| {
        let derived = [&x[0] - &x[1], &x[2] * &x[3], x[6].choose(&x[0], &x[1]), x[2].less(&x[3]), x[7].and(&x[9])];
        [x, &derived, &[Expr::join([&x[1], &x[0]])]].concat()
    };
    for (index, (result, known)) in results(&constants).into_iter().zip(results(&known)).enumerate() {
        let (text, rules) = (result.text(variant.language), Block::default().allowed(&known).expect("it is exact"));
        let result = block.constant(&format!("r{index}"), result);
        for (scalar, rule) in block.local(&format!("copy{index}"), result).scalars().iter().zip(&rules) {
            evaluations.check(&mut block, scalar, rule, text.clone());
        }
    }
    evaluations.program.main = block;
    let mut test = evaluations.finish();
    test.pipelines[0].stages[0].specialization = given;
    test
}
