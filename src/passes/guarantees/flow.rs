//! A graph of how values flow through a module: through variables, members, calls, results and phis.
//!
//! It ignores the order of instructions and does not tell the calls of a function apart, so it can find a flow that
//! never happens but misses none. The members of a structure are kept apart; the elements of an array are not.

use spirv::{GroupOperation, Op, StorageClass};

use crate::base::{Arena, HashMap, IdMap, define_id};
use crate::ir::{self, Block, Effect, Exit, InstFlags, Module, Value};
use crate::types::Flags;

/// A structure with more members than this, counting nested ones, is one node. That keeps the graph linear in size.
const MAX_WIDTH: usize = 32;

bitflags::bitflags! {
    /// The kinds of edge.
    #[derive(Clone, Copy)]
    pub(super) struct Links: u8 {
        /// The value arrives unchanged. A pointer or handle still names the same resource.
        const COPY = 1 << 0;
        /// From an operand to a result.
        const OPERAND = 1 << 1;
        /// From an index to its pointer, and from a pointer to what is read or written through it.
        const ADDRESS = 1 << 2;
        /// To a value that invocations share: a store to common memory, or a subgroup's broadcast or reduction.
        const SHARED = 1 << 3;
        /// From a condition to what is stored or returned under it.
        const CONTROL = 1 << 4;
    }
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The nodes of one value or place: one for each member that is no structure itself.
#[derive(Clone, Copy)]
pub(super) struct Nodes {
    first: usize,
    count: usize,
}

impl Nodes {
    fn all(self) -> std::ops::Range<usize> {
        self.first..self.first + self.count
    }
}

define_id! {
    /// The position of a value in a [`NodeMap`].
    Position
}

/// The nodes of some values, in the order of their coming.
#[derive(Default)]
struct NodeMap {
    positions: IdMap<Value, Position>,
    entries: Arena<Position, (Value, Nodes)>,
}

impl NodeMap {
    fn get(&self, value: Value) -> Option<Nodes> {
        Some(self.entries[self.positions.get(value)?].1)
    }

    fn add(&mut self, value: Value, nodes: Nodes) -> Nodes {
        self.positions.insert(value, self.entries.push((value, nodes)));
        nodes
    }

    fn iter(&self) -> impl Iterator<Item = (Value, Nodes)> {
        self.entries.iter().map(|(_, &entry)| entry)
    }
}

/// The nodes that a search has reached.
pub(super) struct Reached<'a> {
    flow: &'a Flow,
    nodes: Vec<bool>,
}

impl Reached<'_> {
    pub fn contains(&self, value: Value) -> bool {
        self.flow.values.get(value).is_some_and(|nodes| self.nodes[nodes.all()].contains(&true))
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.flow.values().filter(|&value| self.contains(value))
    }
}

#[derive(Default)]
pub(super) struct Flow {
    /// A function stands for its result.
    values: NodeMap,
    /// What each pointer points to.
    contents: NodeMap,
    /// The number of nodes for each structure type.
    widths: HashMap<Value, usize>,
    node_count: usize,
    edges: Vec<(u32, u32, Links)>,
}

impl Flow {
    pub fn of(module: &Module) -> Flow {
        let mut builder =
            FlowBuilder { module, flow: Flow::default(), pending: Vec::new(), controls: HashMap::default() };
        for (&function, definition) in &module.functions {
            let control = builder.control_of(function);
            let scope = Scope { function, control, enclosing_loop: control, enclosing_switch: control };
            definition.body.iter().for_each(|body| builder.block(body, scope));
        }
        builder.flow
    }

