//! Keeps variables in SSA values: a load becomes the value last stored, with phis where paths join.

mod debug;
mod phis;
mod slots;
pub(super) mod variables;

use spirv::Op;

use self::slots::{Mark, Slots, Way};
use self::variables::{Slot, Variables};
use super::Scope;
use super::composites::{self, LeafCounts};
use super::substitution::Substitution;
use crate::base::{HashMap, Id};
use crate::ir::{Block, Builder, DebugScope, Edge, Exit, Function, Loop, Node, Switch, Value, Values};

/// A loop or switch that is being walked, with the ways out of it so far.
struct Target {
    leave: Exit,
    mark: Mark,
    leaving: Vec<Way>,
    continuing: Vec<Way>,
}

struct Promoter<'a> {
    ir: &'a mut Builder,
    variables: &'a Variables,
    is_promoted: &'a [bool],
    slots: Slots,
    substitution: Substitution,
    /// A loop's phi was dropped after its uses had been passed.
    has_stale_uses: bool,
    targets: Vec<Target>,
    /// Ticks as that of [`Variables`] does.
    clock: u32,
    /// Instructions that a phi needs at the end of a block which has been passed.
    edge_code: HashMap<Edge, Vec<Node>>,
    leaves: LeafCounts,
    declarations: debug::Declarations,
    /// Of the construct whose paths are about to join.
    join_scope: Option<DebugScope>,
}

/// Says whether it promoted any variable.
pub(super) fn run(ir: &mut Builder, variables: &Variables, scope: Scope) -> bool {
    let is_promoted = Vec::from_iter(
        variables
            .all
            .iter()
            .map(|(_, variable)| variable.can_promote() && scope.has_type(ir, ir.pointee(variable.pointer))),
    );
    if !is_promoted.contains(&true) {
        return false;
    }
    let slots = Slots::new(variables.all.iter().map(|(_, variable)| {
        let (initializer, ty) = (ir.id_at(variable.pointer, 1), ir.pointee(variable.pointer));
        (initializer.unwrap_or_else(|| ir.undefined(ty)), variable.born)
    }));
    let (substitution, targets, edge_code, leaves, declarations) = Default::default();
    let mut functions = std::mem::take(&mut ir.functions);
    let is_promoted = &is_promoted;
    let mut promoter = Promoter {
        ir,
        variables,
        is_promoted,
        slots,
        substitution,
        has_stale_uses: false,
        targets,
        clock: 1,
        edge_code,
        leaves,
        declarations,
        join_scope: None,
    };
    functions.values_mut().for_each(|function| promoter.function(function));
    ir.functions = functions;
    true
}

