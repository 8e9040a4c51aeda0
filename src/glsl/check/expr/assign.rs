//! Assignments, and which places may be read and written.

use super::conversions::{convert_implicitly, convert_operand, mismatch};
use super::operators::{check_whole_value, operation, require_operator, wrong_operands};
use super::precision::{share_precision, store_at_precision};
use super::references::reference_arithmetic;
use super::symbols::place_name;
use super::{any_untyped, poison};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::state::modes::StageModes;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, Context, Expr, ExprId, ExprKind, ModeFlags};
use crate::sema::{self, Root, WriteFault};
use crate::source::Span;
use crate::target::{Extension, Stage};
use crate::types::{Flags, Storage, Struct, Type, TypeId};

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let (target, value) = (self.expression(target), self.expression(value));
        let ty = self.env.cx.ty(target);
        if matches!(self.env.cx.types[ty], Type::Array { .. } | Type::Struct(_)) {
            check_whole_value(self.env, target, "assigned", span);
            check_whole_copy(self.env, ty, "assigning a structure or an array", span);
        }
        check_write(self.env, &self.modes, target, span);
        check_read(self.env, value, span);
        let assignment = match op {
            Some(op) => compound_assignment(self.env, op, target, value, span),
            None => plain_assignment(self.env, target, value, span),
        };
        assignment.unwrap_or_else(|| poison(self.env.cx, target))
    }
}

/// Storage-only types are copied one scalar or vector at a time.
pub fn check_whole_copy(env: &mut Env, ty: TypeId, feature: &str, span: Span) {
    if matches!(env.cx.types[ty], Type::Array { .. } | Type::Struct(_)) {
        env.require_arithmetic(span, feature, ty);
    }
}

fn plain_assignment(env: &mut Env, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
    let (ty, types) = (env.cx.ty(target), &env.cx.types);
    let obstacle = match types[ty] {
        Type::Array { length, .. } if types.length(length).is_none() => Some("an array without a size"),
        _ if types.innermost_struct(ty).is_some_and(|id| types[id].block.is_some()) => Some("a block"),
        _ => None,
    };
    if let Some(what) = obstacle {
        env.fault(&[target], span, Code::NotWritable, format!("{what} cannot be assigned as a whole"));
        return None;
    }
    let Some(value) = convert_implicitly(env, value, ty) else {
        let value = if env.cx.is_poisoned(target) { poison(env.cx, value) } else { value };
        mismatch(env, value, ty, span, "the assigned value");
        return None;
    };
    Some(assign_node(env.cx, None, target, value, span))
}

fn compound_assignment(env: &mut Env, op: BinaryOp, target: ExprId, value: ExprId, span: Span) -> Option<ExprId> {
    require_operator(env, op, span);
    if matches!((env.cx.type_of(target), env.cx.type_of(value)), (Type::Reference(_), Type::Scalar(_))) {
        let target = env.cx.once_place(target);
        if let Some(moved) = reference_arithmetic(env, op, target, value, span) {
            return Some(env.cx.assign(target, moved, span));
        }
    }
    let converted = match env.cx.scalar_of(target) {
        Some(scalar) if !op.is_shift() => convert_operand(env, value, scalar),
        _ => Some(value),
    };
    let ty = env.cx.ty(target);
    match converted.and_then(|value| operation(env, op, target, value)) {
        Some((op, _, value)) if sema::binary_type(env.cx, op, target, value) == ty => {
            Some(assign_node(env.cx, Some(op), target, value, span))
        }
        _ => {
            wrong_operands(env, op, "=", target, value, span);
            None
        }
    }
}

fn assign_node(cx: &mut Context, op: Option<BinaryOp>, target: ExprId, value: ExprId, span: Span) -> ExprId {
    let Expr { ty, mut precision, .. } = cx.exprs[target];
    if op.is_none() {
        store_at_precision(cx, value, precision);
    }
    if !op.is_some_and(BinaryOp::is_shift) {
        precision = precision.max(cx.exprs[value].precision);
    }
    let node = cx.add_expr(Expr { precision, ..Expr::new(ExprKind::Assign { op, target, value }, ty, span) });
    share_precision(cx, node)
}

/// Whether `ty` holds a resource that cannot be copied. Bindless textures are handles, which can.
pub fn is_fixed_opaque(env: &mut Env, ty: TypeId) -> bool {
    let mut fixed = Contents::OPAQUE;
    fixed.set(Contents::SAMPLER, !env.has(Extension::GL_ARB_bindless_texture));
    env.contents(ty).intersects(fixed)
}

