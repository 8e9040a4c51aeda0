//! Removes the branches that are never taken, and the constructs and phis that are then left with one way.
//!
//! A block that takes the place of its construct keeps its edge, so a phi only ever loses inputs.

use spirv::Op;

use super::Simplifier;
use crate::ir::{Block, Case, Edge, Exit, If, Loop, Module, Node, PhiInputs, Switch, Value};

/// How control leaves the block that is being built.
type Ending = (Exit, Edge);

impl Simplifier<'_> {
    pub(super) fn block(&mut self, block: Block) -> Block {
        self.nested(|this| this.walk(block))
    }

    fn nested(&mut self, fill: impl FnOnce(&mut Self) -> Ending) -> Block {
        let (outer, scope) = (self.ir.open(), self.numbering.enter());
        let (exit, edge) = fill(self);
        self.numbering.leave(scope);
        self.reached.insert(edge);
        Block { nodes: self.ir.close_nodes(outer), exit, edge }
    }

    /// Appends what is left of a block.
    fn walk(&mut self, block: Block) -> Ending {
        self.ir.expect_nodes(block.nodes.len());
        for node in block.nodes {
            let ending = match node {
                Node::Inst(inst) => {
                    self.inst(inst);
                    continue;
                }
                Node::Note(mut note) => {
                    self.substitution.update_note(self.ir, &mut note);
                    self.ir.append(Node::Note(note));
                    continue;
                }
                Node::If(branch) => self.branch(*branch),
                Node::Loop(looped) => self.looped(looped),
                Node::Switch(switch) => self.switch(switch),
            };
            if let Some(ending) = ending {
                return ending;
            }
        }
        self.substitution.update_exit(self.ir, block.exit);
        (block.exit, block.edge)
    }

    /// Appends a construct. Like the functions below, gives an ending if control cannot go on after it.
    fn keep(&mut self, node: Node) -> Option<Ending> {
        let completes = node.completes();
        self.ir.append(node);
        (!completes).then(|| (Exit::Unreachable, self.ir.new_edge()))
    }

    pub(super) fn phi(&mut self, phi: Value) {
        if self.substitution.is_replaced(phi) {
            return;
        }
        let mut inputs = PhiInputs::new();
        self.ir.phi_inputs(phi).filter(|input| self.reached.contains(&input.0)).for_each(|input| inputs.push(input));
        inputs.iter_mut().for_each(|input| input.1 = self.substitution.get(self.ir, input.1));
        self.ir.set_phi_inputs(phi, &inputs);
        match self.ir.only_input(&inputs).or_else(|| self.numbering.find_or_add(self.ir, phi)) {
            Some(value) => self.substitution.set(phi, value),
            None => self.ir.append(Node::Inst(phi)),
        }
    }

    fn branch(&mut self, mut branch: If) -> Option<Ending> {
        let mut condition = self.substitution.get(self.ir, branch.condition);
        if let (Op::LogicalNot, Some(opposite)) = (self.ir.op_of(condition), self.ir.id_at(condition, 0)) {
            std::mem::swap(&mut branch.accept, &mut branch.reject);
            condition = opposite;
        }
        let If { accept, reject, .. } = branch;
        let constant = self.ir.constant_bits(condition).map(|bits| bits != 0);
        if let Some(truth) = constant.or_else(|| self.numbering.assumed(condition)) {
            let (exit, edge) = self.walk(if truth { accept } else { reject });
            self.reached.insert(edge);
            return (exit != Exit::Next).then_some((exit, edge));
        }
        let [accept, reject] = [(accept, true), (reject, false)].map(|(side, truth)| {
            self.nested(|this| {
                this.numbering.assume(condition, truth);
                this.walk(side)
            })
        });
        if (accept.exit == Exit::Next) != (reject.exit == Exit::Next) {
            self.numbering.assume(condition, accept.exit == Exit::Next);
        }
        self.keep(Node::If(Box::new(If { condition, accept, reject, ..branch })))
    }

    fn switch(&mut self, mut switch: Box<Switch>) -> Option<Ending> {
        switch.selector = self.substitution.get(self.ir, switch.selector);
        let mut cases = std::mem::take(&mut switch.cases);
        let Some(first) = first_case(self.ir, switch.selector, &cases) else {
            self.reached.insert(switch.entry);
            switch.cases = cases.into_iter().map(|case| Case { body: self.block(case.body), ..case }).collect();
            return self.keep(Node::Switch(switch));
        };
        let cases = cases.split_off(first);
        let Some(case) = cases.first() else {
            self.reached.insert(switch.entry);
            return None;
        };
        for phi in case.body.nodes.iter().map_while(|node| self.ir.as_phi(node)) {
            self.ir.phi_input(phi, switch.entry).into_iter().for_each(|input| self.substitution.set(phi, input));
        }
        let body = self.nested(|this| this.fall_through(cases, switch.entry));
        if !body.takes_early(Exit::LeaveSwitch) {
            return self.splice(body, Exit::LeaveSwitch);
        }
        switch.selector = self.ir.uint(0);
        switch.cases.push(Case { labels: Vec::new(), default: true, body });
        self.keep(Node::Switch(switch))
    }

    /// Appends cases for as long as each falls into the next.
    fn fall_through(&mut self, cases: Vec<Case>, entry: Edge) -> Ending {
        let mut ending = (Exit::Next, entry);
        for case in cases {
            ending = self.walk(case.body);
            self.reached.insert(ending.1);
            if ending.0 != Exit::Next {
                break;
            }
        }
        ending
    }

    /// Appends the only block of a construct, which takes `leave` at most at its end.
    fn splice(&mut self, block: Block, leave: Exit) -> Option<Ending> {
        block.nodes.into_iter().for_each(|node| self.ir.append(node));
        (block.exit != Exit::Next && block.exit != leave).then_some((block.exit, block.edge))
    }

    fn looped(&mut self, mut looped: Box<Loop>) -> Option<Ending> {
        if looped.repeats() {
            self.numbering.forget_memory();
        }
        self.drop_unchanged_phis(&mut looped);
        let placeholder = self.ir.empty_block(Exit::Unreachable);
        let continuing = std::mem::replace(&mut looped.continuing, placeholder);
        let body = std::mem::replace(&mut looped.body, looped.continuing.clone());
        looped.body = self.block(body);
        if looped.body.exit == Exit::Next || looped.body.takes(Exit::Continue) {
            self.continuing(&mut looped, continuing);
        }
        if looped.repeats() {
            self.has_stale_uses |= self.drop_unchanged_phis(&mut looped);
            looped.phis.iter().for_each(|&phi| _ = self.substitution.update(self.ir, phi));
            return self.keep(Node::Loop(looped));
        }
        for phi in std::mem::take(&mut looped.phis) {
            self.ir.phi_input(phi, looped.entry).into_iter().for_each(|first| self.substitution.set(phi, first));
            self.has_stale_uses = true;
        }
        looped.repeat_if = None;
        match looped.body.takes_early(Exit::LeaveLoop) {
            true => self.keep(Node::Loop(looped)),
            false => self.splice(looped.body, Exit::LeaveLoop),
        }
    }

    /// Gives a loop its continuing block, unless the loop turns out never to repeat.
    fn continuing(&mut self, looped: &mut Loop, block: Block) {
        let back_edge = block.edge;
        let mut block = self.block(block);
        if block.exit != Exit::Next {
            block = self.keep_open(looped, block, back_edge);
        }
        looped.repeat_if = looped.repeat_if.map(|condition| self.substitution.get(self.ir, condition));
        match looped.repeat_if.and_then(|condition| self.ir.constant_bits(condition)) {
            Some(0) if !looped.body.takes(Exit::Continue) => {
                looped.body.nodes.extend(block.nodes);
                (looped.body.exit, looped.body.edge) = (Exit::LeaveLoop, block.edge);
                return;
            }
            Some(1) => {
                looped.repeat_if = None;
                self.reached.remove(&block.edge);
            }
            _ => {}
        }
        looped.continuing = block;
    }

    /// A continuing block must lead to the loop's header. One that never does gets a way there that is never taken.
    fn keep_open(&mut self, looped: &mut Loop, mut block: Block, edge: Edge) -> Block {
        let phis = block.nodes.iter().map_while(|node| self.ir.as_phi(node)).count();
        let (outer, yes, never) = (self.ir.open(), self.ir.bool(true), self.ir.empty_block(Exit::Next));
        block.nodes.drain(..phis).for_each(|phi| self.ir.append(phi));
        self.ir.push_if(yes, block, never);
        for &phi in &looped.phis {
            let first = self.ir.phi_input(phi, looped.entry).unwrap_or(phi);
            self.ir.set_phi_inputs(phi, &[(looped.entry, first), (edge, first)]);
        }
        looped.repeat_if = None;
        Block { nodes: self.ir.close_nodes(outer), exit: Exit::Next, edge }
    }

    /// Says whether it dropped any.
    fn drop_unchanged_phis(&mut self, looped: &mut Loop) -> bool {
        let count = looped.phis.len();
        looped.phis.retain(|&phi| {
            self.substitution.update(self.ir, phi);
            let first = self.ir.unchanged_input(phi, looped.entry);
            first.inspect(|&first| self.substitution.set(phi, first)).is_none()
        });
        looped.phis.len() < count
    }
}

/// The index of the case where a switch begins, or the number of cases if it skips them all. `None` if that varies.
fn first_case(module: &Module, selector: Value, cases: &[Case]) -> Option<usize> {
    let default = cases.iter().position(|case| case.default).unwrap_or(cases.len());
    if cases.is_empty() || cases.len() == 1 && default == 0 {
        return Some(default);
    }
    let (bits, scalar) = (module.constant_bits(selector)?, module.scalar_of(module.type_of(selector))?);
    let is_label = |&label: &u64| Module::literal_words(scalar, label) == Module::literal_words(scalar, bits);
    Some(cases.iter().position(|case| case.labels.iter().any(is_label)).unwrap_or(default))
}
