//! Interface blocks and buffer references.

use super::arrays::{dimensions_of, has_unsized_dimension, require_sized, size_view_dimension};
use super::defaults::forbid_stage_items;
use super::heaps::{check_heap_member, declare_buffer_type, place_in_heap};
use super::interface::{check_io_member, check_io_variable};
use super::layout_items::Marks;
use super::layout_rules::{check_layout_object, check_layout_type};
use super::qualifiers::{Written, check_invariant, resolve_storage};
use super::redeclare::is_builtin_block;
use super::types::WrittenMember;
use super::variables::is_payload;
use crate::base::Name;
use crate::diag::Code;
use crate::glsl::check::Checker;
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::{storage_name, type_name};
use crate::glsl::check::state::defaults::Defaults;
use crate::glsl::check::state::slots::Ranges;
use crate::glsl::check::state::symbols::{Symbol, Symbols, check_reserved_name, is_builtin_name};
use crate::glsl::syntax as ast;
use crate::hir::{Context, Variable, VariableId};
use crate::source::Span;
use crate::target::Extension::{self, *};
use crate::target::{BlockBacking, Client, SpirvVersion, Stage};
use crate::types::layout::{Rules, place, round_up};
use crate::types::{ArrayLength, Flags, Packing, Qualifiers, Storage, Struct, StructId, Type, TypeId};

pub const IO_BLOCKS: [Extension; 2] = [GL_EXT_shader_io_blocks, GL_OES_shader_io_blocks];

/// What a member takes over from its block.
const INHERITED: Flags = Flags::MEMORY.union(Flags::PER_PRIMITIVE).union(Flags::PER_VIEW).union(Flags::PER_TASK);

fn has_offsets(qualifiers: &Qualifiers) -> bool {
    !matches!(qualifiers.layout().packing, None | Some(Packing::Shared | Packing::Packed))
}

