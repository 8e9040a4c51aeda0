//! Merges and completes what the units of a stage say about it as a whole.

use std::collections::BTreeMap;

use super::compare::conflict;
use super::{block_of, entry_span};
use crate::diag::Code;
use crate::hir::{Context, ExecutionMode, ModeFlags, Modes, Spacing, Unit, Winding};
use crate::source::Span;
use crate::spv::INTERLOCK_MODES;
use crate::target::{Language, Resource, Settings, Stage};
use crate::types::Storage;

/// Gives the names of the layouts on which the two disagree.
pub fn merge(merged: &mut Modes, other: Modes) -> Vec<&'static str> {
    let mut conflicts = Vec::new();
    macro_rules! merge {
        ($what:literal, $($field:tt)+) => {
            if conflict(merged.$($field)+, other.$($field)+) {
                conflicts.push($what);
            }
            merged.$($field)+ = merged.$($field)+.or(other.$($field)+);
        };
    }
    for axis in 0..3 {
        merge!("workgroup sizes", local_size[axis]);
        merge!("specialization ids for the workgroup size", local_size_ids[axis]);
        merged.local_size_exprs[axis] = merged.local_size_exprs[axis].or(other.local_size_exprs[axis]);
    }
    merge!("numbers of invocations", invocations);
    merge!("numbers of vertices", vertices);
    merge!("numbers of primitives", primitives);
    merge!("input primitives", input_primitive);
    merge!("output primitives", output_primitive);
    merge!("vertex spacings", spacing);
    merge!("vertex orders", winding);
    merge!("layouts for `gl_FragDepth`", depth);
    merge!("numbers of views", views);
    if conflict(interlock(merged), interlock(&other)) {
        conflicts.push("kinds of interlock");
    }
    merged.blend_equations |= other.blend_equations;
    if merged.local_size_span.is_none() {
        merged.local_size_span = other.local_size_span;
    }
    merged.flags |= other.flags;
    merged.workgroup_size = merged.workgroup_size.or(other.workgroup_size);
    for (buffer, stride) in other.xfb_strides {
        match merged.xfb_strides.iter().find(|known| known.0 == buffer) {
            Some(known) if known.1 != stride => conflicts.push("values of `xfb_stride` for one buffer"),
            Some(_) => {}
            None => merged.xfb_strides.push((buffer, stride)),
        }
    }
    for mode in other.other {
        if !merged.other.contains(&mode) {
            merged.other.push(mode);
        }
    }
    conflicts.dedup();
    conflicts
}

fn interlock(modes: &Modes) -> Option<u32> {
    modes.other.iter().map(|other| other.mode).find(|&mode| INTERLOCK_MODES.iter().any(|&kind| kind as u32 == mode))
}

pub fn finish(cx: &mut Context, unit: &mut Unit, settings: &Settings) {
    let span = entry_span(cx, unit);
    if unit.entry_points.iter().any(|entry| entry.modes.flags.contains(ModeFlags::TRANSFORM_FEEDBACK)) {
        finish_feedback(cx, unit, span, settings);
    }
    // HLSL declares these on the entry point, where its checker sees them all.
    let Some(entry) = unit.entry_points.first_mut().filter(|_| unit.language == Language::Glsl) else { return };
    if entry.stage == Stage::TessEvaluation {
        entry.modes.spacing.get_or_insert(Spacing::Equal);
        entry.modes.winding.get_or_insert(Winding::CounterClockwise);
    }
    if entry.modes.flags.contains(ModeFlags::INTERLOCKED) && interlock(&entry.modes).is_none() {
        let mode = spirv::ExecutionMode::PixelInterlockOrderedEXT as u32;
        entry.modes.other.push(ExecutionMode { mode, literals: Vec::new(), ids: Vec::new() });
    }
    for (what, example) in missing(entry.stage, &entry.modes).filter(|_| !settings.no_link) {
        let message = format!("the {} stage does not declare its {what}", entry.stage.name());
        cx.diagnostics.error(span, Code::MissingLayout, message).help(format!("add a line such as `{example}`"));
    }
}

