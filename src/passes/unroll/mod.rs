//! Replaces a loop whose count is known with a copy of each iteration.
//!
//! The copies keep their tests, inside a loop that never repeats. Simplification then removes what is decided.

mod trips;

use spirv::{ImageOperands, LoopControl, Op, SelectionControl, StorageClass};

use self::trips::Trips;
use super::copy::{Copier, Copies};
use crate::base::{HashMap, HashSet, limits};
use crate::ir::debug::Storage;
use crate::ir::{Block, Builder, Case, Edge, Exit, InstFlags, Loop, Module, Node, Note, Switch, Uses, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unrolling {
    /// Loops that run at most once.
    Shrinking,
    /// Also loops that are marked to be unrolled, where that is cheap or frees an array from memory. A driver does as
    /// well with the others, and gets the mark.
    Profitable,
    /// Also loops that choose resources or texel offsets.
    Legalizing,
    All,
}

/// The instructions that a marked loop may grow to: in any case, and if that frees an array.
const CHEAP: usize = 64;
const FREEING: usize = 4096;

impl Unrolling {
    /// The instructions that all loops together may add. Nested loops multiply, though each alone is small.
    pub fn budget(self, module: &Module) -> usize {
        match self {
            Unrolling::Shrinking | Unrolling::Profitable => 8 * FREEING + module.value_count(),
            Unrolling::Legalizing | Unrolling::All => limits::EXPANDED_INSTRUCTIONS,
        }
    }
}

struct Unroller<'a> {
    ir: &'a mut Builder,
    unrolling: Unrolling,
    /// The instructions that unrolling may still add.
    budget: &'a mut usize,
    uses: Uses,
    copies: Copies,
    /// The values of unrolled loops that no code after them uses, so that a note there cannot either.
    left_behind: HashSet<Value>,
    has_unrolled: bool,
}

/// A phi after the loop, with its inputs from the loop as it was and from the copies so far.
struct Result {
    phi: Value,
    old: Vec<(Edge, Value)>,
    new: Vec<(Edge, Value)>,
}

/// Unrolls outer loops first, so another run may find more. Says whether it unrolled any.
pub(super) fn run(ir: &mut Builder, unrolling: Unrolling, budget: &mut usize) -> bool {
    let mut functions = std::mem::take(&mut ir.functions);
    let (uses, copies, left_behind) = Default::default();
    let mut unroller = Unroller { ir, unrolling, budget, uses, copies, left_behind, has_unrolled: false };
    let mut has_unrolled = false;
    for body in functions.values_mut().filter_map(|function| function.body.as_mut()) {
        let mut plans = HashMap::default();
        unroller.plan(body, &mut plans);
        if !plans.is_empty() {
            unroller.uses = Uses::in_block(unroller.ir, body);
            unroller.block(body, &plans);
        }
        if std::mem::take(&mut unroller.has_unrolled) {
            unroller.copies.values.apply(unroller.ir, body);
            has_unrolled = true;
        }
    }
    ir.functions = functions;
    has_unrolled
}

impl Copier for Unroller<'_> {
    fn state(&mut self) -> (&mut Builder, &mut Copies) {
        (self.ir, &mut self.copies)
    }

    fn note(&mut self, mut note: Note) {
        if note.value().is_some_and(|value| self.left_behind.contains(&value)) {
            note.storage = Storage::OptimizedOut;
        }
        self.copies.append_note(self.ir, note);
    }
}

