//! The blocks behind buffers: their packing, their members, and the checks on explicit offsets.

use super::{ObjectKind, ObjectTypes, Usage};
use crate::base::Name;
use crate::diag::Code;
use crate::hlsl::check::{Tree, Ty};
use crate::source::Span;
use crate::target::HlslLayout;
use crate::types::layout::{self, Layouts, Rules};
use crate::types::{Flags, MatrixOrder, Member, Packing, Qualifiers, Storage, Struct, StructId, Type};

impl Tree<'_> {
    pub fn block_qualifiers(&self, storage: Storage, read_only: bool) -> Qualifiers {
        let packing = match (self.settings.hlsl.layout, storage == Storage::Uniform) {
            (HlslLayout::Relaxed, true) => Packing::RelaxedStd140,
            (HlslLayout::Relaxed, false) => Packing::RelaxedStd430,
            (HlslLayout::OpenGl, true) => Packing::Std140,
            (HlslLayout::OpenGl, false) => Packing::Std430,
            (HlslLayout::DirectX, true) => Packing::DirectXConstant,
            // Unlike GLSL's scalar layout, DXC's pads a structure to its alignment.
            (HlslLayout::DirectX, false) | (HlslLayout::Scalar, _) => Packing::DirectXStructured,
        };
        let order = if self.settings.hlsl.row_major { MatrixOrder::ColumnMajor } else { MatrixOrder::RowMajor };
        let mut qualifiers = Qualifiers::new(storage);
        qualifiers.flags.set(Flags::READONLY, read_only && storage == Storage::Buffer);
        let layout = qualifiers.layout_mut();
        (layout.packing, layout.matrix_order) = (Some(packing), Some(order));
        qualifiers
    }
}

impl ObjectTypes<'_, '_> {
    /// The qualifiers of the block behind a buffer. Direct3D packs a texture buffer as it does a constant buffer.
    pub(super) fn buffer_qualifiers(&self, kind: ObjectKind) -> Qualifiers {
        let storage = if kind == ObjectKind::ConstantBuffer { Storage::Uniform } else { Storage::Buffer };
        let mut qualifiers = self.tree.block_qualifiers(storage, kind.usage() == Usage::Read);
        if kind == ObjectKind::TextureBuffer && self.tree.settings.hlsl.layout == HlslLayout::DirectX {
            qualifiers.layout_mut().packing = Some(Packing::DirectXConstant);
        }
        qualifiers
    }

    pub(super) fn add_block(&mut self, name: Name, span: Span, qualifiers: Qualifiers) -> StructId {
        self.tree.cx.types.add_struct(Struct { name, span, members: Vec::new(), block: Some(qualifiers) }).0
    }

    /// Adds a member, with what it inherits from the block, and gives its index.
    pub(super) fn add_block_member(&mut self, block: StructId, mut member: Member) -> u32 {
        let definition = &mut self.tree.cx.types[block];
        if let Some(inherited) = &definition.block {
            member.qualifiers.storage = inherited.storage;
            member.qualifiers.flags |= inherited.flags & Flags::MEMORY;
            let layout = member.qualifiers.layout_mut();
            layout.packing = inherited.layout().packing;
            layout.matrix_order = layout.matrix_order.or(inherited.layout().matrix_order);
        }
        definition.members.push(member);
        definition.members.len() as u32 - 1
    }

    /// A block whose only member is a `ty`.
    pub fn block_around(&mut self, name: &str, member: &str, ty: Ty, qualifiers: Qualifiers) -> StructId {
        let (name, member) = (self.tree.cx.names.intern(name), self.tree.cx.names.intern(member));
        let block = self.add_block(name, Span::NONE, qualifiers);
        let mut qualifiers = Qualifiers::default();
        qualifiers.precision = self.tree.precision(ty);
        qualifiers.layout_mut().matrix_order = self.tree.type_qualifiers(ty).order;
        self.add_block_member(block, Member { name: member, span: Span::NONE, ty: self.tree.shared(ty), qualifiers });
        block
    }

    /// A block with the members of the structure `record`.
    pub(super) fn block_like(&mut self, record: Ty, qualifiers: Qualifiers) -> StructId {
        let stored = self.stored_in(record, &qualifiers);
        let Type::Struct(model) = self.tree.cx.types[stored] else {
            return self.block_around("Block", "value", record, qualifiers);
        };
        let Struct { name, span, members, .. } = self.tree.cx.types[model].clone();
        let block = self.add_block(name, span, qualifiers);
        for member in members {
            self.add_block_member(block, member);
        }
        self.check_offsets(block);
        block
    }

