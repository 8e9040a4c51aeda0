//! Reads a uniform buffer in place of a local copy of it.
//!
//! Passing an array or structure by value makes such a copy. If it is indexed at run time it cannot be promoted, and
//! each invocation would copy all of it to slow memory.

use spirv::{Op, StorageClass};

use super::composites::{self, LeafCounts};
use super::notes;
use super::promote::variables::{Access, Variables};
use super::substitution::Substitution;
use crate::base::HashMap;
use crate::ir::debug::Storage;
use crate::ir::{Block, Builder, Effect, InstFlags, Module, Node, Note, Operand, Value, Values};

/// How many extractions and conversions may lie between the load and the copy.
const MAX_STEPS: usize = 16;

/// A place in a uniform buffer.
#[derive(Clone, PartialEq)]
struct Source {
    pointer: Value,
    /// A constant one is a literal.
    indices: Vec<Operand>,
}

impl Source {
    fn ty(&self, module: &Module) -> Value {
        let step = |ty, index: &Operand| module.part_type(ty, index.literal().unwrap_or(0));
        self.indices.iter().fold(module.pointee(self.pointer), step)
    }

    /// An index into an array of buffers would choose a descriptor, which an index into its copy does not.
    fn is_in_one_buffer(&self, module: &Module) -> bool {
        let (ty, element) = (self.ty(module), module.innermost(self.ty(module)));
        ty == element || !module.has(element, InstFlags::BLOCK)
    }
}

/// Says whether it removed any copy.
pub(super) fn run(ir: &mut Builder, variables: &Variables) -> bool {
    let sources = copies(ir, variables);
    if sources.is_empty() {
        return false;
    }
    let (mut functions, mut substitution) = (std::mem::take(&mut ir.functions), Substitution::default());
    for function in functions.values_mut() {
        function.body.iter_mut().for_each(|body| forward(ir, body, &sources, &mut substitution));
        function.locals.retain(|local| !sources.contains_key(local));
    }
    ir.functions = functions;
    notes::replace_all(ir, |_, note, nodes| {
        let is_gone = note.value().is_some_and(|variable| sources.contains_key(&variable));
        nodes.push(if is_gone { Note { storage: Storage::OptimizedOut, ..note } } else { note }.into());
    });
    true
}

/// The variables whose only store comes before every other access, and gives them a part of a uniform buffer.
fn copies(module: &Module, variables: &Variables) -> HashMap<Value, Source> {
    let candidates = variables.all.iter().map(|(_, it)| it).filter(|it| it.access == Access::Indexed && it.born > 0);
    let mut found: HashMap<Value, Option<Source>> = candidates.map(|variable| (variable.pointer, None)).collect();
    let mut leaves = LeafCounts::default();
    for body in module.functions.values().filter_map(|function| function.body.as_ref()) {
        if found.is_empty() {
            break;
        }
        body.each_inst(&mut |inst| {
            let (op @ (Op::Load | Op::Store), Some(pointer)) = (module.op_of(inst), module.id_at(inst, 0)) else {
                return;
            };
            let (variable, ty) = (module.root(pointer), module.pointee(pointer));
            let Some(source) = found.get_mut(&variable) else { return };
            let is_fine = match module.id_at(inst, 1) {
                // What is loaded must be converted from the buffer's layout, part by part.
                _ if op == Op::Load => !composites::is_aggregate(module, ty) || leaves.is_divisible(module, ty),
                Some(value) if source.is_none() => {
                    *source = source_of(module, value, MAX_STEPS).filter(|source| source.is_in_one_buffer(module));
                    source.is_some()
                }
                _ => false,
            };
            if !is_fine {
                found.remove(&variable);
            }
        });
    }
    found.into_iter().filter_map(|(variable, source)| Some((variable, source?))).collect()
}