fn missing(stage: Stage, modes: &Modes) -> impl Iterator<Item = (&'static str, &'static str)> {
    let (geometry, mesh) = (stage == Stage::Geometry, stage == Stage::Mesh);
    let takes_primitives = geometry || stage == Stage::TessEvaluation;
    let tests_late =
        modes.flags.contains(ModeFlags::POST_DEPTH_COVERAGE) && !modes.flags.contains(ModeFlags::EARLY_FRAGMENT_TESTS);
    let rules = [
        (tests_late, "early tests, which `post_depth_coverage` needs", "layout(early_fragment_tests) in;"),
        (stage == Stage::TessControl && modes.vertices.is_none(), "patch size", "layout(vertices = 3) out;"),
        (takes_primitives && modes.input_primitive.is_none(), "input primitive", "layout(triangles) in;"),
        ((geometry || mesh) && modes.output_primitive.is_none(), "output primitive", "layout(points) out;"),
        ((geometry || mesh) && modes.vertices.is_none(), "number of vertices", "layout(max_vertices = 3) out;"),
        (mesh && modes.primitives.is_none(), "number of primitives", "layout(max_primitives = 1) out;"),
    ];
    rules.into_iter().filter_map(|(lacks, what, example)| lacks.then_some((what, example)))
}

/// Gives every buffer that captures something its stride.
fn finish_feedback(cx: &mut Context, unit: &mut Unit, span: Span, settings: &Settings) {
    let mut captured = captured_extents(cx, unit);
    let strides = &mut unit.entry_points[0].modes.xfb_strides;
    for &(buffer, _) in strides.iter() {
        captured.entry(buffer).or_insert((0, 1));
    }
    let limit = i64::from(settings.limits.get(Resource::MaxTransformFeedbackInterleavedComponents)) * 4;
    for (buffer, (end, align)) in captured {
        let needed = end.checked_next_multiple_of(align).unwrap_or(u32::MAX);
        let declared = strides.iter().find(|known| known.0 == buffer).map(|known| known.1);
        let stride = declared.unwrap_or_else(|| strides.push_mut((buffer, needed)).1);
        let fault = match stride {
            _ if stride < needed => format!("its outputs need {needed} bytes"),
            _ if stride % align != 0 => format!("its outputs need a multiple of {align}"),
            _ if i64::from(stride) > limit => format!("the limit is {limit} bytes"),
            _ => continue,
        };
        let message = format!("transform feedback buffer {buffer} has a stride of {stride}, but {fault}");
        cx.diagnostics.error(span, Code::FeedbackStride, message);
    }
}

/// For each buffer, where its last output ends, and its alignment.
fn captured_extents(cx: &Context, unit: &Unit) -> BTreeMap<u32, (u32, u32)> {
    let mut extents = BTreeMap::new();
    for &id in unit.globals.iter().filter(|&&id| cx.variables[id].qualifiers.storage == Storage::Output) {
        let variable = &cx.variables[id];
        let outputs: Vec<_> = match block_of(cx, id) {
            Some(block) => cx.types[block].members.iter().map(|it| (it.ty, it.qualifiers.layout())).collect(),
            None => vec![(variable.ty, variable.qualifiers.layout())],
        };
        for (ty, layout) in outputs {
            let Some(offset) = layout.xfb_offset else { continue };
            let buffer = layout.xfb_buffer.or(variable.qualifiers.layout().xfb_buffer).unwrap_or(0);
            let (size, align) = cx.types.captured_size(ty);
            let (end, widest) = extents.entry(buffer).or_insert((0, 1));
            (*end, *widest) = (offset.saturating_add(size).max(*end), align.max(*widest));
        }
    }
    extents
}
