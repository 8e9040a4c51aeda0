//! Replaces calls with the bodies that they call, and drops the functions that are left uncalled.

use std::borrow::Cow;
use std::rc::Rc;

use spirv::{FunctionControl, Op};

use super::copy::{Copier, Copies};
use super::legal::Fault;
use super::returns;
use crate::base::{HashMap, HashSet, IndexMap, IndexSet, limits};
use crate::diag::Code;
use crate::ir::debug::InlinedCall;
use crate::ir::{Block, Builder, Exit, Function, InstFlags, Module, Node, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inlining {
    /// Calls that are not valid SPIR-V.
    Required,
    /// Also functions that are tiny or called once.
    Shrinking,
    /// Also those that are small, or whose copies add no more than [`MAX_GROWTH`] instructions.
    Profitable,
    All,
}

/// A body of at most this many instructions is no larger than a call and its share of the definition.
const TINY: usize = 12;
const SMALL: usize = 8 * TINY;
/// Counted before optimization, which leaves about a third.
const MAX_GROWTH: usize = 2000;
/// A call keeps in memory each structure that it takes a pointer to, so inlining such a function is worth more.
const MAX_GROWTH_WITH_STRUCTURES: usize = 8 * MAX_GROWTH;
/// Copies of copies multiply. So [`SMALL`] and [`MAX_GROWTH`] are halved, at most this often, while the module would pass
/// [`MAX_EXPANSION`] times its least size by more than [`MAX_GROWTH`] instructions.
const MAX_HALVINGS: u32 = 4;
const MAX_EXPANSION: usize = 2;
/// Inlining by choice stops at this depth, and at this many copied instructions.
const OPTIONAL_DEPTH: usize = 64;
const OPTIONAL_INSTRUCTIONS: usize = limits::EXPANDED_INSTRUCTIONS / 4;

#[derive(Default)]
struct Summary {
    /// In instructions.
    own_size: usize,
    /// With the callees that are inlined.
    size: usize,
    callers: usize,
    callees: Vec<Value>,
    takes_structure: bool,
    is_wanted: bool,
}

struct Inliner<'a> {
    ir: &'a mut Builder,
    sources: &'a IndexMap<Value, Function>,
    summaries: HashMap<Value, Summary>,
    /// The functions that have been inlined, each with a single `return`.
    unified: HashMap<Value, Rc<Cow<'a, Function>>>,
    /// A global variable holds a resource, so all code must be seen together.
    everything_required: bool,
    retained: IndexSet<Value>,
    copies: Copies,
    copied: usize,
    depth: usize,
    in_continuing: bool,
    fault: Option<Fault>,
}

pub(super) fn run(ir: &mut Builder, inlining: Inlining) -> Result<(), Fault> {
    let sources = std::mem::take(&mut ir.functions);
    let (mut summaries, everything_required) = summarize(ir, &sources);
    choose(&sources, &mut summaries, inlining);
    let roots = ir.entry_points.iter().map(|entry| entry.function).chain(ir.kept.iter().copied());
    let mut inliner = Inliner {
        retained: roots.filter(|root| sources.contains_key(root)).collect(),
        ir,
        sources: &sources,
        summaries,
        unified: HashMap::default(),
        everything_required,
        copies: Copies::default(),
        copied: 0,
        depth: 0,
        in_continuing: false,
        fault: None,
    };
    while let Some(&id) = inliner.retained.get_index(inliner.ir.functions.len()) {
        let source = &sources[&id];
        source.parameters.iter().chain(&source.locals).for_each(|&own| inliner.copies.values.set(own, own));
        inliner.ir.locals = source.locals.clone();
        let body = source.body.as_ref().map(|body| inliner.block(body));
        let (parameters, locals) = (source.parameters.clone(), std::mem::take(&mut inliner.ir.locals));
        inliner.ir.functions.insert(id, Function { parameters, locals, body, must_inline: false, ..*source });
    }
    inliner.fault.map_or(Ok(()), Err)
}

