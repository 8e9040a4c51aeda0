//! What only HLSL has: templates, methods and operators, casts, swizzles of matrices, bit-fields and enumerations.

use super::domain::Domain::{self, Bits, Whole};
use super::{Random, Variant, case, evaluation};
use crate::Case;
use crate::program::hlsl::wrappers::{self, Wrapper};
use crate::program::hlsl::{BitFields, Cells, Enumeration};
use crate::program::{Block, Expr, Kind, Language, Type};
use crate::test::Scalar::{self, F32, I16, I32, I64, U16, U32, U64};
use crate::test::Test;

type Make = dyn Fn(Variant, &mut Random) -> Test + Send + Sync;

const MATRICES: [(usize, usize); 4] = [(2, 2), (2, 4), (3, 2), (4, 3)];

/// A name, and the types that a value is cast to in turn, after its own.
type Casts = (&'static str, fn() -> Vec<Type>);

#[rustfmt::skip]
const CASTS: [Casts; 9] = [
    ("vector_to_shorter", || vec![Type::vector(I32, 4), Type::vector(F32, 3), Type::vector(U32, 2), Type::INT]),
    ("matrix_to_smaller", || vec![Type::Matrix(F32, 4, 4), Type::Matrix(F32, 3, 4), Type::Matrix(I32, 3, 2), Type::FLOAT]),
    ("vector_to_matrix", || vec![Type::vector(F32, 4), Type::Matrix(F32, 2, 2), Type::vector(I32, 4)]),
    ("scalar_to_matrix", || vec![Type::INT, Type::Matrix(F32, 2, 3)]),
    ("scalar_to_structure", || vec![Type::FLOAT, record()]),
    ("vector_to_structure", || vec![Type::vector(F32, 4), pair(), Type::vector(I32, 4)]),
    ("matrix_to_structure", || vec![Type::Matrix(F32, 4, 3), record()]),
    ("structure_to_matrix", || vec![Type::Matrix(F32, 4, 3), record(), Type::Matrix(I32, 3, 4)]),
    ("structure_to_smaller", || vec![Type::Matrix(F32, 4, 3), record(), pair()]),
];

/// Of four scalars.
fn pair() -> Type {
    Type::structure("Pair", [("first", Type::INT), ("rest", Type::vector(F32, 3))])
}

/// Of twelve.
fn record() -> Type {
    let fields =
        [("tag", Type::UINT), ("pair", pair()), ("list", Type::FLOAT.array(3)), ("grid", Type::Matrix(F32, 2, 2))];
    Type::structure("Record", fields)
}

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    if variant.language != Language::Hlsl {
        return Vec::new();
    }
    let mut cases = Vec::new();
    let mut add = |name: String, test: Box<Make>| {
        cases.push(case(variant, "feature", &name, test));
    };
    for &wrapper in wrappers::ALL {
        add(wrapper.name.to_owned(), Box::new(move |variant, random| wrapped(variant, wrapper, random)));
    }
    for (name, types) in CASTS {
        add(format!("cast.{name}"), Box::new(move |variant, random| casts(variant, &types(), random)));
    }
    for scalar in [F32, I32] {
        let name = format!("matrix_swizzle.{}", Kind::from(scalar).name());
        add(name, Box::new(move |variant, random| matrix_swizzles(variant, scalar, random)));
    }
    for scalar in [I16, U16, I32, U32, I64, U64] {
        let name = Kind::from(scalar).name();
        add(format!("bit_fields.{name}"), Box::new(move |variant, random| bit_fields(variant, scalar, random)));
    }
    for (name, scalar, is_class) in [("plain.i32", I32, false), ("class.i32", I32, true), ("class.u32", U32, true)] {
        add(
            format!("enumeration.{name}"),
            Box::new(move |variant, random| enumeration(variant, scalar, is_class, random)),
        );
    }
    cases
}

fn wrapped(variant: Variant, wrapper: Wrapper, random: &mut Random) -> Test {
    let types = [Type::INT, Type::vector(U32, 2), Type::FLOAT, Type::vector(F32, 3)];
    let rounds = types.map(|ty| vec![(ty, Domain::Bits); 2]);
    evaluation::test(variant, random, rounds, &|_, x| vec![wrapper.call(|a, b| a * b - a, [&x[0], &x[1]])])
}

fn casts(variant: Variant, types: &[Type], random: &mut Random) -> Test {
    let compute = |block: &mut Block, x: &[Expr]| {
        let mut value = x[0].clone();
        let cast = |(index, ty): (usize, &Type)| {
            value = block.local(&format!("cast{index}"), value.cast(ty));
            value.clone()
        };
        types[1..].iter().enumerate().map(cast).collect()
    };
    evaluation::test(variant, random, vec![vec![(types[0].clone(), Domain::Real(1.0, 60.0))]; 2], &compute)
}

fn matrix_swizzles(variant: Variant, scalar: Scalar, random: &mut Random) -> Test {
    let mut evaluations = evaluation::Evaluations::new(variant);
    for (size, (rows, columns)) in (1..).zip(MATRICES) {
        let mut pick = |count_from_one| {
            let mut all: Vec<_> = (0..rows * columns).map(|index| [index / columns, index % columns]).collect();
            Cells { cells: (0..size).map(|_| all.swap_remove(random.index(all.len()))).collect(), count_from_one }
        };
        let (read, written) = (pick(size % 2 == 0), pick(size % 2 == 1));
        let compute = |block: &mut Block, x: &[Expr]| {
            let matrix = block.local("changed", &x[0]);
            block.run(written.write(&matrix, &read.read(&matrix)));
            vec![read.read(&x[0]), matrix]
        };
        evaluations.draw(&[(Type::Matrix(scalar, rows, columns), Whole(-500, 500))], &compute, random);
    }
    evaluations.finish()
}

fn bit_fields(variant: Variant, scalar: Scalar, random: &mut Random) -> Test {
    let (mut evaluations, bits) = (evaluation::Evaluations::new(variant), 8 * scalar.size() as u32);
    for round in 0..4 {
        let mut widths: Vec<u32> = (0..3).map(|_| 1 + random.below(bits / 4)).collect();
        widths.insert(round, bits - widths.iter().sum::<u32>());
        let structure = BitFields { name: format!("Fields{round}"), scalar, widths };
        let compute = |block: &mut Block, x: &[Expr]| {
            let fields = block.local("fields", structure.split(&x[0]));
            block.run(structure.write(&fields, round, &x[1], false));
            block.run(structure.write(&fields, (round + 1) % 4, &x[1], true));
            (0..4).map(|field| structure.read(&fields, field)).chain([structure.join(&fields)]).collect()
        };
        evaluations.draw(&vec![(Type::scalar(scalar), Bits); 2], &compute, random);
    }
    evaluations.finish()
}

/// The order of two values shows whether the underlying type is signed.
fn enumeration(variant: Variant, scalar: Scalar, is_class: bool, random: &mut Random) -> Test {
    let numbers = vec![None, None, Some(-70), None, Some(1 << 30), None];
    let enumeration = Enumeration { name: "Mode".to_owned(), scalar, is_class, numbers };
    let compute = |block: &mut Block, x: &[Expr]| {
        let value = block.local("mode", enumeration.with_number(&x[0]));
        let enumerators = (0..enumeration.numbers.len()).map(|index| enumeration.enumerator(index));
        let results = enumerators.flat_map(|it| [enumeration.number(&it), Enumeration::is_less(&value, &it)]);
        results.chain([enumeration.number(&value)]).collect()
    };
    evaluation::test(variant, random, vec![vec![(Type::scalar(scalar), Bits)]; 4], &compute)
}
