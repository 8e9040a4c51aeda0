//! Branches, switches, and the places where control joins.

use spirv::Op;

use super::slots::{Incoming, Mark};
use super::{Promotion, Simplifier, Target};
use crate::ir::{Block, Case, Edge, Exit, If, InstFlags, Module, Node, Operand, Operands, Switch, Value};

impl Simplifier<'_> {
    /// Builds a nested block, and tells the construct that its exit leads to.
    pub(super) fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let block = self.detached(fill);
        self.record_exit(&block);
        block
    }

    pub(super) fn detached(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let (outer, available) = (self.ir.open(), self.available.len());
        fill(self);
        self.available.truncate(available);
        self.ir.close(outer)
    }

    fn record_exit(&mut self, block: &Block) {
        let leave = if block.exit == Exit::Continue { Exit::LeaveLoop } else { block.exit };
        if let Some(target) = self.targets.iter_mut().rfind(|target| target.leave == leave) {
            let way = self.slots.incoming(block.edge, target.mark);
            if block.exit == leave { &mut target.leaving } else { &mut target.continuing }.push(way);
        }
    }

    pub(super) fn push_target(&mut self, leave: Exit) -> Mark {
        let mark = self.slots.mark();
        self.targets.push(Target {
            leave,
            mark,
            leaving: Vec::new(),
            continuing: Vec::new(),
            continue_as: Exit::Continue,
        });
        mark
    }

    pub(super) fn pop_target(&mut self) -> Vec<Incoming> {
        self.targets.pop().map(|target| target.leaving).unwrap_or_default()
    }

    /// The way by which a block that was just built goes on to what follows it.
    pub(super) fn onward(&self, block: &Block, since: Mark) -> Option<Incoming> {
        (block.exit == Exit::Next).then(|| self.slots.incoming(block.edge, since))
    }

    /// Appends the phis for a place that the given ways lead to.
    pub(super) fn join(&mut self, mark: Mark, ways: &[Incoming]) {
        self.slots.roll_back(mark);
        for (slot, values) in self.slots.differences(ways) {
            let merged = match self.promotion {
                Promotion::Constants if values.iter().any(|way| way.1 != values[0].1) => self.unknown(slot),
                _ => self.merge(&values),
            };
            self.slots.set(slot, merged);
        }
    }

    fn merge(&mut self, values: &[(Edge, Value)]) -> Value {
        let mut defined = values.iter().map(|way| way.1).filter(|&value| self.ir.op_of(value) != Op::Undef);
        let Some(first) = defined.next() else { return values[0].1 };
        // A value from one branch does not reach the merge, even if the others have none.
        let is_everywhere = self.ir.has(first, InstFlags::GLOBAL) || values.iter().all(|way| way.1 == first);
        if defined.all(|value| value == first) && (is_everywhere || self.ir.op_of(first) == Op::FunctionParameter) {
            return first;
        }
        let ty = self.ir.type_of(first);
        if self.ir.holds_resource(first) {
            return self.merge_handles(first, values).unwrap_or_else(|| self.ambiguous(ty));
        }
        let operands: Operands = values.iter().flat_map(|&(edge, value)| [value.into(), edge.0.into()]).collect();
        self.ir.op(Op::Phi, ty, &operands)
    }

    /// Stands for a resource that depends on the way taken. Using it is an error.
    pub(super) fn ambiguous(&mut self, ty: Value) -> Value {
        self.ir.create(Op::Phi.into(), Some(ty), &[], InstFlags::FLOATING)
    }

    /// Handles that differ only in their indices merge into one with a phi for each index.
    fn merge_handles(&mut self, model: Value, values: &[(Edge, Value)]) -> Option<Value> {
        let shape = |ir: &Module, value: Value| (ir[value].opcode, ir[value].ty, ir[value].operands.len());
        let defined: Vec<Value> =
            values.iter().map(|way| way.1).filter(|&value| self.ir.op_of(value) != Op::Undef).collect();
        let is_alike =
            |&value: &Value| self.ir.has(value, InstFlags::FLOATING) && shape(self.ir, value) == shape(self.ir, model);
        if self.ir.op_of(model) == Op::Phi || !defined.iter().all(is_alike) {
            return None;
        }
        let mut operands = Operands::from_slice(self.ir.operands(model));
        for (index, operand) in operands.iter_mut().enumerate() {
            let Operand::Id(sample) = *operand else {
                defined.iter().all(|&value| self.ir.operands(value)[index] == *operand).then_some(())?;
                continue;
            };
            let ty = self.ir.type_of(sample);
            let missing = self.ir.undefined(ty);
            let parts: Vec<_> =
                values.iter().map(|&(edge, value)| (edge, self.ir.id_at(value, index).unwrap_or(missing))).collect();
            parts
                .iter()
                .all(|part| self.ir.type_of(part.1) == ty || self.ir.has(ty, InstFlags::RESOURCE))
                .then_some(())?;
            let merged = self.merge(&parts);
            // The source chose by branching, so it had no reason to call this index non-uniform.
            let mut indices = parts.iter().map(|part| part.1).filter(|&part| part != missing);
            if !self.ir.holds_resource(merged) && indices.any(|part| part != sample) {
                self.ir[merged].flags |= InstFlags::NONUNIFORM;
            }
            *operand = merged.into();
        }
        let flags = defined.iter().fold(InstFlags::empty(), |flags, &value| flags | self.ir[value].flags);
        let (opcode, ty, _) = shape(self.ir, model);
        Some(self.ir.intern(opcode, ty, &operands, flags))
    }

    /// A condition's or selector's bits, if they are known and may be folded.
    pub(super) fn decided(&self, value: Value) -> Option<u64> {
        self.ir.constant_bits(value).filter(|_| self.folds())
    }

    pub(super) fn branch(&mut self, branch: &If) {
        let condition = self.copy_of(branch.condition);
        if let Some(bits) = self.decided(condition) {
            return self.walk(if bits == 0 { &branch.reject } else { &branch.accept });
        }
        let (mark, mut ways) = (self.slots.mark(), Vec::new());
        let [accept, reject] = [&branch.accept, &branch.reject].map(|side| {
            self.slots.roll_back(mark);
            let block = self.nested(|this| this.walk(side));
            ways.extend(self.onward(&block, mark));
            block
        });
        self.ir.push(Node::If(Box::new(If { condition, accept, reject, ..*branch })));
        self.join(mark, &ways);
    }

    pub(super) fn switch(&mut self, switch: &Switch) {
        let selector = self.copy_of(switch.selector);
        if let (Some(bits), Some(scalar)) = (self.decided(selector), self.ir.scalar_of(self.ir.type_of(selector))) {
            let is_label = |&label: &u64| Module::literal_words(scalar, label) == Module::literal_words(scalar, bits);
            let chosen = switch.cases.iter().position(|case| case.labels.iter().any(is_label));
            let first =
                chosen.or_else(|| switch.cases.iter().position(|case| case.default)).unwrap_or(switch.cases.len());
            return self.breakable(Exit::LeaveSwitch, |this| {
                switch.cases[first..].iter().for_each(|case| this.walk(&case.body))
            });
        }
        let (mark, entry) = (self.push_target(Exit::LeaveSwitch), self.ir.new_edge());
        let direct = self.slots.incoming(entry, mark);
        let mut falling = None;
        let mut cases = Vec::with_capacity(switch.cases.len());
        for case in &switch.cases {
            let ways: Vec<Incoming> = [direct.clone()].into_iter().chain(falling).collect();
            let body = self.nested(|this| {
                this.join(mark, &ways);
                this.walk(&case.body);
            });
            falling = self.onward(&body, mark);
            cases.push(Case { labels: case.labels.clone(), default: case.default, body });
        }
        let mut ways = self.pop_target();
        ways.extend(falling);
        ways.extend((!cases.iter().any(|case| case.default)).then_some(direct));
        self.ir.push(Node::Switch(Box::new(Switch { selector, entry, cases, ..*switch })));
        self.join(mark, &ways);
    }

    /// Appends code that may take `leave` to its own end, inside a construct only if it still does so early.
    pub(super) fn breakable(&mut self, leave: Exit, fill: impl FnOnce(&mut Self)) {
        let mark = self.push_target(leave);
        let mut body = self.detached(fill);
        if self.targets.last().is_some_and(|target| target.leaving.is_empty()) {
            self.pop_target();
            body.exit = if body.exit == leave { Exit::Next } else { body.exit };
            return self.ir.splice(body);
        }
        body.exit = if body.exit == Exit::Next { leave } else { body.exit };
        self.record_exit(&body);
        let ways = self.pop_target();
        let node = if leave == Exit::LeaveLoop {
            Node::Loop(Box::new(self.ir.loop_once(body)))
        } else {
            let (selector, entry, span) = (self.ir.uint(0), self.ir.new_edge(), self.ir.span);
            let cases = vec![Case { labels: Vec::new(), default: true, body }];
            Node::Switch(Box::new(Switch { selector, entry, cases, control: spirv::SelectionControl::NONE, span }))
        };
        self.ir.push(node);
        self.join(mark, &ways);
    }
}
