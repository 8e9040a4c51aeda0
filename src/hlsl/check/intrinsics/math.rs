//! Arithmetic, geometric and derivative intrinsics.

use spirv::{GlslStd450Op as Glsl, Op};

use super::Builder;
use super::table::Domain::{Arithmetic, Double, Float, Real, Wide};
use super::table::Operation::{Rows, Whole};
use super::table::Slot::{Elements, Fixed, Out, Shaped};
use super::table::{BOOL, BOOLS, ELEMENT, FLOAT, Form, Intrinsic, T, VOID, row};
use crate::hir::{BinaryOp, UnaryOp};
use crate::hlsl::check::{Ty, Value};
use crate::hlsl::numeric::Base;

/// The formula that is one `GLSL.std.450` instruction, with the type of its first argument.
macro_rules! glsl {
    ($op:ident) => {
        |code, arguments| code.glsl(Glsl::$op, arguments, arguments[0].ty)
    };
}

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("acos", &[T], T, Rows(glsl!(Acos))).over(Float),
    row("asin", &[T], T, Rows(glsl!(Asin))).over(Float),
    row("atan", &[T], T, Rows(glsl!(Atan))).over(Float),
    row("atan2", &[T, T], T, Rows(glsl!(Atan2))).over(Float),
    row("cos", &[T], T, Rows(glsl!(Cos))).over(Float),
    row("cosh", &[T], T, Rows(glsl!(Cosh))).over(Float),
    row("sin", &[T], T, Rows(glsl!(Sin))).over(Float),
    row("sinh", &[T], T, Rows(glsl!(Sinh))).over(Float),
    row("tan", &[T], T, Rows(glsl!(Tan))).over(Float),
    row("tanh", &[T], T, Rows(glsl!(Tanh))).over(Float),
    row("degrees", &[T], T, Rows(glsl!(Degrees))).over(Float),
    row("radians", &[T], T, Rows(glsl!(Radians))).over(Float),
    row("exp", &[T], T, Rows(glsl!(Exp))).over(Float),
    row("exp2", &[T], T, Rows(glsl!(Exp2))).over(Float),
    row("log", &[T], T, Rows(glsl!(Log))).over(Float),
    row("log2", &[T], T, Rows(glsl!(Log2))).over(Float),
    row("log10", &[T], T,
        Rows(|c, x| c.with(BinaryOp::Multiply, c.glsl(Glsl::Log2, x, x[0].ty), std::f64::consts::LOG10_2))).over(Float),
    row("pow", &[T, T], T, Rows(glsl!(Pow))).over(Float),
    row("ldexp", &[T, T], T, Rows(|c, x| c.multiply(x[0], c.glsl(Glsl::Exp2, &x[1..], x[0].ty)))).over(Float),
    row("sqrt", &[T], T, Rows(glsl!(Sqrt))).over(Real),
    row("rsqrt", &[T], T, Rows(glsl!(InverseSqrt))).over(Real),
    row("rcp", &[T], T, Rows(|c, x| c.binary(BinaryOp::Divide, c.like(x[0], 1.0), x[0]))).over(Wide),
    row("ceil", &[T], T, Rows(glsl!(Ceil))).over(Real),
    row("floor", &[T], T, Rows(glsl!(Floor))).over(Real),
    row("trunc", &[T], T, Rows(glsl!(Trunc))).over(Real),
    row("frac", &[T], T, Rows(glsl!(Fract))).over(Real),
    row("round", &[T], T, Rows(round)).over(Real),
    row("fmod", &[T, T], T, Rows(|c, x| c.binary(BinaryOp::Remainder, x[0], x[1]))).over(Real),
    row("lerp", &[T, T, T], T, Rows(glsl!(FMix))).over(Real),
    row("step", &[T, T], T, Rows(glsl!(Step))).over(Real),
    row("smoothstep", &[T, T, T], T, Rows(smoothstep)).over(Real),
    row("saturate", &[T], T, Rows(|c, x| saturate(c, x[0]))).over(Wide),
    row("fma", &[T, T, T], T, Rows(glsl!(Fma))).over(Double),
    row("mad", &[T, T, T], T, Rows(|c, x| c.add(c.multiply(x[0], x[1]), x[2]))).over(Arithmetic),
    row("abs", &[T], T, Rows(abs)).over(Arithmetic),
    row("sign", &[T], Shaped(Base::I32), Rows(sign)).over(Arithmetic),
    // Direct3D prefers the operand that is not NaN.
    row("min", &[T, T], T, Rows(|c, x| by_kind(c, x, [Glsl::NMin, Glsl::SMin, Glsl::UMin]))).over(Arithmetic),
    row("max", &[T, T], T, Rows(|c, x| by_kind(c, x, [Glsl::NMax, Glsl::SMax, Glsl::UMax]))).over(Arithmetic),
    row("clamp", &[T, T, T], T, Rows(clamp)).over(Arithmetic),
    row("isnan", &[T], BOOLS, Rows(|c, x| test(c, Op::IsNan, x[0]))).over(Real),
    row("isinf", &[T], BOOLS, Rows(|c, x| test(c, Op::IsInf, x[0]))).over(Real),
    row("isfinite", &[T], BOOLS, Rows(|c, x| is_finite(c, c.once(x[0])))).over(Real),
    row("isnormal", &[T], BOOLS, Rows(is_normal)).over(Float),
    row("all", &[BOOLS], BOOL, Whole(|c, x| all(c, x[0]))).reduced_by(BinaryOp::BitAnd),
    row("any", &[BOOLS], BOOL, Whole(|c, x| any(c, x[0]))).reduced_by(BinaryOp::BitOr),
    row("and", &[BOOLS, BOOLS], BOOLS, Rows(|c, x| c.binary(BinaryOp::BitAnd, x[0], x[1]))),
    row("or", &[BOOLS, BOOLS], BOOLS, Rows(|c, x| c.or(x[0], x[1]))),
    row("ddx", &[T], T, Rows(|c, x| derivative(c, Op::DPdx, x[0]))).over(Real),
    row("ddy", &[T], T, Rows(|c, x| derivative(c, Op::DPdy, x[0]))).over(Real),
    row("ddx_coarse", &[T], T, Rows(|c, x| derivative(c, Op::DPdxCoarse, x[0]))).over(Real),
    row("ddy_coarse", &[T], T, Rows(|c, x| derivative(c, Op::DPdyCoarse, x[0]))).over(Real),
    row("ddx_fine", &[T], T, Rows(|c, x| derivative(c, Op::DPdxFine, x[0]))).over(Real),
    row("ddy_fine", &[T], T, Rows(|c, x| derivative(c, Op::DPdyFine, x[0]))).over(Real),
    row("fwidth", &[T], T, Rows(|c, x| derivative(c, Op::Fwidth, x[0]))).over(Real),
    row("dot", &[T, T], ELEMENT,
        Whole(|c, x| dot(c, x[0], x[1]))).over(Arithmetic).of(Form::Vector).reduced_by(BinaryOp::Add),
    row("cross", &[Elements(3), Elements(3)], Elements(3), Whole(glsl!(Cross))).over(Real),
    row("length", &[T], ELEMENT,
        Whole(|c, x| c.glsl(Glsl::Length, x, c.vector_type(c.base(x[0]), 1)))).over(Real).of(Form::Vector),
    row("distance", &[T, T], ELEMENT,
        Whole(|c, x| c.glsl(Glsl::Distance, x, c.vector_type(c.base(x[0]), 1)))).over(Real).of(Form::Vector),
    row("normalize", &[T], T, Whole(glsl!(Normalize))).over(Real).of(Form::Vector),
    row("reflect", &[T, T], T, Whole(glsl!(Reflect))).over(Real).of(Form::Vector),
    row("faceforward", &[T, T, T], T, Whole(glsl!(FaceForward))).over(Real).of(Form::Vector),
    row("dst", &[Elements(4), Elements(4)], Elements(4), Whole(distance_vector)).over(Arithmetic),
    row("lit", &[ELEMENT, ELEMENT, ELEMENT], Elements(4), Whole(lighting)).over(Float),
    row("refract", &[T, T, ELEMENT], T, Whole(glsl!(Refract))).over(Real).of(Form::Vector),
    row("sincos", &[T, Out(&T), Out(&T)], VOID, Whole(sine_and_cosine)).over(Float).elementwise(),
    row("modf", &[T, Out(&T)], T, Whole(fraction_and_whole)).over(Real).elementwise(),
    row("frexp", &[T, Out(&T)], T, Whole(mantissa_and_exponent)).over(Real).elementwise(),
    row("dot2add", &[Fixed(Base::Half, 2), Fixed(Base::Half, 2), FLOAT], FLOAT, Whole(dot_and_add)).since(4),
];

