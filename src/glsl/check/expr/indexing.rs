//! The operator `[]`.

use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::syntax as ast;
use crate::hir::{BinaryOp, ExprId, ExprKind};
use crate::sema::{self, Root};
use crate::source::Span;
use crate::target::Extension::*;
use crate::target::{Resource, Stage};
use crate::types::{ArrayLength, Extent, ImplicitId, Scalar, Storage, Type, TypeId};

impl Checker<'_> {
    pub(super) fn index(&mut self, base: ast::ExprId, index: ast::ExprId, span: Span) -> ExprId {
        let (base, mut index) = (self.expression(base), self.integer_expression(index));
        let ty = self.completed_type(self.cx.ty(base));
        let length = match self.cx.types[ty] {
            Type::Error => return base,
            Type::Reference(_) => return self.reference_arithmetic(BinaryOp::Add, base, index, span).unwrap_or(base),
            Type::Array { length, .. } => length,
            Type::Vector(_, size) => {
                self.require_arithmetic(span, "indexing a vector", ty);
                ArrayLength::fixed(size.into())
            }
            Type::Matrix { columns, .. } => ArrayLength::fixed(columns.into()),
            Type::LongVector { length, .. } | Type::CooperativeVector { length, .. } => ArrayLength::Sized(length),
            Type::CooperativeMatrix { .. } => ArrayLength::Runtime,
            _ => {
                let message = format!("{} cannot be indexed", self.quoted_type(base));
                self.fault(&[base], span, Code::NotIndexable, message);
                return self.stand_in(span);
            }
        };
        match self.cx.constant_integer(index) {
            Some(position) if !self.check_position(base, length, position, index, span) => {
                // The element of a constant stays a constant, so that no more errors follow.
                if self.cx.constant(base).is_some() {
                    index = self.cx.int(0, span);
                }
                index = self.poisoned(index);
            }
            None if self.cx.constant(index).is_none() => self.check_dynamic_index(base, length, index, span),
            _ => {}
        }
        if self.body.widens_indices && self.cx.ty(index) == TypeId::U32 && self.cx.constant(index).is_none() {
            index = sema::convert(self.cx, index, Scalar::U64, span);
        }
        sema::index(self.cx, base, index, span)
    }

    /// Whether a constant index is in range. It also counts toward an implicit size.
    fn check_position(&mut self, base: ExprId, length: ArrayLength, position: i64, index: ExprId, span: Span) -> bool {
        let bound = match length {
            ArrayLength::Sized(Extent::Fixed(length)) => Some(length),
            ArrayLength::Sized(Extent::Specialized { expr, default })
                if self.is_array(self.cx.ty(base)) && !self.is_derived(expr) =>
            {
                Some(default)
            }
            ArrayLength::Implicit(id) => {
                let used = &mut self.cx.types[id].used;
                *used = (*used).max(position.saturating_add(1).clamp(0, i32::MAX.into()) as u32);
                self.builtin_array_limit(base)
            }
            _ => None,
        };
        let message = match bound {
            _ if position < 0 => format!("the index {position} is negative"),
            Some(bound) if position >= bound.into() => {
                format!("the index {position} is out of range: {} has {bound} elements", self.place_name(base))
            }
            None if position >= i32::MAX.into() && !self.has(GL_EXT_shader_64bit_indexing) => {
                format!("the index {position} is too large")
            }
            _ => return true,
        };
        self.fault(&[base, index], span, Code::IndexOutOfRange, message);
        false
    }

    pub(super) fn builtin_of(&self, place: ExprId) -> Option<spirv::BuiltIn> {
        match self.cx.exprs[place].kind {
            ExprKind::Variable(variable) => self.cx.variables[variable].qualifiers.builtin,
            ExprKind::Member { base, index } => {
                self.cx.types[self.cx.types.innermost_struct(self.cx.ty(base))?].members[index as usize]
                    .qualifiers
                    .builtin
            }
            _ => None,
        }
    }

    pub(super) fn builtin_array_limit(&self, array: ExprId) -> Option<u32> {
        let limit = |resource| self.settings.limits.get(resource).max(0) as u32;
        match self.builtin_of(array)? {
            spirv::BuiltIn::ClipDistance => Some(limit(Resource::MaxClipDistances)),
            spirv::BuiltIn::CullDistance => Some(limit(Resource::MaxCullDistances)),
            spirv::BuiltIn::SampleMask => Some(limit(Resource::MaxSamples).div_ceil(32)),
            _ => None,
        }
    }

    fn storage_of(&self, place: ExprId) -> Option<Storage> {
        Some(match sema::place_root(self.cx, place)? {
            Root::Variable(variable) => self.cx.variables[variable].qualifiers.storage,
            Root::Deref(_) => Storage::Buffer,
        })
    }

    /// Whether `array` is the last member of a block whose size the application decides.
    pub(super) fn is_runtime_array(&self, array: ExprId) -> bool {
        let ExprKind::Member { base, index } = self.cx.exprs[array].kind else { return false };
        let Type::Struct(id) = self.cx.type_of(base) else { return false };
        let block = &self.cx.types[id];
        block.block.is_some()
            && index as usize + 1 == block.members.len()
            && match self.storage_of(base) {
                Some(Storage::Buffer) => true,
                Some(Storage::Uniform) => self.has(GL_EXT_uniform_buffer_unsized_array),
                _ => false,
            }
    }

    fn check_dynamic_index(&mut self, base: ExprId, length: ArrayLength, index: ExprId, span: Span) {
        if let ArrayLength::Implicit(id) = length {
            self.check_unsized_index(base, id, index, span);
        }
        let storage = self.storage_of(base);
        self.check_index_limits(base, storage, index);
        if !matches!(self.cx.type_of(base), Type::Array { .. }) {
            return;
        }
        let shader5 = [GL_EXT_gpu_shader5, GL_OES_gpu_shader5];
        match (self.cx.types[self.cx.types.innermost(self.cx.ty(base))], storage) {
            (Type::Struct(id), Some(Storage::Buffer)) if self.cx.types[id].block.is_some() => {
                self.require_on_es(span, "a variable index into an array of storage blocks", 0, &[]);
            }
            (Type::Struct(id), Some(Storage::Uniform)) if self.cx.types[id].block.is_some() => {
                let extensions = if self.is_es() { shader5 } else { [GL_ARB_gpu_shader5, GL_NV_gpu_shader5] };
                self.require(span, "a variable index into an array of uniform blocks", 400, 320, &extensions);
            }
            (_, Some(Storage::Output))
                if self.stage == Stage::Fragment && self.builtin_of(base) != Some(spirv::BuiltIn::SampleMask) =>
            {
                self.require_on_es(span, "a variable index into an array of fragment outputs", 0, &[]);
            }
            (Type::Image(_) | Type::Sampler { .. }, _) if self.version.number >= 130 => {
                let extensions = if self.is_es() { shader5 } else { [GL_ARB_gpu_shader5, GL_NV_gpu_shader5] };
                self.require(span, "a variable index into an array of samplers or images", 400, 320, &extensions);
            }
            _ => {}
        }
    }

    fn check_unsized_index(&mut self, base: ExprId, id: ImplicitId, index: ExprId, span: Span) {
        self.cx.types[id].dynamically_indexed = true;
        if self.is_runtime_array(base) || self.builtin_of(base) == Some(spirv::BuiltIn::SampleMask) {
            return;
        }
        let is_descriptor = match self.cx.types[self.cx.types.innermost(self.cx.ty(base))] {
            Type::Struct(id) => {
                self.cx.types[id].block.is_some()
                    && matches!(self.storage_of(base), Some(Storage::Uniform | Storage::Buffer))
            }
            Type::Spirv(_) => self.storage_of(base) == Some(Storage::Uniform),
            Type::AtomicCounter | Type::RayQuery | Type::HitObject { .. } => false,
            element => element.is_opaque(),
        };
        if is_descriptor {
            let extensions = [GL_EXT_nonuniform_qualifier, GL_EXT_descriptor_heap];
            self.require_extension(span, "a variable index into an array of resources without a size", &extensions);
            return;
        }
        let by_layout =
            matches!(self.cx.exprs[base].kind, ExprKind::Variable(array) if self.is_per_vertex_array(array));
        let message = format!("{} has no size yet, so its index must be constant", self.place_name(base));
        self.fault(&[base, index], span, Code::UnsizedArray, message).help(if by_layout {
            "put the `layout` declaration that sizes it before this use"
        } else {
            "declare it with a size before this use"
        });
    }
}