    fn has_offsets(&self, id: StructId) -> bool {
        self.tree.cx.types[id].members.iter().any(|member| member.qualifiers.layout().offset.is_some())
    }

    fn rules_of(&self, block: StructId) -> Option<Rules> {
        self.tree.cx.types[block].block.as_ref().map(Rules::of_block)
    }

    /// Puts the members without an offset after all those with one, as Direct3D does for loose uniforms.
    pub(super) fn place_after_explicit_members(&mut self, block: StructId) {
        let Some(rules) = self.rules_of(block).filter(|_| self.has_offsets(block)) else { return };
        let (is_dxc, mut layouts, types) = (self.tree.is_dxc(), Layouts::default(), &mut self.tree.cx.types);
        let measure = |member: &Member| layouts.of_type(types, member.ty, rules.for_member(&member.qualifiers));
        let footprints: Vec<_> = types[block].members.iter().map(measure).collect();
        // glslang goes on from each member to the next, which is kept wherever that leaves room.
        let offsets = &layouts.of_struct(types, block, rules).offsets;
        let has_room =
            |(pair, footprint): (&[u64], &layout::Footprint)| pair[0].saturating_add(footprint.size) <= pair[1];
        if !is_dxc && offsets.windows(2).zip(&footprints).all(has_room) {
            return;
        }
        let explicit_end = |(member, footprint): (&Member, &layout::Footprint)| {
            Some(u64::from(member.qualifiers.layout().offset?).saturating_add(footprint.size))
        };
        let mut next = types[block].members.iter().zip(&footprints).filter_map(explicit_end).max().unwrap_or(0);
        for (at, &footprint) in footprints.iter().enumerate() {
            let ty = types[types[block].members[at].ty];
            let offset = &mut types[block].members[at].qualifiers.layout_mut().offset;
            if offset.is_none() {
                let start = layout::place(ty, footprint, next, rules);
                (*offset, next) = (Some(start.try_into().unwrap_or(u32::MAX)), start.saturating_add(footprint.size));
            }
        }
    }

    /// Reports members that are misaligned, overlap or have no stride, in nested structures too.
    pub(super) fn check_offsets(&mut self, block: StructId) {
        let mut pending = Vec::from_iter(self.rules_of(block).map(|rules| (block, rules)));
        let mut layouts = Layouts::default();
        while let Some((id, rules)) = pending.pop() {
            if !self.tree.object_types.checked.insert((id, rules)) {
                continue;
            }
            if rules.packing == Packing::DirectXConstant {
                self.mark_crowded_matrices(id, rules, &mut layouts);
            }
            let inner = |member: &Member| {
                Some((self.tree.cx.types.innermost_struct(member.ty)?, rules.for_member(&member.qualifiers)))
            };
            pending.extend(self.tree.cx.types[id].members.iter().filter_map(inner));
            if self.has_offsets(id) {
                self.check_members(id, rules);
            }
        }
    }

    fn check_members(&mut self, block: StructId, rules: Rules) {
        let mut layouts = Layouts::default();
        let offsets = layouts.of_struct(&self.tree.cx.types, block, rules);
        let mut members: Vec<_> =
            offsets.offsets.iter().copied().zip(self.tree.cx.types[block].members.clone()).collect();
        members.sort_by_key(|&(offset, _)| offset);
        // A vector may always be placed as Direct3D would place it.
        let packing = match rules.packing {
            Packing::Std140 => Packing::RelaxedStd140,
            Packing::Std430 => Packing::RelaxedStd430,
            other => other,
        };
        let mut previous: Option<(u64, &Member)> = None;
        for (offset, member) in &members {
            let rules = Rules { packing, ..rules.for_member(&member.qualifiers) };
            let footprint = layouts.of_type(&self.tree.cx.types, member.ty, rules);
            let (name, allowed) =
                (self.tree.text(member.name), layout::place(self.tree.cx.types[member.ty], footprint, *offset, rules));
            if allowed != *offset {
                let message =
                    format!("`{name}` cannot start at byte {offset}; the next place for it is byte {allowed}");
                self.tree.error(member.span, Code::BadLayoutValue, message);
            } else if let Some((end, other)) = previous.filter(|&(end, _)| end > *offset) {
                let other_name = self.tree.text(other.name);
                let message = format!("`{name}` at byte {offset} overlaps `{other_name}`, which ends at byte {end}");
                self.tree.error(member.span, Code::Overlap, message).label(other.span, "the member that it overlaps");
            }
            previous = Some((offset.saturating_add(footprint.size), member));
        }
    }
}
