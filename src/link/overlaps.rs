//! Locations that are taken twice, where no checker could have seen it.

use std::ops::Range;

use super::assign::Slots;
use super::interfaces::locations;
use super::{block_of, external_name, own_globals};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::target::Stage;
use crate::types::{ArrayLength, Flags, Layout, Storage, Type};

/// Each checker has looked at its own unit, component by component; this finds whole locations that two units take.
pub fn check_units(cx: &mut Context, units: &[Unit], stage: Stage) {
    for storage in [Storage::Input, Storage::Output] {
        let mut taken = Slots::default();
        for unit in units {
            let mut own = own_globals(cx, unit, storage);
            own.retain(|&id| {
                matches!(cx.variables[id].qualifiers.layout(), Layout { component: None, index: None | Some(0), .. })
            });
            let ranges: Vec<_> =
                own.iter().flat_map(|&id| locations(cx, id, stage).into_iter().map(move |range| (id, range))).collect();
            for (id, range) in ranges.iter().filter(|(_, range)| taken.overlaps(range.clone())) {
                let name = &cx.names[external_name(cx, *id)];
                let message =
                    format!("`{name}` at location {} overlaps a variable of another shader of this stage", range.start);
                cx.diagnostics.error(cx.variables[*id].span, Code::Overlap, message);
            }
            ranges.into_iter().for_each(|(_, range)| taken.take(range.start, range.end - range.start));
        }
    }
}

/// An array that is declared with `[]` counts as one element until linking gives it a length.
pub fn check_implicit_lengths(cx: &mut Context, unit: &Unit, stage: Stage) {
    let is_implicit = |ty| matches!(ty, Type::Array { length: ArrayLength::Implicit(_), .. });
    for storage in [Storage::Input, Storage::Output] {
        let has_grown = |&id: &VariableId| {
            let variable = &cx.variables[id];
            cx.types.contains(cx.types.per_vertex(variable.ty, &variable.qualifiers, stage), &is_implicit)
        };
        if unit.globals.iter().any(|id| cx.variables[*id].qualifiers.storage == storage && has_grown(id)) {
            let own = own_globals(cx, unit, storage).into_iter().filter(|&id| !has_views(cx, id));
            let (grown, others): (Vec<_>, Vec<_>) = own.partition(has_grown);
            check_grown(cx, &grown, &others, stage);
        }
    }
}

fn check_grown(cx: &mut Context, grown: &[VariableId], others: &[VariableId], stage: Stage) {
    // By blend index and component.
    let mut taken = HashMap::<(u32, u32), Slots>::default();
    let mut collides = |cx: &Context, id: VariableId| {
        let (index, mut collides) = (cx.variables[id].qualifiers.layout().index.unwrap_or(0), false);
        for range in locations(cx, id, stage) {
            for component in components(cx, id) {
                let slots = taken.entry((index, component)).or_default();
                collides |= slots.overlaps(range.clone());
                slots.take(range.start, range.end - range.start);
            }
        }
        collides
    };
    others.iter().for_each(|&id| _ = collides(cx, id));
    for &id in grown {
        if collides(cx, id) {
            let name = &cx.names[external_name(cx, id)];
            let message = format!("with the length that its uses give to `[]`, `{name}` runs into a location in use");
            cx.diagnostics.error(cx.variables[id].span, Code::Overlap, message).help("give the array a size");
        }
    }
}

/// Those that the variable is sure to take in each of its locations.
fn components(cx: &Context, id: VariableId) -> Range<u32> {
    let variable = &cx.variables[id];
    let (first, element) = (variable.qualifiers.layout().component.unwrap_or(0), cx.types.innermost(variable.ty));
    match (block_of(cx, id), cx.types[element]) {
        (Some(block), _) => {
            0..cx.types[block].members.iter().all(|it| it.qualifiers.layout().component.unwrap_or(0) == 0).into()
        }
        (_, Type::Scalar(scalar) | Type::Vector(scalar, _)) => {
            let width = scalar.bits().div_ceil(32) * u32::from(cx.types.vector_size(element));
            first..first + if width > 4 { width - 4 } else { width }
        }
        _ => 0..4,
    }
}

/// The views of a `perviewNV` output share its locations.
fn has_views(cx: &Context, id: VariableId) -> bool {
    let members = block_of(cx, id).map_or(&[][..], |block| &cx.types[block].members);
    let mut qualifiers = members.iter().map(|member| &member.qualifiers).chain([&cx.variables[id].qualifiers]);
    qualifiers.any(|qualifiers| qualifiers.flags.contains(Flags::PER_VIEW))
}