/// Picks among the instructions for floats, signed and unsigned integers.
pub(super) fn for_kind<T: Copy>(base: Base, [float, signed, unsigned]: [T; 3]) -> T {
    match base.scalar() {
        scalar if scalar.is_float() => float,
        scalar if scalar.is_signed_integer() => signed,
        _ => unsigned,
    }
}

fn by_kind(code: &Builder, arguments: &[Value], ops: [Glsl; 3]) -> Value {
    code.glsl(for_kind(code.base(arguments[0]), ops), arguments, arguments[0].ty)
}

/// SPIR-V's clamp is undefined for reversed bounds, where Direct3D's gives the upper one.
fn clamp(code: &Builder, x: &[Value]) -> Value {
    let is_ordered = {
        let tree = code.tree();
        let bounds = tree.constant_of(x[1]).zip(tree.constant_of(x[2]));
        bounds.is_some_and(|(low, high)| {
            low.iter().zip(high).all(|(low, high)| low == high || low.as_f64() < high.as_f64())
        })
    };
    if is_ordered {
        return by_kind(code, x, [Glsl::NClamp, Glsl::SClamp, Glsl::UClamp]);
    }
    let raised = by_kind(code, &x[..2], [Glsl::NMax, Glsl::SMax, Glsl::UMax]);
    by_kind(code, &[raised, x[2]], [Glsl::NMin, Glsl::SMin, Glsl::UMin])
}

