//! Locations that a stage takes twice.

use super::{block_of, own_globals};
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::target::{Settings, Stage};
use crate::types::{Claim, Clash, Locations, Storage};

/// A checker sees neither the stage's other units, nor the length that linking gives to an array declared with `[]`.
pub fn check(cx: &mut Context, unit: &Unit, stage: Stage, settings: &Settings) {
    // Desktop OpenGL lets vertex attributes alias.
    let may_alias = stage == Stage::Vertex && !unit.version.is_es() && !settings.client.is_vulkan();
    let mut locations = Locations::default();
    for storage in [Storage::Input, Storage::Output].into_iter().skip(may_alias.into()) {
        for claim in Vec::from_iter(own_globals(cx, unit, storage).into_iter().flat_map(|id| claims(cx, id, stage))) {
            if let Err(Clash { message, earlier }) = locations.claim(claim) {
                cx.diagnostics.error(claim.span, Code::Overlap, message).label(earlier, "used by this declaration");
            }
        }
    }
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
