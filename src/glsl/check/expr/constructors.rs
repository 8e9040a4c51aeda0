//! Constructors.

use super::assign::{check_read, is_fixed_opaque};
use super::conversions::{
    completed_type, convert_implicitly, convert_scalar, converts_explicitly, has_arithmetic, mismatch,
};
use super::operators::{place_constant_at, require_array_values};
use super::precision::share_precision;
use super::references::convert_address;
use super::{Arguments, any_untyped, quoted_type, stand_in};
use crate::diag::Code;
use crate::glsl::check::builtins::cooperative::may_change_use;
use crate::glsl::check::decl::types::with_automatic_sampler;
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::hir::{Context, ExprId, ExprKind, Opcode, Operand};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::*;
use crate::types::{ArrayLength, Extent, Image, ImageKind, Scalar, StructId, Type, TypeId};

/// The value, or what is wrong. An empty message has been reported.
type Built = Result<ExprId, String>;

pub fn constructor(env: &mut Env, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
    if env.cx.types.innermost(ty) == TypeId::ERROR || any_untyped(env.cx, arguments) {
        return env.cx.error_expr(ty, span);
    }
    if matches!(env.cx.types[ty], Type::Array { .. }) {
        require_array_values(env, span, "an array constructor");
    }
    arguments.iter().for_each(|&argument| check_read(env, argument, span));
    build(env, ty, arguments, span).unwrap_or_else(|reason| {
        if !reason.is_empty() {
            let message = format!("cannot construct `{}`: {reason}", type_name(env.cx, ty));
            env.fault(arguments, span, Code::BadConstructor, message);
        }
        stand_in(env.cx, span)
    })
}

fn build(env: &mut Env, ty: TypeId, arguments: &[ExprId], span: Span) -> Built {
    let &[first, ..] = arguments else { return Err("there are no arguments".into()) };
    let only = || if arguments.len() == 1 { Ok(first) } else { Err(String::from("it takes one argument")) };
    match env.cx.types[ty] {
        Type::Array { .. } => build_array(env, ty, arguments, span),
        Type::Struct(id) if env.cx.types[id].block.is_none() => build_struct(env, ty, id, arguments, span),
        Type::Scalar(Scalar::U64) | Type::Vector(Scalar::U32, 2) if is_handle(env, first) => {
            convert_handle(env, only()?, ty, ty, span)
        }
        Type::Reference(_) => convert_handle(env, only()?, ty, env.cx.ty(first), span),
        Type::Image(_) if arguments.len() == 1 && env.has(GL_ARB_bindless_texture) => {
            convert_handle(env, first, ty, env.cx.ty(first), span)
        }
        Type::Image(image) if image.kind == ImageKind::Combined => build_sampler(env, ty, image, arguments, span),
        Type::AccelerationStructure => build_acceleration_structure(env, ty, only()?, span),
        Type::CooperativeMatrix { scalar, .. } => build_cooperative_matrix(env, ty, scalar, only()?, span),
        _ => match env.cx.types.scalar_of(ty) {
            Some(scalar) => build_numbers(env, ty, scalar, arguments, span),
            None => Err("the type has no constructor".into()),
        },
    }
}

/// A scalar, vector or matrix, from the components of the arguments.
fn build_numbers(env: &mut Env, ty: TypeId, scalar: Scalar, arguments: &[ExprId], span: Span) -> Built {
    if let Type::Vector(Scalar::F32, size) = env.cx.types[ty]
        && arguments.len() == usize::from(size)
        && arguments.iter().all(|&argument| env.cx.ty(argument) == TypeId::F32)
    {
        let value = sema::construct(env.cx, ty, arguments, span);
        return Ok(share_precision(env.cx, value));
    }
    check_component_count(env, ty, arguments, span)?;
    let needs_conversion =
        |&value: &ExprId| env.cx.scalar_of(value) != Some(scalar) && env.cx.constant(value).is_none();
    if scalar >= Scalar::FloatE2M1 && arguments.iter().any(needs_conversion) {
        return Err("only a constant can be converted to a microscaling float".into());
    }
    if env.cx.types.component_count(ty) > 1 && arguments.len() > 1 {
        env.require_arithmetic(span, "constructing a vector from several values", ty);
    }
    let mut converted = Arguments::new();
    for &argument in arguments {
        let from = env.cx.scalar_of(argument).unwrap_or(scalar);
        let argument = convert_by_constructor(env, argument, from, scalar, span)?;
        converted.push(argument);
    }
    if let ([value], [source]) = (&*converted, arguments)
        && value != source
        && env.cx.ty(*value) == ty
    {
        return Ok(*value);
    }
    let value = sema::construct(env.cx, ty, &converted, span);
    if let [only] = *arguments {
        place_constant_at(env.cx, value, only);
    }
    Ok(share_precision(env.cx, value))
}

