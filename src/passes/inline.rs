//! Replaces calls with the bodies that they call, and drops the functions that are left uncalled.

use spirv::{FunctionControl, Op};

use super::copy::{Copies, copy_local};
use super::legal::Fault;
use crate::base::{HashMap, IndexMap, IndexSet, limits};
use crate::diag::Code;
use crate::ir::{Block, Builder, Case, Exit, Function, If, InstFlags, Loop, Node, Switch, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inlining {
    /// Calls that are not valid SPIR-V.
    Required,
    /// Also functions that are tiny or called once.
    Shrinking,
    All,
}

/// A body of at most this many instructions is no larger than a call and its share of the definition.
const TINY: usize = 12;
/// Inlining by choice stops at this depth, and at this many copied instructions.
const OPTIONAL_DEPTH: usize = 64;
const OPTIONAL_INSTRUCTIONS: usize = limits::EXPANDED_INSTRUCTIONS / 4;

#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    calls: usize,
    returns: usize,
}

struct Inliner<'a> {
    ir: &'a mut Builder,
    sources: &'a IndexMap<Value, Function>,
    summaries: HashMap<Value, Summary>,
    inlining: Inlining,
    /// A global variable holds a resource, so all code must be seen together.
    everything_required: bool,
    retained: IndexSet<Value>,
    copied: usize,
    depth: usize,
    in_continuing: bool,
    fault: Option<Fault>,
}

/// One body being copied.
#[derive(Default)]
struct Frame {
    copies: Copies,
    /// Set where `return` must become a jump.
    landing: Option<Landing>,
    loop_depth: usize,
}

struct Landing {
    result: Option<Value>,
    /// Says that a `return` is on its way out of nested loops.
    returning: Value,
    returns_seen: usize,
}

pub(super) fn run(ir: &mut Builder, inlining: Inlining) -> Result<(), Fault> {
    let sources = std::mem::take(&mut ir.functions);
    let (summaries, everything_required) = summarize(ir, &sources);
    let roots = ir.entry_points.iter().map(|entry| entry.function).chain(ir.kept.iter().copied());
    let retained = roots.filter(|root| sources.contains_key(root)).collect();
    let (copied, depth, in_continuing, fault) = (0, 0, false, None);
    let mut inliner = Inliner {
        ir,
        sources: &sources,
        summaries,
        inlining,
        everything_required,
        retained,
        copied,
        depth,
        in_continuing,
        fault,
    };
    while let Some(&id) = inliner.retained.get_index(inliner.ir.functions.len()) {
        let source = &sources[&id];
        inliner.ir.locals = source.locals.clone();
        let body = source.body.as_ref().map(|body| inliner.block(body, &mut Frame::default()));
        let (parameters, locals) = (source.parameters.clone(), std::mem::take(&mut inliner.ir.locals));
        inliner.ir.functions.insert(id, Function { parameters, locals, body, must_inline: false, ..*source });
    }
    inliner.fault.map_or(Ok(()), Err)
}

fn summarize(ir: &Builder, functions: &IndexMap<Value, Function>) -> (HashMap<Value, Summary>, bool) {
    let mut summaries = HashMap::<Value, Summary>::default();
    let mut global_holds_resource = false;
    for (&id, function) in functions {
        let (mut size, mut returns) = (0, 0);
        let mut visit = |value| {
            size += 1;
            match (ir.op_of(value), ir.id_at(value, 0)) {
                (Op::Return | Op::ReturnValue, _) => returns += 1,
                (Op::FunctionCall, Some(callee)) => summaries.entry(callee).or_default().calls += 1,
                (Op::Store, Some(pointer)) => {
                    let root = ir.root(pointer);
                    global_holds_resource |=
                        ir.has(root, InstFlags::GLOBAL) && ir.has(ir.pointee(root), InstFlags::RESOURCE);
                }
                _ => {}
            }
        };
        function.body.iter().for_each(|body| body.each_inst(&mut visit));
        let summary = summaries.entry(id).or_default();
        (summary.size, summary.returns) = (size, returns);
    }
    (summaries, global_holds_resource)
}

