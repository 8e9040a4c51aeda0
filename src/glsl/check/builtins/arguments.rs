//! The rules that follow from a parameter's role and qualifiers.

use spirv::BuiltIn;

use super::folding::fold_calls_in;
use super::{Call, bad_call, require_argument};
use crate::builtins::{Formal, Overload, Recipe, Role, Words};
use crate::diag::Code;
use crate::glsl::check::env::Env;
use crate::glsl::check::state::globals::Globals;
use crate::hir::{Context, ExprId, ExprKind};
use crate::sema::{self, Root};
use crate::target::{Extension, Resource, SpirvVersion};
use crate::types::{Dim, Flags, ImageKind, Storage, Type, TypeId};

pub fn check_arguments(env: &mut Env, call: Call, overload: &Overload) {
    require_arithmetic_on(env, call, overload.result);
    for (at, formal) in call.function.formals(call.arguments.len()).enumerate() {
        let argument = call.arguments[at];
        require_arithmetic_on(env, call, env.cx.ty(argument));
        if formal.is(Words::CONST) {
            require_constant(env, call, at);
        }
        if matches!(env.cx.type_of(argument), Type::Image(_) | Type::Spirv(_)) {
            check_image_argument(env, call, argument, overload.parameters[at].flags);
        }
        check_role(env, call, formal, at);
    }
}

fn require_arithmetic_on(env: &mut Env, call: Call, ty: TypeId) {
    if let Type::Scalar(scalar) | Type::Vector(scalar, _) = env.cx.types[ty]
        && scalar.bits() < 32
    {
        env.require_arithmetic(call.span, "a built-in function", ty);
    }
}

/// For a number that SPIR-V wants to know before specialization.
pub fn require_literal(env: &mut Env, call: Call, at: usize) {
    require_constant(env, call, at);
    if env.cx.is_specialized(call.arguments[at]) {
        bad_call(
            env,
            call,
            Code::NotConstant,
            format_args!("cannot take a specialization constant as argument {}", at + 1),
        );
    }
}

fn require_constant(env: &mut Env, call: Call, at: usize) {
    fold_calls_in(env.cx, call.arguments[at]);
    let is_constant = env.cx.is_constant_expression(call.arguments[at]);
    if !is_constant {
        bad_call(env, call, Code::NotConstant, format_args!("needs a constant expression as argument {}", at + 1));
    }
}

fn check_image_argument(env: &mut Env, call: Call, image: ExprId, allowed: Flags) {
    let dropped = sema::access_flags(env.cx, image).difference(allowed);
    for (flag, word) in [(Flags::READONLY, "readonly"), (Flags::WRITEONLY, "writeonly")] {
        if dropped.contains(flag) {
            bad_call(env, call, Code::QualifierMismatch, format_args!("cannot be used on what is `{word}`"));
        }
    }
    if matches!(env.cx.type_of(image), Type::Image(it) if it.kind == ImageKind::Texture && (it.dim != Dim::Buffer || call.function.recipe() != Recipe::Fetch))
    {
        let feature = format_args!("`{}` on a texture without a sampler", call.function.name());
        env.require_extension(call.span, feature, &[Extension::GL_EXT_samplerless_texture_functions]);
    }
}

fn check_role(env: &mut Env, call: Call, formal: &Formal, at: usize) {
    let argument = call.arguments[at];
    match formal.role {
        Role::Interpolant => check_interpolant(env, call, argument),
        Role::Offset => check_offset(env, call, argument),
        Role::Offsets if !env.has(Extension::GL_NV_gpu_shader5) => require_constant(env, call, at),
        Role::Component => {
            let fits = env.cx.constant_integer(argument).is_none_or(|component| (0..4).contains(&component));
            require_argument(env, call, fits, "gathers component 0, 1, 2 or 3");
        }
        Role::Lane if env.settings.spirv < SpirvVersion::V1_5 => require_constant(env, call, at),
        Role::Cluster => {
            let fits = env.cx.constant_integer(argument).is_none_or(|size| size.count_ones() == 1);
            require_argument(env, call, fits, "needs a cluster size that is a power of two");
        }
        Role::Literal => require_literal(env, call, at),
        Role::Buffer | Role::Array => {
            let is_shared = matches!(argument_storage(env.cx, argument), Some(Storage::Buffer | Storage::Shared));
            require_argument(env, call, is_shared, "needs an array in a storage block or in shared memory");
            let element = env.cx.types.element(env.cx.ty(argument)).map(|element| env.cx.types[element]);
            let is_plain = matches!(element, Some(Type::Scalar(_) | Type::Vector(..)));
            let is_addressed = matches!(call.function.recipe(), Recipe::TensorLoad | Recipe::TensorStore);
            require_argument(env, call, is_plain || is_addressed, "needs an array of scalars or vectors");
        }
        _ => {}
    }
}

