//! The operator `[]`.

use super::conversions::completed_type;
use super::references::reference_arithmetic;
use super::symbols::place_name;
use super::{poison, quoted_type, stand_in};
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::decl::arrays::{is_array, is_per_vertex_array};
use crate::glsl::check::env::Env;
use crate::glsl::check::state::extents::is_derived;
use crate::glsl::check::stmt::minimal::LoopCounters;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, Context, ExprId, ExprKind};
use crate::sema::{self, Root};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{ArrayLength, Extent, ImplicitId, Scalar, Storage, Type, TypeId};

impl Checker<'_> {
    pub(super) fn index(&mut self, base: ast::ExprId, index: ast::ExprId, span: Span) -> ExprId {
        let (base, mut index) = (self.expression(base), self.integer_expression(index));
        let ty = completed_type(self.env.cx, self.env.cx.ty(base));
        let length = match self.env.cx.types[ty] {
            Type::Error => return base,
            Type::Reference(_) => {
                return reference_arithmetic(self.env, BinaryOp::Add, base, index, span).unwrap_or(base);
            }
            Type::Array { length, .. } => length,
            Type::Vector(_, size) => {
                self.env.require_arithmetic(span, "indexing a vector", ty);
                ArrayLength::fixed(size.into())
            }
            Type::Matrix { columns, .. } => ArrayLength::fixed(columns.into()),
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. } => ArrayLength::Sized(length),
            Type::CooperativeMatrix { .. } => ArrayLength::Runtime,
            _ => {
                let message = format!("{} cannot be indexed", quoted_type(self.env.cx, base));
                self.env.fault(&[base], span, Code::NotIndexable, message);
                return stand_in(self.env.cx, span);
            }
        };
        match self.env.cx.constant_integer(index) {
            Some(position) if !check_position(self.env, base, length, position, index, span) => {
                // The element of a constant stays a constant, so that no more errors follow.
                if self.env.cx.constant(base).is_some() {
                    index = self.env.cx.int(0, span);
                }
                index = poison(self.env.cx, index);
            }
            None if self.env.cx.constant(index).is_none() => {
                check_dynamic_index(self.env, &self.counters, base, length, index, span)
            }
            _ => {}
        }
        if self.widens_indices && self.env.cx.ty(index) == TypeId::U32 && self.env.cx.constant(index).is_none() {
            index = sema::convert(self.env.cx, index, Scalar::U64, span);
        }
        sema::index(self.env.cx, base, index, span)
    }
}

/// Whether a constant index is in range. It also counts toward an implicit size.
fn check_position(env: &mut Env, base: ExprId, length: ArrayLength, position: i64, index: ExprId, span: Span) -> bool {
    let bound = match length {
        ArrayLength::Sized(Extent::Fixed(length)) => Some(length),
        ArrayLength::Sized(Extent::Specialized { expr, default })
            if is_array(env.cx, env.cx.ty(base)) && !is_derived(env.cx, expr) =>
        {
            Some(default)
        }
        ArrayLength::Implicit(id) => {
            let used = &mut env.cx.types[id].used;
            *used = (*used).max(position.saturating_add(1).clamp(0, i32::MAX.into()) as u32);
            builtin_array_limit(env, base)
        }
        _ => None,
    };
    let message = match bound {
        _ if position < 0 => format!("the index {position} is negative"),
        Some(bound) if position >= bound.into() => {
            format!("the index {position} is out of range: {} has {bound} elements", place_name(env.cx, base))
        }
        None if position >= i32::MAX.into() && !env.has(GL_EXT_shader_64bit_indexing) => {
            format!("the index {position} is too large")
        }
        _ => return true,
    };
    env.fault(&[base, index], span, Code::IndexOutOfRange, message);
    false
}

pub fn builtin_of(cx: &Context, place: ExprId) -> Option<spirv::BuiltIn> {
    match cx.exprs[place].kind {
        ExprKind::Variable(variable) => cx.variables[variable].qualifiers.builtin,
        ExprKind::Member { base, index } => {
            cx.types[cx.types.innermost_struct(cx.ty(base))?].members[index as usize].qualifiers.builtin
        }
        _ => None,
    }
}

pub fn builtin_array_limit(env: &Env, array: ExprId) -> Option<u32> {
    let limit = |resource| env.settings.limits.get(resource).max(0) as u32;
    match builtin_of(env.cx, array)? {
        spirv::BuiltIn::ClipDistance => Some(limit(Resource::MaxClipDistances)),
        spirv::BuiltIn::CullDistance => Some(limit(Resource::MaxCullDistances)),
        spirv::BuiltIn::SampleMask => Some(limit(Resource::MaxSamples).div_ceil(32)),
        _ => None,
    }
}

