//! Removes what has no part in any effect: instructions, single components and members, stores, branches and loops.
//!
//! Everything starts as dead. An effect needs its operands, and the constructs around it. A construct needs its
//! condition, and the constructs that hold its exits.

use spirv::{GlslStd450Op, Op, StorageClass};

use super::composites::{self, component_among, component_count};
use super::{Scope, notes};
use crate::base::{HashMap, Id};
use crate::ir::debug::Storage;
use crate::ir::{Block, Effect, Exit, InstFlags, Module, Node, Note, Operand, Value};

/// A bit for each part of a composite. The last bit also stands for all later parts.
type Parts = u32;
const ALL: Parts = Parts::MAX;

fn part(index: u32) -> Parts {
    1 << index.min(Parts::BITS - 1)
}

/// The index of a construct, in the order of their beginnings. 0 stands for a function's body.
type Place = u32;

#[derive(Default)]
struct Construct {
    parent: Place,
    condition: Option<Value>,
    /// The places that hold its exits.
    exits: Vec<Place>,
    /// The place after the last one inside it.
    end: Place,
    is_live: bool,
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    place: Place,
    in_loop: Place,
    in_switch: Place,
    in_repeating_loop: Place,
}

struct Liveness<'a> {
    module: &'a Module,
    scope: Scope,
    constructs: Vec<Construct>,
    /// For each value, the place that it needs and those of its parts that are needed.
    values: Vec<(Place, Parts)>,
    /// A store to an invocation's own variable is live only once something else needs the variable.
    stores: HashMap<Value, Vec<Value>>,
    read_only_buffers: HashMap<Value, bool>,
    pending_values: Vec<(Value, Parts)>,
    pending_places: Vec<Place>,
}

pub(super) fn run(module: &mut Module, scope: Scope) {
    let (constructs, values) = (vec![Construct::default()], vec![(0, 0); module.value_count()]);
    let (stores, read_only_buffers, pending_values, pending_places) = Default::default();
    let mut liveness =
        Liveness { module, scope, constructs, values, stores, read_only_buffers, pending_values, pending_places };
    for body in module.functions.values().filter_map(|function| function.body.as_ref()) {
        liveness.survey(body, Surroundings::default());
    }
    liveness.propagate();
    let Liveness { constructs, values, .. } = liveness;
    let mut functions = std::mem::take(&mut module.functions);
    let mut sweeper = Sweeper { module, constructs, values, next: 1 };
    for function in functions.values_mut() {
        function
            .locals
            .retain(|&local| sweeper.is_live(local) || !scope.has_type(sweeper.module, sweeper.module.pointee(local)));
        function.body.iter_mut().for_each(|body| sweeper.block(body));
    }
    let values = sweeper.values;
    module.functions = functions;
    if !module.debug.is_empty() {
        update_notes(module, |value| values.get(value.index()).map_or(0, |live| live.1));
    }
}

/// Takes what is gone out of the notes. A value whose dead parts are now computed from undefined ones counts as gone.
fn update_notes(module: &mut Module, live_parts: impl Fn(Value) -> Parts) {
    let is_whole = |module: &Module, value| match module.part_count(module.type_of(value)) {
        Some(count @ 1..Parts::BITS) => !live_parts(value) & ((1 << count) - 1) == 0,
        _ => live_parts(value) == ALL,
    };
    let mut is_intact = Vec::from_iter(module.values().map(|value| match module.op_of(value) {
        Op::Undef => false,
        Op::FunctionParameter => true,
        _ => module.has(value, InstFlags::GLOBAL) || is_whole(module, value),
    }));
    for body in module.functions.values().filter_map(|function| function.body.as_ref()) {
        body.each_inst(&mut |inst| {
            is_intact[inst.index()] |=
                module.op_of(inst) == Op::CompositeExtract || module.id_operands(inst).all(|it| is_intact[it.index()]);
        });
    }
    notes::replace_all(module, |module, note, nodes| match note.storage {
        Storage::Memory(variable) if live_parts(variable) == 0 && module.op_of(variable) == Op::Variable => {
            nodes.push(Note { storage: Storage::OptimizedOut, ..note }.into());
        }
        Storage::Memory(_) => nodes.push(note.into()),
        _ => {
            // The module may have no other use for the type of a constant structure.
            let is_table = |it| module.is_constant(it) && composites::is_aggregate(module, module.type_of(it));
            notes::salvage(module, note, &|value| is_intact[value.index()] && !is_table(value), nodes);
        }
    });
}

