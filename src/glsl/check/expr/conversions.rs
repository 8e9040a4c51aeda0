//! Implicit conversions, by version and extension.

use super::{any_untyped, quoted_type};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::hir::{Context, Expr, ExprId, ExprKind};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::types::{ArrayLength, Precision, Scalar, Type, TypeId};

const EXPLICIT_TYPES: [Extension; 8] = [
    GL_EXT_shader_explicit_arithmetic_types,
    GL_EXT_shader_explicit_arithmetic_types_int8,
    GL_EXT_shader_explicit_arithmetic_types_int16,
    GL_EXT_shader_explicit_arithmetic_types_int32,
    GL_EXT_shader_explicit_arithmetic_types_int64,
    GL_EXT_shader_explicit_arithmetic_types_float16,
    GL_EXT_shader_explicit_arithmetic_types_float32,
    GL_EXT_shader_explicit_arithmetic_types_float64,
];

/// `bfloat16_t` and the 8-bit floats, which are converted and stored but have no operators.
pub fn is_storage_float(scalar: Scalar) -> bool {
    scalar > Scalar::F64
}

/// The table of `GL_EXT_shader_explicit_arithmetic_types`.
fn widens(from: Scalar, to: Scalar) -> bool {
    match (from.is_integer(), to.is_integer()) {
        _ if from == Scalar::Bool || to == Scalar::Bool || is_storage_float(to) => false,
        (true, true) => from < to,
        (true, false) => from.bits() <= to.bits(),
        (false, true) => false,
        (false, false) => from.bits() < to.bits(),
    }
}

pub fn has_explicit_types(env: &Env) -> bool {
    env.has_any(&EXPLICIT_TYPES)
}

/// Whether operators work on `scalar`. Some extensions only allow storing and converting a narrow type.
pub fn has_arithmetic(env: &Env, scalar: Scalar) -> bool {
    let all = env.has_any(&[GL_EXT_shader_explicit_arithmetic_types, GL_NV_gpu_shader5]);
    match scalar {
        Scalar::I8 | Scalar::U8 => all || env.has(GL_EXT_shader_explicit_arithmetic_types_int8),
        Scalar::I16 | Scalar::U16 => {
            all || env.has_any(&[GL_EXT_shader_explicit_arithmetic_types_int16, GL_AMD_gpu_shader_int16])
        }
        Scalar::F16 => {
            all || env.has_any(&[GL_EXT_shader_explicit_arithmetic_types_float16, GL_AMD_gpu_shader_half_float])
        }
        _ => true,
    }
}

/// Whether a `from` becomes a `to` without a constructor.
pub fn converts(env: &Env, from: Scalar, to: Scalar) -> bool {
    use Scalar::*;
    if from == to {
        return true;
    }
    if !env.version.at_least(120, 310) {
        return false;
    }
    if is_storage_float(from) {
        return from != FloatUE8M0 && to.is_float() && to < FloatE2M1 && from.bits() < to.bits();
    }
    if !widens(from, to) {
        return false;
    }
    let keeps_sign = !(from.is_unsigned_integer() && to.is_signed_integer());
    let extended = has_explicit_types(env) || (env.has(GL_NV_gpu_shader5) && to.bits() >= 32 && keeps_sign);
    if env.is_es() {
        let basic = from.bits() == 32 && to.bits() == 32;
        return (extended && (from, to) != (I32, U32)) || (basic && env.has(GL_EXT_shader_implicit_conversions));
    }
    let doubles = env.version.number >= 400 || env.has(GL_ARB_gpu_shader_fp64);
    match (from, to) {
        (I32, U32) => env.version.number >= 400 || env.has_any(&[GL_ARB_gpu_shader5, GL_NV_gpu_shader5]),
        _ if extended => true,
        (_, F64) if !doubles => false,
        (I8 | U8, _) | (U32 | U16, I64) | (U16, I32) => false,
        (I16 | U16, _) => env.has(GL_AMD_gpu_shader_int16),
        (F16, _) => env.has(GL_AMD_gpu_shader_half_float),
        _ => true,
    }
}

/// Whether a conversion by constructor exists: a storage-only type converts only within its family.
pub fn converts_explicitly(env: &Env, from: Scalar, to: Scalar) -> bool {
    let same_family = (from.is_float() && to.is_float()) || (from.is_integer() && to.is_integer());
    let with_bool = from == Scalar::Bool || to == Scalar::Bool;
    (same_family || (has_arithmetic(env, from) && has_arithmetic(env, to)))
        && !(with_bool && (is_storage_float(from) || is_storage_float(to)))
}

