//! The built-in functions whose results are exact, wherever the exact result is a number of their type.

use super::Model::{Each, Float, Integer, Whole};
use super::Returns::{self, Component, Like};
use super::{Binary, Builtin, Expr, Kind, Model, Type};
use crate::test::{Scalar, Value};

const SAME: Returns = Like(0);
const fn each(scalar: Scalar) -> Returns {
    Returns::Each(Kind::Number(scalar))
}

pub const ABS: Builtin = Builtin::new("abs($0)", "abs($0)", SAME, Each(|x| Some(greater(x[0], negated(x[0])))));
pub const SIGN: Builtin = Builtin::new("sign($0)", "$T(sign($0))", SAME, Each(|x| Some(sign(x[0]))));
pub const MIN: Builtin = Builtin::new("min($0, $1)", "min($0, $1)", SAME, Each(|x| Some(lesser(x[0], x[1]))));
pub const MAX: Builtin = Builtin::new("max($0, $1)", "max($0, $1)", SAME, Each(|x| Some(greater(x[0], x[1]))));
pub const CLAMP: Builtin = Builtin::new("clamp($0, $1, $2)", "clamp($0, $1, $2)", SAME, Each(clamp));
/// Of a vector of conditions, and the components for true and for false.
pub const SELECT: Builtin = Builtin::new(
    "mix($2, $1, $0)",
    "select($0, $1, $2)",
    Like(1),
    Each(|x| Some(if x[0].to_int() != 0 { x[1] } else { x[2] })),
);
pub const ANY: Builtin =
    Builtin::new("any($0)", "any($0)", Component, Whole(|_, x| Some(vec![x[0].contains(&Value::Int(1)).into()])));
pub const ALL: Builtin =
    Builtin::new("all($0)", "all($0)", Component, Whole(|_, x| Some(vec![(!x[0].contains(&Value::Int(0))).into()])));

pub const COUNT_BITS: Builtin = Builtin::new(
    "$T(bitCount($0))",
    "$T(countbits($0))",
    SAME,
    Integer(|x, scalar| Some(scalar.to_bits(Value::Int(x[0])).count_ones().into())),
);
/// Of 32-bit integers, as are the next four.
pub const REVERSE_BITS: Builtin = Builtin::new(
    "bitfieldReverse($0)",
    "$T(reversebits($0))",
    SAME,
    Integer(|x, _| Some((x[0] as u32).reverse_bits().into())),
);
pub const LOWEST_BIT: Builtin = Builtin::new(
    "$T(findLSB($0))",
    "$T(firstbitlow($0))",
    SAME,
    Integer(|x, _| Some(if x[0] == 0 { -1 } else { x[0].trailing_zeros().into() })),
);
pub const HIGHEST_BIT: Builtin = Builtin::new(
    "$T(findMSB($0))",
    "$T(firstbithigh($0))",
    SAME,
    Integer(|x, _| Some(127 - i128::from(if x[0] < 0 { !x[0] } else { x[0] }.leading_zeros()))),
);
/// Of a value, an offset and a count.
pub const EXTRACT_BITS: Builtin = Builtin::new("bitfieldExtract($0, $1, $2)", "", SAME, Integer(extract_bits));
/// Of a value, the new bits, an offset and a count.
pub const INSERT_BITS: Builtin = Builtin::new(
    "bitfieldInsert($0, $1, $2, $3)",
    "",
    SAME,
    Integer(|x, _| field_mask(x[2], x[3]).map(|mask| x[0] & !mask | x[1] << x[2] & mask)),
);

pub const FLOOR: Builtin = Builtin::new("floor($0)", "floor($0)", SAME, Float(|x| Some(x[0].floor())));
pub const CEIL: Builtin = Builtin::new("ceil($0)", "ceil($0)", SAME, Float(|x| Some(x[0].ceil())));
pub const TRUNC: Builtin = Builtin::new("trunc($0)", "trunc($0)", SAME, Float(|x| Some(x[0].trunc())));
pub const ROUND_EVEN: Builtin =
    Builtin::new("roundEven($0)", "round($0)", SAME, Float(|x| Some(x[0].round_ties_even())));
/// A tie may go either way.
pub const ROUND: Builtin =
    Builtin::new("round($0)", "", SAME, Float(|x| (x[0].fract().abs() != 0.5).then(|| x[0].round())));
/// Of floats and integers.
pub const LDEXP: Builtin = Builtin::new("ldexp($0, $1)", "", SAME, Float(|x| Some(x[0] * x[1].exp2())));
/// The evaluator has no such numbers, so these two have no model.
pub const IS_NAN: Builtin = Builtin::new("isnan($0)", "isnan($0)", Returns::Each(Kind::Bool), Model::Absent);
pub const IS_INFINITE: Builtin = Builtin::new("isinf($0)", "isinf($0)", Returns::Each(Kind::Bool), Model::Absent);
pub const FRACT: Builtin = Builtin::new("fract($0)", "frac($0)", SAME, Float(|x| Some(x[0] - x[0].floor())));
pub const STEP: Builtin = Builtin::new("step($0, $1)", "step($0, $1)", SAME, Float(|x| Some((x[1] >= x[0]).into())));
pub const MIX: Builtin =
    Builtin::new("mix($0, $1, $2)", "lerp($0, $1, $2)", SAME, Float(|x| Some(x[0] + (x[1] - x[0]) * x[2])));
