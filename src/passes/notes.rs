//! Keeps the notes for a debugger true when the passes take away what they name.

use spirv::Op;

use super::composites;
use crate::ir::debug::Storage;
use crate::ir::{Module, Node, Note, Operand, Value};

/// The values that one note may be followed through.
const MAX_STEPS: usize = 256;

/// Lets `replace` append any number of notes in place of each one in the module.
pub(super) fn replace_all(module: &mut Module, mut replace: impl FnMut(&Module, Note, &mut Vec<Node>)) {
    if module.debug.is_empty() {
        return;
    }
    let mut functions = std::mem::take(&mut module.functions);
    for body in functions.values_mut().filter_map(|function| function.body.as_mut()) {
        body.replace_notes(&mut |note, nodes| replace(module, note, nodes));
    }
    module.functions = functions;
}

/// Appends a note, or if its value is not available, notes for those of its parts that are.
pub(super) fn salvage(module: &Module, note: Note, is_available: &dyn Fn(Value) -> bool, nodes: &mut Vec<Node>) {
    let (start, mut steps, mut pending) = (nodes.len(), 0, vec![note.clone()]);
    while let Some(part) = pending.pop() {
        steps += 1;
        match part.storage {
            Storage::Value(value) if is_available(value) && module.op_of(value) != Op::Undef => nodes.push(part.into()),
            Storage::Value(value) if steps < MAX_STEPS && take_apart(module, &part, value, &mut pending) => {}
            _ => nodes.push(Note { storage: Storage::OptimizedOut, ..part }.into()),
        }
    }
    if nodes[start..].iter().all(|node| matches!(node, Node::Note(part) if part.storage == Storage::OptimizedOut)) {
        nodes.truncate(start);
        nodes.push(Note { storage: Storage::OptimizedOut, ..note }.into());
    }
}

/// Adds notes that together say the same as `note`, the first one last. Says whether `value` has such parts.
fn take_apart(module: &Module, note: &Note, value: Value, pending: &mut Vec<Note>) -> bool {
    let count = module.part_count(module.type_of(value)).filter(|&count| count <= composites::MAX_PARTS);
    match (module.op_of(value), module.operands(value)) {
        (Op::CompositeInsert, &[Operand::Id(part), Operand::Id(rest), Operand::Literal(index)]) => {
            pending.push(note.part(index, Storage::Value(part)));
            pending.push(Note { storage: Storage::Value(rest), ..note.clone() });
        }
        (Op::CompositeConstruct | Op::ConstantComposite, parts) if count == Some(parts.len() as u32) => {
            let parts = parts.iter().enumerate().rev();
            pending.extend(parts.filter_map(|(index, part)| Some(note.part(index as u32, Storage::Value(part.id()?)))));
        }
        _ => return false,
    }
    true
}
