//! Locations, feedback bytes, counter offsets and specialization ids, none of which two declarations may share.

use std::collections::BTreeMap;
use std::ops::Range;

use super::super::Checker;
use super::Contents;
use crate::base::HashMap;
use crate::diag::Code;
use crate::source::Span;
use crate::target::Stage;
use crate::types::{Flags, Qualifiers, Scalar, Storage, Type, TypeId};

/// No declaration can start at or beyond this location, so nothing there needs to be remembered.
const LOCATION_END: u32 = 0x1000;

#[derive(Default)]
pub struct Slots {
    /// By kind of storage, blend index and location.
    locations: HashMap<(Storage, u32, u32), Location>,
    feedback: HashMap<u32, Ranges>,
    counters: HashMap<u32, Ranges>,
    /// By binding.
    next_counter_offsets: HashMap<u32, u32>,
    constant_ids: HashMap<u32, Span>,
}

struct Location {
    /// One bit for each component in use.
    components: u8,
    scalar: Option<Scalar>,
    interpolation: Flags,
    span: Span,
}

impl Location {
    /// What variables in one location must agree on. Signedness is no part of it.
    fn kind(&self) -> (Option<(bool, u32)>, Flags) {
        (self.scalar.map(|scalar| (scalar.is_float(), scalar.bits())), self.interpolation)
    }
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
        let (layout, types) = (qualifiers.layout(), &self.cx.types);
        let Some(first) = layout.location else { return };
        let ty = if is_member { ty } else { types.per_vertex(ty, qualifiers, self.stage) };
        let is_attribute = self.stage == Stage::Vertex && qualifiers.storage == Storage::Input;
        let (space, count) = match qualifiers.storage {
            // Desktop OpenGL lets vertex attributes alias.
            Storage::Input if is_attribute && !self.is_es() && !self.is_vulkan() => return,
            Storage::Input | Storage::Output => (qualifiers.storage, self.io_location_count(ty, qualifiers)),
            Storage::Uniform | Storage::TileImage => (qualifiers.storage, types.uniform_location_count(ty)),
            Storage::RayPayload | Storage::IncomingRayPayload => (Storage::RayPayload, 1),
            Storage::CallableData | Storage::IncomingCallableData => (Storage::CallableData, 1),
            Storage::HitObjectAttribute { .. } => (qualifiers.storage, 1),
            _ => return,
        };
        let element = types.innermost(ty);
        let (scalar, width) = match types[element] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) if matches!(space, Storage::Input | Storage::Output) => {
                (Some(scalar), scalar.bits().div_ceil(32) * u32::from(types.vector_size(element)))
            }
            Type::Image(image) => (Some(image.sampled), 4),
            _ => (None, 4),
        };
        // A `dvec3` fills one location and half of the next.
        let mask = ((1u32 << width) - 1) << layout.component.unwrap_or(0);
        let interpolation = qualifiers.flags & (Flags::INTERPOLATION.difference(Flags::SMOOTH) | Flags::AUXILIARY);
        for location in first..first.saturating_add(count).min(LOCATION_END) {
            let components = if width > 4 && (location - first) % 2 == 1 { mask >> 4 } else { mask } as u8 & 0xF;
            if !self.claim_location(
                (space, layout.index.unwrap_or(0), location),
                Location { components, scalar, interpolation, span },
            ) {
                return;
            }
        }
    }

    /// The views of a `perviewNV` output share its locations.
    pub(super) fn io_location_count(&self, ty: TypeId, qualifiers: &Qualifiers) -> u32 {
        match self.cx.types[ty] {
            Type::Array { element, .. } if qualifiers.flags.contains(Flags::PER_VIEW) => {
                self.cx.types.location_count(element)
            }
            _ => self.cx.types.location_count(ty),
        }
    }

    fn claim_location(&mut self, key: (Storage, u32, u32), new: Location) -> bool {
        let (locations, (space, index, location)) = (&mut self.declarations.slots.locations, key);
        let partner = match space {
            Storage::TileImage => locations.get(&(Storage::Output, index, location)),
            Storage::Output => locations.get(&(Storage::TileImage, index, location)),
            _ => None,
        };
        let (message, earlier) = if let Some(partner) = partner.filter(|partner| partner.scalar != new.scalar) {
            (
                format!("the output and the tile image at location {location} must have the same component type"),
                partner.span,
            )
        } else {
            let Some(old) = locations.get_mut(&key) else { return locations.insert(key, new).is_none() };
            if old.components & new.components != 0 {
                (format!("location {location} is already in use"), old.span)
            } else if old.kind() != new.kind() {
                (
                    format!(
                        "variables that share location {location} must have the same component type and interpolation"
                    ),
                    old.span,
                )
            } else {
                old.components |= new.components;
                return true;
            }
        };
        self.error(new.span, Code::Overlap, message).label(earlier, "used by this declaration");
        false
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
