//! The intrinsics that GLSL lacks, and the operations that HLSL defines for more operands.

use crate::program::Model::{Each, Float, Integer, Whole};
use crate::program::Returns::{Like, Vector};
use crate::program::{Builtin, Expr, Inexact, Kind, Model, Returns, Tolerance};
use crate::test::{Scalar, Value};

const fn row(pattern: &'static str, returns: Returns, model: Model) -> Builtin {
    Builtin::new("", pattern, returns, model)
}

const fn vector(scalar: Scalar, size: usize) -> Returns {
    Vector(Kind::Number(scalar), size)
}

/// It has the sign of the dividend.
pub const SIGNED_REMAINDER: Builtin = row("($0 % $1)", Like(0), Integer(|x, _| x[0].checked_rem(x[1])));
/// These two use only the low bits of the count.
pub const LONG_SHIFT_LEFT: Builtin = row("($0 << $1)", Like(0), Integer(|x, scalar| Some(x[0] << count(x[1], scalar))));
pub const LONG_SHIFT_RIGHT: Builtin =
    row("($0 >> $1)", Like(0), Integer(|x, scalar| Some(x[0] >> count(x[1], scalar))));
pub const INTEGER_MAD: Builtin = row("mad($0, $1, $2)", Like(0), Integer(|x, _| Some(x[0] * x[1] + x[2])));
pub const SATURATE: Builtin = row("saturate($0)", Like(0), Float(|x| Some(x[0].clamp(0.0, 1.0))));
pub const AND: Builtin = row("and($0, $1)", Like(0), Each(|x| Some(Value::Int(x[0].to_int() & x[1].to_int()))));
pub const OR: Builtin = row("or($0, $1)", Like(0), Each(|x| Some(Value::Int(x[0].to_int() | x[1].to_int()))));
pub const IS_FINITE: Builtin = row("isfinite($0)", Returns::Each(Kind::Bool), Model::Absent);

pub const DISTANCE_VECTOR: Builtin =
    row("dst($0, $1)", Like(0), Whole(|_, x| Some(vec![1.0.into(), product(x, 1).into(), x[0][2], x[1][3]])));
pub const DOT_2_ADD: Builtin = row(
    "dot2add($0, $1, $2)",
    vector(Scalar::F32, 1),
    Whole(|_, x| Some(vec![(product(x, 0) + product(x, 1) + x[2][0].to_f64()).into()])),
);
/// Its factor is a little above 255, which changes nothing for sixteenths from 0 to 1.
pub const COLOR_TO_BYTES: Builtin = row(
    "D3DCOLORtoUBYTE4($0)",
    vector(Scalar::I32, 4),
    Whole(|_, x| Some([2, 1, 0, 3].map(|channel| Value::Float((x[0][channel].to_f64() * 255.0).trunc())).into())),
);
pub const LIGHTING: Inexact =
    Inexact(row("lit($0, $1, $2)", vector(Scalar::F32, 4), Whole(lighting)), Tolerance::Inherited(4e-6));

fn count(count: i128, scalar: Scalar) -> i128 {
    count & (8 * scalar.size() as i128 - 1)
}

fn product(x: &[Vec<Value>], component: usize) -> f64 {
    x[0][component].to_f64() * x[1][component].to_f64()
}

fn lighting(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let [diffuse, specular, exponent] = [0, 1, 2].map(|operand| x[operand][0].to_f64());
    let highlight = if diffuse < 0.0 || specular < 0.0 { 0.0 } else { specular.powf(exponent) };
    (diffuse != 0.0 && specular != 0.0).then(|| [1.0, diffuse.max(0.0), highlight, 1.0].map(Value::Float).into())
}