pub const FMA: Builtin = Builtin::new("fma($0, $1, $2)", "mad($0, $1, $2)", SAME, Float(|x| Some(x[0] * x[1] + x[2])));
/// A zero has no certain bits, since its sign may be lost.
pub const FLOAT_BITS: Builtin = Builtin::new(
    "floatBitsToUint($0)",
    "asuint($0)",
    each(Scalar::U32),
    Each(|x| (x[0].to_f64() != 0.0).then(|| Scalar::F32.to_bits(x[0]).into())),
);
pub const FLOAT_FROM_BITS: Builtin = Builtin::new(
    "uintBitsToFloat($0)",
    "asfloat($0)",
    each(Scalar::F32),
    Each(|x| Some(f32::from_bits(x[0].to_int() as u32)).filter(|number| !number.is_subnormal()).map(Value::from)),
);

pub const DOT: Builtin =
    Builtin::new("dot($0, $1)", "dot($0, $1)", Component, Whole(|_, x| Some(vec![dot(&x[0], &x[1])])));
pub const CROSS: Builtin = Builtin::new("cross($0, $1)", "cross($0, $1)", SAME, Whole(cross));
pub const TRANSPOSE: Builtin = Builtin::new(
    "transpose($0)",
    "transpose($0)",
    Returns::Other(|x| Type::Matrix(x[0].ty.kind().stored(), x[0].ty.part(0).part_count(), x[0].ty.part_count())),
    Whole(|call, x| Some(transposed(&x[0], call.ty.part_count()))),
);
/// The product of linear algebra, with a matrix's vectors as its columns. One operand may be a vector.
pub const PRODUCT: Builtin = Builtin::new("($0 * $1)", "mul($1, $0)", Returns::Other(product_type), Whole(product));

fn is_less(left: Value, right: Value) -> bool {
    Binary::Less.apply(Kind::Bool, left, right) == Ok(true.into())
}

fn lesser(left: Value, right: Value) -> Value {
    if is_less(right, left) { right } else { left }
}

fn greater(left: Value, right: Value) -> Value {
    if is_less(left, right) { right } else { left }
}

fn negated(value: Value) -> Value {
    if let Value::Int(number) = value { Value::Int(-number) } else { Value::Float(-value.to_f64()) }
}

fn sign(value: Value) -> Value {
    (i32::from(value.to_f64() > 0.0) - i32::from(value.to_f64() < 0.0)).into()
}

fn clamp(x: &[Value]) -> Option<Value> {
    (!is_less(x[2], x[1])).then(|| lesser(greater(x[0], x[1]), x[2]))
}

fn field_mask(offset: i128, count: i128) -> Option<i128> {
    (offset >= 0 && count >= 0 && offset + count <= 32).then(|| ((1 << count) - 1) << offset)
}

fn extract_bits(x: &[i128], scalar: Scalar) -> Option<i128> {
    let field = (x[0] & field_mask(x[1], x[2])?) >> x[1];
    let is_negative = scalar.is_signed() && x[2] > 0 && field >> (x[2] - 1) == 1;
    Some(if is_negative { field - (1 << x[2]) } else { field })
}

fn dot(left: &[Value], right: &[Value]) -> Value {
    Value::Float(left.iter().zip(right).map(|(left, right)| left.to_f64() * right.to_f64()).sum())
}

fn cross(_: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let term = |left: usize, right: usize| x[0][left % 3].to_f64() * x[1][right % 3].to_f64();
    Some((0..3).map(|axis| Value::Float(term(axis + 1, axis + 2) - term(axis + 2, axis + 1))).collect())
}

/// `size` is that of the operand's vectors.
fn transposed(components: &[Value], size: usize) -> Vec<Value> {
    (0..size).flat_map(|row| components[row..].iter().step_by(size).copied()).collect()
}

fn product_type(operands: &[Expr]) -> Type {
    match (&operands[0].ty, &operands[1].ty) {
        (&Type::Matrix(scalar, inner, rows), &Type::Matrix(_, columns, size)) if inner == size => {
            Type::Matrix(scalar, columns, rows)
        }
        (&Type::Matrix(scalar, inner, result), &Type::Vector(_, size))
        | (&Type::Vector(_, size), &Type::Matrix(scalar, result, inner))
            if inner == size =>
        {
            Type::vector(scalar, result)
        }
        (left, right) => panic!("{left:?} and {right:?} have no product"),
    }
}

fn product(call: &Expr, x: &[Vec<Value>]) -> Option<Vec<Value>> {
    let inner = call.operands[0].ty.part_count();
    let rows = &transposed(&x[0], x[0].len() / inner);
    Some(x[1].chunks(inner).flat_map(|column| rows.chunks(inner).map(move |row| dot(row, column))).collect())
}