/// Also says whether a global variable is given a resource.
fn summarize(module: &Module, functions: &IndexMap<Value, Function>) -> (HashMap<Value, Summary>, bool) {
    let mut summaries = HashMap::<Value, Summary>::default();
    let mut global_holds_resource = false;
    for (&id, function) in functions {
        let (mut size, mut callees) = (0, Vec::new());
        let mut visit = |inst| {
            size += 1;
            match module.op_of(inst) {
                Op::FunctionCall => callees.extend(module.id_at(inst, 0).filter(|it| functions.contains_key(it))),
                Op::Store if let Some(pointer) = module.id_at(inst, 0) => {
                    let root = module.root(pointer);
                    global_holds_resource |=
                        module.has(root, InstFlags::GLOBAL) && module.has(module.pointee(root), InstFlags::RESOURCE);
                }
                _ => {}
            }
        };
        function.body.iter().for_each(|body| body.each_inst(&mut visit));
        callees.iter().for_each(|&callee| summaries.entry(callee).or_default().callers += 1);
        let summary = summaries.entry(id).or_default();
        (summary.own_size, summary.callees) = (size, callees);
        summary.takes_structure =
            function.parameters.iter().any(|&it| module.op_of(module.pointee(it)) == Op::TypeStruct);
    }
    (summaries, global_holds_resource)
}

fn choose(functions: &IndexMap<Value, Function>, summaries: &mut HashMap<Value, Summary>, inlining: Inlining) {
    let order = callees_first(functions, summaries);
    let mut decide = |inlining, halvings| decide(functions, &order, summaries, inlining, halvings);
    if inlining != Inlining::Profitable {
        decide(inlining, 0);
        return;
    }
    let most = decide(Inlining::Shrinking, 0).saturating_mul(MAX_EXPANSION).saturating_add(MAX_GROWTH);
    for halvings in 0..=MAX_HALVINGS {
        if decide(inlining, halvings) <= most {
            return;
        }
    }
}

fn callees_first(functions: &IndexMap<Value, Function>, summaries: &HashMap<Value, Summary>) -> IndexSet<Value> {
    let (mut pending, mut entered) = (Vec::from_iter(functions.keys().copied()), HashSet::default());
    let mut order = IndexSet::default();
    while let Some(&id) = pending.last() {
        if entered.insert(id) {
            pending.extend(summaries[&id].callees.iter().filter(|callee| !entered.contains(*callee)));
        } else {
            order.extend(pending.pop());
        }
    }
    order
}

/// Decides for each function after its callees, since those that are inlined make it larger. Gives the module's size.
fn decide(
    functions: &IndexMap<Value, Function>,
    order: &IndexSet<Value>,
    summaries: &mut HashMap<Value, Summary>,
    inlining: Inlining,
    halvings: u32,
) -> usize {
    let mut total = 0usize;
    for id in order {
        let (own, control) = (&summaries[id], functions[id].control);
        let inlined = own.callees.iter().map(|callee| &summaries[callee]).filter(|callee| callee.is_wanted);
        let size = inlined.map(|callee| callee.size).fold(own.own_size, usize::saturating_add);
        let growth = size.saturating_mul(own.callers.saturating_sub(1));
        let allowed = if own.takes_structure { MAX_GROWTH_WITH_STRUCTURES } else { MAX_GROWTH >> halvings };
        let is_wanted = match inlining {
            _ if functions[id].must_inline => true,
            _ if control.contains(FunctionControl::DONT_INLINE) => false,
            Inlining::Required => false,
            Inlining::Shrinking => growth == 0 || size <= TINY,
            Inlining::Profitable => {
                growth <= allowed || size <= TINY.max(SMALL >> halvings) || control.contains(FunctionControl::INLINE)
            }
            Inlining::All => true,
        };
        total = total.saturating_add(if is_wanted && own.callers > 0 { 0 } else { size });
        summaries.entry(*id).and_modify(|own| (own.size, own.is_wanted) = (size, is_wanted));
    }
    total
}

