//! Finds out how each of an invocation's own variables is used, and where it is live.
//!
//! Places in the code are told by a clock that starts at 1, and ticks where a construct begins and where it ends.

use spirv::Op;

use crate::base::{Arena, HashMap, IdMap, define_id};
use crate::ir::{Block, Exit, InstFlags, Module, Node, Value};
use crate::passes::composites::MAX_PARTS;

/// The operands of phis that a construct may need: so many, and so many more for each of its instructions.
const FREE_PHI_OPERANDS: usize = 4096;
const PHI_OPERANDS_PER_INSTRUCTION: usize = 8;

define_id! {
    /// A variable of the survey.
    Slot
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Only loads and stores, of parts that values can stand for.
    Direct,
    /// Also of parts that only memory has, such as an array's at a run-time index.
    Indexed,
    /// Something else sees its address, or it would need too many phis.
    Escapes,
}

pub struct Variable {
    pub pointer: Value,
    pub access: Access,
    /// It is a global that a function other than an entry point uses.
    pub is_shared: bool,
    /// When a store of the whole variable comes that dominates every other access, or else 0.
    pub born: u32,
    /// When its value is last needed.
    pub last: u32,
    /// The block of the first access.
    home: usize,
    /// The start of the loop in whose next iteration the last access may be repeated.
    last_loop: Option<u32>,
}

impl Variable {
    pub fn can_promote(&self) -> bool {
        self.access == Access::Direct && !self.is_shared
    }
}

pub struct Variables {
    pub all: Arena<Slot, Variable>,
    slots: IdMap<Value, Slot>,
    /// By the start of each loop, the variables from before it that it changes.
    pub carried: HashMap<u32, Vec<Slot>>,
}

impl Variables {
    pub fn of(module: &Module) -> Variables {
        let variables = Variables { all: Arena::default(), slots: IdMap::default(), carried: HashMap::default() };
        let (constructs, loops, is_open, events) = Default::default();
        let mut survey = Survey { module, variables, clock: 1, is_entry: false, constructs, loops, is_open, events };
        for (id, function) in &module.functions {
            survey.is_entry = module.entry_points.iter().any(|entry| entry.function == *id);
            function.body.iter().for_each(|body| survey.block(body));
        }
        let Survey { mut variables, events, .. } = survey;
        variables.finish(module, &events);
        variables
    }

    pub fn slot(&self, variable: Value) -> Option<Slot> {
        self.slots.get(variable)
    }

    /// Finds what each loop carries, and leaves in memory the variables whose phis would grow faster than the code.
    fn finish(&mut self, module: &Module, events: &[Event]) {
        #[derive(Default)]
        struct Frame {
            stored: Vec<Slot>,
            cost: usize,
            size: usize,
        }
        let (mut frames, mut ends) = (Vec::<Frame>::new(), HashMap::default());
        for event in events {
            match *event {
                Event::Enter => frames.push(Frame::default()),
                Event::Store(slot) => frames.last_mut().into_iter().for_each(|frame| frame.stored.push(slot)),
                Event::Leave(Construct { start, leave, ways, size }, end) => {
                    let Frame { mut stored, cost, size: inner_size } = frames.pop().unwrap_or_default();
                    stored.retain(|&slot| self.all[slot].born < start && self.all[slot].access == Access::Direct);
                    stored.sort_unstable();
                    stored.dedup();
                    let (mut cost, mut size) = (cost + stored.len() * ways, size + inner_size);
                    if cost > FREE_PHI_OPERANDS + PHI_OPERANDS_PER_INSTRUCTION * size {
                        let is_data =
                            |slot: &mut Slot| !module.has(module.pointee(self.all[*slot].pointer), InstFlags::RESOURCE);
                        let costly = Vec::from_iter(stored.extract_if(.., is_data));
                        costly.into_iter().for_each(|slot| self.all[slot].access = Access::Escapes);
                        (cost, size) = (0, 0);
                    }
                    if let Some(outer) = frames.last_mut() {
                        (outer.cost, outer.size) = (outer.cost + cost, outer.size + size);
                        outer.stored.extend(&stored);
                    }
                    if leave == Exit::LeaveLoop {
                        ends.insert(start, end);
                        self.carried.insert(start, stored);
                    }
                }
            }
        }
        for variable in self.all.values_mut() {
            variable.last = variable.last_loop.map_or(variable.last, |start| ends[&start]);
        }
    }
}

#[derive(Clone, Copy)]
struct Construct {
    start: u32,
    /// The exit that leaves it.
    leave: Exit,
    /// The edges into the places where its paths join.
    ways: usize,
    /// Its instructions, without those of inner constructs.
    size: usize,
}

enum Event {
    Enter,
    Store(Slot),
    /// With the last time inside the construct.
    Leave(Construct, u32),
}

