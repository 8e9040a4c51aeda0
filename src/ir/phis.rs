//! Reading and making phis.

use spirv::Op;

use super::{Builder, Edge, InstFlags, Module, Node, Value};

/// A phi's value for each edge.
pub type PhiInputs = smallvec::SmallVec<[(Edge, Value); 4]>;

impl Module {
    #[inline]
    pub fn as_phi(&self, node: &Node) -> Option<Value> {
        if let Node::Inst(inst) = *node { Some(inst).filter(|&inst| self.op_of(inst) == Op::Phi) } else { None }
    }

    pub fn phi_inputs(&self, phi: Value) -> impl Iterator<Item = (Edge, Value)> {
        self.operands(phi).chunks(2).filter_map(|pair| Some((Edge(pair.get(1)?.literal()?), pair[0].id()?)))
    }

    pub fn phi_input(&self, phi: Value, edge: Edge) -> Option<Value> {
        self.phi_inputs(phi).find(|input| input.0 == edge).map(|input| input.1)
    }

    pub fn set_phi_inputs(&mut self, phi: Value, inputs: &[(Edge, Value)]) {
        if self.operands(phi).len() != 2 * inputs.len() {
            self[phi].operands = self.operand_lists.add(std::iter::repeat_n(0.into(), 2 * inputs.len()));
        }
        for (pair, &(edge, value)) in self.operands_mut(phi).as_chunks_mut().0.iter_mut().zip(inputs) {
            *pair = [value.into(), edge.0.into()];
        }
    }

    /// The value that can stand for a phi with these inputs.
    pub fn only_input(&self, inputs: &[(Edge, Value)]) -> Option<Value> {
        let mut defined = inputs.iter().map(|input| input.1).filter(|&value| self.op_of(value) != Op::Undef);
        let Some(first) = defined.next() else { return inputs.first().map(|input| input.1) };
        // A value from one branch does not reach the merge, even if the others have none.
        let is_everywhere = self.has(first, InstFlags::GLOBAL) || self.op_of(first) == Op::FunctionParameter;
        let is_only = match is_everywhere {
            true => defined.all(|value| value == first),
            false => inputs.iter().all(|input| input.1 == first),
        };
        is_only.then_some(first)
    }

    /// The value with which a loop's phi starts, if no iteration changes it.
    pub fn unchanged_input(&self, phi: Value, entry: Edge) -> Option<Value> {
        self.phi_input(phi, entry).filter(|&first| self.id_operands(phi).all(|input| input == phi || input == first))
    }
}

impl Builder {
    /// A phi that stands nowhere yet.
    pub fn create_phi(&mut self, ty: Value, inputs: &[(Edge, Value)], mut flags: InstFlags) -> Value {
        if flags.contains(InstFlags::RELAXED) && !self.can_relax(ty) {
            flags.remove(InstFlags::RELAXED);
        }
        let phi = self.create(Op::Phi.into(), Some(ty), &[], flags);
        (self[phi].span, self[phi].scope) = (self.span, self.scope);
        self.set_phi_inputs(phi, inputs);
        phi
    }
}