impl Liveness<'_> {
    fn survey(&mut self, block: &Block, around: Surroundings) {
        // A phi needs the construct whose paths it joins.
        let mut joined = around.place;
        for node in &block.nodes {
            match *node {
                Node::Inst(phi) if self.module.op_of(phi) == Op::Phi => {
                    self.inst(phi, Surroundings { place: joined, ..around })
                }
                Node::Inst(inst) => self.inst(inst, around),
                Node::Note(_) => {}
                _ => joined = self.construct(node, around),
            }
        }
        match block.exit {
            Exit::End(end) => self.inst(end, around),
            Exit::LeaveSwitch => self.constructs[around.in_switch as usize].exits.push(around.place),
            Exit::LeaveLoop | Exit::Continue => self.constructs[around.in_loop as usize].exits.push(around.place),
            Exit::Next | Exit::Unreachable => {}
        }
    }

    fn construct(&mut self, node: &Node, around: Surroundings) -> Place {
        let place = self.constructs.len() as Place;
        self.constructs.push(Construct { parent: around.place, condition: node.condition(), ..Construct::default() });
        let mut inside = Surroundings { place, ..around };
        match node {
            Node::Loop(looped) => {
                inside.in_loop = place;
                inside.in_repeating_loop = if looped.repeats() { place } else { around.in_repeating_loop };
                looped.phis.iter().for_each(|&phi| self.inst(phi, inside));
            }
            Node::Switch(_) => inside.in_switch = place,
            _ => {}
        }
        node.blocks().for_each(|block| self.survey(block, inside));
        self.constructs[place as usize].end = self.constructs.len() as Place;
        // Without a loop that never ends, control would come to code that is marked as unreachable.
        if self.scope == Scope::Resources || matches!(node, Node::Loop(_)) && !node.completes() {
            self.pending_places.push(place);
        }
        place
    }

    fn inst(&mut self, inst: Value, around: Surroundings) {
        let module = self.module;
        self.values[inst.index()].0 = around.place;
        match (own_target(module, inst), module.effect(inst)) {
            (Some(variable), _) if self.scope.has_type(module, module.pointee(variable)) => {
                self.stores.entry(variable).or_default().push(inst);
            }
            (_, Effect::Changes) => self.pending_values.push((inst, ALL)),
            _ if !self.scope.has_type(module, module.type_of(inst)) => self.pending_values.push((inst, ALL)),
            // The loop may be waiting for another invocation.
            (_, Effect::Observes) if around.in_repeating_loop != 0 && self.reads_shared_memory(inst) => {
                self.pending_places.push(around.in_repeating_loop);
            }
            _ => {}
        }
    }

    fn reads_shared_memory(&mut self, inst: Value) -> bool {
        let module = self.module;
        match (module.op_of(inst), module.id_at(inst, 0).map(|pointer| module.root(pointer))) {
            (Op::Load, Some(root)) => {
                !matches!(module.storage_class(root), Some(StorageClass::Function | StorageClass::Private))
                    && !*self.read_only_buffers.entry(root).or_insert_with(|| module.is_read_only_buffer(root))
            }
            (op, _) => matches!(op, Op::ImageRead | Op::ImageSparseRead),
        }
    }

    fn propagate(&mut self) {
        loop {
            if let Some((value, parts)) = self.pending_values.pop() {
                let (place, known) = &mut self.values[value.index()];
                let (place, is_first, new) = (*place, *known == 0, parts & !*known);
                *known |= parts;
                if new != 0 && is_first {
                    if !self.constructs[place as usize].is_live {
                        self.pending_places.push(place);
                    }
                    if self.module.op_of(value) == Op::Variable {
                        self.pending_values
                            .extend(self.stores.remove(&value).into_iter().flatten().map(|store| (store, ALL)));
                    }
                }
                if new != 0 && !self.module.has(value, InstFlags::GLOBAL) {
                    needs(self.module, value, new, &mut self.pending_values);
                }
            } else if let Some(place) = self.pending_places.pop() {
                let construct = &mut self.constructs[place as usize];
                if !std::mem::replace(&mut construct.is_live, true) {
                    self.pending_places.push(construct.parent);
                    self.pending_places.append(&mut construct.exits);
                    self.pending_values.extend(construct.condition.map(|condition| (condition, ALL)));
                }
            } else {
                return;
            }
        }
    }
}

fn own_target(module: &Module, store: Value) -> Option<Value> {
    (module.op_of(store) == Op::Store).then_some(())?;
    Some(module.root(module.id_at(store, 0)?)).filter(|&root| module.is_own_variable(root))
}

