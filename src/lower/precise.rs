//! Marks every operation that contributes to a `precise` variable.
//!
//! A load depends on every store to its variable, wherever that stands, which can only mark too much.

use spirv::Op;

use crate::base::{HashMap, HashSet};
use crate::ir::{InstFlags, Module, Value};

pub(super) fn propagate(module: &mut Module) {
    if !module.has_any(|inst| inst.flags.contains(InstFlags::PRECISE)) {
        return;
    }
    let mut pending = Vec::new();
    each_inst(module, |_, value| {
        if module.op_of(value) == Op::Store && module.has(value, InstFlags::PRECISE) {
            pending.extend(module.id_at(value, 1));
        }
    });
    if pending.is_empty() {
        return;
    }
    let sources = sources(module);
    let mut seen = HashSet::default();
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        pending.extend(sources.get(&value).into_iter().flatten());
        if !module.has(value, InstFlags::GLOBAL | InstFlags::FLOATING) {
            module[value].flags |= InstFlags::PRECISE;
            let is_access = module.op_of(value) == Op::AccessChain;
            pending.extend(module.id_operands(value).take(if is_access { 1 } else { usize::MAX }));
        }
    }
}

/// What flows into each variable, parameter and function result.
fn sources(module: &Module) -> HashMap<Value, Vec<Value>> {
    let mut sources = HashMap::<Value, Vec<Value>>::default();
    each_inst(module, |function, value| {
        let mut flow = |from: Value, to: Value| sources.entry(to).or_default().push(from);
        match (module.op_of(value), module.id_at(value, 0), module.id_at(value, 1)) {
            (Op::Store, Some(pointer), Some(stored)) => flow(stored, module.root(pointer)),
            (Op::ReturnValue, Some(result), _) => flow(result, function),
            (Op::FunctionCall, Some(callee), _) => {
                for (argument, &parameter) in
                    module.id_operands(value).skip(1).zip(&module.functions[&callee].parameters)
                {
                    flow(argument, parameter);
                    if module.pointer_parts(argument).is_some() {
                        flow(parameter, module.root(argument));
                    }
                }
            }
            _ => {}
        }
    });
    sources
}

fn each_inst(module: &Module, mut visit: impl FnMut(Value, Value)) {
    for (&id, function) in &module.functions {
        function.body.iter().for_each(|body| body.each_inst(&mut |value| visit(id, value)));
    }
}
