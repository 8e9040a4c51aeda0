//! Functions of whole vectors and matrices. The operands are mostly small integers, so most results are exact.

use super::domain::Domain::{self, Real, Whole};
use super::{BOTH, GLSL, HLSL, Languages, Variant, case, evaluation};
use crate::Case;
use crate::program::builtins::{ALL, ANY, CROSS, DOT, PRODUCT, TRANSPOSE};
use crate::program::geometry::*;
use crate::program::hlsl::intrinsics::{DISTANCE_VECTOR, DOT_2_ADD, LIGHTING};
use crate::program::{Expr, Kind, Type};
use crate::test::Scalar::{F16, F32, I32};

type Operand = (Type, Domain);
/// A name, the operands for two sizes, and the result.
type Row = (&'static str, Languages, fn(usize, usize) -> Vec<Operand>, fn(&[Expr]) -> Expr);

const SIZES: [(usize, usize); 6] = [(2, 2), (2, 3), (3, 4), (4, 2), (3, 3), (4, 4)];

fn vector(size: usize) -> Operand {
    (Type::vector(F32, size), Domain::SMALL)
}

fn matrix(vectors: usize, size: usize) -> Operand {
    (Type::Matrix(F32, vectors, size), Domain::SMALL)
}

fn integers((ty, domain): Operand) -> Operand {
    (ty.with_kind(I32), domain)
}

fn within((ty, _): Operand, domain: Domain) -> Operand {
    (ty, domain)
}

/// Booleans, of which most are true or most are false.
fn truths(size: usize, mostly: bool) -> Vec<Operand> {
    let numbers = if mostly { &[0., 1., 1., 1.] } else { &[0., 0., 0., 1.] };
    vec![(Type::vector(Kind::Bool, size), Domain::OneOf(numbers))]
}

fn swapped_product(x: &[Expr]) -> Expr {
    PRODUCT.of([&x[1], &x[0]])
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("dot", BOTH, |n, _| vec![vector(n); 2], |x| DOT.of(x)),
    ("length", BOTH, |n, _| vec![vector(n)], |x| LENGTH.of(x)),
    ("distance", BOTH, |n, _| vec![vector(n); 2], |x| DISTANCE.of(x)),
    ("normalize", BOTH, |n, _| vec![vector(n)], |x| NORMALIZE.of(x)),
    ("cross", BOTH, |_, _| vec![vector(3); 2], |x| CROSS.of(x)),
    ("reflect", BOTH, |n, _| vec![vector(n); 2], |x| REFLECT.of(x)),
    ("refract", BOTH, |n, _| rays(n, Real(0.25, 1.0)), |x| REFRACT.of(x)),
    ("refract_outward", BOTH, |n, _| rays(n, Real(1.0, 2.0)), |x| REFRACT.of(x)),
    ("face_forward", BOTH, |n, _| vec![vector(n); 3], |x| FACE_FORWARD.of(x)),
    ("any", BOTH, |n, _| truths(n, false), |x| ANY.of(x)),
    ("all", BOTH, |n, _| truths(n, true), |x| ALL.of(x)),
    ("vector_times_scalar", BOTH, |n, _| vec![vector(n), vector(1)], |x| &x[0] * &x[1]),
    ("scalar_times_matrix", BOTH, |n, m| vec![vector(1), matrix(n, m)], |x| &x[0] * &x[1]),
    ("matrix_difference", BOTH, |n, m| vec![matrix(n, m); 2], |x| &x[0] - &x[1]),
    ("matrix_components", BOTH, |n, m| vec![matrix(n, m); 2], |x| &x[0] * &x[1]),
    ("matrix_product", BOTH, |n, m| vec![matrix(n, m), matrix(m, 3)], swapped_product),
    ("combine_groups", BOTH, |n, m| vec![vector(n), matrix(n, m)], swapped_product),
    ("dot_groups", BOTH, |n, m| vec![matrix(n, m), vector(m)], swapped_product),
    ("outer_product", GLSL, |n, m| vec![vector(n), vector(m)], |x| OUTER_PRODUCT.of([&x[1], &x[0]])),
    ("transpose", BOTH, |n, m| vec![matrix(n, m)], |x| TRANSPOSE.of(x)),
    ("determinant", BOTH, |n, _| vec![matrix(n, n)], |x| DETERMINANT.of(x)),
    ("inverse", GLSL, |n, _| vec![matrix(n, n)], |x| INVERSE.of(x)),
    ("integer_dot", HLSL, |n, _| vec![integers(vector(n)); 2], |x| DOT.of(x)),
    ("integer_matrix_components", HLSL, |n, m| vec![integers(matrix(n, m)); 2], |x| &x[0] * &x[1] - &x[0]),
    ("integer_matrix_product", HLSL, |n, m| vec![integers(matrix(n, m)), integers(matrix(m, 3))], swapped_product),
    ("integer_combine_groups", HLSL, |n, m| vec![integers(vector(n)), integers(matrix(n, m))], swapped_product),
    ("integer_dot_groups", HLSL, |n, m| vec![integers(matrix(n, m)), integers(vector(m))], swapped_product),
    ("integer_transpose", HLSL, |n, m| vec![integers(matrix(n, m))], |x| TRANSPOSE.of(x)),
    ("distance_vector", HLSL, |_, _| vec![vector(4); 2], |x| DISTANCE_VECTOR.of(x)),
    ("dot2add", HLSL, |_, _| vec![vector(2), vector(2), vector(1)], |x| DOT_2_ADD.of([&x[0].to(F16), &x[1].to(F16), &x[2]])),
    ("lighting", HLSL, |_, _| [Real(-0.5, 1.0), Real(-0.5, 1.0), Whole(1, 2)].map(|it| within(vector(1), it)).into(), |x| LIGHTING.of(x)),
];

/// An incident ray, a normal, and the ratio of the indices.
fn rays(size: usize, ratio: Domain) -> Vec<Operand> {
    let direction = within(vector(size), Real(-1.0, 1.0));
    vec![direction.clone(), direction, within(vector(1), ratio)]
}

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let case = |&(name, _, operands, result): &'static Row| {
        case(variant, "geometry", name, move |variant, random| {
            evaluation::test(variant, random, SIZES.map(|(n, m)| operands(n, m)), &|_, x| vec![result(x)])
        })
    };
    ROWS.iter().filter(|row| row.1.contains(&variant.language)).map(case).collect()
}
