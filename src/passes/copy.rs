//! Copying instructions into a new body, which most passes do as they go.

use spirv::Op;

use crate::base::HashMap;
use crate::ir::{Builder, InstFlags, Operand, Operands, Value, Values};

/// The new value for each old one.
#[derive(Default)]
pub(super) struct Copies {
    map: HashMap<Value, Value>,
}

impl Copies {
    pub fn set(&mut self, old: Value, new: Value) {
        self.map.insert(old, new);
    }

    /// What stands for `old`: itself, unless it or something that it floats on was replaced.
    pub fn get(&mut self, ir: &mut Builder, old: Value) -> Value {
        if let Some(&new) = self.map.get(&old) {
            new
        } else if ir.has(old, InstFlags::FLOATING) {
            let operands = self.operands(ir, old);
            rebuild(ir, old, &operands)
        } else {
            old
        }
    }

    pub fn operands(&mut self, ir: &mut Builder, old: Value) -> Operands {
        let mut operands = Operands::from_slice(ir.operands(old));
        for operand in &mut operands {
            if let Operand::Id(value) = operand {
                *value = self.get(ir, *value);
            }
        }
        operands
    }

    /// Appends a copy of `old`.
    pub fn append(&mut self, ir: &mut Builder, old: Value) {
        let operands = self.operands(ir, old);
        let new = rebuild(ir, old, &operands);
        self.set(old, new);
    }
}

/// Appends `old` with other operands. A pointer may now lead elsewhere, so types that follow from one are derived anew.
pub(super) fn rebuild(ir: &mut Builder, old: Value, operands: &[Operand]) -> Value {
    let inst = ir[old];
    if !inst.span.is_none() {
        ir.span = inst.span;
    }
    ir.flags = inst.flags & (InstFlags::DECORATIONS | InstFlags::VOLATILE);
    let new = match (inst.op(), operands) {
        (Op::AccessChain, [Operand::Id(base), indices @ ..]) => {
            ir.access(*base, &indices.iter().filter_map(|index| index.id()).collect::<Values>())
        }
        (Op::Load, [Operand::Id(pointer), ..]) if ir.pointer_parts(*pointer).is_some() => {
            let ty = ir.pointee(*pointer);
            ir.op(Op::Load, ty, operands)
        }
        (Op::CopyObject, &[Operand::Id(original)]) => {
            let ty = ir.type_of(original);
            ir.unary(Op::CopyObject, ty, original)
        }
        (Op::CompositeExtract, &[Operand::Id(composite), Operand::Literal(index)]) => ir.extract(composite, index),
        (Op::VectorExtractDynamic, &[Operand::Id(composite), Operand::Id(index)]) => {
            ir.extract_dynamic(composite, index)
        }
        _ => ir.add(inst.opcode, inst.ty, operands),
    };
    ir.flags = InstFlags::empty();
    if inst.flags.intersects(InstFlags::FLOATING | InstFlags::DECORATED) && ir.decorations_of(new).is_empty() {
        copy_decorations(ir, old, new);
    }
    new
}

/// A new local variable like `old`, with its name and decorations.
pub(super) fn copy_local(ir: &mut Builder, old: Value) -> Value {
    let ty = ir.pointee(old);
    let new = ir.local(ty);
    (ir[new].span, ir[new].flags) = (ir[old].span, ir[old].flags);
    if let Some(name) = ir.names.get(old) {
        ir.names.insert(new, name);
    }
    copy_decorations(ir, old, new);
    new
}

fn copy_decorations(ir: &mut Builder, old: Value, new: Value) {
    for decoration in ir.decorations_of(old).to_vec() {
        ir.add_decoration(new, decoration);
    }
}