/// The place that holds the same as `value`, perhaps in another layout.
fn source_of(module: &Module, value: Value, steps: usize) -> Option<Source> {
    let (steps, ty) = (steps.checked_sub(1)?, module.type_of(value));
    match (module.op_of(value), module.operands(value)) {
        _ if module.has(value, InstFlags::DECORATED) || module.holds_resource(value) => None,
        (Op::Load, &[Operand::Id(pointer)]) => {
            let is_uniform = module.storage_class(pointer) == Some(StorageClass::Uniform);
            let is_typed = module.pointee(pointer) == ty;
            (is_uniform && is_typed && module.effect(value) == Effect::Pure).then(|| place_of(module, pointer))
        }
        (Op::CopyLogical, &[Operand::Id(original)]) => source_of(module, original, steps),
        (Op::CompositeExtract, &[Operand::Id(whole), Operand::Literal(index)]) => {
            // Tracing a constructor for each of its parts would take quadratic time, and simplification removes those.
            let mut source =
                source_of(module, Some(whole).filter(|&it| module.op_of(it) != Op::CompositeConstruct)?, steps)?;
            source.indices.push(index.into());
            Some(source)
        }
        (Op::CompositeConstruct, _) if composites::is_aggregate(module, ty) => {
            let mut wholes = (0..).zip(module.id_operands(value)).map(|(index, part)| {
                let mut source = source_of(module, part, steps)?;
                (source.indices.pop() == Some(Operand::Literal(index))).then_some(source)
            });
            let whole = wholes.next()??;
            let shape = |ty| (module.op_of(ty), module.part_count(ty));
            (shape(whole.ty(module)) == shape(ty) && wholes.all(|other| other.as_ref() == Some(&whole)))
                .then_some(whole)
        }
        _ => None,
    }
}

fn place_of(module: &Module, pointer: Value) -> Source {
    match (module.op_of(pointer), module.id_at(pointer, 0)) {
        (Op::AccessChain, Some(base)) if !module.holds_resource(pointer) => {
            let constant = |index| module.constant_u32(index).filter(|&index| i32::try_from(index).is_ok());
            let index = |index| constant(index).map_or(Operand::Id(index), Operand::Literal);
            Source { pointer: base, indices: module.id_operands(pointer).skip(1).map(index).collect() }
        }
        _ => Source { pointer, indices: Vec::new() },
    }
}

fn forward(ir: &mut Builder, block: &mut Block, sources: &HashMap<Value, Source>, substitution: &mut Substitution) {
    let outer = ir.open();
    for mut node in ir.take_nodes(block) {
        if let Node::Inst(inst) = node {
            ir.locate_as(inst);
            let target = ir.id_at(inst, 0).filter(|_| ir.op_of(inst) == Op::Store);
            if let Some((&variable, source)) = target.and_then(|target| sources.get_key_value(&target)) {
                let index = |index: &Operand| match *index {
                    Operand::Literal(index) => ir.int(index as i32),
                    Operand::Id(index) => substitution.get(ir, index),
                };
                let indices: Values = source.indices.iter().map(index).collect();
                let base = substitution.get(ir, source.pointer);
                substitution.set(variable, ir.access(base, &indices));
                continue;
            }
            if !substitution.update(ir, inst) {
                if ir.op_of(inst) == Op::Load {
                    let (loaded, ty) = (substitution.get(ir, inst), ir.type_of(inst));
                    substitution.set(inst, converted(ir, loaded, ty));
                }
                continue;
            }
        }
        node.blocks_mut().for_each(|inner| forward(ir, inner, sources, substitution));
        substitution.update_node(ir, &mut node);
        ir.append(node);
    }
    substitution.update_exit(ir, block.exit);
    block.nodes = ir.close_nodes(outer);
}

/// `value` in a type that differs from its own at most in layout.
fn converted(ir: &mut Builder, value: Value, ty: Value) -> Value {
    if ir.type_of(value) == ty {
        return value;
    }
    let count = ir.part_count(ty).unwrap_or(0);
    let convert = |index| {
        let (part, ty) = (ir.extract(value, index), ir.part_type(ty, index));
        converted(ir, part, ty)
    };
    let parts: Values = (0..count).map(convert).collect();
    ir.construct(ty, &parts)
}
