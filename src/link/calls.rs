//! The call graph: entry points, missing bodies, recursion and uncalled functions.

use super::usage;
use crate::base::{HashMap, HashSet};
use crate::diag::Code;
use crate::hir::{Context, FunctionId, Item, Unit};
use crate::source::Span;
use crate::target::Settings;

/// Each function that some code calls, with its first call there.
type Calls = Vec<(FunctionId, Span)>;

pub fn resolve(cx: &mut Context, unit: &mut Unit, settings: &Settings) {
    for entry in unit.entry_points.iter().filter(|entry| entry.function.is_none() && !settings.no_link) {
        let name = settings.source_entry_point.as_deref().unwrap_or(&cx.names[entry.name]);
        let message = format!("the {} stage has no entry point `{name}`", entry.stage.name());
        cx.diagnostics.error(Span::NONE, Code::MissingEntryPoint, message);
    }
    let (mut graph, has_calls) = (HashMap::default(), usage::has_calls(cx));
    graph.reserve(unit.items.len());
    let calls = |item| if has_calls { usage::calls(cx, item) } else { Calls::new() };
    let mut roots: Calls = unit.entry_points.iter().filter_map(|entry| Some((entry.function?, Span::NONE))).collect();
    for &item in &unit.items {
        match item {
            Item::Function(id) => {
                graph.insert(id, calls(item));
                if settings.keep_uncalled || settings.no_link || cx.functions[id].exported {
                    roots.push((id, Span::NONE));
                }
            }
            Item::Initialize(_) => roots.extend(calls(item)),
        }
    }
    find_recursion(cx, unit, &graph);
    let reached = reach(cx, roots, &graph, settings);
    unit.items.retain(|item| !matches!(item, Item::Function(id) if !reached.contains(id)));
}

fn reach(
    cx: &mut Context,
    mut calls: Calls,
    graph: &HashMap<FunctionId, Calls>,
    settings: &Settings,
) -> HashSet<FunctionId> {
    let (mut reached, mut next) = (HashSet::default(), 0);
    while let Some(&(id, span)) = calls.get(next) {
        next += 1;
        if !reached.insert(id) {
            continue;
        }
        calls.extend(graph.get(&id).into_iter().flatten());
        let function = &cx.functions[id];
        if function.body.is_none() && !settings.no_link {
            let message = format!("`{}` is called, but no shader of this stage defines it", &cx.names[function.name]);
            cx.diagnostics.error(span, Code::MissingBody, message).label(function.span, "declared here");
        }
    }
    reached
}

/// Depth first without recursion, since a chain of calls may be as long as the source.
fn find_recursion(cx: &mut Context, unit: &Unit, graph: &HashMap<FunctionId, Calls>) {
    let mut on_path = HashMap::default();
    on_path.reserve(graph.len());
    let mut path = Vec::new();
    for &item in &unit.items {
        let Item::Function(start) = item else { continue };
        if on_path.contains_key(&start) {
            continue;
        }
        on_path.insert(start, true);
        path.push((start, graph[&start].iter()));
        while let Some((caller, calls)) = path.last_mut() {
            let Some(&(callee, span)) = calls.next() else {
                on_path.insert(*caller, false);
                path.pop();
                continue;
            };
            match (on_path.get(&callee), graph.get(&callee)) {
                (Some(true), _) => report_recursion(cx, *caller, callee, span),
                (None, Some(calls)) => {
                    on_path.insert(callee, true);
                    path.push((callee, calls.iter()));
                }
                _ => {}
            }
        }
    }
}

fn report_recursion(cx: &mut Context, caller: FunctionId, callee: FunctionId, span: Span) {
    let [from, to] = [caller, callee].map(|id| &cx.names[cx.functions[id].name]);
    let cycle = if caller == callee {
        format!("`{from}` calls itself")
    } else {
        format!("`{from}` calls `{to}`, which leads back to `{from}`")
    };
    cx.diagnostics.error(span, Code::Recursion, format!("shaders cannot recurse, but {cycle}"));
}