impl Checker<'_> {
    pub(super) fn block_declaration(&mut self, block: &ast::Block) {
        if !self.symbols.is_global() {
            self.env.error(block.name.span, Code::MisplacedDeclaration, "a block cannot be declared inside a function");
            return;
        }
        let mut written = self.written(block.qualifiers, false);
        resolve_storage(self.env, &self.symbols, &mut written);
        apply_block_backing(self.env, block.name.name, &mut written);
        forbid_stage_items(self.env, &written);
        check_block_kind(self.env, &written);
        let is_reference = written.qualifiers.layout().buffer_reference;
        let reference = is_reference
            .then(|| declare_reference(self.env, &mut self.symbols, block.name, &written.qualifiers))
            .flatten();
        let members = self.block_members(&written, &block.members);
        if is_builtin_name(self.env.cx, block.name.name) && !self.env.has(GL_EXT_spirv_intrinsics)
            || is_builtin_block(self.env.cx, block.name.name)
        {
            return self.redeclare_block(block, written, members);
        }
        let names = [block.name]
            .into_iter()
            .chain(block.instance.map(|instance| ast::Ident { span: written.span, ..instance.name }));
        names.chain(members.iter().map(|member| member.name)).for_each(|name| check_reserved_name(self.env, name));
        let has_member_locations = members.iter().any(|member| member.written.qualifiers.layout().location.is_some());
        let id = self.define_block(block.name, &mut written, members, reference);
        if written.marks.contains(Marks::BUFFER_TYPE) {
            return declare_buffer_type(self.env, &mut self.symbols, block, id, written.qualifiers.storage);
        }
        if !is_reference {
            self.symbols.declare_block_name(self.env, block.name, written.qualifiers.storage, written.span);
        }
        let ty = self.env.cx.types.intern(Type::Struct(id));
        let ty = self.instance_type(block, &written, ty, has_member_locations);
        check_layout_object(self.env, &mut self.modes, &mut self.slots, &written, ty, written.span);
        if !is_reference || block.instance.is_some() {
            self.declare_instance(block, &written, ty);
        }
    }

    pub(super) fn block_members(&mut self, block: &Written, declarations: &[ast::Variables]) -> Vec<WrittenMember> {
        let mut members = self.members(declarations);
        let (count, outer) = (members.len(), std::mem::replace(&mut self.in_members, true));
        for (index, member) in members.iter_mut().enumerate() {
            self.check_block_member(block, member, index + 1 == count);
        }
        self.in_members = outer;
        members
    }

    /// Makes the block's structure, or fills in the one that a reference already points to.
    pub(super) fn define_block(
        &mut self,
        name: ast::Ident,
        block: &mut Written,
        mut members: Vec<WrittenMember>,
        declared: Option<StructId>,
    ) -> StructId {
        self.lay_out_block(block, &mut members);
        let members = members.into_iter().map(WrittenMember::finish).collect();
        let definition = Struct { name: name.name, span: name.span, members, block: Some(block.qualifiers.clone()) };
        let id = match declared {
            Some(id) => {
                self.env.cx.types[id] = definition;
                id
            }
            None => self.env.cx.types.add_struct(definition).0,
        };
        check_offsets(self.env, id);
        id
    }

    fn check_block_member(&mut self, block: &Written, member: &mut WrittenMember, is_last: bool) {
        let (span, storage, written) = (member.name.span, block.qualifiers.storage, &mut member.written);
        if written.storage.is_some() || written.qualifiers.storage != Storage::Local {
            resolve_storage(self.env, &self.symbols, written);
            if written.qualifiers.storage != storage {
                let message = format!(
                    "a member of this {} block cannot be {}",
                    storage_name(storage),
                    storage_name(written.qualifiers.storage)
                );
                self.env.error(span, Code::ConflictingQualifiers, message);
            }
        }
        written.qualifiers.storage = storage;
        written.qualifiers.flags |= block.qualifiers.flags & INHERITED;
        if written.has(Flags::INVARIANT) {
            check_invariant(self.env, storage, span);
        }
        if matches!(storage, Storage::Uniform | Storage::Buffer) && written.has(Flags::INTERPOLATION | Flags::AUXILIARY)
        {
            self.env.error(span, Code::MisplacedQualifier, "only inputs and outputs are interpolated");
        }
        if written.has(Flags::PER_VIEW) && !is_builtin_name(self.env.cx, member.name.name) {
            member.ty = size_view_dimension(self.env, member.ty, true, span);
        }
        self.check_dimensions(member.ty, &written.qualifiers, span, is_last);
        if written.qualifiers.layout().offset.is_some() && !self.env.is_spirv() {
            self.env.require_on_desktop(span, "an offset on a member of a block", 440, &[GL_ARB_enhanced_layouts]);
        }
        let mut forbidden = Contents::OPAQUE | Contents::COOPERATIVE | Contents::SUB_BYTE;
        forbidden.set(Contents::SAMPLER, !self.env.has(GL_ARB_bindless_texture) || self.env.is_spirv());
        forbidden |= if is_payload(storage) { Contents::LONG_VECTOR } else { Contents::SPECIALIZED_VECTOR };
        if block.is_heap_block() {
            check_heap_member(self.env, block, member);
        } else if self.env.contents(member.ty).intersects(forbidden) {
            self.env
                .error(
                    span,
                    Code::MisplacedType,
                    format!("a block cannot hold `{}`", type_name(self.env.cx, member.ty)),
                )
                .help("declare it on its own, outside the block");
        } else if matches!(storage, Storage::Input | Storage::Output) && !is_builtin_name(self.env.cx, member.name.name)
        {
            check_io_member(self.env, block, written, member.ty, span);
        }
        // No variable has such a block as its type, so no use can size its arrays.
        if block.qualifiers.layout().buffer_reference
            || block.is_heap_block()
            || block.marks.contains(Marks::BUFFER_TYPE)
        {
            match self.env.cx.types[member.ty] {
                Type::Array { element, length: ArrayLength::Implicit(_) } if is_last => {
                    member.ty = self.env.cx.types.array(element, ArrayLength::Runtime);
                }
                _ => require_sized(self.env, member.ty, span, "not the last member of this block"),
            }
        }
    }

    /// Fills in the block's defaults, and hands its layout down to the members.
    pub(super) fn lay_out_block(&mut self, block: &mut Written, members: &mut [WrittenMember]) {
        let defaults = self.defaults.block_defaults(self.env, block.qualifiers.storage);
        let is_tight = block.marks.intersects(Marks::PUSH_CONSTANT | Marks::SHADER_RECORD | Marks::HIT_OBJECT_RECORD)
            || block.has(Flags::PER_TASK);
        if block.is_heap_block() {
            block.qualifiers.layout_mut().packing = Some(Packing::Scalar);
        } else if is_tight {
            block.qualifiers.layout_mut().packing.get_or_insert(Packing::Std430);
        }
        if let Some((packing, order)) = defaults {
            let layout = block.qualifiers.layout_mut();
            layout.matrix_order.get_or_insert(order);
            layout.packing = Some(match layout.packing.unwrap_or(packing) {
                Packing::Std140 if self.env.settings.glsl.hlsl_offsets => Packing::RelaxedStd140,
                Packing::Std430 if self.env.settings.glsl.hlsl_offsets => Packing::RelaxedStd430,
                packing => packing,
            });
        }
        inherit_block_output_defaults(self.env, &self.defaults, &mut block.qualifiers, members);
        if block.qualifiers.layout().align.is_some() && !has_offsets(&block.qualifiers) {
            report_no_offsets(self.env, block.span);
            block.qualifiers.layout_mut().align = None;
        }
        for member in members.iter_mut() {
            inherit_block_layout(self.env, &self.defaults, &block.qualifiers, member);
        }
        assign_member_locations(self.env, block, members);
        assign_feedback_offsets(self.env.cx, block, members);
        for member in members {
            check_layout_type(
                self.env,
                &mut self.modes,
                &mut self.slots,
                &member.written,
                member.ty,
                member.name.span,
                true,
            );
        }
    }

    fn instance_type(
        &mut self,
        block: &ast::Block,
        written: &Written,
        ty: TypeId,
        has_member_locations: bool,
    ) -> TypeId {
        let span = written.span;
        let ty = block.instance.map_or(ty, |instance| self.with_dimensions(ty, instance.dimensions));
        self.check_dimensions(ty, &written.qualifiers, span, false);
        let dimensions = dimensions_of(self.env.cx, ty).count();
        if dimensions > 1 {
            self.env.require_on_es(span, "an array of arrays of blocks", 0, &[]);
        }
        if dimensions > 0 && written.qualifiers.storage == Storage::Shared {
            self.env
                .error(span, Code::NotInVulkan, "Vulkan has no arrays of shared blocks")
                .help("put the array inside the block");
        }
        if has_member_locations && dimensions > usize::from(written.qualifiers.is_arrayed_io(self.env.stage)) {
            self.env.error(
                span,
                Code::MisplacedLayout,
                "the members of an array of blocks cannot have their own locations",
            );
        }
        if matches!(written.qualifiers.storage, Storage::Input | Storage::Output) {
            let name = block.instance.map_or(block.name, |instance| instance.name);
            check_io_variable(self.env, ast::Ident { span, ..name }, written, ty);
        }
        ty
    }

    fn declare_instance(&mut self, block: &ast::Block, written: &Written, ty: TypeId) {
        let span = written.span;
        let name = block.instance.map_or(Name::EMPTY, |instance| instance.name.name);
        let place = block.instance.map_or(block.name.span, |instance| instance.name.span);
        let variable = self.env.cx.variables.push(Variable {
            name,
            span: place,
            ty,
            qualifiers: written.qualifiers.clone(),
            initializer: None,
        });
        let declared = match self.env.cx.types.innermost_struct(ty).filter(|_| block.instance.is_none()) {
            Some(id) => (0..self.env.cx.types[id].members.len()).fold(true, |all, index| {
                let name = ast::Ident { name: self.env.cx.types[id].members[index].name, span };
                self.symbols.declare(self.env, name, Symbol::Member { variable, index: index as u32 }) && all
            }),
            None => self.symbols.declare(self.env, ast::Ident { name, span }, Symbol::Variable(variable)),
        };
        if self.env.is_spirv() && dimensions_of(self.env.cx, ty).count() > 1 {
            // SPIR-V allows them only on the members of such a variable, which have inherited them.
            self.env.cx.variables[variable].qualifiers.flags -= Flags::MEMORY;
        }
        if declared {
            self.globals.push(variable);
            self.globals.apply_invariant_all(self.env.cx, variable);
            self.globals.size_io_array(self.env, &self.modes, variable, span);
            choose_storage_class(self.env, variable, written);
        }
    }
}

