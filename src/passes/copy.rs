//! Copies code, for inlining and unrolling.

use spirv::Op;

use super::substitution::Substitution;
use crate::base::HashMap;
use crate::ir::debug::InlinedCallId;
use crate::ir::{Block, Builder, Case, DebugScope, Edge, Exit, If, Loop, Node, Note, Operand, Switch, Value};

/// The latest copy of each value and edge.
#[derive(Default)]
pub(super) struct Copies {
    pub values: Substitution,
    edges: HashMap<Edge, Edge>,
    /// The call that the copies are for, where a debugger is to know.
    pub call: Option<InlinedCallId>,
}

impl Copies {
    pub fn new_edge(&mut self, ir: &mut Builder, old: Edge) -> Edge {
        let new = ir.new_edge();
        self.edges.insert(old, new);
        new
    }

    pub fn edge(&self, old: Edge) -> Edge {
        self.edges[&old]
    }

    pub fn scope(&self, ir: &mut Builder, old: Option<DebugScope>) -> Option<DebugScope> {
        self.call.map_or(old, |call| Some(ir.debug.inlined(old?, call)))
    }

    pub fn append_note(&mut self, ir: &mut Builder, mut note: Note) {
        note.scope = self.scope(ir, Some(note.scope)).unwrap_or(note.scope);
        self.values.update_note(ir, &mut note);
        ir.append(note.into());
    }

    /// Appends a copy of an instruction that ends no block.
    pub fn append(&mut self, ir: &mut Builder, old: Value) {
        let new = self.create(ir, old);
        if self.update(ir, new) {
            ir.append(Node::Inst(new));
        }
    }

    /// A copy that stands nowhere yet, and still has the original's operands.
    fn create(&mut self, ir: &mut Builder, old: Value) -> Value {
        let new = ir.duplicate(old);
        ir[new].scope = self.scope(ir, ir[old].scope);
        self.values.set(old, new);
        new
    }

    /// Gives a copy the copies of its operands, as [`Substitution::update`] does.
    fn update(&mut self, ir: &mut Builder, new: Value) -> bool {
        if ir.op_of(new) == Op::Phi {
            for operand in ir.operands_mut(new) {
                if let Operand::Literal(edge) = operand {
                    *edge = self.edge(Edge(*edge)).0;
                }
            }
        }
        self.values.update(ir, new)
    }
}

pub(super) trait Copier {
    fn state(&mut self) -> (&mut Builder, &mut Copies);

    /// Appends what stands for an instruction.
    fn inst(&mut self, old: Value) {
        let (ir, copies) = self.state();
        copies.append(ir, old);
    }

    fn note(&mut self, note: Note) {
        let (ir, copies) = self.state();
        copies.append_note(ir, note);
    }

    fn scope(&mut self, old: Option<DebugScope>) -> Option<DebugScope> {
        let (ir, copies) = self.state();
        copies.scope(ir, old)
    }

    fn continuing(&mut self, block: &Block) -> Block {
        self.block(block)
    }

    fn block(&mut self, block: &Block) -> Block {
        let outer = self.state().0.open();
        self.nodes(&block.nodes);
        let (ir, copies) = self.state();
        let exit = match block.exit {
            Exit::End(end) => {
                let end = copies.create(ir, end);
                copies.update(ir, end);
                Exit::End(end)
            }
            exit => exit,
        };
        Block { nodes: ir.close_nodes(outer), exit, edge: copies.new_edge(ir, block.edge) }
    }

    /// Appends a copy of each node.
    fn nodes(&mut self, nodes: &[Node]) {
        self.state().0.expect_nodes(nodes.len());
        for node in nodes {
            let mut copy = match node {
                Node::Inst(value) => {
                    self.inst(*value);
                    continue;
                }
                Node::Note(note) => {
                    self.note(Note::clone(note));
                    continue;
                }
                Node::If(branch) => {
                    let (accept, reject) = (self.block(&branch.accept), self.block(&branch.reject));
                    Node::If(Box::new(If { accept, reject, scope: self.scope(branch.scope), ..**branch }))
                }
                Node::Loop(looped) => Node::Loop(Box::new(self.looped(looped))),
                Node::Switch(switch) => {
                    let (ir, copies) = self.state();
                    let entry = copies.new_edge(ir, switch.entry);
                    let copy =
                        |case: &Case| Case { labels: case.labels.clone(), body: self.block(&case.body), ..*case };
                    let cases = switch.cases.iter().map(copy).collect();
                    Node::Switch(Box::new(Switch { entry, cases, scope: self.scope(switch.scope), ..**switch }))
                }
            };
            let (ir, copies) = self.state();
            if let Some(condition) = copy.condition_mut() {
                *condition = copies.values.get(ir, *condition);
            }
            ir.append(copy);
        }
    }

    fn looped(&mut self, looped: &Loop) -> Loop {
        let (ir, copies) = self.state();
        let entry = copies.new_edge(ir, looped.entry);
        let phis: Vec<Value> = looped.phis.iter().map(|&phi| copies.create(ir, phi)).collect();
        let (body, continuing) = (self.block(&looped.body), self.continuing(&looped.continuing));
        let (ir, copies) = self.state();
        phis.iter().for_each(|&phi| _ = copies.update(ir, phi));
        let (control_parameters, scope) = (looped.control_parameters.clone(), self.scope(looped.scope));
        Loop { entry, phis, body, continuing, control_parameters, scope, ..*looped }
    }
}
