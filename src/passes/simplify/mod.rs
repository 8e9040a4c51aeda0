//! Folds each instruction, merges those that compute the same value, and removes the branches that are never taken.

mod algebra;
mod available;
pub(super) mod constants;
mod flow;
mod numbering;
mod vectors;

use spirv::{ExecutionMode, Op};

use self::numbering::Numbering;
use super::composites::{self, Part};
use super::substitution::Substitution;
use crate::base::HashSet;
use crate::ir::{Builder, Edge, InstFlags, Node, Operand, Operands, Value};

/// Dropping a loop's phi may let code fold that was passed before. Further walks would find little.
const WALKS: usize = 3;
/// One rule may leave an instruction that another improves.
const STEPS: usize = 4;

/// What a rule makes of an instruction.
enum Folded {
    /// It gives a value that exists already.
    To(Value),
    /// It has been changed in place.
    Changed,
}

struct Simplifier<'a> {
    ir: &'a mut Builder,
    substitution: Substitution,
    /// A loop's phi was dropped after its uses had been passed.
    has_stale_uses: bool,
    numbering: Numbering,
    /// The edges so far that control can take.
    reached: HashSet<Edge>,
    /// Arithmetic must flush denormal floats, so even `x * 1` does something.
    flushes_denormals: bool,
}

pub(super) fn run(ir: &mut Builder) {
    let mut modes = ir.entry_points.iter().flat_map(|entry| &entry.modes);
    let flushes_denormals = modes.any(|mode| mode.0 == ExecutionMode::DenormFlushToZero as u32);
    let mut functions = std::mem::take(&mut ir.functions);
    let (substitution, numbering, reached) = Default::default();
    let mut simplifier = Simplifier { ir, substitution, has_stale_uses: false, numbering, reached, flushes_denormals };
    for function in functions.values_mut() {
        let Some(mut body) = function.body.take() else { continue };
        for _ in 0..WALKS {
            (simplifier.has_stale_uses, simplifier.reached) = (false, HashSet::default());
            body = simplifier.block(body);
            if !simplifier.has_stale_uses {
                break;
            }
        }
        if simplifier.has_stale_uses {
            simplifier.substitution.apply(simplifier.ir, &mut body);
        }
        function.body = Some(body);
    }
    ir.functions = functions;
}

impl Simplifier<'_> {
    fn inst(&mut self, inst: Value) {
        if self.ir.op_of(inst) == Op::Phi {
            return self.phi(inst);
        }
        if !self.substitution.update(self.ir, inst) {
            return;
        }
        if !self.ir.has(inst, InstFlags::DECORATED) {
            self.ir.locate_as(inst);
            for _ in 0..STEPS {
                match self.fold(inst) {
                    Some(Folded::To(value)) => return self.substitution.set(inst, value),
                    Some(Folded::Changed) => {}
                    None => break,
                }
            }
        }
        match self.numbering.find_or_add(self.ir, inst) {
            Some(earlier) => self.substitution.set(inst, earlier),
            None => self.ir.append(Node::Inst(inst)),
        }
    }

    fn fold(&mut self, inst: Value) -> Option<Folded> {
        use Operand::{Id, Literal};
        let (ty, ir) = (self.ir[inst].ty?, &mut *self.ir);
        match (ir.op_of(inst), ir.operands(inst)) {
            (Op::CompositeExtract, &[Id(whole), Literal(index)]) => extraction(ir, inst, whole, index),
            (Op::VectorExtractDynamic, &[Id(whole), Id(index)]) => {
                let index = composites::constant_index(ir, whole, index)?;
                change(ir, inst, Op::CompositeExtract, &[whole.into(), index.into()])
            }
            (Op::VectorInsertDynamic, &[Id(whole), part, Id(index)]) => {
                let index = composites::constant_index(ir, whole, index)?;
                change(ir, inst, Op::CompositeInsert, &[part, whole.into(), index.into()])
            }
            (Op::CompositeInsert, &[Id(part), Id(whole), _]) if ir.op_of(part) == Op::Undef => Some(Folded::To(whole)),
            (Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle, _) if ir.op_of(ty) == Op::TypeVector => {
                vectors::regroup(ir, inst)
            }
            (Op::CompositeConstruct, _) => construction(ir, inst).map(Folded::To),
            (Op::CopyObject, &[Id(original)]) => {
                let says_nothing = !ir.has(inst, InstFlags::NONUNIFORM) || ir.is_constant(original);
                (says_nothing && (ir[original].ty == Some(ty) || ir.holds_resource(inst)))
                    .then_some(Folded::To(original))
            }
            (Op::CopyLogical, &[Id(copy)]) if ir.op_of(copy) == Op::CopyLogical => {
                ir.id_at(copy, 0).filter(|&original| ir[original].ty == Some(ty)).map(Folded::To)
            }
            (Op::AccessChain, &[Id(base), ref indices @ ..]) => {
                let is_chain = ir.op_of(base) == Op::AccessChain && ir[base].flags.is_empty();
                let operands = is_chain.then(|| [ir.operands(base), indices].concat())?;
                change(ir, inst, Op::AccessChain, &operands)
            }
            (Op::Load, &[Id(pointer)]) => constants::table_entry(ir, pointer).map(Folded::To),
            (_, operands) => {
                let may_be_constant = matches!(*operands, [.., Id(last)] if ir.is_constant(last));
                let operands = may_be_constant.then(|| Operands::from_slice(operands));
                let constant = operands.and_then(|operands| constants::evaluate(ir, inst, &operands));
                constant.map(Folded::To).or_else(|| algebra::simplify(ir, inst, self.flushes_denormals))
            }
        }
    }
}

