//! Replaces a phi of resources, which Vulkan forbids, with one resource whose indices are phis.
//!
//! That works where all inputs are elements of one array. Any other such phi stays, and is an error if it is used.

use spirv::Op;

use super::substitution::Substitution;
use crate::ir::{Block, Builder, Edge, InstFlags, Module, Node, Operand, Operands, Value};

struct Merger<'a> {
    ir: &'a mut Builder,
    substitution: Substitution,
    /// A loop's phi was dropped after its uses had been passed.
    has_stale_uses: bool,
}

pub(super) fn run(ir: &mut Builder) {
    let mut functions = std::mem::take(&mut ir.functions);
    let mut merger = Merger { ir, substitution: Substitution::default(), has_stale_uses: false };
    for body in functions.values_mut().filter_map(|function| function.body.as_mut()) {
        let (ir, mut has_work) = (&*merger.ir, false);
        body.each_inst(&mut |inst| has_work |= ir.op_of(inst) == Op::Phi && ir.holds_resource(inst));
        while has_work {
            merger.block(body);
            has_work = std::mem::take(&mut merger.has_stale_uses);
        }
    }
    ir.functions = functions;
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block) {
        let outer = self.ir.open();
        for mut node in self.ir.take_nodes(block) {
            if matches!(node, Node::Inst(inst) if !self.substitution.update(self.ir, inst)) {
                continue;
            }
            if let Some(phi) = self.ir.as_phi(&node).filter(|&phi| self.ir.holds_resource(phi)) {
                let (inputs, mut phis) = (Vec::from_iter(self.ir.phi_inputs(phi)), Vec::new());
                self.ir.locate_as(phi);
                if let Some(merged) = self.merge_handles(&inputs, &mut phis) {
                    self.substitution.set(phi, merged);
                    phis.into_iter().for_each(|phi| self.ir.append(Node::Inst(phi)));
                    continue;
                }
            }
            node.blocks_mut().for_each(|inner| self.block(inner));
            self.substitution.update_node(self.ir, &mut node);
            if let Node::Loop(looped) = &mut node {
                looped.phis.retain(|&phi| !self.drop_if_unchanged(phi, looped.entry));
            }
            self.ir.append(node);
        }
        self.substitution.update_exit(self.ir, block.exit);
        block.nodes = self.ir.close_nodes(outer);
    }

    fn drop_if_unchanged(&mut self, phi: Value, entry: Edge) -> bool {
        let Some(first) = self.ir.unchanged_input(phi, entry) else { return false };
        self.substitution.set(phi, first);
        self.has_stale_uses = true;
        true
    }

    /// Handles that differ only in their indices merge into one with a phi for each index.
    fn merge_handles(&mut self, inputs: &[(Edge, Value)], phis: &mut Vec<Value>) -> Option<Value> {
        if let Some(only) = self.ir.only_input(inputs) {
            return Some(only);
        }
        let shape = |ir: &Module, value: Value| (ir[value].opcode, ir[value].ty, ir[value].operands.len());
        let defined = Vec::from_iter(inputs.iter().map(|input| input.1).filter(|&it| self.ir.op_of(it) != Op::Undef));
        let model = *defined.first()?;
        let is_alike =
            |&it: &Value| self.ir.has(it, InstFlags::FLOATING) && shape(self.ir, it) == shape(self.ir, model);
        defined.iter().all(is_alike).then_some(())?;
        let mut operands = Operands::from_slice(self.ir.operands(model));
        for (index, operand) in operands.iter_mut().enumerate() {
            match *operand {
                Operand::Id(sample) => *operand = self.merge_operand(inputs, index, sample, phis)?.into(),
                literal => defined.iter().all(|&value| self.ir.operands(value)[index] == literal).then_some(())?,
            }
        }
        let flags = defined.iter().fold(InstFlags::empty(), |flags, &value| flags | self.ir[value].flags);
        let (opcode, ty, _) = shape(self.ir, model);
        Some(self.ir.intern(opcode, ty, &operands, flags))
    }

    /// Merges the operand at `index` of each input, one of which is `sample`.
    fn merge_operand(
        &mut self,
        inputs: &[(Edge, Value)],
        index: usize,
        sample: Value,
        phis: &mut Vec<Value>,
    ) -> Option<Value> {
        let ty = self.ir.type_of(sample);
        let missing = self.ir.undefined(ty);
        let parts =
            Vec::from_iter(inputs.iter().map(|&(edge, it)| (edge, self.ir.id_at(it, index).unwrap_or(missing))));
        if self.ir.has(ty, InstFlags::RESOURCE) {
            return self.merge_handles(&parts, phis);
        }
        parts.iter().all(|part| self.ir.type_of(part.1) == ty).then_some(())?;
        // The source chose by branching, so it had no reason to call this index non-uniform.
        let differs = parts.iter().any(|part| part.1 != missing && part.1 != sample);
        let flags = if differs { InstFlags::NONUNIFORM } else { InstFlags::empty() };
        self.ir.only_input(&parts).or_else(|| Some(*phis.push_mut(self.ir.create_phi(ty, &parts, flags))))
    }
}
