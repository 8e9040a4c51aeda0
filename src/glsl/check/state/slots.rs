//! Locations, feedback bytes, counter offsets and specialization ids, none of which two declarations may share.

use std::collections::BTreeMap;
use std::ops::Range;

use super::modes::StageModes;
use crate::base::HashMap;
use crate::diag::Code;
use crate::glsl::check::decl::arrays::{element_count, has_unsized_dimension, require_sized};
use crate::glsl::check::env::Env;
use crate::glsl::check::env::contents::Contents;
use crate::glsl::check::spelling::type_name;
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

impl Slots {
    pub fn claim_constant_id(&mut self, env: &mut Env, id: u32, span: Span) {
        if let Some(earlier) = self.constant_ids.insert(id, span) {
            env.error(span, Code::Overlap, format!("two specialization constants have the id {id}"))
                .label(earlier, "first used here");
        }
    }

    pub fn claim_locations(&mut self, env: &mut Env, qualifiers: &Qualifiers, ty: TypeId, span: Span, is_member: bool) {
        let ty = if is_member { ty } else { env.cx.types.per_vertex(ty, qualifiers, env.stage) };
        let is_attribute = env.stage == Stage::Vertex && qualifiers.storage == Storage::Input;
        // Desktop OpenGL lets vertex attributes alias.
        if (!is_attribute || env.is_es() || env.is_vulkan())
            && let Some(claim) = Claim::of(&env.cx.types, qualifiers, ty, span)
            && let Err(Clash { message, earlier }) = self.locations.claim(claim)
        {
            env.error(span, Code::Overlap, message).label(earlier, "used by this declaration");
        }
    }

    pub fn claim_feedback(
        &mut self,
        env: &mut Env,
        modes: &mut StageModes,
        qualifiers: &Qualifiers,
        ty: TypeId,
        span: Span,
    ) {
        let layout = qualifiers.layout();
        let Some(buffer) = layout.xfb_buffer else { return };
        if let Some(stride) = layout.xfb_stride {
            modes.set_feedback_stride(env, buffer, stride, span);
        }
        let Some(offset) = layout.xfb_offset else { return };
        if has_unsized_dimension(env.cx, ty) {
            env.error(span, Code::UnsizedArray, "an array that transform feedback captures needs a size");
            return;
        }
        let (size, align) = env.cx.types.captured_size(ty);
        if offset % align != 0 {
            let message = format!(
                "the `xfb_offset` of `{}` must be a multiple of {align}, but is {offset}",
                type_name(env.cx, ty)
            );
            env.error(span, Code::BadLayoutValue, message);
        }
        let range = offset.into()..u64::from(offset) + u64::from(size);
        if let Err((shared, earlier)) = self.feedback.entry(buffer).or_default().claim(range, span) {
            env.error(span, Code::Overlap, format!("offset {shared} of feedback buffer {buffer} is already in use"))
                .label(earlier, "used by this declaration");
        }
    }

    /// `layout(binding = 1, offset = 8) uniform atomic_uint;`
    pub fn set_next_counter_offset(&mut self, binding: u32, offset: u32) {
        self.next_counter_offsets.insert(binding, offset);
    }

    /// Gives an atomic counter its offset.
    pub fn place_counter(&mut self, env: &mut Env, qualifiers: &mut Qualifiers, ty: TypeId, span: Span) {
        let Some(binding) = qualifiers.layout().binding else { return };
        let bindings = env.settings.limits.get(crate::target::Resource::MaxAtomicCounterBindings);
        if env.contents(ty).contains(Contents::STRUCT) || i64::from(binding) >= bindings.into() {
            return;
        }
        let next = self.next_counter_offsets.get(&binding).copied().unwrap_or(0);
        let offset = *qualifiers.layout_mut().offset.get_or_insert(next);
        if !offset.is_multiple_of(4) {
            env.error(
                span,
                Code::BadLayoutValue,
                format!("the offset of an atomic counter must be a multiple of 4, but is {offset}"),
            );
        }
        require_sized(env, ty, span, "made of atomic counters");
        let end = offset.saturating_add(element_count(env.cx, ty).saturating_mul(4));
        if let Err((shared, earlier)) = self.counters.entry(binding).or_default().claim(offset.into()..end.into(), span)
        {
            env.error(span, Code::Overlap, format!("offset {shared} of counter binding {binding} is already in use"))
                .label(earlier, "used by this counter");
        }
        self.set_next_counter_offset(binding, end);
    }
}