impl Copier for Inliner<'_> {
    fn state(&mut self) -> (&mut Builder, &mut Copies) {
        (self.ir, &mut self.copies)
    }

    fn continuing(&mut self, block: &Block) -> Block {
        let outer = std::mem::replace(&mut self.in_continuing, true);
        let copy = self.block(block);
        self.in_continuing = outer;
        copy
    }

    fn inst(&mut self, old: Value) {
        self.copied += usize::from(self.depth > 0);
        if self.ir.op_of(old) == Op::FunctionCall && self.inline(old).is_some() {
            return;
        }
        // Some instructions other than calls name a function.
        for function in self.ir.id_operands(old).filter(|&operand| self.ir.op_of(operand) == Op::Function) {
            self.retained.insert(function);
        }
        self.copies.append(self.ir, old);
    }
}

impl Inliner<'_> {
    /// Appends the body that a call leads to. `None` if the call is to stay.
    fn inline(&mut self, call: Value) -> Option<()> {
        let (callee, operands) = (self.ir.id_at(call, 0)?, self.copies.values.operands(self.ir, call));
        let arguments: Values = operands[1..].iter().filter_map(|argument| argument.id()).collect();
        self.should_inline(call, callee, &arguments).then_some(())?;
        let (span, scope) = (self.ir[call].span, self.scope(self.ir[call].scope));
        let inlined = scope.map(|scope| self.ir.debug.calls.push(InlinedCall { span, scope }));
        let outer = std::mem::replace(&mut self.copies.call, inlined);
        let result = self.expand(callee, &arguments);
        self.copies.call = outer;
        self.copies.values.set(call, result);
        Some(())
    }

    fn should_inline(&mut self, call: Value, callee: Value, arguments: &[Value]) -> bool {
        let Some(function) = self.sources.get(&callee).filter(|_| self.fault.is_none()) else { return false };
        let Some(body) = &function.body else { return false };
        // Inlining the caller may have changed what an argument points to.
        let mut pairs = arguments.iter().zip(&function.parameters);
        let fits = pairs.all(|(&argument, &parameter)| self.ir.can_pass(argument, parameter));
        if function.must_inline || self.everything_required || !fits {
            let limit = match () {
                () if self.depth >= limits::NESTING => format!("{} nested calls", limits::NESTING),
                () if self.ir.depth() > limits::CONTROL_NESTING => {
                    format!("{} levels of control flow", limits::CONTROL_NESTING)
                }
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
        // A continuing block may not end the invocation, as a callee with branches might.
        let is_straight = || !body.nodes.iter().any(Node::is_construct) && returns::is_unified(self.ir, body);
        self.summaries[&callee].is_wanted
            && (!self.in_continuing || is_straight())
            && self.depth < OPTIONAL_DEPTH
            && self.ir.depth() < limits::NESTING
            && self.copied < OPTIONAL_INSTRUCTIONS
    }

    /// Appends a function's body, and gives its result.
    fn expand(&mut self, callee: Value, arguments: &[Value]) -> Value {
        let function = Rc::clone(self.unified.entry(callee).or_insert_with(|| {
            let mut function = Cow::Borrowed(&self.sources[&callee]);
            if function.body.as_ref().is_some_and(|body| !returns::is_unified(self.ir, body)) {
                returns::unify(self.ir, function.to_mut());
            }
            Rc::new(function)
        }));
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.copies.values.set(parameter, argument);
        }
        for &local in &function.locals {
            let copy = copy_local(self.ir, local);
            self.copies.values.set(local, copy);
        }
        let mut result = None;
        if let Some(Block { nodes, exit: Exit::End(end), .. }) = &function.body {
            self.depth += 1;
            self.nodes(nodes);
            self.depth -= 1;
            result = self.ir.id_at(*end, 0).map(|value| self.copies.values.get(self.ir, value));
        }
        result.unwrap_or_else(|| self.ir.undefined(function.result))
    }
}

/// A new local variable like `old`, with its name and decorations.
fn copy_local(ir: &mut Builder, old: Value) -> Value {
    let new = ir.duplicate(old);
    ir.locals.push(new);
    if let Some(name) = ir.names.get(old) {
        ir.names.insert(new, name);
    }
    ir.copy_decorations(old, new);
    new
}