impl Unroller<'_> {
    /// Finds the number of copies for each loop to unroll, by its entry.
    fn plan(&mut self, block: &Block, plans: &mut HashMap<Edge, usize>) {
        for node in block.constructs() {
            match node {
                Node::Loop(looped) if let Some(count) = self.copies_of(looped) => _ = plans.insert(looped.entry, count),
                _ => node.blocks().for_each(|inner| self.plan(inner, plans)),
            }
        }
    }

    fn copies_of(&mut self, looped: &Loop) -> Option<usize> {
        (looped.repeats() && !continues_from_switch(&looped.body)).then_some(())?;
        let is_marked = self.unrolling != Unrolling::Shrinking && looped.control.contains(LoopControl::UNROLL);
        let is_needed = match self.unrolling {
            Unrolling::Legalizing => any_inst(looped, |inst| needs_constants(self.ir, inst)),
            unrolling => unrolling == Unrolling::All,
        };
        let most = if is_marked || is_needed { limits::UNROLLED_ITERATIONS + 1 } else { 2 };
        let trips = trips::find(self.ir, looped, most)?;
        let mut size = 1;
        looped.each_inst(&mut |_| size += 1);
        // The last iteration of a loop that tests first is no more than that test.
        let whole_trips = trips.count - usize::from(looped.repeat_if.is_none());
        let is_wanted = match size * whole_trips {
            _ if is_needed || whole_trips == 0 => true,
            _ if looped.control.contains(LoopControl::DONT_UNROLL) => false,
            _ if whole_trips == 1 && (looped.repeat_if.is_some() || tests_first(looped)) => true,
            total => is_marked && (total <= CHEAP || total <= FREEING && frees_an_array(self.ir, looped, &trips)),
        };
        *self.budget = self.budget.checked_sub(size * trips.count).filter(|_| is_wanted)?;
        Some(trips.count)
    }

    fn block(&mut self, block: &mut Block, plans: &HashMap<Edge, usize>) {
        let (outer, mut nodes) = (self.ir.open(), self.ir.take_nodes(block).into_iter());
        while let Some(mut node) = nodes.next() {
            if let Node::Note(note) = node {
                self.note(*note);
                continue;
            }
            if let Node::Loop(looped) = &node
                && let Some(&count) = plans.get(&looped.entry)
            {
                let phis = Vec::from_iter(nodes.as_slice().iter().map_while(|node| self.ir.as_phi(node)));
                if self.unroll(looped, count, &phis).is_some() {
                    continue;
                }
            }
            node.blocks_mut().for_each(|inner| self.block(inner, plans));
            self.ir.append(node);
        }
        block.nodes = self.ir.close_nodes(outer);
    }

    /// Appends the copies, and updates the `phis` that follow. `None` if a value leaves the loop that no phi can hold.
    fn unroll(&mut self, looped: &Loop, count: usize, phis: &[Value]) -> Option<()> {
        let (escaping, exits) = (self.escaping(looped, phis)?, looped.exits());
        (self.ir.span, self.ir.scope) = (looped.span, looped.scope);
        let mut results = Vec::from_iter(phis.iter().map(|&phi| (phi, Vec::from_iter(self.ir.phi_inputs(phi)))));
        for &value in &escaping {
            let phi = self.ir.create_phi(self.ir[value].ty?, &[], self.ir[value].flags & InstFlags::RELAXED);
            results.push((phi, Vec::from_iter(exits.iter().map(|&edge| (edge, value)))));
        }
        let mut results = Vec::from_iter(results.into_iter().map(|(phi, old)| Result { phi, old, new: Vec::new() }));

        let outer = self.ir.open();
        for iteration in 0..count {
            self.iteration(looped, if iteration == 0 { looped.entry } else { looped.continuing.edge });
            for Result { old, new, .. } in &mut results {
                new.extend(
                    old.iter().map(|&(edge, value)| (self.copies.edge(edge), self.copies.values.get(self.ir, value))),
                );
            }
        }
        let body = Block { nodes: self.ir.close_nodes(outer), ..self.ir.empty_block(Exit::Unreachable) };
        let once = Loop { span: looped.span, scope: looped.scope, ..self.ir.loop_once(body) };
        self.ir.append(Node::Loop(Box::new(once)));

        results.iter().for_each(|result| self.ir.set_phi_inputs(result.phi, &result.new));
        for (&value, result) in escaping.iter().zip(&results[phis.len()..]) {
            self.copies.values.set(value, result.phi);
            self.ir.append(Node::Inst(result.phi));
        }
        if !self.ir.debug.is_empty() {
            looped.each_inst(&mut |value| _ = self.left_behind.insert(value));
            escaping.iter().for_each(|value| _ = self.left_behind.remove(value));
        }
        self.has_unrolled = true;
        Some(())
    }

    /// The loop's values that something after it uses, other than its `phis`.
    fn escaping(&self, looped: &Loop, phis: &[Value]) -> Option<Vec<Value>> {
        let mut inside = Uses::in_loop(self.ir, looped);
        phis.iter().for_each(|&phi| inside.add_operands(self.ir, phi));
        let mut escaping = Vec::new();
        looped.each_inst(&mut |value| escaping.extend((self.uses.count(value) > inside.count(value)).then_some(value)));
        let is_logical_pointer =
            |&value: &Value| self.ir.storage_class(value).is_some_and(|it| it != StorageClass::PhysicalStorageBuffer);
        (!escaping.iter().any(is_logical_pointer)).then_some(escaping)
    }

    /// Appends an iteration that is entered by `edge`.
    fn iteration(&mut self, looped: &Loop, edge: Edge) {
        let input = |&phi: &Value| Some(self.copies.values.get(self.ir, self.ir.phi_input(phi, edge)?));
        let inputs = Vec::from_iter(looped.phis.iter().filter_map(input));
        looped.phis.iter().zip(inputs).for_each(|(&phi, input)| self.copies.values.set(phi, input));

        // A `continue` becomes the exit from a switch, and the continuing block's phis follow that.
        let mut body = Copier::block(self, &looped.body);
        continue_by_leaving(&mut body);
        let (selector, entry, span) = (self.ir.uint(0), self.ir.new_edge(), looped.span);
        let cases = vec![Case { labels: Vec::new(), default: true, body }];
        self.ir.append(Node::Switch(Box::new(Switch {
            selector,
            entry,
            cases,
            control: SelectionControl::NONE,
            span,
            scope: looped.scope,
        })));
        self.nodes(&looped.continuing.nodes);

        if let Some(condition) = looped.repeat_if {
            let (condition, stay) = (self.copies.values.get(self.ir, condition), self.ir.empty_block(Exit::Next));
            let edge = self.copies.new_edge(self.ir, looped.continuing.edge);
            self.ir.push_if(condition, stay, Block { nodes: Vec::new(), exit: Exit::LeaveLoop, edge });
        }
    }
}