struct Survey<'a> {
    module: &'a Module,
    variables: Variables,
    clock: u32,
    is_entry: bool,
    constructs: Vec<Construct>,
    /// The start of each enclosing loop that repeats.
    loops: Vec<u32>,
    /// For each block so far, whether the walk is inside it.
    is_open: Vec<bool>,
    events: Vec<Event>,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block) {
        let home = self.is_open.len();
        self.is_open.push(true);
        let mut size = 1;
        for node in block.code() {
            size += 1;
            match node {
                Node::Inst(inst) => self.inst(*inst, home),
                _ => self.construct(node),
            }
        }
        self.is_open[home] = false;
        self.constructs.last_mut().into_iter().for_each(|construct| construct.size += size);
        match block.exit {
            Exit::End(end) => self.inst(end, home),
            Exit::Next | Exit::Unreachable => {}
            exit => {
                let leave = if exit == Exit::Continue { Exit::LeaveLoop } else { exit };
                self.constructs.iter_mut().rfind(|it| it.leave == leave).into_iter().for_each(|it| it.ways += 1);
            }
        }
    }

    fn construct(&mut self, node: &Node) {
        self.clock += 1;
        let (leave, repeats) = match node {
            Node::Loop(looped) => (Exit::LeaveLoop, looped.repeats()),
            Node::Switch(_) => (Exit::LeaveSwitch, false),
            _ => (Exit::Next, false),
        };
        self.constructs.push(Construct { start: self.clock, leave, ways: node.blocks().count(), size: 0 });
        self.loops.extend(repeats.then_some(self.clock));
        self.events.push(Event::Enter);
        node.blocks().for_each(|inner| self.block(inner));
        if let Node::Loop(looped) = node {
            looped.phis.iter().for_each(|&phi| self.inst(phi, 0));
        }
        self.loops.pop_if(|_| repeats);
        self.events.extend(self.constructs.pop().map(|construct| Event::Leave(construct, self.clock)));
        self.clock += 1;
    }

    #[inline]
    fn inst(&mut self, inst: Value, home: usize) {
        let module = self.module;
        for (position, operand) in module.id_operands(inst).enumerate() {
            if matches!(module.op_of(operand), Op::Variable | Op::AccessChain | Op::CopyObject) {
                self.used(operand, inst, position, home);
            }
        }
    }

    fn used(&mut self, pointer: Value, inst: Value, position: usize, home: usize) {
        let (module, root) = (self.module, self.module.root(pointer));
        let is_store = position == 0 && module.op_of(inst) == Op::Store;
        let slot = match self.variables.slot(root) {
            Some(slot) => slot,
            None if module.has(root, InstFlags::READ_ONLY) || !module.is_own_variable(root) => return,
            None => self.add(root, is_store && pointer == root, home),
        };
        let variable = &mut self.variables.all[slot];
        variable.access = variable.access.max(if position == 0 { access(module, inst) } else { Access::Escapes });
        // An entry point runs once, so a global that no other function sees is as good as its local.
        variable.is_shared |= !self.is_entry && module.has(root, InstFlags::GLOBAL);
        variable.born = if self.is_open[variable.home] { variable.born } else { 0 };
        variable.last = self.clock;
        variable.last_loop = self.loops.get(self.loops.partition_point(|&start| start <= variable.born)).copied();
        if is_store && !self.constructs.is_empty() {
            self.events.push(Event::Store(slot));
        }
    }

    fn add(&mut self, pointer: Value, is_initialized: bool, home: usize) -> Slot {
        let born = if is_initialized { self.clock } else { 0 };
        let variable =
            Variable { pointer, access: Access::Direct, is_shared: false, born, last: 0, home, last_loop: None };
        let slot = self.variables.all.push(variable);
        self.variables.slots.insert(pointer, slot);
        slot
    }
}

/// How an instruction uses the pointer that is its first operand.
fn access(module: &Module, inst: Value) -> Access {
    match module.op_of(inst) {
        Op::Load | Op::Store if !module.has(inst, InstFlags::VOLATILE) => Access::Direct,
        Op::AccessChain if let Some(base) = module.id_at(inst, 0) => {
            let mut ty = module.pointee(base);
            let is_direct = module.id_operands(inst).skip(1).all(|index| {
                let (whole, constant) = (ty, module.constant_u32(index));
                ty = module.part_type(whole, constant.unwrap_or(0));
                match (module.part_count(whole), constant) {
                    _ if module.has(whole, InstFlags::RESOURCE) => true,
                    (Some(count), Some(index)) => index < count && count <= MAX_PARTS,
                    _ => module.op_of(whole) == Op::TypeVector && !module.is_constant(index),
                }
            });
            if is_direct { Access::Direct } else { Access::Indexed }
        }
        _ => Access::Escapes,
    }
}
