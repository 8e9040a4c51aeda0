//! Lists the scalars of inputs and outputs, with what each is connected to.

use spirv::{BuiltIn, Decoration, GlslStd450Op as Extended, StorageClass};

use super::memory::Pointer;
use super::{Decoded, Decoder, unsupported};
use crate::backend::reference::built_ins;
use crate::backend::reference::code::{Interpolation, Meaning, Op, Port, Position};
use crate::backend::reference::value::Slot;
use crate::module::{Id, Target, Type};

/// Where the next scalar goes.
#[derive(Clone, Copy)]
struct Cursor {
    slot: Slot,
    built_in: Option<(BuiltIn, usize)>,
    location: u32,
    component: u32,
    index: u32,
    interpolation: Interpolation,
}

impl Decoder<'_> {
    /// `first` is the variable's first register.
    pub(super) fn ports(&mut self, pointer: &Pointer, first: Slot) -> Decoded<()> {
        let interpolation = Interpolation::default();
        let mut cursor = Cursor { slot: first, built_in: None, location: 0, component: 0, index: 0, interpolation };
        let mut ports = Vec::new();
        self.decorate(&mut cursor, (self.id, None))?;
        self.walk(pointer.ty, &mut cursor, &mut ports)?;
        if pointer.class == StorageClass::Input { &mut self.code.inputs } else { &mut self.code.outputs }.extend(ports);
        Ok(())
    }

    fn decorate(&self, cursor: &mut Cursor, target: Target) -> Decoded<()> {
        let decoration = |kind| self.module.decoration(target, kind);
        if let Some(number) = decoration(Decoration::BuiltIn) {
            let known = BuiltIn::from_u32(number);
            let name = known.map_or(number.to_string(), |it| format!("{it:?}"));
            let supported = known.filter(|&it| built_ins::is_supported(it));
            cursor.built_in = Some((supported.ok_or_else(|| unsupported(format_args!("the built-in {name}")))?, 0));
        }
        cursor.location = decoration(Decoration::Location).unwrap_or(cursor.location);
        cursor.component = decoration(Decoration::Component).unwrap_or(cursor.component);
        cursor.index = decoration(Decoration::Index).unwrap_or(cursor.index);
        cursor.interpolation.is_flat |= decoration(Decoration::Flat).is_some();
        cursor.interpolation.is_linear |= decoration(Decoration::NoPerspective).is_some();
        cursor.interpolation.at_centroid |= decoration(Decoration::Centroid).is_some();
        cursor.interpolation.at_sample |= decoration(Decoration::Sample).is_some();
        Ok(())
    }

    fn walk(&mut self, ty: Id, cursor: &mut Cursor, ports: &mut Vec<Port>) -> Decoded<()> {
        match (self.module.ty(ty), self.repeated(ty)) {
            (Type::Struct(members), _) => {
                for (index, &member) in (0..).zip(members) {
                    let mut inner = *cursor;
                    self.decorate(&mut inner, (ty, Some(index)))?;
                    self.walk(member, &mut inner, ports)?;
                    (cursor.slot, cursor.location) = (inner.slot, inner.location);
                }
            }
            (Type::Array { .. } | Type::Matrix { .. }, Some((element, Some(count)))) => {
                (0..count).try_for_each(|_| self.walk(element, cursor, ports))?;
            }
            _ => self.vector(ty, cursor, ports)?,
        }
        Ok(())
    }

    /// A scalar or vector begins a location, and a 64-bit one may spill into the next.
    fn vector(&mut self, ty: Id, cursor: &mut Cursor, ports: &mut Vec<Port>) -> Decoded<()> {
        let (scalar, mut end) = (self.module.component(ty), cursor.component);
        let is_float = matches!(scalar, Type::Float { .. });
        for &width in self.scalars(ty)?.iter() {
            let (location, component, index) = (cursor.location.saturating_add(end / 4), end % 4, cursor.index);
            let meaning = match &mut cursor.built_in {
                Some((built_in, at)) => Meaning::BuiltIn(*built_in, std::mem::replace(at, *at + 1)),
                None => Meaning::Location { location, component, index },
            };
            let (slot, site, interpolation) = (cursor.slot, self.site, cursor.interpolation);
            ports.push(Port { slot, meaning, width, is_float, site, interpolation });
            (cursor.slot, end) = (slot + 1, end.saturating_add(width.div_ceil(32).into()));
        }
        cursor.location = cursor.location.saturating_add(end.div_ceil(4));
        Ok(())
    }

    pub(super) fn interpolate(&mut self, op: Extended) -> Decoded {
        let at = match op {
            Extended::InterpolateAtCentroid => Position::Centroid,
            Extended::InterpolateAtSample => Position::Sample(self.scalar(1)?),
            _ => Position::Offset(self.operand(1)?[..].try_into().map_err(|_| self.invalid())?),
        };
        let (pointer, results) = (self.scalar(0)?, self.allocate_for(self.ty)?);
        self.push(Op::Interpolate { results: results.as_slice().into(), pointer, at });
        Ok(results)
    }
}