/// Where a place is. A parameter that is passed by reference may be anywhere, so it counts as a buffer.
pub fn argument_storage(cx: &Context, place: ExprId) -> Option<Storage> {
    let Root::Variable(variable) = sema::place_root(cx, place)? else { return Some(Storage::Buffer) };
    let qualifiers = &cx.variables[variable].qualifiers;
    Some(if qualifiers.flags.contains(Flags::BY_REFERENCE) { Storage::Buffer } else { qualifiers.storage })
}

fn check_interpolant(env: &mut Env, call: Call, interpolant: ExprId) {
    let is_allowed = |step| match env.cx.exprs[step].kind {
        ExprKind::Variable(variable) => {
            !matches!(env.cx.variables[variable].qualifiers.builtin, Some(BuiltIn::FragCoord | BuiltIn::PointCoord))
        }
        ExprKind::Swizzle { .. } => env.version.at_least(440, 0),
        ExprKind::Index { base, .. } if matches!(env.cx.type_of(base), Type::Vector(..)) => {
            env.version.at_least(440, 0)
        }
        ExprKind::Member { base, .. } if env.is_es() => {
            matches!(env.cx.type_of(base), Type::Struct(id) if env.cx.types[id].block.is_some())
        }
        _ => true,
    };
    let is_input = argument_storage(env.cx, interpolant) == Some(Storage::Input);
    let is_whole = sema::access_path(env.cx, interpolant).all(is_allowed);
    require_argument(env, call, is_input && is_whole, "needs an input variable, or an element of one");
    if call.function.recipe() == Recipe::AmdVertex {
        let is_explicit = sema::access_flags(env.cx, interpolant).contains(Flags::EXPLICIT_INTERPOLATION);
        require_argument(env, call, is_explicit, "needs an input that is declared `__explicitInterpAMD`");
        let is_vertex = env.cx.constant_integer(call.arguments[1]).is_none_or(|vertex| vertex < 3);
        require_argument(env, call, is_vertex, "takes vertex 0, 1 or 2");
    }
}

fn check_offset(env: &mut Env, call: Call, offset: ExprId) {
    use Extension::*;
    let feature = format_args!("`{}` with an offset that is not constant", call.function.name());
    let gathers = call.function.recipe() == Recipe::Gather;
    fold_calls_in(env.cx, offset);
    if !env.cx.is_constant_expression(offset) {
        if gathers {
            let extensions = [GL_EXT_gpu_shader5, GL_OES_gpu_shader5, GL_QCOM_image_processing3];
            env.require_on_es(call.span, feature, 320, &extensions);
        } else {
            env.require_extension(call.span, feature, &[GL_EXT_texture_offset_non_const, GL_NV_gpu_shader5]);
        }
    } else if let Some(values) = env.cx.constant_values(offset).filter(|_| !gathers) {
        let [least, most] = [Resource::MinProgramTexelOffset, Resource::MaxProgramTexelOffset]
            .map(|limit| i64::from(env.settings.limits.get(limit)));
        let fits = values.iter().all(|value| (least..=most).contains(&value.as_i64()));
        require_argument(env, call, fits, format_args!("takes offsets from {least} to {most}"));
    }
}

/// The variable that an argument names by its location, where its role says that it does; else the argument.
pub fn resolve_location(env: &mut Env, globals: &mut Globals, call: Call, role: Role, argument: ExprId) -> ExprId {
    let (what, kinds) = match role {
        Role::Payload => ("ray payload", [Storage::RayPayload, Storage::IncomingRayPayload]),
        Role::CallableData => ("callable data", [Storage::CallableData, Storage::IncomingCallableData]),
        Role::Attributes => {
            let nv = env.cx.type_of(call.arguments[0]) == Type::HitObject { nv: true };
            ("hit object attribute", [Storage::HitObjectAttribute { nv }; 2])
        }
        _ => return argument,
    };
    let Some(location) = env.cx.default_value(argument).map(|value| env.cx.constants[value][0].as_i64()) else {
        return argument;
    };
    let found = kinds.into_iter().find_map(|kind| globals.global_at(env.cx, kind, location));
    require_argument(env, call, found.is_some(), format_args!("finds no {what} with `layout(location = {location})`"));
    found.filter(|_| env.is_spirv()).map_or(argument, |variable| env.cx.variable_expr(variable, call.span))
}
