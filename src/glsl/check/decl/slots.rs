//! Locations, feedback bytes, counter offsets and specialization ids, none of which two declarations may share.

use std::collections::BTreeMap;
use std::ops::Range;

use super::super::Checker;
use super::Contents;
use crate::base::HashMap;
use crate::diag::Code;
use crate::source::Span;
use crate::target::Stage;
use crate::types::{Claim, Clash, Locations, Qualifiers, Storage, TypeId};

#[derive(Default)]
pub struct Slots {
    locations: Locations,
    feedback: HashMap<u32, Ranges>,
    counters: HashMap<u32, Ranges>,
    /// By binding.
    next_counter_offsets: HashMap<u32, u32>,
    constant_ids: HashMap<u32, Span>,
}

/// Ranges that do not overlap, each with its declaration, by their start.
#[derive(Default)]
pub struct Ranges(BTreeMap<u64, (u64, Span)>);

impl Ranges {
    /// Adds a range, or gives the first shared offset and the declaration that has it.
    pub fn claim(&mut self, range: Range<u64>, span: Span) -> Result<(), (u64, Span)> {
        match self.0.range(..range.end).next_back() {
            Some((&start, &(end, owner))) if end > range.start => Err((start.max(range.start), owner)),
            _ => {
                self.0.insert(range.start, (range.end, span));
                Ok(())
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn claim_constant_id(&mut self, id: u32, span: Span) {
        if let Some(earlier) = self.declarations.slots.constant_ids.insert(id, span) {
            self.error(span, Code::Overlap, format!("two specialization constants have the id {id}"))
                .label(earlier, "first used here");
        }
    }

    pub(super) fn claim_locations(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span, is_member: bool) {
        let ty = if is_member { ty } else { self.cx.types.per_vertex(ty, qualifiers, self.stage) };
        let is_attribute = self.stage == Stage::Vertex && qualifiers.storage == Storage::Input;
        // Desktop OpenGL lets vertex attributes alias.
        if (!is_attribute || self.is_es() || self.is_vulkan())
            && let Some(claim) = Claim::of(&self.cx.types, qualifiers, ty, span)
            && let Err(Clash { message, earlier }) = self.declarations.slots.locations.claim(claim)
        {
            self.error(span, Code::Overlap, message).label(earlier, "used by this declaration");
        }
    }

    pub(super) fn claim_feedback(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span) {
        let layout = qualifiers.layout();
        let Some(buffer) = layout.xfb_buffer else { return };
        if let Some(stride) = layout.xfb_stride {
            self.set_feedback_stride(buffer, stride, span);
        }
        let Some(offset) = layout.xfb_offset else { return };
        if self.has_unsized_dimension(ty) {
            self.error(span, Code::UnsizedArray, "an array that transform feedback captures needs a size");
            return;
        }
        let (size, align) = self.cx.types.captured_size(ty);
        if offset % align != 0 {
            let message =
                format!("the `xfb_offset` of `{}` must be a multiple of {align}, but is {offset}", self.type_name(ty));
            self.error(span, Code::BadLayoutValue, message);
        }
        let range = offset.into()..u64::from(offset) + u64::from(size);
        if let Err((shared, earlier)) = self.declarations.slots.feedback.entry(buffer).or_default().claim(range, span) {
            self.error(span, Code::Overlap, format!("offset {shared} of feedback buffer {buffer} is already in use"))
                .label(earlier, "used by this declaration");
        }
    }

    pub(super) fn set_feedback_stride(&mut self, buffer: u32, stride: u32, span: Span) {
        match self.modes.xfb_strides.iter().find(|&&(known, _)| known == buffer) {
            None => self.modes.xfb_strides.push((buffer, stride)),
            Some(&(_, earlier)) if earlier != stride => {
                self.error(
                    span,
                    Code::ConflictingLayout,
                    format!("feedback buffer {buffer} already has a stride of {earlier}"),
                );
            }
            Some(_) => {}
        }
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;`
    pub(super) fn set_next_counter_offset(&mut self, binding: u32, offset: u32) {
        self.declarations.slots.next_counter_offsets.insert(binding, offset);
    }

    /// Gives an atomic counter its offset.
    pub(super) fn place_counter(&mut self, qualifiers: &mut Qualifiers, ty: TypeId, span: Span) {
        let Some(binding) = qualifiers.layout().binding else { return };
        let bindings = self.settings.limits.get(crate::target::Resource::MaxAtomicCounterBindings);
        if self.contents(ty).contains(Contents::STRUCT) || i64::from(binding) >= bindings.into() {
            return;
        }
        let next = self.declarations.slots.next_counter_offsets.get(&binding).copied().unwrap_or(0);
        let offset = *qualifiers.layout_mut().offset.get_or_insert(next);
        if !offset.is_multiple_of(4) {
            self.error(
                span,
                Code::BadLayoutValue,
                format!("the offset of an atomic counter must be a multiple of 4, but is {offset}"),
            );
        }
        self.require_sized(ty, span, "made of atomic counters");
        let end = offset.saturating_add(self.element_count(ty).saturating_mul(4));
        if let Err((shared, earlier)) =
            self.declarations.slots.counters.entry(binding).or_default().claim(offset.into()..end.into(), span)
        {
            self.error(span, Code::Overlap, format!("offset {shared} of counter binding {binding} is already in use"))
                .label(earlier, "used by this counter");
        }
        self.set_next_counter_offset(binding, end);
    }
}