/// `--set-block-storage` turns one kind of block into another.
pub fn apply_block_backing(env: &Env, name: Name, written: &mut Written) {
    let backings = &env.settings.glsl.block_backings;
    let Some((_, backing)) = backings.iter().rfind(|(block, _)| block == env.text(name)) else { return };
    written.qualifiers.storage = if *backing == BlockBacking::Buffer { Storage::Buffer } else { Storage::Uniform };
    written.marks.set(Marks::PUSH_CONSTANT, *backing == BlockBacking::PushConstant);
    let layout = written.qualifiers.layout_mut();
    match backing {
        BlockBacking::PushConstant => (layout.set, layout.binding) = (None, None),
        BlockBacking::Uniform if layout.packing == Some(Packing::Std430) => layout.packing = Some(Packing::Std140),
        _ => {}
    }
}

fn check_block_kind(env: &mut Env, written: &Written) {
    use Stage::*;
    let (span, storage, is_task) = (written.span, written.qualifiers.storage, written.has(Flags::PER_TASK));
    match storage {
        Storage::Uniform => {
            env.require_by_profile(span, "a uniform block", (140, &[GL_ARB_uniform_buffer_object]), (300, &[]));
            if written.qualifiers.layout().packing == Some(Packing::Std430)
                && !written.marks.contains(Marks::PUSH_CONSTANT)
            {
                env.require_extension(span, "`std430` on a uniform block", &[GL_EXT_scalar_block_layout]);
            }
        }
        Storage::Input | Storage::Output => {
            env.require_on_desktop(span, "an input or output block", 150, &[GL_ARB_separate_shader_objects]);
            let (feature, stages): (_, &[_]) = match (storage, is_task) {
                (Storage::Input, true) => ("a `taskNV` input block", &[Mesh]),
                (Storage::Input, false) => ("an input block", &[TessControl, TessEvaluation, Geometry, Fragment]),
                (_, true) => ("a `taskNV` output block", &[Task]),
                (_, false) => ("an output block", &[Vertex, TessControl, TessEvaluation, Geometry, Mesh]),
            };
            if env.require_stage(span, feature, stages) && matches!(env.stage, Vertex | Fragment) {
                env.require_on_es(span, feature, 320, &IO_BLOCKS);
            }
        }
        Storage::Shared => {
            env.require_spirv_version(span, "a shared block", SpirvVersion::V1_4);
            env.require_extension(span, "a shared block", &[GL_EXT_shared_memory_block]);
        }
        Storage::Local | Storage::Private | Storage::Const | Storage::TaskPayload | Storage::TileImage => {
            env.error(span, Code::MisplacedQualifier, format!("there are no {} blocks", storage_name(storage)))
                .help("a block is `uniform`, `buffer`, `in` or `out`; for a type, write `struct`");
        }
        _ => {}
    }
    if written.has(Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT) {
        env.error(
            span,
            Code::MisplacedQualifier,
            "interpolation qualifiers and `invariant` belong on the members, not the block",
        );
    }
}