fn continue_by_leaving(block: &mut Block) {
    block.exit = if block.exit == Exit::Continue { Exit::LeaveSwitch } else { block.exit };
    let branches = block.nodes.iter_mut().filter(|node| matches!(node, Node::If(_)));
    branches.flat_map(Node::blocks_mut).for_each(continue_by_leaving);
}

/// An unrolled `continue` leaves a switch of its own, and cannot leave two.
fn continues_from_switch(block: &Block) -> bool {
    block.nodes.iter().any(|node| match node {
        Node::Switch(_) => node.takes(Exit::Continue),
        Node::If(_) => node.blocks().any(continues_from_switch),
        _ => false,
    })
}

/// Whether the first construct of a loop is a test for leaving it.
fn tests_first(looped: &Loop) -> bool {
    let first = looped.body.nodes.iter().find(|node| node.is_construct());
    first.is_some_and(|node| node.blocks().any(|side| side.only_takes(Exit::LeaveLoop)))
}

fn any_inst(looped: &Loop, mut test: impl FnMut(Value) -> bool) -> bool {
    let mut found = false;
    looped.each_inst(&mut |inst| found |= test(inst));
    found
}

/// Whether an instruction is valid only once more of the values around it are constants.
fn needs_constants(module: &Module, inst: Value) -> bool {
    let is_own = |class| matches!(class, StorageClass::Function | StorageClass::Private);
    module.holds_resource(inst)
        || module.image_operands(inst).contains(ImageOperands::OFFSET)
        || module.storage_class(inst).is_some_and(is_own)
            && module.has(module.pointee(module.root(inst)), InstFlags::RESOURCE)
}

/// Whether an index into one of the invocation's own arrays depends on the loop's counters.
fn frees_an_array(module: &Module, looped: &Loop, trips: &Trips) -> bool {
    let mut counted = HashSet::from_iter(trips.counters.iter().copied());
    any_inst(looped, |inst| {
        let depends = module.id_operands(inst).any(|operand| counted.contains(&operand));
        if depends && module.op_of(inst) != Op::Load {
            counted.insert(inst);
        }
        let is_own = matches!(module.storage_class(inst), Some(StorageClass::Function | StorageClass::Private));
        depends && is_own && !module.has(module.root(inst), InstFlags::READ_ONLY)
    })
}