/// A storage-only type passes through the 32-bit type of its family.
fn convert_by_constructor(env: &mut Env, value: ExprId, from: Scalar, to: Scalar, span: Span) -> Built {
    if from == to {
        return Ok(value);
    }
    let wide = |scalar: Scalar| {
        if scalar.is_float() { Scalar::F32 } else { Scalar::I32.to_integer(scalar.is_signed_integer()) }
    };
    if !has_arithmetic(env, to) && from != wide(to) {
        let from = if has_arithmetic(env, from) { from } else { wide(from) };
        let value = convert_scalar(env, value, from, span);
        let value = convert_by_constructor(env, value, from, wide(to), span)?;
        return Ok(convert_scalar(env, value, to, span));
    }
    if !converts_explicitly(env, from, to) {
        return Err(format!("there is no direct conversion from {}", quoted_type(env.cx, value)));
    }
    Ok(convert_scalar(env, value, to, span))
}

fn check_component_count(env: &mut Env, ty: TypeId, arguments: &[ExprId], span: Span) -> Result<(), String> {
    let (needed, mut given) = (env.cx.types.component_count(ty), 0);
    let mut specialized = has_specialized_length(env.cx.types[ty]);
    for (number, &argument) in (1..).zip(arguments) {
        match env.cx.type_of(argument) {
            Type::Matrix { .. } if matches!(env.cx.types[ty], Type::Matrix { .. }) => {
                env.require_on_desktop(span, "constructing a matrix from a matrix", 120, &[]);
                return if arguments.len() == 1 { Ok(()) } else { Err("a matrix must be the only argument".into()) };
            }
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } => {}
            Type::CooperativeVector { .. } if env.cx.types.scalar_of(ty) == Some(Scalar::Bool) => {
                return Err("a cooperative vector cannot be converted to `bool`".into());
            }
            Type::CooperativeVector { .. }
                if !matches!(env.cx.types[ty], Type::CooperativeVector { .. }) && !env.has(GL_EXT_long_vector) =>
            {
                return Err("select the components of a cooperative vector with `[]`".into());
            }
            vector if has_specialized_length(vector) => {
                if !places_specialized(env.cx.types[ty], vector, number, arguments.len()) {
                    return Err(format!("the length of argument {number} is not known before specialization"));
                }
                specialized = true;
            }
            Type::LongVector { .. } | Type::CooperativeVector { .. } => {}
            _ => {
                return Err(format!("argument {number} is {}, which has no components", quoted_type(env.cx, argument)));
            }
        }
        if given >= needed && !specialized {
            let message = format!("`{}` is complete without argument {number}", type_name(env.cx, ty));
            env.fault(arguments, env.cx.exprs[argument].span, Code::BadConstructor, message);
            return Err(String::new());
        }
        given += env.cx.types.component_count(env.cx.ty(argument));
    }
    let fills = matches!(*arguments, [only] if matches!(env.cx.type_of(only), Type::Scalar(_)));
    if !fills && given < needed && !specialized {
        return Err(format!("it needs {needed} components, but the arguments have {given}"));
    }
    Ok(())
}

fn build_array(env: &mut Env, ty: TypeId, arguments: &[ExprId], span: Span) -> Built {
    let Type::Array { element, length } = env.cx.types[ty] else { return Err(String::new()) };
    let length = match length {
        ArrayLength::Sized(extent) if extent.value() as usize != arguments.len() => {
            return Err(format!("it needs {} arguments, but has {}", extent.value(), arguments.len()));
        }
        ArrayLength::Sized(_) => length,
        _ => ArrayLength::fixed(arguments.len() as u32),
    };
    let element = sized_like(env.cx, element, env.cx.ty(arguments[0]));
    let ty = env.cx.types.array(element, length);
    build_aggregate(env, ty, arguments, &|_| element, span)
}

