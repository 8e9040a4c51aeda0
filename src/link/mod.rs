//! Merges the units of each stage, matches the stages, and assigns bindings and locations.

mod arrays;
mod assign;
mod calls;
mod compare;
mod interfaces;
mod merge;
mod modes;
mod overlaps;
mod rewrite;
mod rules;
mod samplers;
mod stages;
mod usage;

pub use assign::assign;
pub use interfaces::{check_inputs, prune_interfaces};
pub use usage::{live_variables, walk_item};

use crate::base::{IndexMap, Name};
use crate::hir::{Context, Unit, VariableId};
use crate::source::Span;
use crate::target::{Language, Settings, Stage};
use crate::types::{Storage, StructId};

/// What merging and matching have found to be one thing. It takes effect once everything has been compared.
struct Linker<'a> {
    cx: &'a mut Context,
    settings: &'a Settings,
    lengths: arrays::SharedLengths,
    rewrites: rewrite::Rewrites,
}

/// Gives one unit for each stage, in pipeline order. An HLSL library stays a unit of its own.
pub fn link(cx: &mut Context, units: Vec<Unit>, settings: &Settings) -> Vec<Unit> {
    let mut linker = Linker { cx, settings, lengths: Default::default(), rewrites: Default::default() };
    linker.check_profiles(&units);
    let mut groups: IndexMap<Option<Stage>, Vec<Unit>> = IndexMap::default();
    for unit in units {
        groups.entry(stage_of(&unit)).or_default().push(unit);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(stage, _)| stage.map(stages::pipeline_position));
    let mut stages: Vec<Unit> = groups.into_iter().filter_map(|(_, units)| linker.merge(units)).collect();
    linker.match_stages(&stages);

    let Linker { mut lengths, rewrites, .. } = linker;
    rewrites.apply(cx, &mut stages);
    arrays::finish(cx, &mut lengths, &stages, settings);
    for unit in &mut stages {
        calls::resolve(cx, unit, settings);
        modes::finish(cx, unit, settings);
        rules::check(cx, unit, settings);
    }
    if settings.hlsl.auto_sampled_textures && stages.iter().all(|unit| unit.language == Language::Glsl) {
        samplers::combine(cx, &mut stages);
    }
    stages
}

/// `None` for a library.
pub fn stage_of(unit: &Unit) -> Option<Stage> {
    if let [entry] = unit.entry_points.as_slice() { Some(entry.stage) } else { None }
}

/// The interface block that a variable is, or is an array of.
pub fn block_of(cx: &Context, variable: VariableId) -> Option<StructId> {
    cx.types.innermost_struct(cx.variables[variable].ty).filter(|&id| cx.types[id].block.is_some())
}

/// What other units and stages know a variable by: for a block, the block's name.
pub fn external_name(cx: &Context, variable: VariableId) -> Name {
    block_of(cx, variable).map_or(cx.variables[variable].name, |block| cx.types[block].name)
}

pub fn is_builtin(cx: &Context, variable: VariableId) -> bool {
    cx.variables[variable].qualifiers.builtin.is_some() || cx.names[external_name(cx, variable)].starts_with("gl_")
}

fn with_storage(cx: &Context, unit: &Unit, storage: Storage) -> Vec<VariableId> {
    unit.globals.iter().copied().filter(|&id| cx.variables[id].qualifiers.storage == storage).collect()
}

/// Without the built-in ones.
fn own_globals(cx: &Context, unit: &Unit, storage: Storage) -> Vec<VariableId> {
    with_storage(cx, unit, storage).into_iter().filter(|&id| !is_builtin(cx, id)).collect()
}

/// The place for a message about a unit as a whole.
fn entry_span(cx: &Context, unit: &Unit) -> Span {
    unit.entry_points.iter().find_map(|entry| entry.function).map_or(Span::NONE, |id| cx.functions[id].span)
}
