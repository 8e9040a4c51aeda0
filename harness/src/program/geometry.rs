//! The functions of whole vectors and matrices that Vulkan defines by a formula. The tolerances are for small 32-bit
//! operands.

use super::Model::Whole;
use super::Returns::{self, Component, Like};
use super::Tolerance::{self, Absolute, Inherited};
use super::{Builtin, Expr, Inexact, Type};
use crate::test::Value;

type Model = fn(&Expr, &[Vec<Value>]) -> Option<Vec<Value>>;

const fn alike(pattern: &'static str, returns: Returns, model: Model) -> Builtin {
    Builtin::new(pattern, pattern, returns, Whole(model))
}

/// For a root of an exact sum.
const CLOSE: Tolerance = Inherited(2e-6);

pub const LENGTH: Inexact = Inexact(alike("length($0)", Component, |_, x| values([length(&floats(&x[0]))])), CLOSE);
pub const DISTANCE: Inexact = Inexact(alike("distance($0, $1)", Component, distance), CLOSE);
pub const NORMALIZE: Inexact = Inexact(alike("normalize($0)", Like(0), normalize), CLOSE);
pub const REFLECT: Builtin = alike("reflect($0, $1)", Like(0), reflect);
pub const REFRACT: Inexact = Inexact(alike("refract($0, $1, $2)", Like(0), refract), Absolute(2e-5));
pub const FACE_FORWARD: Builtin = alike("faceforward($0, $1, $2)", Like(0), face_forward);
/// Of a column and a row.
pub const OUTER_PRODUCT: Builtin = Builtin::new(
    "outerProduct($0, $1)",
    "",
    Returns::Other(|x| Type::Matrix(x[0].ty.kind().stored(), x[1].ty.part_count(), x[0].ty.part_count())),
    Whole(|_, x| values(floats(&x[1]).into_iter().flat_map(|factor| scaled(&floats(&x[0]), factor)))),
);
/// Vulkan gives these two no precision. The tolerances only tell one matrix of small integers from another.
pub const DETERMINANT: Inexact =
    Inexact(alike("determinant($0)", Component, |_, x| values([determinant(&floats(&x[0]))])), Absolute(0.25));
pub const INVERSE: Inexact = Inexact(Builtin::new("inverse($0)", "", Like(0), Whole(inverse)), Inherited(1.0 / 256.0));

fn floats(values: &[Value]) -> Vec<f64> {
    values.iter().map(|value| value.to_f64()).collect()
}

fn values(numbers: impl IntoIterator<Item = f64>) -> Option<Vec<Value>> {
    Some(numbers.into_iter().map(Value::Float).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

fn scaled(vector: &[f64], factor: f64) -> Vec<f64> {
    vector.iter().map(|number| number * factor).collect()
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// A root inherits the precision of an inverse root, which 0 does not have.
fn distance(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    values([length(&difference(&floats(&x[0]), &floats(&x[1])))]).filter(|_| x[0] != x[1])
}

fn normalize(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let vector = floats(&x[0]);
    values(scaled(&vector, 1.0 / length(&vector)))
}

fn reflect(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let (incident, normal) = (floats(&x[0]), floats(&x[1]));
    values(difference(&incident, &scaled(&normal, 2.0 * dot(&incident, &normal))))
}

/// Close to total reflection, rounding decides the side.
fn refract(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let (incident, normal, eta) = (floats(&x[0]), floats(&x[1]), x[2][0].to_f64());
    let cosine = dot(&normal, &incident);
    match 1.0 - eta * eta * (1.0 - cosine * cosine) {
        k if k.abs() < 1.0 / 16.0 => None,
        k if k < 0.0 => values(vec![0.0; incident.len()]),
        k => values(difference(&scaled(&incident, eta), &scaled(&normal, eta * cosine + k.sqrt()))),
    }
}

fn face_forward(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    values(scaled(&floats(&x[0]), if dot(&floats(&x[1]), &floats(&x[2])) < 0.0 { 1.0 } else { -1.0 }))
}

fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let side = matrix.len().isqrt();
    let kept = matrix.iter().enumerate().filter(|(at, _)| at / side != column && at % side != row);
    let minor = determinant(&kept.map(|(_, &number)| number).collect::<Vec<_>>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}

fn determinant(matrix: &[f64]) -> f64 {
    if matrix.is_empty() {
        1.0
    } else {
        (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum()
    }
}

fn inverse(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let (matrix, side) = (floats(&x[0]), x[0].len().isqrt());
    let divisor = Some(determinant(&matrix)).filter(|&it| it != 0.0)?;
    values((0..matrix.len()).map(|at| cofactor(&matrix, at % side, at / side) / divisor))
}