/// A block is in the current feedback buffer as soon as one of its members is captured.
pub fn inherit_block_output_defaults(
    env: &Env,
    defaults: &Defaults,
    block: &mut Qualifiers,
    members: &[WrittenMember],
) {
    let is_captured = |member: &WrittenMember| member.written.qualifiers.layout().xfb_offset.is_some();
    if block.storage == Storage::Output && members.iter().any(is_captured) {
        block.layout_mut().xfb_buffer.get_or_insert(defaults.xfb_buffer());
    }
    defaults.inherit_output_defaults(env, block);
}

fn report_no_offsets(env: &mut Env, span: Span) {
    env.error(span, Code::MisplacedLayout, "`offset` and `align` need a block that is `std140`, `std430` or `scalar`");
}

pub fn inherit_block_layout(env: &mut Env, defaults: &Defaults, block: &Qualifiers, member: &mut WrittenMember) {
    let (span, outer) = (member.name.span, block.layout());
    let own = member.written.qualifiers.layout();
    let buffer = outer.xfb_buffer.unwrap_or(defaults.xfb_buffer());
    if own.stream.is_some_and(|stream| Some(stream) != outer.stream) || own.xfb_buffer.is_some_and(|own| own != buffer)
    {
        env.error(span, Code::ConflictingLayout, "a member must have the same `stream` and `xfb_buffer` as its block");
    }
    if own.packing.is_some() || own.binding.is_some() || member.written.marks.contains(Marks::DESCRIPTOR_HEAP) {
        env.error(span, Code::MisplacedLayout, "a packing, a binding or a heap belongs on the block, not on a member");
    }
    if own.offset.or(own.align).is_some() && !has_offsets(block) {
        report_no_offsets(env, span);
    }
    if own.location.is_some() {
        if matches!(block.storage, Storage::Input | Storage::Output) {
            env.require_by_profile(
                span,
                "a location on a member of a block",
                (440, &[GL_ARB_enhanced_layouts]),
                (320, &IO_BLOCKS),
            );
        } else {
            env.error(span, Code::MisplacedLayout, "only members of input and output blocks have locations");
        }
    }
    let captures = own.xfb_stride.or(own.xfb_offset).or(outer.xfb_buffer).is_some() && block.storage == Storage::Output;
    if outer.packing.is_some() || outer.matrix_order.is_some() || outer.stream.is_some() || captures {
        let layout = member.written.qualifiers.layout_mut();
        layout.packing = outer.packing;
        layout.matrix_order = layout.matrix_order.or(outer.matrix_order);
        layout.align = layout.align.or(outer.align);
        layout.stream = layout.stream.or(outer.stream);
        layout.xfb_buffer = layout.xfb_buffer.or(captures.then_some(buffer));
    }
}