    /// Every instruction, parameter and variable that the code uses.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.values.iter().map(|(value, _)| value)
    }

    pub fn nodes_of(&self, value: Value) -> Option<Nodes> {
        self.values.get(value)
    }

    /// The nodes of every variable, parameter, result and member that is declared with `flag`.
    pub fn declared_with(&self, module: &Module, flag: Flags) -> Vec<Nodes> {
        let (mut found, mut masks) = (Vec::new(), HashMap::default());
        let values = self.values.iter().map(|(value, nodes)| {
            (
                nodes,
                module.type_of(value),
                module.op_of(value) == Op::Function && module.is_qualified(value, None, flag),
            )
        });
        let contents = (self.contents.iter())
            .map(|(pointer, nodes)| (nodes, module.pointee(pointer), module.is_qualified(pointer, None, flag)));
        for (nodes, ty, is_qualified) in values.chain(contents) {
            let mask = if is_qualified { u64::MAX } else { self.members_with(module, ty, flag, &mut masks) };
            let is_member =
                |&node: &usize| if nodes.count == 1 { mask != 0 } else { mask >> (node - nodes.first) & 1 == 1 };
            found.extend(nodes.all().filter(is_member).map(|first| Nodes { first, count: 1 }));
        }
        found
    }

    /// A bit for each node of a `ty` that is, or lies in, a member with `flag`.
    fn members_with(&self, module: &Module, ty: Value, flag: Flags, known: &mut HashMap<Value, u64>) -> u64 {
        let ty = module.innermost(ty);
        if module.op_of(ty) != Op::TypeStruct {
            return 0;
        }
        if let Some(&mask) = known.get(&ty) {
            return mask;
        }
        let (mut mask, mut offset, is_split) = (0, 0, self.width(module, ty) > 1);
        for (index, member) in (0..).zip(module.id_operands(ty)) {
            let width = if is_split { self.width(module, member) } else { 1 };
            let own = match module.is_qualified(ty, Some(index), flag) {
                true => (1 << width) - 1,
                false => self.members_with(module, member, flag, known),
            };
            mask |= if is_split { own << offset } else { u64::from(own != 0) };
            offset += width;
        }
        *known.entry(ty).or_insert(mask)
    }

    fn width(&self, module: &Module, ty: Value) -> usize {
        let ty = module.innermost(ty);
        if module.op_of(ty) == Op::TypeStruct { self.widths.get(&ty).copied().unwrap_or(1) } else { 1 }
    }

    /// Everything that `start` leads to, or comes from, by the given kinds of edge.
    pub fn reach(&self, start: impl IntoIterator<Item = Nodes>, direction: Direction, links: Links) -> Reached<'_> {
        let oriented = |&(from, to, _): &(u32, u32, Links)| match direction {
            Direction::Forward => (from as usize, to as usize),
            Direction::Backward => (to as usize, from as usize),
        };
        // Each node's edges form a linked list.
        let (mut heads, mut edges) = (vec![None; self.node_count], Vec::new());
        for (from, to) in self.edges.iter().filter(|edge| edge.2.intersects(links)).map(oriented) {
            edges.push((to, heads[from].replace(edges.len())));
        }
        let mut nodes = vec![false; self.node_count];
        let mut pending: Vec<usize> = start.into_iter().flat_map(Nodes::all).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut nodes[node], true) {
                pending.extend(std::iter::successors(heads[node], |&edge| edges[edge].1).map(|edge| edges[edge].0));
            }
        }
        Reached { flow: self, nodes }
    }
}

/// Where code stands. Each node gathers the conditions that decide whether its construct runs.
#[derive(Clone, Copy)]
struct Scope {
    function: Value,
    control: Nodes,
    enclosing_loop: Nodes,
    enclosing_switch: Nodes,
}

struct FlowBuilder<'a> {
    module: &'a Module,
    flow: Flow,
    /// Handles that have nodes but no edges yet. No block lists them.
    pending: Vec<Value>,
    /// The conditions under which each function runs.
    controls: HashMap<Value, Nodes>,
}

