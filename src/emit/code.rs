//! Functions and their control flow.

use spirv::Op;

use super::{Emitter, Section, Words};
use crate::base::HashMap;
use crate::ir::{Block, Edge, Exit, Function, If, Loop, Module, Node, Operand, Switch, Value};
use crate::target::Optimization;

#[derive(Default)]
pub(super) struct BodyState {
    /// Of the block being written.
    label: u32,
    /// The floating values that this block has computed, where the module is optimized.
    handles: HashMap<Value, u32>,
    /// Where phis name an edge, which may lie ahead.
    edge_uses: Vec<(usize, Edge)>,
}

/// The labels that a block's exits lead to.
#[derive(Clone, Copy, Default)]
struct Targets {
    next: u32,
    after_switch: u32,
    after_loop: u32,
    continuing: u32,
}

impl Emitter<'_> {
    pub(super) fn function(&mut self, value: Value) {
        let (id, source) = (self.id(value), &mut self.module.functions[&value]);
        let body = source.body.take();
        let function = source.clone();
        self.span = function.span;
        self.body = BodyState::default();
        let section = if body.is_some() { Section::Code } else { Section::Declarations };
        self.function_header(section, value, &function);
        self.annotate(value, id);
        if let Some(body) = body {
            let entry = self.new_id();
            self.label(entry);
            for &local in &function.locals {
                let id = self.id(local);
                self.at(local);
                self.instruction(Section::Code, local, id);
            }
            (self.span, self.scope) = (function.span, function.scope);
            self.describe_function(value, &function);
            self.block(&body, Targets::default());
        }
        self.write(section, Op::FunctionEnd as u32, &[]);
        for &(position, edge) in &self.body.edge_uses {
            self.sections[Section::Code as usize][position] = self.edge_labels[edge.0 as usize];
        }
    }

    fn function_header(&mut self, section: Section, value: Value, function: &Function) {
        let parameters = function.parameters.iter().map(|&parameter| self.module.type_of(parameter));
        let signature: Vec<Operand> = [function.result].into_iter().chain(parameters).map(Into::into).collect();
        let ty = self.module.intern_type(Op::TypeFunction, &signature);
        let header = [self.id(function.result), self.id(value), function.control.bits(), self.id(ty)];
        self.write(section, Op::Function as u32, &header);
        for &parameter in &function.parameters {
            let id = self.id(parameter);
            self.instruction(section, parameter, id);
        }
    }

    /// Computes a floating value here, and gives its id.
    pub(super) fn materialize(&mut self, value: Value) -> u32 {
        if let Some(&id) = self.body.handles.get(&value) {
            return id;
        }
        let id = self.new_id();
        self.instruction(Section::Code, value, id);
        if matches!(self.settings.output.optimization, Optimization::Performance | Optimization::Size) {
            self.body.handles.insert(value, id);
        }
        id
    }

    fn code(&mut self, op: Op, operands: &[u32]) {
        self.write(Section::Code, op as u32, operands);
    }

    fn label(&mut self, label: u32) {
        self.code(Op::Label, &[label]);
        self.body.label = label;
        self.body.handles.clear();
        self.debug.begin_block();
    }

    fn placed(&mut self, value: Value) {
        self.at(value);
        if self.module.op_of(value) == Op::Phi {
            return self.phi(value);
        }
        self.mark_line();
        let id = if self.module[value].ty.is_some() { self.id(value) } else { 0 };
        self.instruction(Section::Code, value, id);
    }

    fn phi(&mut self, phi: Value) {
        let id = self.id(phi);
        self.instruction(Section::Code, phi, id);
        let (end, operands) = (self.sections[Section::Code as usize].len(), self.module.operands(phi));
        let edges = operands.iter().rev().enumerate().filter_map(|(back, operand)| Some((back, operand.literal()?)));
        if operands.len() < super::MAX_WORDS - 2 {
            self.body.edge_uses.extend(edges.map(|(back, edge)| (end - 1 - back, Edge(edge))));
        }
    }

    fn block(&mut self, block: &Block, targets: Targets) {
        for node in &block.nodes {
            if node.is_construct() {
                let (span, scope) = node.origin();
                self.locate(span, scope);
                self.mark_line();
            }
            match node {
                Node::Inst(value) => self.placed(*value),
                Node::Note(note) => self.note(note),
                Node::If(branch) => self.branch(branch, targets),
                Node::Loop(looped) => self.looped(looped),
                Node::Switch(switch) => self.switch(switch, targets),
            }
        }
        if targets.next == 0 && block.exit == Exit::Next {
            return;
        }
        self.leave_by(block.edge);
        match block.exit {
            Exit::End(value) => self.placed(value),
            Exit::Unreachable => self.code(Op::Unreachable, &[]),
            exit => self.code(Op::Branch, &[targets.of(exit)]),
        }
    }

    fn leave_by(&mut self, edge: Edge) {
        let index = edge.0 as usize;
        self.edge_labels.resize(self.edge_labels.len().max(index + 1), 0);
        self.edge_labels[index] = self.body.label;
    }

    fn branch(&mut self, branch: &If, targets: Targets) {
        let (condition, merge) = (self.id(branch.condition), self.new_id());
        let (sides, targets) = ([&branch.accept, &branch.reject], Targets { next: merge, ..targets });
        let is_bare = Block::only_takes;
        // A loop's test needs no construct of its own.
        if sides.iter().any(|side| is_bare(side, Exit::LeaveLoop)) && sides.iter().any(|side| is_bare(side, Exit::Next))
        {
            sides.iter().for_each(|side| self.leave_by(side.edge));
            self.code(Op::BranchConditional, &[condition, targets.of(sides[0].exit), targets.of(sides[1].exit)]);
            return self.label(merge);
        }
        let skipped = sides.iter().rposition(|side| is_bare(side, Exit::Next));
        let labels = [0, 1].map(|side| if skipped == Some(side) { merge } else { self.new_id() });
        self.code(Op::SelectionMerge, &[merge, branch.control.bits()]);
        self.code(Op::BranchConditional, &[condition, labels[0], labels[1]]);
        skipped.into_iter().for_each(|side| self.leave_by(sides[side].edge));
        for (side, label) in sides.into_iter().zip(labels).filter(|&(_, label)| label != merge) {
            self.label(label);
            self.block(side, targets);
        }
        self.label(merge);
    }

    fn looped(&mut self, looped: &Loop) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.new_id());
        self.leave_by(looped.entry);
        self.code(Op::Branch, &[header]);
        self.label(header);
        looped.phis.iter().for_each(|&phi| self.phi(phi));
        let mut words = Words::from_slice(&[merge, continuing, looped.control.bits()]);
        words.extend_from_slice(&looped.control_parameters);
        self.code(Op::LoopMerge, &words);
        self.code(Op::Branch, &[body]);
        self.label(body);
        self.block(&looped.body, Targets { next: continuing, after_switch: 0, after_loop: merge, continuing });
        self.label(continuing);
        if looped.continuing.exit == Exit::Next {
            self.block(&looped.continuing, Targets::default());
        }
        self.leave_by(looped.continuing.edge);
        match looped.repeat_if.map(|condition| self.id(condition)) {
            Some(condition) => self.code(Op::BranchConditional, &[condition, header, merge]),
            None => self.code(Op::Branch, &[header]),
        }
        self.label(merge);
    }

    fn switch(&mut self, switch: &Switch, targets: Targets) {
        let selector = self.id(switch.selector);
        let labels: Vec<u32> = (0..=switch.cases.len()).map(|_| self.new_id()).collect();
        let merge = labels[switch.cases.len()];
        let default = switch.cases.iter().position(|case| case.default).map_or(merge, |index| labels[index]);
        let scalar = self.module.scalar_of(self.module.type_of(switch.selector)).unwrap_or(crate::types::Scalar::I32);
        let mut words = vec![selector, default];
        for (case, &label) in switch.cases.iter().zip(&labels) {
            for &bits in &case.labels {
                words.extend(Module::literal_words(scalar, bits).iter().filter_map(|word| word.literal()));
                words.push(label);
            }
        }
        self.leave_by(switch.entry);
        self.code(Op::SelectionMerge, &[merge, switch.control.bits()]);
        self.code(Op::Switch, &words);
        for (case, labels) in switch.cases.iter().zip(labels.windows(2)) {
            self.label(labels[0]);
            self.block(&case.body, Targets { next: labels[1], after_switch: merge, ..targets });
        }
        self.label(merge);
    }
}

impl Targets {
    fn of(self, exit: Exit) -> u32 {
        match exit {
            Exit::LeaveSwitch => self.after_switch,
            Exit::LeaveLoop => self.after_loop,
            Exit::Continue => self.continuing,
            _ => self.next,
        }
    }
}
