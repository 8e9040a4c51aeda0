//! Removes instructions whose results nothing needs, stores that nothing reads, and branches that do nothing.

use spirv::{Op, StorageClass};

use crate::base::{HashMap, Id};
use crate::ir::{Block, Effect, Exit, Function, Module, Node, Value};

/// Removing a branch frees its condition. Further rounds would find little.
const ROUNDS: usize = 3;

pub(super) fn run(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    for _ in 0..ROUNDS {
        let live = liveness(module, functions.values());
        let mut removed_branch = false;
        for function in functions.values_mut() {
            function.locals.retain(|local| live[local.index()]);
            function.body.iter_mut().for_each(|body| removed_branch |= sweep(module, body, &live));
        }
        if !removed_branch {
            break;
        }
    }
    module.functions = functions;
}

fn liveness<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> Vec<bool> {
    let mut pending = Vec::new();
    // A store to an invocation's own variable is live only once something else needs the variable.
    let mut stores = HashMap::<Value, Vec<Value>>::default();
    for body in functions.filter_map(|function| function.body.as_ref()) {
        conditions(body, &mut pending);
        body.each_inst(&mut |value| match own_target(module, value) {
            Some(variable) => stores.entry(variable).or_default().push(value),
            None if module.effect(value) == Effect::Changes => pending.push(value),
            None => {}
        });
    }
    let mut live = vec![false; module.value_count()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.extend(module.id_operands(value));
            pending.extend(stores.remove(&value).into_iter().flatten());
        }
    }
    live
}

fn own_target(module: &Module, store: Value) -> Option<Value> {
    let variable = module.root(module.id_at(store, 0).filter(|_| module.op_of(store) == Op::Store)?);
    let is_own = matches!(module.storage_class(variable), Some(StorageClass::Function | StorageClass::Private));
    (is_own && module.op_of(variable) == Op::Variable).then_some(variable)
}

fn conditions(block: &Block, found: &mut Vec<Value>) {
    for node in &block.nodes {
        found.extend(node.condition());
        node.blocks().for_each(|inner| conditions(inner, found));
    }
}

/// Says whether it removed a branch.
fn sweep(module: &Module, block: &mut Block, live: &[bool]) -> bool {
    let (mut removed_branch, mut has_phis) = (false, false);
    // Backwards, since a construct that phis follow must stay.
    block.nodes.reverse();
    block.nodes.retain_mut(|node| {
        if let Node::Inst(value) = *node {
            has_phis = if live[value.index()] { module.op_of(value) == Op::Phi } else { has_phis };
            return live[value.index()];
        }
        if let Node::Loop(looped) = node {
            looped.phis.retain(|phi| live[phi.index()]);
        }
        node.blocks_mut().for_each(|inner| removed_branch |= sweep(module, inner, live));
        let does_nothing = |inner: &Block| {
            inner.nodes.is_empty()
                && (inner.exit == Exit::Next || (inner.exit == Exit::LeaveSwitch && matches!(node, Node::Switch(_))))
        };
        let is_idle =
            !std::mem::take(&mut has_phis) && !matches!(node, Node::Loop(_)) && node.blocks().all(does_nothing);
        removed_branch |= is_idle;
        !is_idle
    });
    block.nodes.reverse();
    removed_branch
}
