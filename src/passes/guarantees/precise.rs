//! Marks every operation that contributes to a `precise` variable, member, parameter or result.

use spirv::Op;

use super::flow::{Direction, Flow, Links};
use crate::ir::{InstFlags, Module};
use crate::types::Flags;

pub(super) fn mark(module: &mut Module) {
    if !module.qualifiers.values().any(|flags| flags.contains(Flags::PRECISE)) {
        return;
    }
    let flow = Flow::of(module);
    let mut links = Links::COPY | Links::OPERAND | Links::SHARED;
    links.set(Links::CONTROL, module.precise_conditions);
    for value in flow.reach(flow.declared_with(module, Flags::PRECISE), Direction::Backward, links).values() {
        let is_declaration = matches!(module.op_of(value), Op::Variable | Op::FunctionParameter);
        if !is_declaration && !module.has(value, InstFlags::GLOBAL | InstFlags::FLOATING) {
            module[value].flags |= InstFlags::PRECISE;
        }
    }
}