pub fn storage_of(cx: &Context, place: ExprId) -> Option<Storage> {
    Some(match sema::place_root(cx, place)? {
        Root::Variable(variable) => cx.variables[variable].qualifiers.storage,
        Root::Deref(_) => Storage::Buffer,
    })
}

/// Whether `array` is the last member of a block whose size the application decides.
pub fn is_runtime_array(env: &Env, array: ExprId) -> bool {
    let ExprKind::Member { base, index } = env.cx.exprs[array].kind else { return false };
    let Type::Struct(id) = env.cx.type_of(base) else { return false };
    let block = &env.cx.types[id];
    block.block.is_some()
        && index as usize + 1 == block.members.len()
        && match storage_of(env.cx, base) {
            Some(Storage::Buffer) => true,
            Some(Storage::Uniform) => env.has(GL_EXT_uniform_buffer_unsized_array),
            _ => false,
        }
}

fn check_dynamic_index(
    env: &mut Env,
    counters: &LoopCounters,
    base: ExprId,
    length: ArrayLength,
    index: ExprId,
    span: Span,
) {
    if let ArrayLength::Implicit(id) = length {
        check_unsized_index(env, base, id, index, span);
    }
    let storage = storage_of(env.cx, base);
    counters.check_index_limits(env, base, storage, index);
    if !matches!(env.cx.type_of(base), Type::Array { .. }) {
        return;
    }
    let shader5 = [GL_EXT_gpu_shader5, GL_OES_gpu_shader5];
    match (env.cx.types[env.cx.types.innermost(env.cx.ty(base))], storage) {
        (Type::Struct(id), Some(Storage::Buffer)) if env.cx.types[id].block.is_some() => {
            env.require_on_es(span, "a variable index into an array of storage blocks", 0, &[]);
        }
        (Type::Struct(id), Some(Storage::Uniform)) if env.cx.types[id].block.is_some() => {
            let extensions = if env.is_es() { shader5 } else { [GL_ARB_gpu_shader5, GL_NV_gpu_shader5] };
            env.require(span, "a variable index into an array of uniform blocks", 400, 320, &extensions);
        }
        (_, Some(Storage::Output))
            if env.stage == Stage::Fragment && builtin_of(env.cx, base) != Some(spirv::BuiltIn::SampleMask) =>
        {
            env.require_on_es(span, "a variable index into an array of fragment outputs", 0, &[]);
        }
        (Type::Image(_) | Type::Sampler { .. }, _) if env.version.number >= 130 => {
            let extensions = if env.is_es() { shader5 } else { [GL_ARB_gpu_shader5, GL_NV_gpu_shader5] };
            env.require(span, "a variable index into an array of samplers or images", 400, 320, &extensions);
        }
        _ => {}
    }
}

fn check_unsized_index(env: &mut Env, base: ExprId, id: ImplicitId, index: ExprId, span: Span) {
    env.cx.types[id].dynamically_indexed = true;
    if is_runtime_array(env, base) || builtin_of(env.cx, base) == Some(spirv::BuiltIn::SampleMask) {
        return;
    }
    let is_descriptor = match env.cx.types[env.cx.types.innermost(env.cx.ty(base))] {
        Type::Struct(id) => {
            env.cx.types[id].block.is_some()
                && matches!(storage_of(env.cx, base), Some(Storage::Uniform | Storage::Buffer))
        }
        Type::Spirv(_) => storage_of(env.cx, base) == Some(Storage::Uniform),
        Type::AtomicCounter | Type::RayQuery | Type::HitObject { .. } => false,
        element => element.is_opaque(),
    };
    if is_descriptor {
        let extensions = [GL_EXT_nonuniform_qualifier, GL_EXT_descriptor_heap];
        env.require_extension(span, "a variable index into an array of resources without a size", &extensions);
        return;
    }
    let by_layout = matches!(env.cx.exprs[base].kind, ExprKind::Variable(array) if is_per_vertex_array(env, array));
    let message = format!("{} has no size yet, so its index must be constant", place_name(env.cx, base));
    env.fault(&[base, index], span, Code::UnsizedArray, message).help(if by_layout {
        "put the `layout` declaration that sizes it before this use"
    } else {
        "declare it with a size before this use"
    });
}