fn abs(code: &Builder, x: &[Value]) -> Value {
    let op = for_kind(code.base(x[0]), [Some(Glsl::FAbs), Some(Glsl::SAbs), None]);
    op.map_or(Value::computed(x[0].expr, x[0].ty), |op| code.glsl(op, x, x[0].ty))
}

fn sign(code: &Builder, x: &[Value]) -> Value {
    let op = for_kind(code.base(x[0]), [Some(Glsl::FSign), Some(Glsl::SSign), None]);
    code.to(op.map_or_else(|| code.to(x[0], Base::Bool), |op| code.glsl(op, x, x[0].ty)), Base::I32)
}

fn saturate(code: &Builder, x: Value) -> Value {
    code.glsl(Glsl::NClamp, &[x, code.like(x, 0.0), code.like(x, 1.0)], x.ty)
}

/// Written out, since Direct3D defines it for edges in falling order and SPIR-V does not.
fn smoothstep(code: &Builder, x: &[Value]) -> Value {
    let low = code.once(x[0]);
    let (range, distance) = (code.subtract(x[1], low), code.subtract(x[2], low));
    let t = code.once(saturate(code, code.binary(BinaryOp::Divide, distance, range)));
    code.multiply(code.multiply(t, t), code.subtract(code.like(t, 3.0), code.with(BinaryOp::Multiply, t, 2.0)))
}

fn test(code: &Builder, op: Op, x: Value) -> Value {
    code.core(op, &[x], code.rebased(x, Base::Bool))
}

fn is_finite(code: &Builder, x: Value) -> Value {
    code.unary(UnaryOp::Not, code.or(test(code, Op::IsNan, x), test(code, Op::IsInf, x)))
}

/// Looks at the exponent's bits, since a device may flush subnormals in comparisons.
fn is_normal(code: &Builder, x: &[Value]) -> Value {
    let (base, mask) = if code.base(x[0]) == Base::F16 { (Base::U16, 0x7c00) } else { (Base::U32, 0x7f80_0000) };
    let exponent = code.once(code.with(BinaryOp::BitAnd, code.bitcast(x[0], base), mask.into()));
    let differs = |from: i32| code.with(BinaryOp::NotEqual, exponent, from.into());
    code.binary(BinaryOp::BitAnd, differs(0), differs(mask))
}

pub fn all(code: &Builder, booleans: Value) -> Value {
    reduce_booleans(code, booleans, Op::All, BinaryOp::BitAnd)
}

