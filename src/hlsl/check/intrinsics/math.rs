//! Arithmetic, geometric and derivative intrinsics.

use spirv::{GlslStd450Op as Glsl, Op};

use super::{Builder, Domain, Form, Formula, Intrinsics, Uniform};
use crate::hir::{BinaryOp, UnaryOp};
use crate::hlsl::check::{Call, Checked, Ty, Value};
use crate::hlsl::numeric::Base;

/// The formula that is one `GLSL.std.450` instruction, with the type of its first argument.
macro_rules! glsl {
    ($op:ident) => {
        |code, arguments| code.glsl(Glsl::$op, arguments, arguments[0].ty)
    };
}

pub(super) fn lookup(name: &str) -> Option<Uniform> {
    use Domain::*;
    use Form::*;
    let (arity, domain, form, formula): (usize, Domain, Form, Formula) = match name {
        "acos" => (1, Float, Rows, glsl!(Acos)),
        "asin" => (1, Float, Rows, glsl!(Asin)),
        "atan" => (1, Float, Rows, glsl!(Atan)),
        "atan2" => (2, Float, Rows, glsl!(Atan2)),
        "cos" => (1, Float, Rows, glsl!(Cos)),
        "cosh" => (1, Float, Rows, glsl!(Cosh)),
        "sin" => (1, Float, Rows, glsl!(Sin)),
        "sinh" => (1, Float, Rows, glsl!(Sinh)),
        "tan" => (1, Float, Rows, glsl!(Tan)),
        "tanh" => (1, Float, Rows, glsl!(Tanh)),
        "degrees" => (1, Float, Rows, glsl!(Degrees)),
        "radians" => (1, Float, Rows, glsl!(Radians)),
        "exp" => (1, Float, Rows, glsl!(Exp)),
        "exp2" => (1, Float, Rows, glsl!(Exp2)),
        "log" => (1, Float, Rows, glsl!(Log)),
        "log2" => (1, Float, Rows, glsl!(Log2)),
        "log10" => (1, Float, Rows, |c, x| {
            c.with(BinaryOp::Multiply, c.glsl(Glsl::Log2, x, x[0].ty), std::f64::consts::LOG10_2)
        }),
        "pow" => (2, Float, Rows, glsl!(Pow)),
        "ldexp" => (2, Float, Rows, |c, x| c.multiply(x[0], c.glsl(Glsl::Exp2, &x[1..], x[0].ty))),
        "sqrt" => (1, Real, Rows, glsl!(Sqrt)),
        "rsqrt" => (1, Real, Rows, glsl!(InverseSqrt)),
        "rcp" => (1, Real, Rows, |c, x| c.binary(BinaryOp::Divide, c.like(x[0], 1.0), x[0])),
        "ceil" => (1, Real, Rows, glsl!(Ceil)),
        "floor" => (1, Real, Rows, glsl!(Floor)),
        "trunc" => (1, Real, Rows, glsl!(Trunc)),
        "frac" => (1, Real, Rows, glsl!(Fract)),
        "round" => (1, Real, Rows, |c, x| {
            let op = if c.tree().settings.hlsl.dx9_compatible { Glsl::Round } else { Glsl::RoundEven };
            c.glsl(op, x, x[0].ty)
        }),
        "fmod" => (2, Real, Rows, |c, x| c.binary(BinaryOp::Remainder, x[0], x[1])),
        "lerp" => (3, Real, Rows, glsl!(FMix)),
        "step" => (2, Real, Rows, glsl!(Step)),
        "smoothstep" => (3, Real, Rows, smoothstep),
        "saturate" => (1, Real, Rows, |c, x| saturate(c, x[0])),
        "fma" => (3, Real, Rows, glsl!(Fma)),
        "mad" => (3, Number, Rows, |c, x| c.add(c.multiply(x[0], x[1]), x[2])),
        "abs" => (1, Number, Rows, abs),
        "sign" => (1, Number, Rows, sign),
        // Direct3D prefers the operand that is not NaN.
        "min" => (2, Number, Rows, |c, x| by_kind(c, x, [Glsl::NMin, Glsl::SMin, Glsl::UMin])),
        "max" => (2, Number, Rows, |c, x| by_kind(c, x, [Glsl::NMax, Glsl::SMax, Glsl::UMax])),
        "clamp" => (3, Number, Rows, clamp),
        "isnan" => (1, Real, Rows, |c, x| test(c, Op::IsNan, x[0])),
        "isinf" => (1, Real, Rows, |c, x| test(c, Op::IsInf, x[0])),
        "isfinite" => (1, Real, Rows, |c, x| is_finite(c, c.once(x[0]))),
        "isnormal" => (1, Float, Rows, is_normal),
        "all" => (1, Only(Base::Bool), Whole, |c, x| all(c, x[0])),
        "any" => (1, Only(Base::Bool), Whole, |c, x| any(c, x[0])),
        "and" => (2, Only(Base::Bool), Rows, |c, x| c.binary(BinaryOp::BitAnd, x[0], x[1])),
        "or" => (2, Only(Base::Bool), Rows, |c, x| c.or(x[0], x[1])),
        "ddx" => (1, Real, Rows, |c, x| derivative(c, Op::DPdx, x[0])),
        "ddy" => (1, Real, Rows, |c, x| derivative(c, Op::DPdy, x[0])),
        "ddx_coarse" => (1, Real, Rows, |c, x| derivative(c, Op::DPdxCoarse, x[0])),
        "ddy_coarse" => (1, Real, Rows, |c, x| derivative(c, Op::DPdyCoarse, x[0])),
        "ddx_fine" => (1, Real, Rows, |c, x| derivative(c, Op::DPdxFine, x[0])),
        "ddy_fine" => (1, Real, Rows, |c, x| derivative(c, Op::DPdyFine, x[0])),
        "fwidth" => (1, Real, Rows, |c, x| derivative(c, Op::Fwidth, x[0])),
        "dot" => (2, Number, Vector, |c, x| dot(c, x[0], x[1])),
        "cross" => (2, Real, Sized(3), glsl!(Cross)),
        "length" => (1, Real, Vector, |c, x| c.glsl(Glsl::Length, x, c.vector_type(c.base(x[0]), 1))),
        "distance" => (2, Real, Vector, |c, x| c.glsl(Glsl::Distance, x, c.vector_type(c.base(x[0]), 1))),
        "normalize" => (1, Real, Vector, glsl!(Normalize)),
        "reflect" => (2, Real, Vector, glsl!(Reflect)),
        "faceforward" => (3, Real, Vector, glsl!(FaceForward)),
        "dst" => (2, Number, Sized(4), distance_vector),
        "lit" => (3, Float, Sized(1), lighting),
        _ => return None,
    };
    Some(Uniform { arity, domain, form, formula })
}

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