/// Once one member names its location, each gets its own and the block keeps none.
fn assign_member_locations(env: &mut Env, block: &mut Written, members: &mut [WrittenMember]) {
    let is_located = |member: &WrittenMember| member.written.qualifiers.layout().location.is_some();
    if !members.iter().any(is_located) || !matches!(block.qualifiers.storage, Storage::Input | Storage::Output) {
        return;
    }
    let layout = block.qualifiers.layout_mut();
    if layout.location.is_none() && !members.iter().all(is_located) {
        env.error(block.span, Code::MissingLayout, "only some members of this block have a location")
            .help("give a location to the block, or to every member");
        return;
    }
    if layout.component.take().or(layout.index.take()).is_some() {
        env.error(block.span, Code::MisplacedLayout, "a block has no `component` or `index`");
    }
    let mut next = layout.location.take().unwrap_or(0);
    for member in members {
        let location = *member.written.qualifiers.layout_mut().location.get_or_insert(next);
        next = location.saturating_add(env.cx.types.io_location_count(member.ty, &member.written.qualifiers));
    }
}

/// A block with an `xfb_offset` has all its members captured.
pub fn assign_feedback_offsets(cx: &Context, block: &mut Written, members: &mut [WrittenMember]) {
    if block.qualifiers.layout().xfb_offset.is_none() {
        return;
    }
    let mut next = block.qualifiers.layout_mut().xfb_offset.take().unwrap_or(0);
    for member in members {
        let (size, align) = cx.types.captured_size(member.ty);
        let aligned = round_up(next.into(), align).try_into().unwrap_or(u32::MAX);
        next = member.written.qualifiers.layout_mut().xfb_offset.get_or_insert(aligned).saturating_add(size);
    }
}

/// From Vulkan 1.1 on, a vector may be given any offset at which it does not straddle 16 bytes.
fn rules_for_offsets(env: &Env, rules: Rules) -> Rules {
    match (rules.packing, env.settings.client) {
        (Packing::Std140, Client::Vulkan { minor: 1.. }) => Rules { packing: Packing::RelaxedStd140, ..rules },
        (Packing::Std430, Client::Vulkan { minor: 1.. }) => Rules { packing: Packing::RelaxedStd430, ..rules },
        _ => rules,
    }
}