pub fn any(code: &Builder, booleans: Value) -> Value {
    reduce_booleans(code, booleans, Op::Any, BinaryOp::BitOr)
}

fn reduce_booleans(code: &Builder, booleans: Value, op: Op, combine: BinaryOp) -> Value {
    let shape = code.numeric(booleans).shape;
    if shape.is_true_matrix() {
        let (matrix, rows) = (code.once(booleans), super::dimensions(shape).0);
        let rows: super::Values = (0..rows).map(|row| code.core(op, &[code.element(matrix, row)], Ty::BOOL)).collect();
        code.reduce(combine, &rows)
    } else if shape.count() == 1 {
        Value::computed(booleans.expr, Ty::BOOL)
    } else {
        code.core(op, &[booleans], Ty::BOOL)
    }
}

/// Vulkan takes derivatives of 32-bit floats only.
fn derivative(code: &Builder, op: Op, x: Value) -> Value {
    let base = code.base(x);
    let single = if base.scalar().bits() == 32 { x } else { code.to(x, Base::F32) };
    code.to(code.core(op, &[single], single.ty), base)
}

pub(super) fn dot(code: &Builder, left: Value, right: Value) -> Value {
    let base = code.base(left);
    if base.is_float() && code.count(left) > 1 {
        return code.core(Op::Dot, &[left, right], code.vector_type(base, 1));
    }
    code.reduce(BinaryOp::Add, &code.components(code.multiply(left, right)))
}

fn distance_vector(code: &Builder, x: &[Value]) -> Value {
    let (left, right) = (code.components(x[0]), code.components(x[1]));
    code.join(&[code.like(left[0], 1.0), code.multiply(left[1], right[1]), left[2], right[3]])
}

fn lighting(code: &Builder, x: &[Value]) -> Value {
    let (light, half) = (code.once(x[0]), code.once(x[1]));
    let (zero, one) = (code.like(light, 0.0), code.like(light, 1.0));
    let diffuse = code.glsl(Glsl::NMax, &[light, zero], light.ty);
    let unlit = code.or(code.binary(BinaryOp::Less, light, zero), code.binary(BinaryOp::Less, half, zero));
    code.join(&[one, diffuse, code.select(unlit, zero, code.glsl(Glsl::Pow, &[half, x[2]], half.ty)), one])
}

/// The mantissa (`member` 0) or the exponent (1) of `x`.
fn split_float(code: &Builder, x: Value, member: usize) -> Value {
    let exponent = code.rebased(x, Base::I32);
    let pair = code.tree().object_types().pair_type(x.ty, exponent);
    let parts = code.glsl(Glsl::FrexpStruct, &[x], pair);
    code.tree().field(parts, member, code.span)
}

fn round(code: &Builder, x: &[Value]) -> Value {
    let op = if code.tree().settings.hlsl.dx9_compatible { Glsl::Round } else { Glsl::RoundEven };
    code.glsl(op, x, x[0].ty)
}

fn dot_and_add(code: &Builder, x: &[Value]) -> Value {
    code.add(dot(code, code.to(x[0], Base::F32), code.to(x[1], Base::F32)), x[2])
}

fn sine_and_cosine(code: &Builder, x: &[Value]) -> Value {
    let angle = code.once(x[0]);
    let store = |op, target| code.assign(target, code.by_rows(&[angle], &|x| code.glsl(op, x, x[0].ty)));
    code.sequence(&[store(Glsl::Sin, x[1]), store(Glsl::Cos, x[2]), code.sequence(&[])])
}

fn fraction_and_whole(code: &Builder, x: &[Value]) -> Value {
    let value = code.once(x[0]);
    let truncated = code.once(code.by_rows(&[value], &|x| code.glsl(Glsl::Trunc, x, x[0].ty)));
    code.sequence(&[code.assign(x[1], truncated), code.subtract(value, truncated)])
}

fn mantissa_and_exponent(code: &Builder, x: &[Value]) -> Value {
    let value = code.once(x[0]);
    let part = |member| code.by_rows(&[value], &|x| split_float(code, x[0], member));
    code.sequence(&[code.assign(x[1], part(1)), part(0)])
}
