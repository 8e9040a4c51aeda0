//! Locations for the inputs, outputs and loose uniforms that declare none.

use super::slots::Slots;
use crate::base::HashSet;
use crate::hir::{Context, Unit, VariableId};
use crate::link::{block_of, interfaces, own_globals, stage_of, stages};
use crate::target::{Settings, Stage};
use crate::types::{Storage, Type};

/// An output and the next stage's input of the same name get one location.
pub fn assign(cx: &mut Context, units: &[Unit], settings: &Settings) {
    for (index, unit) in units.iter().enumerate() {
        if let Some(stage) = stage_of(unit) {
            let next =
                units.get(index + 1).filter(|next| stage_of(next).is_some_and(|next| stages::feeds(stage, next)));
            let pairs = next.map(|next| stages::namesakes(cx, unit, next)).unwrap_or_default();
            assign_varyings(cx, unit, stage, Storage::Input);
            pairs.iter().for_each(|&(output, input)| inherit_location(cx, output, input));
            assign_varyings(cx, unit, stage, Storage::Output);
            pairs.iter().for_each(|&(output, input)| inherit_location(cx, input, output));
        }
        if !settings.client.is_vulkan() {
            assign_uniforms(cx, unit, settings);
        }
    }
}

/// SPIR-V has no built-in colours: they are ordinary outputs at location 0. Code may name only one kind of colour
/// output, and the rest go, since they would overlap it.
pub fn place_builtin_colors(cx: &mut Context, unit: &mut Unit) {
    let is_color = |id: &VariableId| matches!(&cx.names[cx.variables[*id].name], "gl_FragColor" | "gl_FragData");
    let colors: Vec<_> = unit.globals.iter().copied().filter(is_color).collect();
    if colors.is_empty() {
        return;
    }
    let named = crate::link::usage::named_outputs(cx, unit);
    let mut unnamed: HashSet<_> = own_globals(cx, unit, Storage::Output).into_iter().chain(colors.clone()).collect();
    unnamed.retain(|&id| !named.contains_key(&cx.variables[id].name));
    unit.globals.retain(|id| !unnamed.contains(id));
    unit.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|id| !unnamed.contains(id)));
    colors.into_iter().for_each(|id| cx.variables[id].qualifiers.layout_mut().location = Some(0));
}

fn inherit_location(cx: &mut Context, heir: VariableId, from: VariableId) {
    if let Some(location) = cx.variables[from].qualifiers.layout().location {
        cx.variables[heir].qualifiers.layout_mut().location.get_or_insert(location);
    }
}

/// In the order of declaration, around the locations that are taken.
fn assign_varyings(cx: &mut Context, unit: &Unit, stage: Stage, storage: Storage) {
    let (mut slots, mut pending) = (Slots::default(), Vec::new());
    for id in own_globals(cx, unit, storage) {
        let variable = &cx.variables[id];
        let taken = interfaces::locations(cx, id, stage);
        let members = cx.types.innermost_struct(variable.ty).map_or(&[][..], |id| &cx.types[id].members);
        if taken.is_empty() && members.iter().all(|member| member.qualifiers.builtin.is_none()) {
            pending.push((id, cx.types.location_count(cx.types.per_vertex(variable.ty, &variable.qualifiers, stage))));
        }
        taken.into_iter().for_each(|range| slots.take(range.start, range.end - range.start));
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