impl FlowBuilder<'_> {
    fn block(&mut self, block: &Block, scope: Scope) {
        for node in block.code() {
            if let ir::Node::Inst(value) = *node {
                self.statement(value, scope);
                continue;
            }
            let mut inner = Scope { control: self.allocate(1), ..scope };
            self.link(scope.control, inner.control, Links::CONTROL);
            node.condition().into_iter().for_each(|condition| self.feed(condition, inner.control, Links::CONTROL));
            match node {
                ir::Node::Loop(looped) => {
                    inner.enclosing_loop = inner.control;
                    looped.phis.iter().for_each(|&phi| self.statement(phi, inner));
                }
                ir::Node::Switch(_) => inner.enclosing_switch = inner.control,
                _ => {}
            }
            node.blocks().for_each(|nested| self.block(nested, inner));
        }
        // Leaving a construct early decides whether the rest of it runs.
        let left = match block.exit {
            Exit::Next | Exit::Unreachable => return,
            Exit::LeaveSwitch => scope.enclosing_switch,
            Exit::LeaveLoop | Exit::Continue => scope.enclosing_loop,
            Exit::End(end) => {
                self.statement(end, scope);
                if !matches!(self.module.op_of(end), Op::Return | Op::ReturnValue) {
                    return;
                }
                self.control_of(scope.function)
            }
        };
        self.link(scope.control, left, Links::CONTROL);
    }

    fn statement(&mut self, inst: Value, scope: Scope) {
        let module = self.module;
        match (module.op_of(inst), module.id_at(inst, 0), module.id_at(inst, 1)) {
            (Op::Store, Some(pointer), Some(stored)) => {
                let contents = self.contents(pointer);
                self.feed(stored, contents, if self.is_private(pointer) { Links::COPY } else { Links::SHARED });
                self.feed(pointer, contents, if self.is_private(pointer) { Links::ADDRESS } else { Links::empty() });
                self.link(scope.control, contents, Links::CONTROL);
            }
            (Op::ReturnValue, Some(returned), _) => {
                let result = self.value(scope.function);
                self.feed(returned, result, Links::COPY);
                self.link(scope.control, result, Links::CONTROL);
            }
            (Op::FunctionCall, Some(callee), _)
                if module.functions.get(&callee).is_some_and(|it| it.body.is_some()) =>
            {
                self.call(inst, callee, scope);
            }
            _ => self.instruction(inst),
        }
        while let Some(handle) = self.pending.pop() {
            self.instruction(handle);
        }
    }

    fn call(&mut self, call: Value, callee: Value, scope: Scope) {
        let module = self.module;
        let (result, control) = (self.value(call), self.control_of(callee));
        self.feed(callee, result, Links::COPY);
        self.link(scope.control, control, Links::CONTROL);
        for (argument, &parameter) in module.id_operands(call).skip(1).zip(&module.functions[&callee].parameters) {
            let received = self.value(parameter);
            self.feed(argument, received, Links::COPY);
            if module.storage_class(parameter) == Some(StorageClass::Function) {
                let (outside, inside) = (self.contents(argument), self.contents(parameter));
                self.link(outside, inside, Links::COPY);
                self.link(inside, outside, if self.is_private(argument) { Links::COPY } else { Links::SHARED });
            }
        }
    }

    fn instruction(&mut self, inst: Value) {
        let module = self.module;
        let (result, ty) = (self.value(inst), module.type_of(inst));
        let literals = || module.operands(inst).iter().filter_map(|operand| operand.literal());
        match (module.op_of(inst), module.id_at(inst, 0), module.id_at(inst, 1)) {
            (Op::Load, Some(pointer), _) if module.holds_resource(pointer) => self.feed(pointer, result, Links::COPY),
            (Op::Load, Some(pointer), _) => {
                let contents = self.contents(pointer);
                self.link(contents, result, Links::COPY);
                self.feed(pointer, result, Links::ADDRESS);
            }
            (Op::AccessChain, Some(base), _) => {
                self.contents(inst);
                self.feed(base, result, Links::COPY);
                module.id_operands(inst).skip(1).for_each(|index| self.feed(index, result, Links::ADDRESS));
            }
            (Op::CompositeExtract, Some(whole), _) => {
                let nodes = self.value(whole);
                let part = self.part(nodes, module.type_of(whole), literals());
                self.link(part, result, Links::COPY);
            }
            (Op::CompositeInsert, Some(part), Some(whole)) => {
                self.feed(whole, result, Links::COPY);
                self.feed(part, self.part(result, ty, literals()), Links::COPY);
            }
            (Op::CompositeConstruct, ..) => {
                for (index, part) in (0..).zip(module.id_operands(inst)) {
                    self.feed(part, self.part(result, ty, [index]), Links::COPY);
                }
            }
            (Op::VectorExtractDynamic, Some(whole), Some(index)) => {
                self.feed(whole, result, Links::COPY);
                self.feed(index, result, Links::ADDRESS);
            }
            (Op::CopyObject | Op::CopyLogical | Op::Phi | Op::SampledImage | Op::Image, ..) => {
                module.id_operands(inst).for_each(|operand| self.feed(operand, result, Links::COPY));
            }
            _ => self.computation(inst, result),
        }
    }

    /// An instruction whose result may depend on all that it is given, and which may write through its pointers.
    fn computation(&mut self, inst: Value, result: Nodes) {
        let module = self.module;
        let link = if is_subgroup_uniform(module, inst) { Links::SHARED } else { Links::OPERAND };
        for operand in module.id_operands(inst) {
            self.feed(operand, result, link);
            if module.pointer_parts(operand).is_some() {
                let contents = self.contents(operand);
                self.link(contents, result, link);
                if module.effect(inst) == Effect::Changes {
                    self.link(result, contents, if self.is_private(operand) { Links::OPERAND } else { Links::SHARED });
                }
            }
        }
    }

    fn is_private(&self, pointer: Value) -> bool {
        matches!(self.module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    fn feed(&mut self, from: Value, to: Nodes, link: Links) {
        // Nothing flows into a constant or a type, so neither can pass anything on.
        if !self.module.is_any_constant(from) && self.module[from].ty.is_some() {
            let from = self.value(from);
            self.link(from, to, link);
        }
    }

    fn link(&mut self, from: Nodes, to: Nodes, link: Links) {
        let edge = |(from, to): (usize, usize)| (from as u32, to as u32, link);
        if from.count == to.count {
            self.flow.edges.extend(from.all().zip(to.all()).map(edge));
        } else {
            self.flow.edges.extend(from.all().flat_map(|from| to.all().map(move |to| (from, to))).map(edge));
        }
    }

    fn allocate(&mut self, count: usize) -> Nodes {
        self.flow.node_count += count;
        Nodes { first: self.flow.node_count - count, count }
    }

    fn control_of(&mut self, function: Value) -> Nodes {
        let control = self.controls.get(&function).copied().unwrap_or_else(|| self.allocate(1));
        *self.controls.entry(function).or_insert(control)
    }

    fn value(&mut self, value: Value) -> Nodes {
        if let Some(known) = self.flow.nodes_of(value) {
            return known;
        }
        if self.module.has(value, InstFlags::FLOATING) {
            self.pending.push(value);
        }
        let width = self.measure(self.module.type_of(value));
        let nodes = self.allocate(width);
        self.flow.values.add(value, nodes)
    }

    fn contents(&mut self, pointer: Value) -> Nodes {
        if let Some(known) = self.flow.contents.get(pointer) {
            return known;
        }
        let module = self.module;
        let nodes = match (module.op_of(pointer), module.id_at(pointer, 0)) {
            (Op::AccessChain | Op::CopyObject, Some(base)) => {
                let whole = self.contents(base);
                let indices = module.id_operands(pointer).skip(1).map(|index| module.constant_u32(index).unwrap_or(0));
                self.part(whole, module.pointee(base), indices)
            }
            _ => {
                let width = self.measure(module.pointee(pointer));
                self.allocate(width)
            }
        };
        self.flow.contents.add(pointer, nodes)
    }

    /// Finds the number of nodes that a value of type `ty` has.
    fn measure(&mut self, ty: Value) -> usize {
        let (module, ty) = (self.module, self.module.innermost(ty));
        if module.op_of(ty) == Op::TypeStruct && !self.flow.widths.contains_key(&ty) {
            let width = module.id_operands(ty).map(|member| self.measure(member)).sum();
            self.flow.widths.insert(ty, if (1..=MAX_WIDTH).contains(&width) { width } else { 1 });
        }
        self.flow.width(module, ty)
    }

    /// Among the `nodes` of a `ty`, those of the part that `indices` lead to.
    fn part(&self, mut nodes: Nodes, mut ty: Value, indices: impl IntoIterator<Item = u32>) -> Nodes {
        let module = self.module;
        for index in indices {
            let part = module.part_type(ty, index);
            if nodes.count > 1 && module.op_of(ty) == Op::TypeStruct {
                let earlier = module.id_operands(ty).take(index as usize);
                let offset: usize = earlier.map(|member| self.flow.width(module, member)).sum();
                let count = self.flow.width(module, part);
                // Inline SPIR-V may name a member that is not there.
                if offset + count <= nodes.count {
                    nodes = Nodes { first: nodes.first + offset, count };
                }
            }
            ty = part;
        }
        nodes
    }
}

/// Whether every active invocation of a subgroup gets the same result, whatever the operands are.
fn is_subgroup_uniform(module: &Module, inst: Value) -> bool {
    use Op::*;
    match module.op_of(inst) {
        GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => true,
        GroupNonUniformBallot | GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual => true,
        SubgroupBallotKHR | SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR => true,
        GroupNonUniformIAdd
        | GroupNonUniformIMul
        | GroupNonUniformSMin
        | GroupNonUniformUMin
        | GroupNonUniformSMax
        | GroupNonUniformUMax
        | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr
        | GroupNonUniformBitwiseXor => module.literal_at(inst, 1) == Some(GroupOperation::Reduce as u32),
        _ => false,
    }
}