/// Explicit offsets must be aligned, and must not overlap. OpenGL also wants them in order.
fn check_offsets(env: &mut Env, id: StructId) {
    let Some(block) = env.cx.types[id].block.as_ref().filter(|block| has_offsets(block)) else { return };
    let rules = Rules::of_block(block);
    let placed = env.layouts.of_struct(&env.cx.types, id, rules);
    if placed.end > u32::MAX.into() {
        env.error(env.cx.types[id].span, Code::Limit, "this block is larger than the limit of 4 GiB");
    }
    if env.cx.types[id].members.iter().all(|member| member.qualifiers.layout().offset.is_none()) {
        return;
    }
    let (mut taken, mut next) = (Ranges::default(), 0);
    for (index, &offset) in placed.offsets.iter().enumerate() {
        let member = &env.cx.types[id].members[index];
        let (span, ty, rules) = (member.span, member.ty, rules.for_member(&member.qualifiers));
        let written = member.qualifiers.layout().offset.map(u64::from);
        let footprint = env.layouts.of_type(&env.cx.types, ty, rules);
        let runs_to_end = index + 1 == placed.offsets.len() && has_unsized_dimension(env.cx, ty);
        let end = if runs_to_end { u64::MAX } else { offset.saturating_add(footprint.size.max(1)) };
        if let Some(written) = written
            && let fitting = place(env.cx.types[ty], footprint, written, rules_for_offsets(env, rules))
            && fitting != written
        {
            let message = format!(
                "`{}` cannot start at offset {written}: its alignment is {}",
                type_name(env.cx, ty),
                footprint.align
            );
            env.error(span, Code::BadLayoutValue, message).help(format!("the next offset that fits is {fitting}"));
        } else if !env.is_spirv() && written.is_some_and(|written| written < next) {
            env.error(span, Code::Overlap, format!("the members before this one reach to offset {next}"));
        } else if env.is_spirv()
            && let Err((shared, earlier)) = taken.claim(offset..end, span)
        {
            env.error(span, Code::Overlap, format!("offset {shared} is already in use"))
                .label(earlier, "used by this member");
        }
        next = offset.max(next).saturating_add(footprint.size);
    }
}

/// Makes a block's name a reference type, unless a forward declaration has. Gives the block to be defined.
pub fn declare_reference(
    env: &mut Env,
    symbols: &mut Symbols,
    name: ast::Ident,
    qualifiers: &Qualifiers,
) -> Option<StructId> {
    if let Some(&Symbol::Type(ty)) = symbols.get(name.name)
        && let Type::Reference(id) = env.cx.types[ty]
        && env.cx.types[id].members.is_empty()
    {
        return Some(id);
    }
    let definition = Struct { name: name.name, span: name.span, members: Vec::new(), block: Some(qualifiers.clone()) };
    let (id, _) = env.cx.types.add_struct(definition);
    let ty = env.cx.types.intern(Type::Reference(id));
    symbols.declare(env, name, Symbol::Type(ty)).then_some(id)
}

/// Push constants and shader records are written as uniforms and buffers, but have storage of their own.
pub fn choose_storage_class(env: &mut Env, variable: VariableId, written: &Written) {
    place_in_heap(env, variable, written);
    let ty = env.cx.variables[variable].ty;
    let storage = match written.marks {
        marks if marks.contains(Marks::PUSH_CONSTANT) => Storage::PushConstant,
        marks if marks.contains(Marks::SHADER_RECORD) => Storage::ShaderRecord,
        marks if marks.contains(Marks::TILE_ATTACHMENT) => {
            return env.cx.variables[variable].qualifiers.flags |= Flags::TILE_ATTACHMENT;
        }
        _ => return,
    };
    env.cx.variables[variable].qualifiers.storage = storage;
    if let Some(id) = env.cx.types.innermost_struct(ty) {
        let Struct { members, block, .. } = &mut env.cx.types[id];
        members
            .iter_mut()
            .map(|member| &mut member.qualifiers)
            .chain(block)
            .for_each(|qualifiers| qualifiers.storage = storage);
    }
}
