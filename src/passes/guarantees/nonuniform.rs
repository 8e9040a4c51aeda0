//! Marks every access to a resource that may differ between invocations.
//!
//! Lowering marks the values that the source calls non-uniform, and legalization the indices that it makes itself.
//! Vulkan wants the mark on the pointer or image that an access takes, however far from the index that is.

use spirv::{Op, StorageClass};

use super::flow::{Direction, Flow, Links, Reached};
use crate::ir::{InstFlags, Module, Value};

pub(super) fn mark(module: &mut Module) {
    if !module.has_any(|inst| inst.flags.contains(InstFlags::NONUNIFORM)) {
        return;
    }
    let flow = Flow::of(module);
    let mut stated: Vec<Value> = flow.values().filter(|&value| module.has(value, InstFlags::NONUNIFORM)).collect();

    // Where the source says it of a resource, it holds of the indices that chose the resource.
    let is_resource =
        |&&value: &&Value| module.holds_resource(value) || module.has(module.type_of(value), InstFlags::BLOCK);
    let resources = stated.iter().filter(is_resource).filter_map(|&resource| flow.nodes_of(resource));
    let origins = flow.reach(resources, Direction::Backward, Links::COPY);
    stated.extend(origins.values().flat_map(|origin| descriptor_indices(module, origin)));

    let start = stated.into_iter().filter_map(|value| flow.nodes_of(value));
    let varying = flow.reach(start, Direction::Forward, Links::COPY | Links::OPERAND | Links::ADDRESS);
    let mut marked = Vec::new();
    for access in varying.values().filter(|&value| has_varying_descriptor(module, &varying, value)) {
        marked.push(access);
        marked.extend(descriptor_indices(module, access).filter(|&index| varying.contains(index)));
    }
    for value in marked {
        if !module.has(value, InstFlags::GLOBAL) {
            module[value].flags |= InstFlags::NONUNIFORM;
        }
    }
}

/// The indices of an access chain that choose among an array of resources, and not within one.
fn descriptor_indices(module: &Module, chain: Value) -> impl Iterator<Item = Value> {
    let base =
        module.id_at(chain, 0).filter(|&base| module.op_of(chain) == Op::AccessChain && module.holds_resource(base));
    let types = std::iter::successors(base.map(|base| module.pointee(base)), |&ty| Some(module.part_type(ty, 0)));
    let dimensions = types.take_while(|&ty| matches!(module.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray)).count();
    module.id_operands(chain).skip(1).take(dimensions)
}

/// Whether `value` is a resource that varies, points into one, or is read from one.
fn has_varying_descriptor(module: &Module, varying: &Reached, value: Value) -> bool {
    let is_inherited = || module.id_at(value, 0).is_some_and(|base| has_varying_descriptor(module, varying, base));
    let is_pointer = module.storage_class(value).is_some();
    match module.op_of(value) {
        _ if module.holds_resource(value) => varying.contains(value),
        Op::AccessChain => descriptor_indices(module, value).any(|index| varying.contains(index)) || is_inherited(),
        Op::ImageTexelPointer => is_inherited(),
        Op::CopyObject => is_pointer && is_inherited(),
        Op::Load if !is_pointer => is_inherited(),
        // A variable pointer, whose origin is not known.
        _ => module.storage_class(value) == Some(StorageClass::StorageBuffer) && varying.contains(value),
    }
}