/// Reports `place` unless it may be written.
pub fn check_write(env: &mut Env, modes: &StageModes, place: ExprId, span: Span) {
    if any_untyped(env.cx, &[place]) {
        return;
    }
    let reason = match sema::write_fault(env.cx, place) {
        Some(WriteFault::NotAPlace) => Some("it is not a variable or a part of one"),
        Some(WriteFault::RepeatedComponent) => Some("the swizzle names a component twice"),
        Some(WriteFault::Const) => Some("it is constant"),
        Some(WriteFault::ReadOnly) if allow_write_through_reference(env, place, span) => None,
        Some(WriteFault::ReadOnly) => Some("it is declared `readonly`"),
        Some(WriteFault::Storage(Storage::Input)) => Some("it is an input of the shader"),
        Some(WriteFault::Storage(Storage::ShaderRecord)) => Some("it is in a shader record"),
        Some(WriteFault::Storage(_)) => Some("it is a uniform"),
        None => stage_write_fault(env, modes, place),
    };
    let Some(reason) = reason else { return };
    let message = format!("{} cannot be written: {reason}", place_name(env.cx, place));
    let declaration = match sema::place_root(env.cx, place) {
        Some(Root::Variable(variable)) => env.cx.variables[variable].span,
        _ => Span::NONE,
    };
    let error = env.fault(&[place], span, Code::NotWritable, message);
    if !declaration.is_none() {
        error.label(declaration, "declared here");
    }
}

/// glslang allows a store through a `readonly` buffer reference, and real shaders make them. The block stops
/// being `readonly`, since a driver may assume that such memory never changes.
fn allow_write_through_reference(env: &mut Env, place: ExprId, span: Span) -> bool {
    let Some(Root::Deref(reference)) = sema::place_root(env.cx, place) else { return false };
    let Type::Reference(id) = env.cx.type_of(reference) else { return false };
    let Struct { name, span: declaration, members, block } = &mut env.cx.types[id];
    for qualifiers in members.iter_mut().map(|member| &mut member.qualifiers).chain(block) {
        qualifiers.flags -= Flags::READONLY;
    }
    let (name, declaration) = (*name, *declaration);
    let message = format!("this writes to what `{}` declares `readonly`", env.text(name));
    env.warning(span, Code::NotWritable, message).label(declaration, "remove `readonly` here");
    true
}

fn stage_write_fault(env: &mut Env, modes: &StageModes, place: ExprId) -> Option<&'static str> {
    if is_fixed_opaque(env, env.cx.ty(place)) {
        return Some("its type is opaque");
    }
    let Root::Variable(variable) = sema::place_root(env.cx, place)? else { return None };
    let qualifiers = &env.cx.variables[variable].qualifiers;
    match qualifiers.storage {
        Storage::TaskPayload if env.stage == Stage::Mesh => Some("only a task shader writes the payload"),
        Storage::HitAttribute if env.stage != Stage::Intersection => {
            Some("only an intersection shader writes hit attributes")
        }
        Storage::Output
            if qualifiers.builtin == Some(spirv::BuiltIn::FragDepth)
                && env.is_es()
                && modes.declared().flags.contains(ModeFlags::EARLY_FRAGMENT_TESTS) =>
        {
            Some("the shader asks for early fragment tests")
        }
        Storage::Output
            if env.stage == Stage::TessControl
                && !qualifiers.flags.contains(Flags::PATCH)
                && names_another_vertex(env.cx, place) =>
        {
            Some("the index of a per-vertex output must be `gl_InvocationID`")
        }
        _ => None,
    }
}

fn names_another_vertex(cx: &Context, place: ExprId) -> bool {
    let variable = |value: ExprId| match cx.exprs[value].kind {
        ExprKind::Variable(variable) => Some(&cx.variables[variable]),
        _ => None,
    };
    sema::access_path(cx, place).any(|step| {
        matches!(cx.exprs[step].kind, ExprKind::Index { base, index } if variable(base).is_some()
                && variable(index).is_none_or(|index| index.qualifiers.builtin != Some(spirv::BuiltIn::InvocationId)))
    })
}

/// Reports `value` if it is a place that may not be read.
#[inline]
pub fn check_read(env: &mut Env, value: ExprId, span: Span) {
    let flags = sema::access_flags(env.cx, value);
    if flags.intersects(Flags::WRITEONLY | Flags::EXPLICIT_INTERPOLATION) {
        check_restricted_read(env, value, flags, span);
    }
}

fn check_restricted_read(env: &mut Env, value: ExprId, flags: Flags, span: Span) {
    let reason = match env.cx.exprs[value].kind {
        _ if flags.contains(Flags::WRITEONLY) && !env.cx.type_of(value).is_opaque() => "it is declared `writeonly`",
        ExprKind::Variable(_) if flags.contains(Flags::EXPLICIT_INTERPOLATION) => {
            "only `interpolateAtVertexAMD` reads such an input"
        }
        _ => return,
    };
    let message = format!("{} cannot be read: {reason}", place_name(env.cx, value));
    env.fault(&[value], span, Code::NotReadable, message);
}
