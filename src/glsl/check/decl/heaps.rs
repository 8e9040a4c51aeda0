//! Descriptor heaps: arrays of descriptors, and the blocks that give a heap a structure.

use super::super::{Checker, ast};
use super::layout_items::Marks;
use super::qualifiers::Written;
use super::types::WrittenMember;
use super::{Contents, Symbol};
use crate::base::Name;
use crate::diag::Code;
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
    /// Asking for the extension is enough to change how the module holds its resources.
    pub(super) fn enable_heaps(&mut self) {
        if self.is_vulkan() && self.has(GL_EXT_descriptor_heap) {
            self.requirements.storage_buffer_class = true;
        }
    }

    /// `heap_offset`, which unlike other layout values may be read from a variable.
    pub(super) fn heap_offset(&mut self, value: ast::ExprId, span: Span) -> ExprId {
        self.require_extension(span, "`layout(heap_offset)`", &[GL_EXT_structured_descriptor_heap]);
        let offset = self.expression(value);
        let is_global = matches!(sema::place_root(self.cx, offset), Some(sema::Root::Variable(_)));
        let is_known =
            self.cx.is_constant_expression(offset) || is_global && sema::write_fault(self.cx, offset).is_some();
        if !is_known
            || ![TypeId::I32, TypeId::U32].contains(&self.cx.ty(offset))
            || self.cx.constant_integer(offset).is_some_and(i64::is_negative)
        {
            let message = "a heap offset must be an unsigned integer: a constant, or a variable that is read-only";
            self.fault(&[offset], span, Code::BadLayoutValue, message);
            return offset;
        }
        sema::convert(self.cx, offset, Scalar::U32, span)
    }

    /// Records which heap a new global lives in, if any.
    pub(super) fn place_in_heap(&mut self, variable: VariableId, written: &Written) {
        let (ty, span) = (self.cx.variables[variable].ty, self.cx.variables[variable].span);
        let is_descriptors = written.marks.contains(Marks::DESCRIPTOR_HEAP);
        let is_combined = is_combined_sampler(self.cx.types[self.cx.types.innermost(ty)]);
        let is_resource = self.is_block(ty) || self.contents(ty).intersects(Contents::RESOURCE) && !is_combined;
        let heap = if written.is_heap_block() {
            let samplers = written.storage == Some(StorageWord::SamplerHeap);
            (self.is_block(ty) && !self.is_array(ty))
                .then_some(Heap::Structured { samplers, offset: written.heap_offset })
        } else if is_descriptors {
            let is_bound = matches!(written.qualifiers.storage, Storage::Uniform | Storage::Buffer)
                && written.marks == Marks::DESCRIPTOR_HEAP;
            let fits = is_resource && is_bound && self.dimensions_of(ty).count() == 1 && written.heap_offset.is_none();
            fits.then_some(Heap::Descriptors { stride: written.descriptor_stride })
        } else if written.heap_offset.is_some() || written.descriptor_stride.is_some() {
            None
        } else {
            return;
        };
        if heap.is_none() {
            self.error(span, Code::MisplacedLayout, "this declaration does not describe a descriptor heap")
                .help("write `layout(descriptor_heap) uniform texture2D name[];` or `layout(heap_offset = N) resourceheap Name { ... } name;`");
        }
        self.cx.variables[variable].qualifiers.layout_mut().heap = heap;
    }

    pub(super) fn check_heap_member(&mut self, block: &Written, member: &WrittenMember) {
        let is_sampler = |ty: Type| matches!(ty, Type::Sampler { .. });
        let is_misplaced: &dyn Fn(Type) -> bool = match block.storage {
            Some(StorageWord::SamplerHeap) => &|ty| ty.is_opaque() && !is_sampler(ty),
            _ => &|ty| is_sampler(ty) || is_combined_sampler(ty),
        };
        let unfit =
            Contents::ATOMIC | Contents::RAY_QUERY | Contents::HIT_OBJECT | Contents::COOPERATIVE | Contents::SUB_BYTE;
        if self.cx.types.contains(member.ty, is_misplaced) || self.contents(member.ty).intersects(unfit) {
            self.error(
                member.name.span,
                Code::MisplacedType,
                format!("this heap cannot hold `{}`", self.type_name(member.ty)),
            )
            .note("samplers go in a `samplerheap`; textures, images and buffers in a `resourceheap`");
        }
    }

    /// `layout(buffer_type) buffer Name { .. };` makes `Name` the type of that buffer's descriptor.
    pub(super) fn declare_buffer_type(&mut self, block: &ast::Block, id: StructId, storage: Storage) {
        if block.instance.is_some() || !matches!(storage, Storage::Uniform | Storage::Buffer) {
            self.error(
                block.name.span,
                Code::MisplacedLayout,
                "`layout(buffer_type)` is for a uniform or buffer block without an instance",
            );
        }
        let ty = self.cx.types.intern(Type::Handle { block: id, storage });
        self.declare(block.name, Symbol::Type(ty));
    }

    /// `layout(buffer_reference) buffer { .. } member;`. The block takes over the member's qualifiers.
    pub(super) fn inline_reference(&mut self, members: &[ast::Variables], written: &mut Written) -> TypeId {
        let mut block = std::mem::take(written);
        self.require_extension(block.span, "a block inside a block", &[GL_EXT_structured_descriptor_heap]);
        self.resolve_storage(&mut block);
        if !block.qualifiers.layout().buffer_reference || block.qualifiers.storage != Storage::Buffer {
            self.error(
                block.span,
                Code::MisplacedDeclaration,
                "only a `layout(buffer_reference) buffer` can be declared inside a heap",
            );
            return TypeId::ERROR;
        }
        let members = self.block_members(&block, members);
        let id = self.define_block(ast::Ident { name: Name::EMPTY, span: block.span }, &mut block, members, None);
        self.cx.types.intern(Type::Reference(id))
    }
}