/// Makes `inst` another instruction with the same result. `None` if it is that already.
fn change(ir: &mut Builder, inst: Value, op: Op, operands: &[Operand]) -> Option<Folded> {
    if ir.op_of(inst) == op && ir.operands(inst) == operands {
        return None;
    }
    ir.reshape(inst, op, operands);
    Some(Folded::Changed)
}

fn extraction(ir: &mut Builder, inst: Value, whole: Value, index: u32) -> Option<Folded> {
    match composites::trace(ir, whole, index) {
        Part::Known(part) => Some(Folded::To(part)),
        Part::Of(source, at) if ir.has(source, InstFlags::FLOATING) && ir.op_of(source) == Op::Load => {
            Some(Folded::To(ir.extract(source, at)))
        }
        // The part has another layout too, so only it is converted.
        Part::Of(copy, at) if ir.op_of(copy) == Op::CopyLogical => {
            let original = ir.id_at(copy, 0)?;
            let part = composites::extract(ir, original, at);
            match ir[part].ty == ir[inst].ty {
                true => Some(Folded::To(part)),
                false => change(ir, inst, Op::CopyLogical, &[part.into()]),
            }
        }
        Part::Of(source, at) => change(ir, inst, Op::CompositeExtract, &[source.into(), at.into()]),
    }
}

/// A constant, or a composite that was taken apart and is put together again.
fn construction(ir: &mut Builder, inst: Value) -> Option<Value> {
    let (ty, parts) = (ir.type_of(inst), || ir.id_operands(inst));
    if ir.has(ty, InstFlags::RESOURCE) {
        return None;
    }
    if parts().all(|part| ir.is_constant(part)) {
        let parts = Operands::from_slice(ir.operands(inst));
        return is_listed(ir, ty, &parts).then(|| ir.global(Op::ConstantComposite, ty, &parts));
    }
    let defined = || (0..).zip(parts()).filter(|&(_, part)| ir.op_of(part) != Op::Undef);
    let Some((_, first)) = defined().next() else { return Some(ir.undefined(ty)) };
    let whole = ir.id_at(first, 0).filter(|&whole| ir[whole].ty == Some(ty))?;
    let is_part = |(index, part): (u32, Value)| {
        ir.op_of(part) == Op::CompositeExtract && ir.operands(part) == [whole.into(), index.into()]
    };
    defined().all(is_part).then_some(whole)
}

/// Whether a constant of this type can have just these operands.
fn is_listed(ir: &Builder, ty: Value, parts: &[Operand]) -> bool {
    ir.op_of(ty) != Op::TypeVectorIdEXT || ir.part_count(ty) == Some(parts.len() as u32)
}