/// `ty`, with the length that a later declaration or a layout has given it.
pub fn completed_type(cx: &mut Context, ty: TypeId) -> TypeId {
    if let Type::Array { element, length: ArrayLength::Implicit(id) } = cx.types[ty]
        && let Some(length) = cx.types[id].length
    {
        return cx.types.array(element, ArrayLength::fixed(length));
    }
    ty
}

pub fn same_type(cx: &mut Context, first: TypeId, second: TypeId) -> bool {
    first == second || completed_type(cx, first) == completed_type(cx, second)
}

/// The scalars of two types that differ in nothing else and may convert.
pub fn scalars_of_same_shape(cx: &Context, from: TypeId, to: TypeId) -> Option<(Scalar, Scalar)> {
    let types = &cx.types;
    let same_shape = match (types[from], types[to]) {
        (Type::Scalar(_), Type::Scalar(_)) => true,
        (Type::Vector(_, first), Type::Vector(_, second)) => first == second,
        (Type::Matrix { columns, rows, .. }, Type::Matrix { columns: c, rows: r, .. }) => (columns, rows) == (c, r),
        (Type::LongVector { length, .. }, Type::LongVector { length: other, .. }) => length == other,
        _ => false,
    };
    types.scalar_of(from).zip(types.scalar_of(to)).filter(|_| same_shape)
}

pub fn type_converts(env: &Env, from: TypeId, to: TypeId) -> bool {
    from == to
        || scalars_of_same_shape(env.cx, from, to)
            .is_some_and(|(from, to)| converts(env, from, to) && converts_explicitly(env, from, to))
}

/// `value` as a `ty`, if it is one or converts to one implicitly.
pub fn convert_implicitly(env: &mut Env, value: ExprId, ty: TypeId) -> Option<ExprId> {
    let source = env.cx.ty(value);
    if same_type(env.cx, source, ty) {
        return Some(value);
    }
    let scalar = env.cx.types.scalar_of(ty).filter(|_| type_converts(env, source, ty))?;
    Some(convert_scalar(env, value, scalar, env.cx.exprs[value].span))
}

/// `value` with another scalar. A device with only storage for a type has no constants of it.
pub fn convert_scalar(env: &mut Env, value: ExprId, scalar: Scalar, span: Span) -> ExprId {
    let (from, ty) = (env.cx.scalar_of(value), env.cx.types.with_scalar(env.cx.ty(value), scalar));
    // Shaders count on `double pi = 3.141592653589793;` keeping its digits without the suffix `lf`.
    if (from, scalar) == (Some(Scalar::F32), Scalar::F64) && env.cx.constant(value).is_some() {
        return env.cx.add_expr(Expr { ty, span, precision: Precision::None, ..env.cx.exprs[value] });
    }
    if has_arithmetic(env, scalar) || from == Some(scalar) {
        return sema::convert(env.cx, value, scalar, span);
    }
    env.cx.add_expr(Expr::new(ExprKind::Convert(value), ty, span))
}

/// Both operands with one scalar, if either converts to the other's.
pub fn convert_pair(env: &mut Env, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
    let (first, second) = (env.cx.scalar_of(left), env.cx.scalar_of(right));
    if first == second {
        return Some((left, right));
    }
    let (first, second) = (first?, second?);
    let scalar = if converts(env, first, second) { second } else { first };
    Some((convert_operand(env, left, scalar)?, convert_operand(env, right, scalar)?))
}

/// `value` in its own shape with `scalar`, if it converts implicitly.
pub fn convert_operand(env: &mut Env, value: ExprId, scalar: Scalar) -> Option<ExprId> {
    if env.cx.scalar_of(value)? == scalar {
        return Some(value);
    }
    let ty = env.cx.types.with_scalar(env.cx.ty(value), scalar);
    convert_implicitly(env, value, ty)
}

/// Reports that `value`, in the role that `what` names, is not a `ty`.
pub fn mismatch(env: &mut Env, value: ExprId, ty: TypeId, span: Span, what: &str) {
    if any_untyped(env.cx, &[value]) || env.cx.types.innermost(ty) == TypeId::ERROR {
        return;
    }
    let (wanted, source) = (type_name(env.cx, ty), env.cx.ty(value));
    let message = format!("{what} must be `{wanted}`, but is {}", quoted_type(env.cx, value));
    let help = match (env.cx.types[source], env.cx.types[ty]) {
        (Type::Vector(_, from), Type::Vector(_, to)) if from > to => {
            Some(format!("select components, as in `.{}`", &"xyzw"[..to.into()]))
        }
        (Type::Scalar(_), Type::Vector(..)) => Some(format!("repeat it with `{wanted}(...)`")),
        _ => scalars_of_same_shape(env.cx, source, ty).map(|_| format!("convert it with `{wanted}(...)`")),
    };
    env.fault(&[value], span, Code::TypeMismatch, message).help = help;
}