impl Promoter<'_> {
    fn function(&mut self, function: &mut Function) {
        let Some(body) = &mut function.body else { return };
        (self.ir.span, self.ir.scope) = (function.span, function.scope);
        self.declarations.clear();
        self.block(body, &[]);
        // Another entry point starts with fresh globals.
        self.slots.roll_back();
        if !self.edge_code.is_empty() {
            phis::insert_on_edges(body, &mut self.edge_code);
        }
        if std::mem::take(&mut self.has_stale_uses) {
            self.substitution.apply(self.ir, body);
        }
        function.locals.retain(|&local| self.promoted(local).is_none());
    }

    fn promoted(&self, variable: Value) -> Option<Slot> {
        self.variables.slot(variable).filter(|slot| self.is_promoted[slot.index()])
    }

    /// Walks a block that `ways` lead to, and gives the way by which it goes on to what follows it.
    fn block(&mut self, block: &mut Block, ways: &[Way]) -> Option<Way> {
        let outer = self.ir.open();
        self.nodes(block, ways);
        block.nodes = self.ir.close_nodes(outer);
        self.onward(block)
    }

    fn nodes(&mut self, block: &mut Block, ways: &[Way]) {
        let mut joining = ways.to_vec();
        for mut node in self.ir.take_nodes(block) {
            // New phis go after the old ones.
            if !joining.is_empty() && self.ir.as_phi(&node).is_none() {
                self.join(&std::mem::take(&mut joining));
            }
            match node {
                Node::Inst(inst) if self.access(inst).is_some() || !self.substitution.update(self.ir, inst) => continue,
                Node::Inst(_) => {}
                Node::Note(ref note) if self.declare(note).is_some() => continue,
                Node::Note(_) => self.substitution.update_node(self.ir, &mut node),
                _ => joining = self.construct(&mut node),
            }
            self.ir.append(node);
        }
        if !joining.is_empty() {
            self.join(&joining);
        }
        self.substitution.update_exit(self.ir, block.exit);
    }

    /// Tells a block's way out to the construct that it leads to, or gives it if it leads to what follows.
    fn onward(&mut self, block: &Block) -> Option<Way> {
        let leave = if block.exit == Exit::Continue { Exit::LeaveLoop } else { block.exit };
        if let Some(target) = self.targets.iter_mut().rfind(|target| target.leave == leave) {
            let way = self.slots.way(block.edge, target.mark);
            if block.exit == leave { &mut target.leaving } else { &mut target.continuing }.push(way);
        }
        (block.exit == Exit::Next).then(|| self.slots.way(block.edge, self.slots.mark()))
    }

    /// Gives the ways to what follows the construct.
    fn construct(&mut self, node: &mut Node) -> Vec<Way> {
        self.clock += 1;
        let outer = self.slots.enter(self.clock);
        let ways = match node {
            Node::Loop(looped) => self.looped(looped),
            Node::Switch(switch) => self.switch(switch),
            _ => Vec::from_iter(node.blocks_mut().filter_map(|side| {
                self.slots.roll_back();
                self.block(side, &[])
            })),
        };
        self.substitution.update_node(self.ir, node);
        self.slots.leave(outer);
        self.join_scope = node.origin().1;
        self.clock += 1;
        ways
    }

    fn push_target(&mut self, leave: Exit) {
        self.targets.push(Target { leave, mark: self.slots.mark(), leaving: Vec::new(), continuing: Vec::new() });
    }

    fn pop_target(&mut self) -> (Vec<Way>, Vec<Way>) {
        self.targets.pop().map(|target| (target.leaving, target.continuing)).unwrap_or_default()
    }

    fn switch(&mut self, switch: &mut Switch) -> Vec<Way> {
        self.push_target(Exit::LeaveSwitch);
        let (direct, mut falling) = (self.slots.way(switch.entry, self.slots.mark()), None);
        for case in &mut switch.cases {
            self.slots.roll_back();
            let ways = falling.map_or(Vec::new(), |falling| vec![direct.clone(), falling]);
            self.join_scope = switch.scope;
            falling = self.block(&mut case.body, &ways);
        }
        let (mut ways, _) = self.pop_target();
        ways.extend(falling);
        ways.extend(switch.cases.iter().all(|case| !case.default).then_some(direct));
        ways
    }

    fn looped(&mut self, looped: &mut Loop) -> Vec<Way> {
        (self.ir.span, self.ir.scope, self.join_scope) = (looped.span, looped.scope, looped.scope);
        self.push_target(Exit::LeaveLoop);
        let (changed, is_promoted) = (&self.variables.carried[&self.clock], self.is_promoted);
        let changed = changed.iter().filter(|slot| looped.repeats() && is_promoted[slot.index()]);
        let carried = Vec::from_iter(changed.map(|&slot| self.carry(slot)));

        let outer = self.ir.open();
        carried.iter().for_each(|carried| self.begin_iteration(carried));
        self.nodes(&mut looped.body, &[]);
        looped.body.nodes = self.ir.close_nodes(outer);
        let onward = self.onward(&looped.body);
        let (mut leaving, mut continuing) = self.pop_target();
        if !looped.repeats() {
            return leaving;
        }

        continuing.extend(onward);
        self.join_scope = looped.scope;
        self.slots.roll_back();
        let outer = self.ir.open();
        self.nodes(&mut looped.continuing, &continuing);
        carried.iter().for_each(|carried| self.end_iteration(carried, looped));
        looped.continuing.nodes = self.ir.close_nodes(outer);
        leaving.extend(looped.repeat_if.and_then(|_| self.onward(&looped.continuing)));
        leaving
    }

    /// Carries out an access to a promoted variable. `None` for any other instruction.
    fn access(&mut self, inst: Value) -> Option<()> {
        let op = Some(self.ir.op_of(inst)).filter(|op| matches!(op, Op::AccessChain | Op::Load | Op::Store))?;
        let pointer = self.ir.id_at(inst, 0)?;
        let slot = self.promoted(self.ir.root(pointer))?;
        if op == Op::AccessChain {
            return Some(());
        }
        let mut indices = Values::new();
        self.path(pointer, &mut indices);
        self.ir.locate_as(inst);
        let mut whole = self.substitution.get(self.ir, self.slots.get(slot));
        if op == Op::Store {
            let value = self.substitution.get(self.ir, self.ir.id_at(inst, 1)?);
            let new = self.replaced(whole, &indices, value);
            self.slots.set(slot, new);
            self.note_store(slot, &indices, value, new);
            return Some(());
        }
        if self.ir.op_of(whole) == Op::CompositeInsert && self.ir.holds_resource(whole) {
            whole = composites::flatten(self.ir, whole);
            self.slots.set(slot, whole);
        }
        let part = indices.iter().fold(whole, |whole, &index| self.part(whole, index));
        self.substitution.set(inst, part);
        Some(())
    }

    /// The indices that lead from its variable to `pointer`.
    fn path(&mut self, pointer: Value, indices: &mut Values) {
        if let (Op::AccessChain, Some(base)) = (self.ir.op_of(pointer), self.ir.id_at(pointer, 0)) {
            self.path(base, indices);
            let mut at = 1;
            while let Some(index) = self.ir.id_at(pointer, at) {
                indices.push(self.substitution.get(self.ir, index));
                at += 1;
            }
        }
    }

    fn part(&mut self, whole: Value, index: Value) -> Value {
        if self.ir.is_constant(index) && composites::constant_index(self.ir, whole, index).is_none() {
            let ty = self.ir.part_type(self.ir.type_of(whole), 0);
            return self.ir.undefined(ty);
        }
        let part = composites::element(self.ir, whole, index);
        self.substitution.get(self.ir, part)
    }

    fn replaced(&mut self, whole: Value, indices: &[Value], value: Value) -> Value {
        let Some((&index, rest)) = indices.split_first() else { return value };
        let mut part = value;
        if !rest.is_empty() {
            let old = self.part(whole, index);
            part = self.replaced(old, rest, value);
        }
        match composites::constant_index(self.ir, whole, index) {
            Some(index) => composites::insert(self.ir, whole, index, part),
            None => {
                let ty = self.ir.type_of(whole);
                self.ir.op(Op::VectorInsertDynamic, ty, &[whole.into(), part.into(), index.into()])
            }
        }
    }
}
