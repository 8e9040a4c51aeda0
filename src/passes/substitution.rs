//! Replaces all uses of a value with another.
//!
//! A definition comes before its uses, so a pass records a replacement here and updates each instruction when it gets
//! there. Only a loop's phi can be found redundant after its uses. Then [`Substitution::apply`] makes another walk.

use spirv::Op;

use super::composites;
use crate::base::IdMap;
use crate::ir::debug::Storage;
use crate::ir::{Block, Builder, Exit, InstFlags, Module, Node, Note, Operand, Operands, Value, Values};

#[derive(Default)]
pub(super) struct Substitution {
    replacements: IdMap<Value, Value>,
}

impl Substitution {
    #[inline]
    pub fn set(&mut self, old: Value, new: Value) {
        self.replacements.set(old, (old != new).then_some(new));
    }

    #[inline]
    pub fn is_replaced(&self, value: Value) -> bool {
        self.replacements.get(value).is_some()
    }

    /// As [`Self::get`], for a value that does not float.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(new) = self.replacements.get(value) {
            value = new;
        }
        value
    }

    /// What stands for `value`: itself, unless it or something that it floats on was replaced.
    #[inline]
    pub fn get(&self, ir: &mut Builder, value: Value) -> Value {
        let value = self.resolve(value);
        if ir.has(value, InstFlags::FLOATING) { self.floating(ir, value) } else { value }
    }

    fn floating(&self, ir: &mut Builder, handle: Value) -> Value {
        let operands = self.operands(ir, handle);
        match operands[..] {
            // Lowering makes such a copy to pass one kind of buffer as another.
            [Operand::Id(original)]
                if ir.op_of(handle) == Op::CopyObject && ir[handle].flags == InstFlags::FLOATING =>
            {
                original
            }
            _ if operands[..] == *ir.operands(handle) => handle,
            _ => rebuild(ir, handle, &operands),
        }
    }

    pub fn operands(&self, ir: &mut Builder, inst: Value) -> Operands {
        let mut operands = Operands::from_slice(ir.operands(inst));
        for operand in &mut operands {
            if let Operand::Id(value) = operand {
                *value = self.get(ir, *value);
            }
        }
        operands
    }

    /// Updates an instruction's operands, and says whether it still stands. If not, its replacement has been appended.
    #[inline]
    pub fn update(&mut self, ir: &mut Builder, inst: Value) -> bool {
        let may_change = |value| self.is_replaced(value) || ir.has(value, InstFlags::FLOATING);
        let first = ir.operands(inst).iter().position(|operand| operand.id().is_some_and(may_change));
        first.is_none_or(|first| self.update_from(ir, inst, first))
    }

    fn update_from(&mut self, ir: &mut Builder, inst: Value, first: usize) -> bool {
        let (original, mut is_stale) = (ir[inst], false);
        for index in first..original.operands.len() {
            let Operand::Id(old) = ir.operand_at(original, index) else { continue };
            let new = self.get(ir, old);
            if new != old {
                ir.set_operand(inst, index, new);
                is_stale |= match original.op() {
                    Op::AccessChain | Op::Load | Op::CopyObject => ir[new].ty != ir[old].ty,
                    Op::CompositeExtract | Op::VectorExtractDynamic => ir.holds_resource(new),
                    _ => false,
                };
            }
        }
        if is_stale {
            self.set(inst, rebuild(ir, inst, &Operands::from_slice(ir.operands(inst))));
        }
        !is_stale
    }

    /// Updates what a node other than an instruction itself names: a condition, a loop's phis, or a note's value.
    pub fn update_node(&mut self, ir: &mut Builder, node: &mut Node) {
        if let Some(condition) = node.condition_mut() {
            *condition = self.get(ir, *condition);
        }
        match node {
            Node::Loop(looped) => looped.phis.iter().for_each(|&phi| _ = self.update(ir, phi)),
            Node::Note(note) => self.update_note(ir, note),
            _ => {}
        }
    }

    pub fn update_note(&self, module: &Module, note: &mut Note) {
        let Some(value) = note.value().map(|value| self.resolve(value)) else { return };
        note.storage = match (note.storage, module.op_of(value)) {
            (Storage::Memory(_), Op::Variable | Op::FunctionParameter) => Storage::Memory(value),
            (Storage::Value(_), _) if !module.has(value, InstFlags::FLOATING) => Storage::Value(value),
            _ => Storage::OptimizedOut,
        };
    }

    pub fn update_exit(&mut self, ir: &mut Builder, exit: Exit) {
        if let Exit::End(end) = exit {
            self.update(ir, end);
        }
    }

    /// Updates everything in a block.
    pub fn apply(&mut self, ir: &mut Builder, block: &mut Block) {
        let outer = ir.open();
        for mut node in ir.take_nodes(block) {
            match node {
                Node::Inst(inst) if !self.update(ir, inst) => continue,
                Node::Inst(_) => {}
                _ => {
                    node.blocks_mut().for_each(|inner| self.apply(ir, inner));
                    self.update_node(ir, &mut node);
                }
            }
            ir.append(node);
        }
        self.update_exit(ir, block.exit);
        block.nodes = ir.close_nodes(outer);
    }
}

/// Appends `old` with other operands. A pointer may now lead elsewhere, so types that follow from one are derived anew.
pub(super) fn rebuild(ir: &mut Builder, old: Value, operands: &[Operand]) -> Value {
    let inst = ir[old];
    if !inst.span.is_none() {
        ir.locate_as(old);
    }
    ir.flags = inst.flags & (InstFlags::DECORATIONS | InstFlags::VOLATILE);
    let new = match (inst.op(), operands) {
        (Op::AccessChain, [Operand::Id(base), indices @ ..]) => {
            ir.access(*base, &indices.iter().filter_map(|index| index.id()).collect::<Values>())
        }
        (Op::Load, [Operand::Id(pointer), ..]) if ir.pointer_parts(*pointer).is_some() => {
            let ty = ir.pointee(*pointer);
            ir.op(Op::Load, ty, operands)
        }
        (Op::CopyObject, &[Operand::Id(original)]) => {
            let ty = ir.type_of(original);
            ir.unary(Op::CopyObject, ty, original)
        }
        (Op::CompositeExtract, &[Operand::Id(whole), Operand::Literal(index)]) if ir.holds_resource(whole) => {
            composites::extract(ir, whole, index)
        }
        (Op::VectorExtractDynamic, &[Operand::Id(whole), Operand::Id(index)]) if ir.holds_resource(whole) => {
            composites::element(ir, whole, index)
        }
        _ => ir.add(inst.opcode, inst.ty, operands),
    };
    ir.flags = InstFlags::empty();
    if inst.flags.intersects(InstFlags::FLOATING | InstFlags::DECORATED) && ir.decorations_of(new).is_empty() {
        ir.copy_decorations(old, new);
    }
    new
}
