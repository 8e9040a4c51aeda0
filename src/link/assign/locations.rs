//! Locations for the inputs, outputs and loose uniforms that declare none.

use super::slots::Slots;
use crate::hir::{Context, Unit, VariableId};
use crate::link::{block_of, is_builtin, stage_of};
use crate::target::{Settings, Stage};
use crate::types::{Storage, Type};

pub fn assign(cx: &mut Context, unit: &Unit, settings: &Settings) {
    if let Some(stage) = stage_of(unit) {
        assign_varyings(cx, unit, stage, Storage::Input);
        assign_varyings(cx, unit, stage, Storage::Output);
    }
    if !settings.client.is_vulkan() {
        assign_uniforms(cx, unit, settings);
    }
}

fn own_globals(cx: &Context, unit: &Unit, storage: Storage) -> Vec<VariableId> {
    let globals = unit.globals.iter().copied();
    globals.filter(|&id| cx.variables[id].qualifiers.storage == storage && !is_builtin(cx, id)).collect()
}

/// In the order of declaration, around the locations that are taken.
fn assign_varyings(cx: &mut Context, unit: &Unit, stage: Stage, storage: Storage) {
    let (mut slots, mut pending) = (Slots::default(), Vec::new());
    for id in own_globals(cx, unit, storage) {
        let variable = &cx.variables[id];
        let members = cx.types.innermost_struct(variable.ty).map_or(&[][..], |id| &cx.types[id].members);
        let mut placed = members.iter().any(|member| member.qualifiers.builtin.is_some());
        for member in members {
            if let Some(location) = member.qualifiers.layout().location {
                slots.take(location, cx.types.location_count(member.ty));
                placed = true;
            }
        }
        let count = cx.types.location_count(cx.types.per_vertex(variable.ty, &variable.qualifiers, stage));
        match variable.qualifiers.layout().location {
            _ if placed => {}
            Some(location) => slots.take(location, count),
            None => pending.push((id, count)),
        }
    }
    let mut next = 0;
    for (id, count) in pending {
        next = slots.take_free(next, count);
        cx.variables[id].qualifiers.layout_mut().location = Some(next);
    }
}

fn assign_uniforms(cx: &mut Context, unit: &Unit, settings: &Settings) {
    let (mut slots, mut pending) = (Slots::default(), Vec::new());
    for id in own_globals(cx, unit, Storage::Uniform) {
        let variable = &cx.variables[id];
        if block_of(cx, id).is_some() || cx.types[cx.types.innermost(variable.ty)] == Type::AtomicCounter {
            continue;
        }
        let count = cx.types.uniform_location_count(variable.ty);
        let chosen = settings.bindings.uniform_locations.iter().find(|(name, _)| *name == cx.names[variable.name]);
        match variable.qualifiers.layout().location.or(chosen.map(|chosen| chosen.1)) {
            Some(location) => {
                slots.take(location, count);
                cx.variables[id].qualifiers.layout_mut().location = Some(location);
            }
            None => pending.push((id, count)),
        }
    }
    let mut next = settings.bindings.uniform_location_base;
    for (id, count) in pending {
        next = slots.take_free(next, count);
        cx.variables[id].qualifiers.layout_mut().location = Some(next);
    }
}
