//! Finds the variables that can be kept in SSA values.

use spirv::{Op, StorageClass};

use crate::base::{HashSet, IndexSet};
use crate::ir::{Block, Exit, InstFlags, Module, Node, Value};

/// Larger aggregates of data stay in memory, where changing one part does not copy the rest.
const MAX_PARTS: u32 = 64;

/// The locals, and the globals private to entry points, whose address is only ever loaded from and stored to.
pub(super) fn promotable(module: &Module, only_resources: bool) -> IndexSet<Value> {
    let mut candidates = IndexSet::default();
    let mut excluded = HashSet::default();
    for (id, function) in &module.functions {
        // An entry point runs once, so a global that no other function sees is as good as its local.
        let is_entry = module.entry_points.iter().any(|entry| entry.function == *id);
        let mut visit = |value| {
            for (position, pointer) in module.id_operands(value).enumerate() {
                if !matches!(module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private)) {
                    continue;
                }
                let variable = module.root(pointer);
                candidates.insert(variable);
                if position > 0
                    || !is_plain_access(module, value)
                    || (module.has(variable, InstFlags::GLOBAL) && !is_entry)
                {
                    excluded.insert(variable);
                }
            }
        };
        function.body.iter().for_each(|body| body.each_inst(&mut visit));
        function.body.iter().for_each(|body| exclude_changed_in_loops(module, body, &mut excluded));
        candidates.extend(&function.locals);
    }
    candidates.retain(|&variable| {
        let holds_resource = module.has(module.pointee(variable), InstFlags::RESOURCE);
        module.op_of(variable) == Op::Variable
            && !excluded.contains(&variable)
            && !module.has(variable, InstFlags::READ_ONLY)
            && (holds_resource || !only_resources)
    });
    candidates
}

/// An array or structure that a loop changes in part stays in memory. Its phi would copy all of it in each iteration,
/// and SwiftShader gets such phis wrong in nested loops.
fn exclude_changed_in_loops(module: &Module, block: &Block, excluded: &mut HashSet<Value>) {
    for node in &block.nodes {
        if !matches!(node, Node::Loop(looped) if looped.continuing.exit == Exit::Next) {
            node.blocks().for_each(|inner| exclude_changed_in_loops(module, inner, excluded));
            continue;
        }
        let mut visit = |inst| {
            let (Op::Store, Some(pointer)) = (module.op_of(inst), module.id_at(inst, 0)) else { return };
            let (variable, ty) = (module.root(pointer), module.pointee(module.root(pointer)));
            let is_aggregate = matches!(module.op_of(ty), Op::TypeArray | Op::TypeStruct);
            if variable != pointer && is_aggregate && !module.has(ty, InstFlags::RESOURCE) {
                excluded.insert(variable);
            }
        };
        node.blocks().for_each(|inner| inner.each_inst(&mut visit));
    }
}

fn is_plain_access(module: &Module, inst: Value) -> bool {
    match (module.op_of(inst), module.id_at(inst, 0)) {
        (Op::Load | Op::Store, _) => !module.has(inst, InstFlags::VOLATILE),
        (Op::AccessChain, Some(base)) => {
            let mut ty = module.pointee(base);
            module.id_operands(inst).skip(1).all(|index| {
                let (whole, constant) = (ty, module.constant_u32(index));
                ty = module.part_type(whole, constant.unwrap_or(0));
                match (module.part_count(whole), constant) {
                    _ if module.has(module.pointee(module.root(base)), InstFlags::RESOURCE) => true,
                    (Some(count), Some(index)) => index < count && count <= MAX_PARTS,
                    _ => module.op_of(whole) == Op::TypeVector && constant.is_none(),
                }
            })
        }
        _ => false,
    }
}
