//! Descriptor heaps: arrays of descriptors, and the blocks that give a heap a structure.

use super::arrays::{dimensions_of, is_array};
use super::layout_items::Marks;
use super::layout_rules::is_block;
use super::qualifiers::{Written, resolve_storage};
use super::types::WrittenMember;
use crate::base::Name;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::symbols::{Symbol, Symbols};
use crate::glsl::syntax as ast;
use crate::hir::{ExprId, VariableId};
use crate::sema;
use crate::source::Span;
use crate::target::Extension::{GL_EXT_descriptor_heap, GL_EXT_structured_descriptor_heap};
use crate::types::{Heap, ImageKind, Scalar, Storage, StructId, Type, TypeId};
use ast::StorageWord;

/// A texture and its sampler are in different heaps.
fn is_combined_sampler(ty: Type) -> bool {
    matches!(ty, Type::Image(image) if image.kind == ImageKind::Combined)
}

impl Written {
    pub fn is_heap_block(&self) -> bool {
        matches!(self.storage, Some(StorageWord::ResourceHeap | StorageWord::SamplerHeap))
    }
}

impl Checker<'_> {
    /// `heap_offset`, which unlike other layout values may be read from a variable.
    pub(super) fn heap_offset(&mut self, value: ast::ExprId, span: Span) -> ExprId {
        self.env.require_extension(span, "`layout(heap_offset)`", &[GL_EXT_structured_descriptor_heap]);
        let offset = self.expression(value);
        let is_global = matches!(sema::place_root(self.env.cx, offset), Some(sema::Root::Variable(_)));
        let is_known =
            self.env.cx.is_constant_expression(offset) || is_global && sema::write_fault(self.env.cx, offset).is_some();
        if !is_known
            || ![TypeId::I32, TypeId::U32].contains(&self.env.cx.ty(offset))
            || self.env.cx.constant_integer(offset).is_some_and(i64::is_negative)
        {
            let message = "a heap offset must be an unsigned integer: a constant, or a variable that is read-only";
            self.env.fault(&[offset], span, Code::BadLayoutValue, message);
            return offset;
        }
        sema::convert(self.env.cx, offset, Scalar::U32, span)
    }

    /// `layout(buffer_reference) buffer { .. } member;`. The block takes over the member's qualifiers.
    pub(super) fn inline_reference(&mut self, members: &[ast::Variables], written: &mut Written) -> TypeId {
        let mut block = std::mem::take(written);
        self.env.require_extension(block.span, "a block inside a block", &[GL_EXT_structured_descriptor_heap]);
        resolve_storage(self.env, &self.symbols, &mut block);
        if !block.qualifiers.layout().buffer_reference || block.qualifiers.storage != Storage::Buffer {
            self.env.error(
                block.span,
                Code::MisplacedDeclaration,
                "only a `layout(buffer_reference) buffer` can be declared inside a heap",
            );
            return TypeId::ERROR;
        }
        let members = self.block_members(&block, members);
        let id = self.define_block(ast::Ident { name: Name::EMPTY, span: block.span }, &mut block, members, None);
        self.env.cx.types.intern(Type::Reference(id))
    }
}

/// Asking for the extension is enough to change how the module holds its resources.
pub fn enable_heaps(env: &mut Env) {
    if env.is_vulkan() && env.has(GL_EXT_descriptor_heap) {
        env.requirements.storage_buffer_class = true;
    }
}

/// Records which heap a new global lives in, if any.
pub fn place_in_heap(env: &mut Env, variable: VariableId, written: &Written) {
    let (ty, span) = (env.cx.variables[variable].ty, env.cx.variables[variable].span);
    let is_descriptors = written.marks.contains(Marks::DESCRIPTOR_HEAP);
    let is_combined = is_combined_sampler(env.cx.types[env.cx.types.innermost(ty)]);
    let is_resource = is_block(env.cx, ty) || env.contents(ty).intersects(Contents::RESOURCE) && !is_combined;
    let heap = if written.is_heap_block() {
        let samplers = written.storage == Some(StorageWord::SamplerHeap);
        (is_block(env.cx, ty) && !is_array(env.cx, ty))
            .then_some(Heap::Structured { samplers, offset: written.heap_offset })
    } else if is_descriptors {
        let is_bound = matches!(written.qualifiers.storage, Storage::Uniform | Storage::Buffer)
            && written.marks == Marks::DESCRIPTOR_HEAP;
        let fits = is_resource && is_bound && dimensions_of(env.cx, ty).count() == 1 && written.heap_offset.is_none();
        fits.then_some(Heap::Descriptors { stride: written.descriptor_stride })
    } else if written.heap_offset.is_some() || written.descriptor_stride.is_some() {
        None
    } else {
        return;
    };
    if heap.is_none() {
        env.error(span, Code::MisplacedLayout, "this declaration does not describe a descriptor heap")
                .help("write `layout(descriptor_heap) uniform texture2D name[];` or `layout(heap_offset = N) resourceheap Name { ... } name;`");
    }
    env.cx.variables[variable].qualifiers.layout_mut().heap = heap;
}

pub fn check_heap_member(env: &mut Env, block: &Written, member: &WrittenMember) {
    let is_sampler = |ty: Type| matches!(ty, Type::Sampler { .. });
    let is_misplaced: &dyn Fn(Type) -> bool = match block.storage {
        Some(StorageWord::SamplerHeap) => &|ty| ty.is_opaque() && !is_sampler(ty),
        _ => &|ty| is_sampler(ty) || is_combined_sampler(ty),
    };
    let unfit =
        Contents::ATOMIC | Contents::RAY_QUERY | Contents::HIT_OBJECT | Contents::COOPERATIVE | Contents::SUB_BYTE;
    if env.cx.types.contains(member.ty, is_misplaced) || env.contents(member.ty).intersects(unfit) {
        env.error(
            member.name.span,
            Code::MisplacedType,
            format!("this heap cannot hold `{}`", type_name(env.cx, member.ty)),
        )
        .note("samplers go in a `samplerheap`; textures, images and buffers in a `resourceheap`");
    }
}

/// `layout(buffer_type) buffer Name { .. };` makes `Name` the type of that buffer's descriptor.
pub fn declare_buffer_type(env: &mut Env, symbols: &mut Symbols, block: &ast::Block, id: StructId, storage: Storage) {
    if block.instance.is_some() || !matches!(storage, Storage::Uniform | Storage::Buffer) {
        env.error(
            block.name.span,
            Code::MisplacedLayout,
            "`layout(buffer_type)` is for a uniform or buffer block without an instance",
        );
    }
    let ty = env.cx.types.intern(Type::Handle { block: id, storage });
    symbols.declare(env, block.name, Symbol::Type(ty));
}
