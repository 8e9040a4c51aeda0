//! Places: what an expression names, and whether it may be written.

use crate::hir::{Context, ExprId, ExprKind, VariableId};
use crate::types::{Flags, Storage, Type};

/// What a place is a part of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Root {
    Variable(VariableId),
    /// The block that this reference or handle names.
    Deref(ExprId),
}

/// Why an expression cannot be written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WriteFault {
    NotAPlace,
    /// A swizzle names a component twice.
    RepeatedComponent,
    /// A constant, or a variable or parameter that is declared `const`.
    Const,
    /// The variable, block or member is declared `readonly`.
    ReadOnly,
    /// No shader writes this kind of storage.
    Storage(Storage),
}

/// `expr`, then what it is an element, member or swizzle of, and so on outward.
pub fn access_path(cx: &Context, expr: ExprId) -> impl Iterator<Item = ExprId> {
    std::iter::successors(Some(expr), |&expr| match cx.exprs[expr].kind {
        ExprKind::Index { base, .. } | ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => Some(base),
        ExprKind::OncePlace(base) => Some(base),
        _ => None,
    })
}

/// `None` if `expr` is not a place.
pub fn place_root(cx: &Context, expr: ExprId) -> Option<Root> {
    match cx.exprs[access_path(cx, expr).last()?].kind {
        ExprKind::Variable(variable) => Some(Root::Variable(variable)),
        ExprKind::Deref(reference) => Some(Root::Deref(reference)),
        _ => None,
    }
}

/// The qualifiers of the variable or block that `expr` is in, and of each member on the way to it, together.
#[inline]
pub fn access_flags(cx: &Context, expr: ExprId) -> Flags {
    match cx.exprs[expr].kind {
        ExprKind::Variable(variable) => cx.variables[variable].qualifiers.flags,
        ExprKind::Constant(_) | ExprKind::Binary { .. } => Flags::empty(),
        _ => path_flags(cx, expr),
    }
}

fn path_flags(cx: &Context, expr: ExprId) -> Flags {
    let flags = |step| match cx.exprs[step].kind {
        ExprKind::Variable(variable) => Some(cx.variables[variable].qualifiers.flags),
        ExprKind::Deref(_) if let Type::Struct(block) = cx.type_of(step) => Some(cx.types[block].block.as_ref()?.flags),
        ExprKind::Member { base, index } => {
            Some(cx.types[cx.types.innermost_struct(cx.ty(base))?].members.get(index as usize)?.qualifiers.flags)
        }
        _ => None,
    };
    access_path(cx, expr).filter_map(flags).fold(Flags::empty(), Flags::union)
}

/// `None` if both languages let `expr` be written.
pub fn write_fault(cx: &Context, expr: ExprId) -> Option<WriteFault> {
    let repeats = |step| match cx.exprs[step].kind {
        ExprKind::Swizzle { components, .. } => {
            let components = components.as_slice();
            (1..components.len()).any(|at| components[..at].contains(&components[at]))
        }
        _ => false,
    };
    let storage = match place_root(cx, expr) {
        Some(Root::Variable(variable)) => cx.variables[variable].qualifiers.storage,
        Some(Root::Deref(reference)) => match cx.type_of(reference) {
            Type::Handle { storage, .. } => storage,
            _ => Storage::Buffer,
        },
        None if cx.is_constant_expression(expr) => Storage::Const,
        None => return Some(WriteFault::NotAPlace),
    };
    let flags = access_flags(cx, expr);
    match storage {
        Storage::Const => Some(WriteFault::Const),
        Storage::Input | Storage::Uniform | Storage::PushConstant | Storage::ShaderRecord => {
            Some(WriteFault::Storage(storage))
        }
        _ if flags.contains(Flags::CONST) => Some(WriteFault::Const),
        Storage::Buffer if flags.contains(Flags::READONLY) => Some(WriteFault::ReadOnly),
        _ => access_path(cx, expr).any(repeats).then_some(WriteFault::RepeatedComponent),
    }
}
