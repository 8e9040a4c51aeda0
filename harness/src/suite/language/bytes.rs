//! HLSL's byte-address buffers: values of every shape are loaded from one and stored to another.

use super::domain::Domain;
use super::{Random, Variant, case, evaluation};
use crate::Case;
use crate::program::hlsl::ByteBuffer;
use crate::program::{Data, Expr, Language, Memory, Program, Type, evaluate};
use crate::test::Scalar::{F16, F32, F64, I16, I32, U16, U32, U64};
use crate::test::Test;

/// The bytes of each buffer, and those for one value in it. The source begins with a word of 0.
const SIZE: usize = 1024;
const SLOT: usize = 64;
/// Where the words that show the loaded scalars begin.
const SHOWN: usize = 512;

type Row = (&'static str, fn() -> Vec<Type>);

#[rustfmt::skip]
const TYPES: [Row; 6] = [
    ("words", || (1..=4).map(|size| Type::vector(U32, size)).collect()),
    ("vectors", || vec![Type::FLOAT, Type::vector(I32, 2), Type::vector(F32, 3)]),
    ("matrices", || vec![Type::Matrix(F32, 2, 3), Type::Matrix(F32, 4, 2), Type::Matrix(I32, 3, 3)]),
    ("structures", || vec![nested(Type::INT, Type::vector(F32, 3))]),
    ("wide", || vec![Type::scalar(F64), Type::vector(U64, 2), nested(Type::FLOAT, Type::scalar(F64))]),
    ("small", || vec![Type::scalar(I16), Type::vector(F16, 3), Type::vector(U16, 2), nested(Type::scalar(U16), Type::FLOAT)]),
];

fn nested(first: Type, second: Type) -> Type {
    let inner = Type::structure("Inner", [("second", second), ("first", first.clone())]);
    Type::structure("Outer", [("head", first.clone()), ("inner", inner.array(2)), ("tail", first)])
}

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |(name, types): Row| {
        case(variant, "feature", &format!("byte_address.{name}"), move |variant, random| {
            test(variant, &types(), random)
        })
    };
    TYPES.into_iter().filter(|_| variant.language == Language::Hlsl).map(case).collect()
}

/// Each value is copied, and its scalars are also stored as words, so that a fault of both directions cannot cancel.
fn test(variant: Variant, types: &[Type], random: &mut Random) -> Test {
    let (source, target) = (ByteBuffer::new("source", 0, false), ByteBuffer::new("target", 1, true));
    let (mut program, mut bytes, mut shown) = (Program::compute([1; 3]), vec![0u8; SIZE], (SHOWN as u32..).step_by(4));
    let mut show = |value: &Expr| target.store(&shown.next().unwrap_or(0).into(), &value.to(U32));
    let zero = program.main.local("zero", source.load(&Type::UINT, &0u32.into()));
    for (index, (ty, is_known)) in types.iter().flat_map(|ty| [(ty, true), (ty, false)]).enumerate() {
        // The address is aligned no further than it must be.
        let alignment = ByteBuffer::places(ty, 0).iter().map(|(_, scalar)| scalar.size()).max().unwrap_or(4);
        let start = SLOT * index + if is_known { 8 - alignment % 8 } else { 8 + alignment % 8 };
        for (offset, scalar) in ByteBuffer::places(ty, start) {
            scalar.write(&mut bytes, offset, Domain::Whole(1, 2000).draw(scalar, random));
        }
        let address = if is_known { Expr::from(start as u32) } else { &zero + start as u32 };
        let value = program.main.local(&format!("value{index}"), source.load(ty, &address));
        program.main.run(target.store(&address, &value));
        value.scalars().iter().for_each(|scalar| program.main.run(show(scalar)));
    }
    let size = program.main.unset("size", &Type::UINT);
    program.main.run(source.measure(&size));
    program.main.run(show(&size));

    let buffer = |bytes: &[u8]| bytes.iter().map(|&byte| Data::from(byte)).collect();
    let mut memory =
        Memory::from([("source".to_owned(), buffer(&bytes)), ("target".to_owned(), buffer(&[0x5a; SIZE]))]);
    let stored =
        evaluate(&program, &mut memory).and_then(|()| memory["target"].values()).expect("the program is sound");
    let stored: Vec<u8> = stored.into_iter().map(|byte| byte.to_int() as u8).collect();
    let words = bytemuck::pod_collect_to_vec::<u8, u32>(&stored).into_iter().map(|word| (word, String::new()));
    evaluation::word_test(variant, &program, &bytemuck::pod_collect_to_vec(&bytes), words.collect())
}
