//! Functions of whole vectors and matrices. The operands are small integers, so most results are exact.

use super::Variant;
use super::evaluation::{self, Evaluation, Tolerance};
use super::spelling::{Kind, Shape};
use crate::Case;
use crate::suite::random::Random;
use crate::test::{Scalar, Value};

/// A matrix by groups, as [`Shape`] counts them; a vector is one group.
type Groups = Vec<Vec<f64>>;

/// A name, and the expression in GLSL and in HLSL; `-` where the language lacks it.
type Spellings = [&'static str; 3];
/// Gives the operands' shapes for two sizes.
type Shapes = fn(usize, usize) -> Vec<Shape>;
type Operation = (Spellings, Shapes, fn(&[Groups]) -> Groups, Tolerance);

const EXACT: Tolerance = Tolerance::Ulps(0);
const CLOSE: Tolerance = Tolerance::Inherited(2e-6);
/// For a function to which Vulkan gives no precision.
const SAME_INTEGER: Tolerance = Tolerance::Absolute(0.25);

fn matrix(groups: usize, size: usize) -> Shape {
    Shape { groups, size }
}

fn vectors<const COUNT: usize>(size: usize, _: usize) -> Vec<Shape> {
    vec![Shape::vector(size); COUNT]
}

#[rustfmt::skip]
const OPERATIONS: &[Operation] = &[
    (["dot", "dot(a, b)", "dot(a, b)"], vectors::<2>, |x| scalar(dot(&x[0][0], &x[1][0])), EXACT),
    (["length", "length(a)", "length(a)"], vectors::<1>, |x| scalar(length(&x[0][0])), CLOSE),
    (["distance", "distance(a, b)", "distance(a, b)"], vectors::<2>, |x| scalar(length(&each(x, |a, b| a - b)[0])), CLOSE),
    (["normalize", "normalize(a)", "normalize(a)"], vectors::<1>, |x| scaled(&x[0], 1.0 / length(&x[0][0])), CLOSE),
    (["cross", "cross(a, b)", "cross(a, b)"], |_, _| vectors::<2>(3, 0), |x| cross(&x[0][0], &x[1][0]), EXACT),
    (["reflect", "reflect(a, b)", "reflect(a, b)"], vectors::<2>, |x| each(x, |a, b| a - 2.0 * dot(&x[0][0], &x[1][0]) * b), EXACT),
    (["face_forward", "faceforward(a, b, c)", "faceforward(a, b, c)"], vectors::<3>, |x| scaled(&x[0], if dot(&x[1][0], &x[2][0]) < 0.0 { 1.0 } else { -1.0 }), EXACT),
    (["vector_times_scalar", "a * b", "a * b"], |n, _| vec![Shape::vector(n), Shape::SCALAR], |x| scaled(&x[0], x[1][0][0]), EXACT),
    (["scalar_times_matrix", "a * b", "a * b"], |n, m| vec![Shape::SCALAR, matrix(n, m)], |x| scaled(&x[1], x[0][0][0]), EXACT),
    (["matrix_difference", "a - b", "a - b"], |n, m| vec![matrix(n, m); 2], |x| each(x, |a, b| a - b), EXACT),
    (["matrix_components", "matrixCompMult(a, b)", "a * b"], |n, m| vec![matrix(n, m); 2], |x| each(x, |a, b| a * b), EXACT),
    (["matrix_product", "b * a", "mul(a, b)"], |n, m| vec![matrix(n, m), matrix(m, 3)], |x| product(&x[0], &x[1]), EXACT),
    (["combine_groups", "b * a", "mul(a, b)"], |n, m| vec![Shape::vector(n), matrix(n, m)], |x| product(&x[0], &x[1]), EXACT),
    (["dot_groups", "b * a", "mul(a, b)"], |n, m| vec![matrix(n, m), Shape::vector(m)], |x| product(&x[1], &transpose(&x[0])), EXACT),
    (["outer_product", "outerProduct(b, a)", "-"], |n, m| vec![Shape::vector(n), Shape::vector(m)], |x| product(&transpose(&x[0]), &x[1]), EXACT),
    (["transpose", "transpose(a)", "transpose(a)"], |n, m| vec![matrix(n, m)], |x| transpose(&x[0]), EXACT),
    (["determinant", "determinant(a)", "determinant(a)"], |n, _| vec![matrix(n, n)], |x| scalar(determinant(&x[0])), SAME_INTEGER),
];

pub(super) fn cases(variant: Variant) -> Vec<Case> {
    let kind = Kind::Number(Scalar::F32);
    let case = |operation: &'static Operation| {
        variant.case("geometry", operation.0[0], move |variant, random| {
            let sizes = [(2, 2), (2, 3), (3, 4), (4, 2), (3, 3), (4, 4)];
            evaluation::test(variant, kind, kind, &sizes.map(|sizes| evaluate(variant, operation, sizes, random)))
        })
    };
    OPERATIONS.iter().filter(|([_, glsl, hlsl], ..)| *variant.pick(glsl, hlsl) != "-").map(case).collect()
}

fn evaluate(variant: Variant, operation: &Operation, (n, m): (usize, usize), random: &mut Random) -> Evaluation {
    let &([_, glsl, hlsl], shapes, model, tolerance) = operation;
    let mut group = |size| (0..size).map(|_| [-5.0, -3.0, -2.0, -1.0, 1.0, 2.0, 4.0, 7.0][random.index(8)]).collect();
    let operands: Vec<Groups> =
        shapes(n, m).iter().map(|shape| (0..shape.groups).map(|_| group(shape.size)).collect()).collect();
    let result = model(&operands);
    let described = |groups: &Groups| {
        (matrix(groups.len(), groups[0].len()), groups.concat().into_iter().map(Value::Float).collect())
    };
    Evaluation {
        expression: variant.pick(glsl, hlsl).to_owned(),
        operands: operands.iter().map(described).collect(),
        shape: described(&result).0,
        rules: result.concat().into_iter().map(|value| tolerance.rule(value)).collect(),
    }
}

fn scalar(value: f64) -> Groups {
    vec![vec![value]]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

fn cross(a: &[f64], b: &[f64]) -> Groups {
    vec![(0..3).map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]).collect()]
}

fn scaled(a: &Groups, factor: f64) -> Groups {
    a.iter().map(|group| group.iter().map(|value| value * factor).collect()).collect()
}

/// Combines the first two operands component by component.
fn each(x: &[Groups], combine: impl Fn(f64, f64) -> f64) -> Groups {
    x[0].iter().zip(&x[1]).map(|(a, b)| a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()).collect()
}

fn transpose(a: &Groups) -> Groups {
    (0..a[0].len()).map(|index| a.iter().map(|group| group[index]).collect()).collect()
}

/// The product, with groups as rows.
fn product(a: &Groups, b: &Groups) -> Groups {
    a.iter().map(|row| transpose(b).iter().map(|column| dot(row, column)).collect()).collect()
}

fn determinant(a: &[Vec<f64>]) -> f64 {
    let Some((first, rest)) = a.split_first() else { return 1.0 };
    let term = |(skipped, value): (usize, &f64)| {
        let minor: Groups = rest.iter().map(|row| [&row[..skipped], &row[skipped + 1..]].concat()).collect();
        value * determinant(&minor) * if skipped % 2 == 0 { 1.0 } else { -1.0 }
    };
    first.iter().enumerate().map(term).sum()
}
