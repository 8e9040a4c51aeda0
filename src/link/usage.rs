//! What the code of a unit calls and names.

use crate::base::{HashMap, HashSet, IndexSet, Name};
use crate::hir::{Context, ExprId, ExprKind, FunctionId, Item, Node, StmtId, StmtKind, Unit, VariableId};
use crate::source::Span;
use crate::types::{Storage, Type};

/// Calls `visit` on each expression of a function or a global initializer, in source order.
pub fn walk_item(cx: &Context, item: Item, visit: &mut (impl FnMut(ExprId, &crate::hir::Expr) + ?Sized)) {
    let root = match item {
        Item::Function(id) => cx.functions[id].body,
        Item::Initialize(stmt) => Some(stmt),
    };
    if let Some(root) = root {
        cx.walk_exprs(Node::Stmt(root), visit);
    }
}

fn callee(kind: ExprKind) -> Option<FunctionId> {
    if let ExprKind::Call { function, .. } = kind { Some(function) } else { None }
}

pub fn calls(cx: &Context, item: Item) -> Vec<(FunctionId, Span)> {
    let mut calls = Vec::new();
    walk_item(cx, item, &mut |_, expr| {
        if let Some(function) = callee(expr.kind) {
            calls.push((function, expr.span));
        }
    });
    calls
}

/// Much quicker than a walk, and often false.
pub fn has_calls(cx: &Context) -> bool {
    cx.exprs.iter().any(|(_, expr)| callee(expr.kind).is_some())
}

pub fn callees(cx: &Context, unit: &Unit) -> IndexSet<FunctionId> {
    unit.items.iter().flat_map(|&item| calls(cx, item)).map(|(function, _)| function).collect()
}

/// The outputs and members of output blocks that the code names, each with its first use.
pub fn named_outputs(cx: &Context, unit: &Unit) -> HashMap<Name, Span> {
    let mut named = HashMap::default();
    let output = |id: ExprId| match cx.exprs[id].kind {
        ExprKind::Variable(id) => Some(&cx.variables[id]).filter(|it| it.qualifiers.storage == Storage::Output),
        _ => None,
    };
    for &item in &unit.items {
        walk_item(cx, item, &mut |id, expr| {
            let name = match expr.kind {
                ExprKind::Member { base, index } => output(base).and_then(|variable| match cx.types[variable.ty] {
                    Type::Struct(block) => Some(cx.types[block].members.get(index as usize)?.name),
                    _ => None,
                }),
                _ => output(id).map(|variable| variable.name),
            };
            if let Some(name) = name {
                named.entry(name).or_insert(expr.span);
            }
        });
    }
    named
}

/// The variables named by code that can run from `roots`: a constant condition rules out the other branches.
pub fn live_variables(cx: &Context, unit: &Unit, roots: impl IntoIterator<Item = FunctionId>) -> HashSet<VariableId> {
    let (mut live, mut entered, mut shared) = (HashSet::default(), HashSet::default(), HashSet::default());
    let mut pending = Vec::new();
    let body = |function: FunctionId| cx.functions[function].body.map(Node::Stmt);
    pending.extend(roots.into_iter().filter_map(body));
    for &item in &unit.items {
        match item {
            Item::Initialize(stmt) => pending.push(Node::Stmt(stmt)),
            Item::Function(id) => pending.extend(body(id).filter(|_| cx.functions[id].exported)),
        }
    }
    while let Some(node) = pending.pop() {
        if let Node::Expr(id) = node {
            match cx.exprs[id].kind {
                ExprKind::Variable(variable) => drop(live.insert(variable)),
                ExprKind::Once(_) | ExprKind::OncePlace(_) if !shared.insert(id) => continue,
                kind => pending.extend(callee(kind).filter(|&function| entered.insert(function)).and_then(body)),
            }
        }
        each_live_child(cx, node, &mut |child| pending.push(child));
    }
    live
}

fn each_live_child(cx: &Context, node: Node, visit: &mut dyn FnMut(Node)) {
    let known = |id: ExprId| cx.constant_values(id).and_then(|values| values.first().copied());
    let Node::Stmt(stmt) = node else { return cx.each_child(node, visit) };
    match &cx.stmts[stmt].kind {
        StmtKind::If { arms, otherwise } => {
            for arm in arms {
                let taken = known(arm.condition).map(|value| value.as_bool());
                visit(Node::Expr(arm.condition));
                arm.body.filter(|_| taken != Some(false)).map(Node::Stmt).into_iter().for_each(&mut *visit);
                if taken == Some(true) {
                    return;
                }
            }
            otherwise.map(Node::Stmt).into_iter().for_each(visit);
        }
        StmtKind::Switch { selector, body, .. } if known(*selector).is_some() => {
            let kind = |stmt: &StmtId| &cx.stmts[*stmt].kind;
            let chosen =
                |it: &StmtId| matches!(kind(it), StmtKind::Case(Some(label)) if known(*label) == known(*selector));
            let default = || body.iter().position(|it| matches!(kind(it), StmtKind::Case(None)));
            let start = body.iter().position(chosen).or_else(default).unwrap_or(body.len());
            let run = body[start..].iter().take_while(|it| !matches!(kind(it), StmtKind::Break));
            run.copied().map(Node::Stmt).for_each(visit);
        }
        _ => cx.each_child(node, visit),
    }
}