impl Inliner<'_> {
    fn block(&mut self, block: &Block, frame: &mut Frame) -> Block {
        let outer = self.ir.open();
        self.nodes(block, frame);
        match block.exit {
            _ if !self.ir.is_reachable() => {}
            Exit::End(end) if frame.landing.is_some() && matches!(self.ir.op_of(end), Op::Return | Op::ReturnValue) => {
                self.jump_out(end, frame);
            }
            Exit::End(end) => frame.copies.append(self.ir, end),
            exit => self.ir.exit(exit),
        }
        self.ir.close(outer)
    }

    fn nodes(&mut self, block: &Block, frame: &mut Frame) {
        for node in &block.nodes {
            if !self.ir.is_reachable() {
                break;
            }
            match node {
                Node::Inst(value) => self.inst(*value, frame),
                Node::If(branch) => {
                    let condition = frame.copies.get(self.ir, branch.condition);
                    let (accept, reject) = (self.block(&branch.accept, frame), self.block(&branch.reject, frame));
                    self.ir.push(Node::If(Box::new(If { condition, accept, reject, ..**branch })));
                }
                Node::Loop(looped) => self.looped(looped, frame),
                Node::Switch(switch) => {
                    let (selector, entry) = (frame.copies.get(self.ir, switch.selector), self.ir.new_edge());
                    let copy = |case: &Case| Case {
                        labels: case.labels.clone(),
                        body: self.block(&case.body, frame),
                        ..*case
                    };
                    let cases = switch.cases.iter().map(copy).collect();
                    self.ir.push(Node::Switch(Box::new(Switch { selector, entry, cases, ..**switch })));
                }
            }
        }
    }

    fn looped(&mut self, looped: &Loop, frame: &mut Frame) {
        let returns_before = frame.landing.as_ref().map(|landing| landing.returns_seen);
        frame.loop_depth += 1;
        let body = self.block(&looped.body, frame);
        let was_in_continuing = std::mem::replace(&mut self.in_continuing, true);
        let continuing = self.block(&looped.continuing, frame);
        self.in_continuing = was_in_continuing;
        frame.loop_depth -= 1;
        let repeat_if =
            looped.repeat_if.filter(|_| continuing.exit == Exit::Next).map(|test| frame.copies.get(self.ir, test));
        let (entry, phis, control_parameters) = (self.ir.new_edge(), Vec::new(), looped.control_parameters.clone());
        self.ir.push(Node::Loop(Box::new(Loop {
            entry,
            phis,
            body,
            continuing,
            repeat_if,
            control_parameters,
            ..*looped
        })));
        if let Some(landing) = frame.landing.as_ref().filter(|landing| Some(landing.returns_seen) != returns_before) {
            let returning = self.ir.load(landing.returning);
            let (leave, stay) = (self.ir.empty_block(Exit::LeaveLoop), self.ir.empty_block(Exit::Next));
            self.ir.push_if(returning, leave, stay);
        }
    }

    fn jump_out(&mut self, end: Value, frame: &mut Frame) {
        let returned = self.ir.id_at(end, 0).map(|value| frame.copies.get(self.ir, value));
        let Some(landing) = &mut frame.landing else { return };
        if let (Some(result), Some(returned)) = (landing.result, returned) {
            self.ir.store(result, returned);
        }
        if frame.loop_depth > 0 {
            let yes = self.ir.bool(true);
            self.ir.store(landing.returning, yes);
            landing.returns_seen += 1;
        }
        self.ir.exit(Exit::LeaveLoop);
    }

    fn inst(&mut self, value: Value, frame: &mut Frame) {
        self.copied += usize::from(self.depth > 0);
        if let (Op::FunctionCall, Some(callee)) = (self.ir.op_of(value), self.ir.id_at(value, 0)) {
            let arguments: Values =
                frame.copies.operands(self.ir, value).iter().skip(1).filter_map(|a| a.id()).collect();
            if self.should_inline(value, callee, &arguments) {
                let result = self.expand(callee, &arguments);
                return frame.copies.set(value, result);
            }
        }
        // Some instructions other than calls name a function.
        let ir = &*self.ir;
        self.retained.extend(ir.id_operands(value).filter(|&operand| ir.op_of(operand) == Op::Function));
        frame.copies.append(self.ir, value);
    }

    fn should_inline(&mut self, call: Value, callee: Value, arguments: &[Value]) -> bool {
        let (function, summary) = (&self.sources[&callee], self.summaries[&callee]);
        if function.body.is_none() || self.fault.is_some() {
            return false;
        }
        // Inlining the caller may have changed what an argument points to.
        let fits = function
            .parameters
            .iter()
            .zip(arguments)
            .all(|(&parameter, &argument)| self.ir.can_pass(argument, parameter));
        if function.must_inline || self.everything_required || !fits {
            let limit = match () {
                () if self.depth >= limits::NESTING => format!("{} nested calls", limits::NESTING),
                () if self.copied > limits::EXPANDED_INSTRUCTIONS => {
                    format!("{} instructions", limits::EXPANDED_INSTRUCTIONS)
                }
                () => return true,
            };
            let message =
                format!("this call must be inlined to be valid for Vulkan, which passes the limit of {limit}");
            self.fault = Some(Fault { span: self.ir[call].span, code: Code::Limit, message, help: None });
            return false;
        }
        let is_wanted = match self.inlining {
            Inlining::Required => false,
            Inlining::Shrinking => summary.calls == 1 || summary.size <= TINY,
            Inlining::All => true,
        };
        // A continuing block may not end the invocation, as a callee might.
        is_wanted
            && !self.in_continuing
            && !function.control.contains(FunctionControl::DONT_INLINE)
            && self.depth < OPTIONAL_DEPTH
            && self.copied < OPTIONAL_INSTRUCTIONS
    }

    /// Appends a function's body, and gives its result.
    fn expand(&mut self, callee: Value, arguments: &[Value]) -> Value {
        let function = &self.sources[&callee];
        let Some(body) = &function.body else { return self.ir.undefined(function.result) };
        let mut frame = Frame::default();
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, &argument)| frame.copies.set(parameter, argument));
        function.locals.iter().for_each(|&local| frame.copies.set(local, copy_local(self.ir, local)));
        self.depth += 1;
        let result = match body.exit {
            Exit::End(end)
                if self.summaries[&callee].returns == 1
                    && matches!(self.ir.op_of(end), Op::Return | Op::ReturnValue) =>
            {
                self.nodes(body, &mut frame);
                self.ir.id_at(end, 0).map(|value| frame.copies.get(self.ir, value))
            }
            _ => self.expand_with_landing(function, body, frame),
        };
        self.depth -= 1;
        result.unwrap_or_else(|| self.ir.undefined(function.result))
    }

    /// Wraps a body in a loop that runs once, so that each `return` can leave it.
    fn expand_with_landing(&mut self, function: &Function, body: &Block, mut frame: Frame) -> Option<Value> {
        let result = (function.result != Value::VOID).then(|| self.ir.local(function.result));
        let (returning, no) = (self.ir.local(Value::BOOL), self.ir.bool(false));
        self.ir.store(returning, no);
        frame.landing = Some(Landing { result, returning, returns_seen: 0 });
        let body = self.block(body, &mut frame);
        let looped = self.ir.loop_once(body);
        self.ir.push(Node::Loop(Box::new(looped)));
        result.map(|result| self.ir.load(result))
    }
}