/// `ty`, with the lengths that it leaves open taken from `model`.
pub fn sized_like(cx: &mut Context, ty: TypeId, model: TypeId) -> TypeId {
    let model = completed_type(cx, model);
    let (Type::Array { element, length }, Type::Array { element: inner, length: given @ ArrayLength::Sized(_) }) =
        (cx.types[ty], cx.types[model])
    else {
        return ty;
    };
    let element = sized_like(cx, element, inner);
    cx.types.array(element, if matches!(length, ArrayLength::Sized(_)) { length } else { given })
}

fn build_struct(env: &mut Env, ty: TypeId, id: StructId, arguments: &[ExprId], span: Span) -> Built {
    let members: Vec<_> = env.cx.types[id].members.iter().map(|member| member.ty).collect();
    if members.len() != arguments.len() {
        return Err(format!("it has {} members, but there are {} arguments", members.len(), arguments.len()));
    }
    build_aggregate(env, ty, arguments, &|at| members[at], span)
}

fn build_aggregate(
    env: &mut Env,
    ty: TypeId,
    arguments: &[ExprId],
    part: &dyn Fn(usize) -> TypeId,
    span: Span,
) -> Built {
    if is_fixed_opaque(env, ty) && !env.settings.glsl.relaxed_vulkan {
        return Err("it holds an opaque type".into());
    }
    env.require_arithmetic(span, "constructing a structure or an array", ty);
    let mut converted = Vec::with_capacity(arguments.len());
    for (at, &argument) in arguments.iter().enumerate() {
        let Some(value) = convert_implicitly(env, argument, part(at)) else {
            mismatch(env, argument, part(at), span, &format!("value {} of `{}`", at + 1, type_name(env.cx, ty)));
            return Err(String::new());
        };
        converted.push(value);
    }
    let value = sema::construct(env.cx, ty, &converted, span);
    Ok(share_precision(env.cx, value))
}

fn is_handle(env: &Env, value: ExprId) -> bool {
    match env.cx.type_of(value) {
        Type::Image(_) => env.has(GL_ARB_bindless_texture),
        ty => matches!(ty, Type::Reference(_)),
    }
}

/// To or from a reference or a bindless texture. `other` is the type on the side that may be a number.
fn convert_handle(env: &mut Env, value: ExprId, ty: TypeId, other: TypeId, span: Span) -> Built {
    let source = env.cx.ty(value);
    let is_reference = [source, ty].into_iter().any(|ty| matches!(env.cx.types[ty], Type::Reference(_)));
    match env.cx.types[other] {
        _ if source == ty && env.cx.constant(value).is_none() => return Ok(copy_of(env.cx, value, span)),
        Type::Vector(Scalar::U32, 2) if is_reference => {
            let feature = "a conversion between a reference and `uvec2`";
            env.require_extension(span, feature, &[GL_EXT_buffer_reference_uvec2]);
        }
        Type::Reference(_) | Type::Scalar(Scalar::U64) if is_reference => {}
        Type::Vector(Scalar::U32 | Scalar::I32, 2) | Type::Scalar(Scalar::U64) if !is_reference => {}
        _ => return Err(format!("an address is a `uint64_t` or a `uvec2`, not {}", quoted_type(env.cx, value))),
    }
    Ok(convert_address(env.cx, value, ty, span))
}

fn copy_of(cx: &mut Context, value: ExprId, span: Span) -> ExprId {
    sema::construct(cx, cx.ty(value), &[value], span)
}

fn build_sampler(env: &mut Env, ty: TypeId, image: Image, arguments: &[ExprId], span: Span) -> Built {
    if !env.require_vulkan(span, "a sampler constructor") {
        return Err(String::new());
    }
    let &[texture, sampler] = arguments else { return Err("it takes a texture and a sampler".into()) };
    let plain = Image { kind: ImageKind::Texture, shadow: false, ..image };
    let wanted = with_automatic_sampler(env, Type::Image(plain));
    let wanted = env.cx.types.intern(wanted);
    if env.cx.ty(texture) != wanted {
        return Err(format!(
            "the first argument must be `{}`, not {}",
            type_name(env.cx, wanted),
            quoted_type(env.cx, texture)
        ));
    }
    if !matches!(env.cx.type_of(sampler), Type::Sampler { .. }) {
        return Err(format!("the second argument must be `sampler`, not {}", quoted_type(env.cx, sampler)));
    }
    if env.settings.hlsl.auto_sampled_textures {
        return Ok(env.cx.add_expr(crate::hir::Expr { ty, ..env.cx.exprs[texture] }));
    }
    Ok(sema::construct(env.cx, ty, arguments, span))
}

