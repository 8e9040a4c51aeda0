use super::builtins::{CLAMP, PRODUCT, TRANSPOSE};
use super::*;
use crate::test::{Scalar, Value};

/// Sums a pair's lanes through an `inout` parameter, and stores the sum.
fn example() -> Program {
    let pair = Type::structure("Pair", [("tag", Type::UINT), ("lanes", Type::vector(Scalar::I32, 2))]);
    let outputs = Expr::buffer("outputs", &Type::INT, 1, Access::ReadWrite);
    let mut program = Program::compute([1, 1, 1]);
    let parameters = [
        Variable::parameter("pair", pair.clone(), Direction::In),
        Variable::parameter("sum", Type::INT, Direction::InOut),
    ];
    let add = program.function("add", Type::Void, parameters, |block, [pair, sum]| {
        block.repeat("i", pair.member("tag"), |block, i| block.update(&sum, Binary::Add, pair.member("lanes").at(i)));
    });
    let first = program.main.local("first", Expr::construct(&pair, [2u32.into(), Expr::join([-3, 10])]));
    let total = program.main.local("total", 100);
    program.main.run(Expr::call(&add, [&first, &total]));
    program.main.assign(outputs.at(Expr::local_index()), total >> 1);
    program
}

fn value_of(expr: Expr) -> Result<Vec<f64>, Undefined> {
    Ok(Block::default().value_of(&expr)?.values()?.into_iter().map(Value::to_f64).collect())
}

#[test]
fn a_program_prints_in_both_languages() {
    let glsl = "#version 460
layout(local_size_x = 1, local_size_y = 1, local_size_z = 1) in;
struct Pair { uint tag; ivec2 lanes; };
layout(binding = 1) buffer OutputsBlock { int outputs[]; };
void add(Pair pair, inout int sum) {
    for (uint i = 0u; i < pair.tag; i++) {
        sum += pair.lanes[i];
    }
}
void main() {
    Pair first = Pair(2u, ivec2((-3), 10));
    int total = 100;
    add(first, total);
    outputs[gl_LocalInvocationIndex] = total >> 1;
}
";
    assert_eq!(example().text(Language::Glsl), glsl);
    let hlsl = "struct Pair { uint tag; int2 lanes; };
RWStructuredBuffer<int> outputs : register(u1);
void add(Pair pair, inout int sum) {
    for (uint i = 0u; i < pair.tag; i++) {
        sum += pair.lanes[i];
    }
}
[numthreads(1, 1, 1)]
void main(uint local_index : SV_GroupIndex) {
    Pair first = { 2u, int2(int(-3), int(10)) };
    int total = int(100);
    add(first, total);
    outputs[local_index] = total >> int(1);
}
";
    assert_eq!(example().text(Language::Hlsl), hlsl);
}

#[test]
fn the_evaluator_runs_calls_and_loops() {
    let outputs = Data::Parts(vec![0.into(), 0.into()]);
    let mut memory = Memory::from([("outputs".to_owned(), outputs), ("local_index".to_owned(), 1.into())]);
    evaluate(&example(), &mut memory).unwrap();
    assert_eq!(memory["outputs"], Data::Parts(vec![0.into(), 53.into()]));
}

#[test]
fn a_matrix_is_its_columns() {
    let matrix = Expr::construct(&Type::Matrix(Scalar::F32, 3, 2), [1f32, 2., 3., 4., 5., 6.]);
    assert_eq!(value_of(TRANSPOSE.of([&matrix])), Ok(vec![1., 3., 5., 2., 4., 6.]));
    assert_eq!(value_of(PRODUCT.of([matrix.clone(), Expr::join([1f32, 10., 100.])])), Ok(vec![531., 642.]));
    assert_eq!(value_of(PRODUCT.of([Expr::join([1f32, 10.]), matrix.clone()])), Ok(vec![21., 43., 65.]));
    assert_eq!(value_of(PRODUCT.of([matrix.clone(), TRANSPOSE.of([matrix])])), Ok(vec![35., 44., 44., 56.]));
}

#[test]
fn the_evaluator_refuses_what_has_no_single_result() {
    let number = Expr::from(-7);
    assert_eq!(value_of(Expr::from(u32::MAX) + 2u32), Ok(vec![1.]));
    assert_eq!(value_of(&number / 2), Ok(vec![-3.]));
    for (expr, cause) in [
        (&number / 0, "a division by zero"),
        (Expr::from(i32::MIN) / -1, "a division overflows"),
        (&number % 2, "a remainder of a negative number"),
        (&number << 32, "a shift is too long"),
        (Expr::join([1, 2]).at(2), "an index is out of bounds"),
        (Expr::from(-1f32).to(Scalar::U32), "a conversion is out of range"),
        (Expr::from(16777216f32) + 1f32, "a float is rounded"),
        (Expr::from(2049).to(Scalar::F16), "a float is rounded"),
        (CLAMP.of([0, 2, 1]), "an operand is outside its function's domain"),
    ] {
        assert_eq!(value_of(expr), Err(Undefined(cause)));
    }
}
