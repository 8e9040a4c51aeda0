//! Rules about the globals of a whole stage, which no single unit can check.

use super::{block_of, external_name, is_builtin, overlaps, stage_of, usage, with_storage};
use crate::base::HashMap;
use crate::diag::Code;
use crate::hir::{Context, Unit, VariableId};
use crate::target::{Language, Settings, Stage};
use crate::types::{DecorationOperands, Storage};

pub fn check(cx: &mut Context, unit: &Unit, settings: &Settings) {
    let Some(stage) = stage_of(unit).filter(|_| unit.language == Language::Glsl) else { return };
    for (storage, what) in [
        (Storage::PushConstant, "`push_constant` block"),
        (Storage::ShaderRecord, "shader record block"),
        (Storage::TaskPayload, "task payload"),
    ] {
        let mut banks = HashMap::default();
        for id in with_storage(cx, unit, storage) {
            if let Some(first) = banks.insert(bank(cx, id), id) {
                clash(cx, first, id, Code::OnlyOneAllowed, format!("a stage may have only one {what}"));
            }
        }
    }
    let (blocks, plain): (Vec<_>, Vec<_>) =
        with_storage(cx, unit, Storage::Shared).into_iter().partition(|&id| block_of(cx, id).is_some());
    if let (Some(&block), Some(&plain)) = (blocks.first(), plain.first()) {
        let message = "`shared` variables must be all in blocks or all outside them".into();
        clash(cx, block, plain, Code::MixedShared, message);
    }
    overlaps::check(cx, unit, stage, settings);
    if stage == Stage::Fragment {
        check_colors(cx, unit, settings);
    } else {
        check_clipping(cx, unit);
    }
}

/// With `GL_NV_push_constant_bank`, each bank has push constants of its own.
fn bank(cx: &Context, id: VariableId) -> u32 {
    let mut decorations = cx.variables[id].qualifiers.layout().decorations.iter();
    match decorations.find(|it| it.number == spirv::Decoration::BankNV as u32).map(|it| &it.operands) {
        Some(DecorationOperands::Literals(numbers)) => numbers.first().copied().unwrap_or(0),
        _ => 0,
    }
}

fn clash(cx: &mut Context, first: VariableId, second: VariableId, code: Code, message: String) {
    let label = format!("`{}` is declared here", &cx.names[external_name(cx, first)]);
    cx.diagnostics.error(cx.variables[second].span, code, message).label(cx.variables[first].span, label);
}

fn check_colors(cx: &mut Context, unit: &Unit, settings: &Settings) {
    let (builtin, own): (Vec<_>, Vec<_>) =
        with_storage(cx, unit, Storage::Output).into_iter().partition(|&id| is_builtin(cx, id));
    if unit.version.is_es()
        && own.len() > 1
        && !settings.bindings.auto_locations
        && let Some(&id) = own.iter().find(|&&id| cx.variables[id].qualifiers.layout().location.is_none())
    {
        let message =
            format!("`{}` needs a location, since there are several outputs", &cx.names[cx.variables[id].name]);
        cx.diagnostics.error(cx.variables[id].span, Code::MissingLayout, message);
    }
    let is_color = |id: &VariableId| matches!(&cx.names[cx.variables[*id].name], "gl_FragColor" | "gl_FragData");
    let colors: Vec<_> = builtin.into_iter().filter(is_color).collect();
    if colors.is_empty() {
        return;
    }
    let named = usage::named_outputs(cx, unit);
    let mut used = colors.iter().chain(&own).filter_map(|&id| named.get_key_value(&cx.variables[id].name));
    if let (Some((&first, _)), Some((&second, &span))) = (used.next(), used.next())
        && cx.names[first].starts_with("gl_")
    {
        let message = format!("a fragment stage cannot use both `{}` and `{}`", &cx.names[first], &cx.names[second]);
        cx.diagnostics.error(span, Code::MixedColorOutputs, message);
    }
}

fn check_clipping(cx: &mut Context, unit: &Unit) {
    let Some(clip_vertex) = cx.names.find("gl_ClipVertex") else { return };
    let named: HashMap<_, _> = usage::named_outputs(cx, unit);
    let Some(&span) = named.get(&clip_vertex) else { return };
    for other in ["gl_ClipDistance", "gl_CullDistance"] {
        if cx.names.find(other).is_some_and(|name| named.contains_key(&name)) {
            cx.diagnostics.error(
                span,
                Code::MixedClipping,
                format!("a stage cannot use both `gl_ClipVertex` and `{other}`"),
            );
        }
    }
}