/// A combined sampler is made only where a built-in function uses it.
pub fn forbid_sampler_constructor(env: &mut Env, value: ExprId, span: Span) {
    if matches!(env.cx.exprs[value].kind, ExprKind::Construct(parts) if parts.len() == 2)
        && matches!(env.cx.type_of(value), Type::Image(_))
    {
        env.fault(
            &[value],
            span,
            Code::BadConstructor,
            "a sampler constructor must be the argument of a built-in function",
        )
        .help("pass the texture and the sampler separately");
    }
}

fn build_acceleration_structure(env: &mut Env, ty: TypeId, address: ExprId, span: Span) -> Built {
    if !matches!(env.cx.type_of(address), Type::Scalar(Scalar::U64) | Type::Vector(Scalar::U32, 2)) {
        return Err(format!("an address is a `uint64_t` or a `uvec2`, not {}", quoted_type(env.cx, address)));
    }
    env.require_extension(span, "an acceleration structure from an address", &[GL_EXT_ray_tracing, GL_EXT_ray_query]);
    let opcode = Opcode::Core(spirv::Op::ConvertUToAccelerationStructureKHR as u32);
    Ok(env.cx.instruction(opcode, vec![Operand::Value(address)], ty, span))
}

fn build_cooperative_matrix(env: &mut Env, ty: TypeId, scalar: Scalar, value: ExprId, span: Span) -> Built {
    match (env.cx.type_of(value), env.cx.types[ty]) {
        (Type::Scalar(_), _) => {
            let value = sema::convert(env.cx, value, scalar, span);
            Ok(sema::construct(env.cx, ty, &[value], span))
        }
        _ if env.cx.ty(value) == ty => Ok(copy_of(env.cx, value, span)),
        (
            Type::CooperativeMatrix { scalar: from, scope, rows, columns, usage },
            Type::CooperativeMatrix {
                scope: new_scope, rows: new_rows, columns: new_columns, usage: new_usage, ..
            },
        ) => {
            let changes_use = usage != new_usage;
            // Two specialization expressions may be equal without being the same node.
            let agrees = |(old, new): (Extent, Extent)| match (old, new) {
                (Extent::Fixed(old), Extent::Fixed(new)) => old == new,
                _ => true,
            };
            let sizes = [(scope, new_scope), (rows, new_rows), (columns, new_columns)];
            if !sizes.into_iter().all(agrees) || (changes_use && !may_change_use(env, usage, new_usage)) {
                return Err(format!("{} has another scope, size or use", quoted_type(env.cx, value)));
            }
            if from == scalar {
                let op = if changes_use { spirv::Op::CooperativeMatrixConvertNV } else { spirv::Op::Bitcast };
                let opcode = Opcode::Core(op as u32);
                return Ok(env.cx.instruction(opcode, vec![Operand::Value(value)], ty, span));
            }
            Ok(env.cx.expr(ExprKind::Convert(value), ty, span))
        }
        _ => Err("it takes a scalar or a cooperative matrix".into()),
    }
}

/// Whether SPIR-V can put a `vector` of specialized length, argument `number` of `count`, into a `whole`.
fn places_specialized(whole: Type, vector: Type, number: usize, count: usize) -> bool {
    match (whole, vector) {
        _ if !has_specialized_length(whole) => number == count,
        (
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. },
            Type::LongVector { length: own, .. } | Type::CooperativeVector { length: own, .. },
        ) => count == 1 && length == own,
        _ => false,
    }
}

fn has_specialized_length(ty: Type) -> bool {
    matches!(ty, Type::LongVector { length, .. } | Type::CooperativeVector { length, .. }
        if matches!(length, Extent::Specialized { .. }))
}