/// Adds what these parts of a value are made from.
fn needs(module: &Module, value: Value, parts: Parts, found: &mut Vec<(Value, Parts)>) {
    use Operand::{Id, Literal};
    let ty = module.type_of(value);
    let is_vector = module.op_of(ty) == Op::TypeVector;
    let has_plain_operands = || is_vector && module.id_operands(value).all(|it| component_count(module, it).is_some());
    let each = || (0..module.part_count(ty).unwrap_or(0)).filter(|&index| parts & part(index) != 0);
    let of_component = |sources: &[Operand], index| {
        let (source, at) = component_among(module, sources, index)?;
        Some((source, if component_count(module, source) == Some(1) { ALL } else { part(at) }))
    };
    match (module.op_of(value), module.operands(value)) {
        (Op::CompositeExtract, &[Id(whole), Literal(index), ..]) => found.push((whole, part(index))),
        (Op::CompositeInsert, &[Id(new), Id(whole), Literal(index)])
            if module.part_count(ty).is_some_and(|n| n < Parts::BITS) =>
        {
            found.extend((parts & part(index) != 0).then_some((new, ALL)));
            found.extend(each().filter(|&other| other != index).map(|other| (whole, part(other))));
        }
        (Op::VectorShuffle, operands @ [_, _, lanes @ ..]) if has_plain_operands() => {
            found
                .extend(each().filter_map(|index| of_component(&operands[..2], lanes.get(index as usize)?.literal()?)));
        }
        (Op::CompositeConstruct, operands) if has_plain_operands() => {
            found.extend(each().filter_map(|index| of_component(operands, index)))
        }
        (Op::CompositeConstruct, operands) if module.part_count(ty) == Some(operands.len() as u32) => {
            found.extend(each().filter_map(|index| Some((module.id_at(value, index as usize)?, ALL))));
        }
        (Op::Phi | Op::CopyLogical, _) => found.extend(module.id_operands(value).map(|input| (input, parts))),
        _ if is_vector && is_componentwise(module, value) => {
            let is_alike = |operand| component_count(module, operand) == module.part_count(ty);
            found.extend(
                module.id_operands(value).map(|operand| (operand, if is_alike(operand) { parts } else { ALL })),
            );
        }
        _ => module.id_operands(value).for_each(|operand| found.push((operand, ALL))),
    }
}

/// Whether each component of the result comes from the same component of the operands, and any value there is harmless.
fn is_componentwise(module: &Module, value: Value) -> bool {
    use GlslStd450Op::*;
    use Op::*;
    match module.glsl_op(value) {
        Some(op) => matches!(
            op,
            FAbs | Floor | Fract | Sqrt | Pow | Exp2 | Log2 | FMin | FMax | NMin | NMax | FClamp | NClamp | FMix | Fma
        ),
        None => matches!(
            module.op_of(value),
            FAdd | FSub
                | FMul
                | FDiv
                | FNegate
                | VectorTimesScalar
                | FConvert
                | ConvertSToF
                | ConvertUToF
                | IAdd
                | ISub
                | IMul
                | BitwiseAnd
                | BitwiseOr
                | BitwiseXor
        ),
    }
}

struct Sweeper<'a> {
    module: &'a mut Module,
    constructs: Vec<Construct>,
    values: Vec<(Place, Parts)>,
    next: Place,
}

impl Sweeper<'_> {
    fn is_live(&self, value: Value) -> bool {
        self.values[value.index()].1 != 0
    }

    fn block(&mut self, block: &mut Block) {
        block.nodes.retain_mut(|node| {
            match *node {
                Node::Inst(inst) => return self.inst(inst),
                Node::Note(_) => return true,
                _ => {}
            }
            let construct = &self.constructs[self.next as usize];
            if !construct.is_live {
                self.next = construct.end;
                return false;
            }
            self.next += 1;
            if let Node::Loop(looped) = node {
                looped.phis.retain(|&phi| self.inst(phi));
            }
            node.blocks_mut().for_each(|inner| self.block(inner));
            true
        });
    }

    /// Says whether an instruction stays. If so, its operands that only dead parts need become undefined.
    fn inst(&mut self, inst: Value) -> bool {
        if !self.is_live(inst) {
            return false;
        }
        let is_gone = |this: &Self, operand| !this.is_live(operand) && !this.module.has(operand, InstFlags::GLOBAL);
        if !self.module.id_operands(inst).any(|operand| is_gone(self, operand)) {
            return true;
        }
        for index in 0..self.module.operands(inst).len() {
            if let Some(operand) = self.module.id_at(inst, index).filter(|&operand| is_gone(self, operand)) {
                let ty = self.module.type_of(operand);
                let undefined = self.module.undefined(ty);
                self.module.set_operand(inst, index, undefined);
            }
        }
        true
    }
}