impl Intrinsics<'_, '_> {
    pub(super) fn math_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "refract" => {
                let [incident, normal, ratio] = self.tree.arguments(call)?;
                let mut arguments = self.unify(call, &[incident, normal], Domain::Real, Form::Vector)?;
                let base = self.tree.numeric_argument(call, arguments[0])?.base;
                arguments.push(self.tree.convert_to_vector(ratio, base, 1)?);
                self.tree.code(call.span).glsl(Glsl::Refract, &arguments, arguments[0].ty)
            }
            "sincos" => {
                let [angle, sine, cosine] = self.tree.arguments(call)?;
                let angle = self.input_of_split(call, angle, Domain::Float)?;
                let code = self.tree.code(call.span);
                let store = |op, target| code.assign(target, code.by_rows(&[angle], &|x| code.glsl(op, x, x[0].ty)));
                code.sequence(&[store(Glsl::Sin, sine), store(Glsl::Cos, cosine), code.sequence(&[])])
            }
            "modf" => {
                let [value, whole] = self.tree.arguments(call)?;
                let value = self.input_of_split(call, value, Domain::Real)?;
                let code = self.tree.code(call.span);
                let truncated = code.once(code.by_rows(&[value], &|x| code.glsl(Glsl::Trunc, x, x[0].ty)));
                code.sequence(&[code.assign(whole, truncated), code.subtract(value, truncated)])
            }
            "frexp" => {
                let [value, exponent] = self.tree.arguments(call)?;
                let value = self.input_of_split(call, value, Domain::Real)?;
                let code = self.tree.code(call.span);
                let part = |member| code.by_rows(&[value], &|x| split_float(&code, x[0], member));
                code.sequence(&[code.assign(exponent, part(1)), part(0)])
            }
            "dot2add" => {
                let half = if self.tree.settings.hlsl.native_16bit_types { Base::F16 } else { Base::Half };
                let pair = self.tree.vector(half, 2);
                let [left, right, sum] = self.tree.typed_arguments(call, [pair, pair, Ty::FLOAT])?;
                let code = self.tree.code(call.span);
                code.add(dot(&code, code.to(left, Base::F32), code.to(right, Base::F32)), sum)
            }
            _ => return Ok(None),
        }))
    }

    /// The input of an intrinsic with outputs, which reads it more than once.
    pub(super) fn input_of_split(&mut self, call: &Call, value: Value, domain: Domain) -> Checked<Value> {
        let value = self.unify(call, &[value], domain, Form::Whole)?[0];
        Ok(self.tree.once(value))
    }
}

/// The mantissa (`member` 0) or the exponent (1) of `x`.
fn split_float(code: &Builder, x: Value, member: usize) -> Value {
    let exponent = code.rebased(x, Base::I32);
    let pair = code.tree().object_types().pair_type(x.ty, exponent);
    let parts = code.glsl(Glsl::FrexpStruct, &[x], pair);
    code.tree().field(parts, member, code.span)
}
