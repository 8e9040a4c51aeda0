//! Tells a debugger the value of a promoted variable: after each assignment, and again wherever paths join.
//!
//! So a later pass may drop any note inside a construct, and what follows the construct is still true.

use spirv::Op;

use super::Promoter;
use super::variables::Slot;
use crate::base::HashMap;
use crate::ir::debug::Storage;
use crate::ir::{DebugScope, Note, Value};
use crate::passes::{composites, notes};
use crate::source::Span;

/// The declarations that name each slot, the innermost last. An inlined `inout` parameter is one more.
pub(super) type Declarations = HashMap<Slot, Vec<Note>>;

/// A part of a slot, and what it now is.
pub(super) struct Change<'a> {
    pub slot: Slot,
    pub path: &'a [u32],
    pub storage: Storage,
}

impl Promoter<'_> {
    /// Takes the note that puts a variable of the source in a promoted one. `None` for any other note.
    pub(super) fn declare(&mut self, note: &Note) -> Option<()> {
        let Storage::Memory(pointer) = note.storage else { return None };
        let (slot, debug) = (self.promoted(pointer)?, &self.ir.debug);
        let declarations = self.declarations.entry(slot).or_default();
        let is_other = |old: &Note| (old.variable, old.scope) != (note.variable, note.scope);
        declarations.retain(|old| is_other(old) && debug.seen_from(note.scope, old.scope).is_some());
        declarations.push(note.clone());
        let value = self.substitution.resolve(self.slots.get(slot));
        if self.ir.op_of(value) != Op::Undef {
            self.append_note(Note { storage: Storage::Value(value), ..note.clone() });
        }
        Some(())
    }

    pub(super) fn is_declared(&self, slot: Slot) -> bool {
        self.declarations.contains_key(&slot)
    }

    /// Notes a store of `value` at `indices`, which has made the variable `whole`.
    pub(super) fn note_store(&mut self, slot: Slot, indices: &[Value], value: Value, whole: Value) {
        if self.is_declared(slot) {
            let path: Option<Vec<u32>> = indices.iter().map(|&index| self.ir.constant_u32(index)).collect();
            let storage = Storage::Value(if path.is_some() { value } else { whole });
            self.note(Change { slot, path: &path.unwrap_or_default(), storage }, self.ir.span, self.ir.scope);
        }
    }

    /// Notes the parts in which a variable now differs from what it was before the construct.
    pub(super) fn note_join(&mut self, slot: Slot, old: Value, new: Option<Value>) {
        match new {
            _ if !self.is_declared(slot) => {}
            Some(new) => self.note_differences(slot, &mut Vec::new(), old, new),
            None => self.note(Change { slot, path: &[], storage: Storage::OptimizedOut }, Span::NONE, self.join_scope),
        }
    }

    fn note_differences(&mut self, slot: Slot, path: &mut Vec<u32>, old: Value, new: Value) {
        let [old, new] = [old, new].map(|value| self.substitution.resolve(value));
        if old == new {
            return;
        }
        let is_apart = |value| matches!(self.ir.op_of(value), Op::CompositeConstruct | Op::ConstantComposite);
        let ty = self.ir.type_of(new);
        if !(is_apart(old)
            && is_apart(new)
            && composites::is_aggregate(self.ir, ty)
            && self.leaves.is_divisible(self.ir, ty))
        {
            return self.note(Change { slot, path, storage: Storage::Value(new) }, Span::NONE, self.join_scope);
        }
        for (index, (old, new)) in Vec::from_iter((0..).zip(self.ir.id_operands(old).zip(self.ir.id_operands(new)))) {
            path.push(index);
            self.note_differences(slot, path, old, new);
            path.pop();
        }
    }

    /// Notes a change by each name that the slot has in `scope` and in the calls that were inlined to get there.
    fn note(&mut self, change: Change, span: Span, scope: Option<DebugScope>) {
        for mut note in self.declarations[&change.slot].clone() {
            if let Some(seen) = scope.and_then(|scope| self.ir.debug.seen_from(scope, note.scope)) {
                note.path.extend_from_slice(change.path);
                let span = if Some(seen) == scope { span } else { Span::NONE };
                self.append_note(Note { storage: change.storage, span, scope: seen, ..note });
            }
        }
    }

    /// A resource is no value that a debugger could read, but the data beside one is.
    fn append_note(&mut self, note: Note) {
        let mut nodes = Vec::new();
        notes::salvage(self.ir, note, &|value| !self.ir.holds_resource(value), &mut nodes);
        for mut node in nodes {
            self.substitution.update_node(self.ir, &mut node);
            self.ir.append(node);
        }
    }
}
