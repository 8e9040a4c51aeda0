//! Locations that a stage takes twice.

use super::{block_of, own_globals};
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::target::{Settings, Stage};
use crate::types::{ArrayLength, Claim, Clash, Locations, Storage, Type};

/// A checker sees neither the stage's other units, nor the length that linking gives to an array declared with `[]`.
pub fn check(cx: &mut Context, unit: &Unit, stage: Stage, settings: &Settings) {
    // Desktop OpenGL lets vertex attributes alias.
    let may_alias = stage == Stage::Vertex && !unit.version.is_es() && !settings.client.is_vulkan();
    let mut locations = Locations::default();
    for storage in [Storage::Input, Storage::Output].into_iter().skip(may_alias.into()) {
        // An array that has grown is the likelier cause, so it comes last and gets the blame.
        let mut variables =
            Vec::from_iter(own_globals(cx, unit, storage).into_iter().map(|id| (has_grown(cx, id, stage), id)));
        variables.sort_by_key(|&(grown, _)| grown);
        for (grown, id) in variables {
            if let Err(Clash { message, earlier }) =
                claims(cx, id, stage).into_iter().try_for_each(|it| locations.claim(it))
            {
                let error = cx.diagnostics.error(cx.variables[id].span, Code::Overlap, message);
                error.label(earlier, "used by this declaration");
                if grown {
                    error.help("its uses give the array declared with `[]` this length, so give it a size");
                }
            }
        }
    }
}

fn has_grown(cx: &Context, id: VariableId, stage: Stage) -> bool {
    let is_implicit = |ty| matches!(ty, Type::Array { length: ArrayLength::Implicit(_), .. });
    let variable = &cx.variables[id];
    cx.types.contains(cx.types.per_vertex(variable.ty, &variable.qualifiers, stage), &is_implicit)
}

fn claims(cx: &Context, id: VariableId, stage: Stage) -> Vec<Claim> {
    let (types, variable) = (&cx.types, &cx.variables[id]);
    let members = block_of(cx, id).map_or(&[][..], |block| &types[block].members);
    let ty = types.per_vertex(variable.ty, &variable.qualifiers, stage);
    match Claim::of(types, &variable.qualifiers, ty, variable.span) {
        Some(whole) => vec![whole],
        None => members.iter().filter_map(|it| Claim::of(types, &it.qualifiers, it.ty, it.span)).collect(),
    }
}
