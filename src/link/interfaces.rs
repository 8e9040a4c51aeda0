//! Which outputs of a stage feed the inputs that the next stage uses.

use std::ops::Range;

use super::stages::{feeds, namesakes};
use super::{block_of, external_name, own_globals, stage_of, usage};
use crate::base::HashSet;
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::target::Stage;
use crate::types::{Qualifiers, Storage};

/// The inputs of a stage that reachable code names, and the outputs before it that feed them.
struct Flow {
    used_inputs: HashSet<VariableId>,
    fed_inputs: HashSet<VariableId>,
    read_outputs: HashSet<VariableId>,
}

/// Reports each input that is used but that the stage before has no output for.
pub fn check_inputs(cx: &mut Context, stages: &[Unit]) {
    for pair in stages.windows(2) {
        let Some(flow) = flow(cx, &pair[0], &pair[1]) else { continue };
        for &id in pair[1].globals.iter().filter(|id| flow.used_inputs.contains(id) && !flow.fed_inputs.contains(id)) {
            let (name, producer) = (&cx.names[external_name(cx, id)], pair[0].entry_points[0].stage.name());
            let message = format!("the input `{name}` is used, but the {producer} stage has no output for it");
            cx.diagnostics.error(cx.variables[id].span, Code::UnmatchedInput, message);
        }
    }
}

/// Takes unused inputs, and outputs that feed no used input, out of the interfaces between the stages.
pub fn prune_interfaces(cx: &mut Context, stages: &mut [Unit]) {
    for index in 1..stages.len() {
        let Some(flow) = flow(cx, &stages[index - 1], &stages[index]) else { continue };
        // The invocations of these stages read each other's outputs.
        let shares_outputs = matches!(stage_of(&stages[index - 1]), Some(Stage::TessControl | Stage::Mesh));
        let mut unused = own_globals(cx, &stages[index], Storage::Input);
        unused.extend(own_globals(cx, &stages[index - 1], Storage::Output).into_iter().filter(|_| !shares_outputs));
        unused
            .retain(|&id| !flow.used_inputs.contains(&id) && !flow.read_outputs.contains(&id) && !is_captured(cx, id));
        for id in unused {
            if let Some(block) = block_of(cx, id) {
                cx.types[block].block = None;
                cx.types[block]
                    .members
                    .iter_mut()
                    .for_each(|member| make_private(&mut member.qualifiers, Storage::Local));
            }
            make_private(&mut cx.variables[id].qualifiers, Storage::Private);
        }
        for entry in stages[index - 1..=index].iter_mut().flat_map(|unit| &mut unit.entry_points) {
            entry.interface.retain(|&id| cx.variables[id].qualifiers.storage != Storage::Private);
        }
    }
}

fn make_private(qualifiers: &mut Qualifiers, storage: Storage) {
    let precision = qualifiers.precision;
    *qualifiers = Qualifiers::new(storage);
    qualifiers.precision = precision;
}

fn is_captured(cx: &Context, id: VariableId) -> bool {
    let members = block_of(cx, id).into_iter().flat_map(|block| &cx.types[block].members);
    members
        .map(|member| &member.qualifiers)
        .chain([&cx.variables[id].qualifiers])
        .any(|it| it.layout().xfb_offset.is_some())
}

/// An input matches the outputs that share a location with it, and the one of its name.
fn flow(cx: &Context, producer: &Unit, consumer: &Unit) -> Option<Flow> {
    let (from, to) = stage_of(producer).zip(stage_of(consumer)).filter(|&(from, to)| feeds(from, to))?;
    let live = usage::live_variables(cx, consumer, consumer.entry_points[0].function);
    let inputs: Vec<_> = own_globals(cx, consumer, Storage::Input).into_iter().filter(|id| live.contains(id)).collect();
    let outputs = own_globals(cx, producer, Storage::Output);
    let mut flow = Flow {
        fed_inputs: overlapping(cx, (&inputs, to), (&outputs, from)),
        read_outputs: overlapping(cx, (&outputs, from), (&inputs, to)),
        used_inputs: inputs.into_iter().collect(),
    };
    for (output, input) in namesakes(cx, producer, consumer).into_iter().filter(|(_, input)| live.contains(input)) {
        flow.fed_inputs.insert(input);
        flow.read_outputs.insert(output);
    }
    Some(flow)
}

fn overlapping(cx: &Context, these: (&[VariableId], Stage), others: (&[VariableId], Stage)) -> HashSet<VariableId> {
    let mut taken = super::assign::Slots::default();
    for range in others.0.iter().flat_map(|&id| locations(cx, id, others.1)) {
        taken.take(range.start, range.end - range.start);
    }
    these
        .0
        .iter()
        .copied()
        .filter(|&id| locations(cx, id, these.1).into_iter().any(|range| taken.overlaps(range)))
        .collect()
}

/// The locations that the source gives an input or output, or its members.
pub fn locations(cx: &Context, id: VariableId, stage: Stage) -> Vec<Range<u32>> {
    let variable = &cx.variables[id];
    let range = |start: u32, ty| start..start.saturating_add(cx.types.location_count(ty));
    let mut next = variable.qualifiers.layout().location;
    let members = block_of(cx, id).map_or(&[][..], |block| &cx.types[block].members);
    if members.iter().all(|member| member.qualifiers.layout().location.is_none()) {
        return next
            .map(|start| range(start, cx.types.per_vertex(variable.ty, &variable.qualifiers, stage)))
            .into_iter()
            .collect();
    }
    let of_member = |member: &crate::types::Member| {
        Some(range(member.qualifiers.layout().location.or(next)?, member.ty)).inspect(|taken| next = Some(taken.end))
    };
    members.iter().filter_map(of_member).collect()
}
