//! Reads and replaces the parts of a composite, with no instruction where a part is at hand.

use spirv::Op;

use crate::base::HashMap;
use crate::ir::{Builder, InstFlags, Module, Operand, Value, Values};

/// How far to look back through the history of data for one of its parts.
const LOOK_BACK: usize = 64;
/// A composite of data with more parts is never taken apart.
pub(super) const MAX_PARTS: u32 = 64;
/// After this many changes of single parts, a composite is taken apart.
const MAX_INSERTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Known(Value),
    /// It must be extracted from this composite, at this index.
    Of(Value, u32),
}

impl Part {
    pub fn value(self, ir: &mut Builder) -> Value {
        match self {
            Part::Known(value) => value,
            Part::Of(composite, index) => ir.extract(composite, index),
        }
    }
}

/// Follows a part of a composite back to where it was put in.
pub(super) fn trace(ir: &mut Builder, mut composite: Value, mut index: u32) -> Part {
    use Operand::{Id, Literal};
    if let Some(&Id(part)) = listed_parts(ir, composite).and_then(|parts| parts.get(index as usize)) {
        return Part::Known(part);
    }
    // A resource must be found, however long that takes.
    for _ in 0..if ir.holds_resource(composite) { usize::MAX } else { LOOK_BACK } {
        let ty = ir.type_of(composite);
        let earlier = match (ir.op_of(composite), ir.operands(composite)) {
            _ if ir.has(composite, InstFlags::DECORATED) => None,
            (Op::CompositeInsert, &[Id(part), _, Literal(at)]) if at == index => return Part::Known(part),
            (Op::CompositeInsert, &[_, Id(rest), Literal(_)]) => Some((rest, index)),
            (Op::CopyLogical, &[Id(source)]) => {
                (ir.part_type(ir.type_of(source), index) == ir.part_type(ty, index)).then_some((source, index))
            }
            (Op::VectorShuffle, [_, _, components @ ..]) => (components.get(index as usize))
                .and_then(|component| component_among(ir, &ir.operands(composite)[..2], component.literal()?)),
            (Op::CompositeConstruct, parts) if ir.op_of(ty) == Op::TypeVector => {
                match component_among(ir, parts, index) {
                    Some((scalar, _)) if ir.op_of(ir.type_of(scalar)) != Op::TypeVector => return Part::Known(scalar),
                    found => found,
                }
            }
            _ if has_parts(ir, composite) && ir.part_count(ty).is_none_or(|count| index < count) => {
                return Part::Known(ir.extract(composite, index));
            }
            _ => None,
        };
        let Some(earlier) = earlier else { break };
        (composite, index) = earlier;
    }
    Part::Of(composite, index)
}

/// Which of some scalars and vectors has the component at `index` of them all, and where.
pub(super) fn component_among(module: &Module, sources: &[Operand], mut index: u32) -> Option<(Value, u32)> {
    for source in sources {
        let count = component_count(module, source.id()?)?;
        if index < count {
            return Some((source.id()?, index));
        }
        index -= count;
    }
    None
}

pub(super) fn component_count(module: &Module, value: Value) -> Option<u32> {
    let ty = module.type_of(value);
    match module.op_of(ty) {
        Op::TypeVector => module.part_count(ty),
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => Some(1),
        _ => None,
    }
}

/// The operands of a composite that has one for each part.
#[inline]
fn listed_parts(module: &Module, composite: Value) -> Option<&[Operand]> {
    let is_list = matches!(module.op_of(composite), Op::CompositeConstruct | Op::ConstantComposite);
    (is_list && !module.has(composite, InstFlags::DECORATED)).then_some(())?;
    let parts = module.operands(composite);
    (Some(parts.len() as u32) == module.part_count(module.type_of(composite))).then_some(parts)
}

/// Whether each part of a composite is a value already.
fn has_parts(module: &Module, composite: Value) -> bool {
    match module.op_of(composite) {
        Op::Undef | Op::ConstantNull => true,
        Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
            Some(module.operands(composite).len() as u32) == module.part_count(module.type_of(composite))
        }
        _ => false,
    }
}

pub(super) fn extract(ir: &mut Builder, composite: Value, index: u32) -> Value {
    trace(ir, composite, index).value(ir)
}

pub(super) fn constant_index(module: &Module, composite: Value, index: Value) -> Option<u32> {
    let count = module.part_count(module.type_of(composite));
    module.constant_u32(index).filter(|&index| count.is_none_or(|count| index < count))
}

/// The part at an index that may not be constant, where the composite is a vector or holds resources.
pub(super) fn element(ir: &mut Builder, composite: Value, index: Value) -> Value {
    if let Some(index) = constant_index(ir, composite, index) {
        return extract(ir, composite, index);
    }
    let composite = if ir.holds_resource(composite) { flatten(ir, composite) } else { composite };
    ir.extract_dynamic(composite, index)
}

/// A composite with one part replaced.
pub(super) fn insert(ir: &mut Builder, composite: Value, index: u32, part: Value) -> Value {
    let ty = ir.type_of(composite);
    let is_apart = has_parts(ir, composite) || inserts(ir, composite).nth(MAX_INSERTS).is_some();
    match ir.part_count(ty).filter(|&count| is_apart && count <= MAX_PARTS) {
        Some(count) => {
            let mut parts = Values::from_elem(part, count as usize);
            for (at, other) in (0..).zip(&mut parts).filter(|&(at, _)| at != index) {
                *other = extract(ir, composite, at);
            }
            ir.construct(ty, &parts)
        }
        None => ir.insert(composite, index, part),
    }
}

/// The index, the part and the earlier composite of each change that led to `composite`, the latest first.
fn inserts(module: &Module, composite: Value) -> impl Iterator<Item = (u32, Value, Value)> {
    let read = |insert| match (module.op_of(insert), module.operands(insert)) {
        (Op::CompositeInsert, &[Operand::Id(part), Operand::Id(rest), Operand::Literal(at)]) => Some((at, part, rest)),
        _ => None,
    };
    std::iter::successors(read(composite), move |&(_, _, rest)| read(rest))
}

/// Turns a run of changes into one composite of all the parts, so that each is found at once.
pub(super) fn flatten(ir: &mut Builder, composite: Value) -> Value {
    let (ty, mut base, mut changed) = (ir.type_of(composite), composite, HashMap::default());
    for (index, part, rest) in inserts(ir, composite) {
        changed.entry(index).or_insert(part);
        base = rest;
    }
    let is_worthwhile = |&count: &u32| base != composite && count as usize <= MAX_PARTS as usize * changed.len();
    let Some(count) = ir.part_count(ty).filter(is_worthwhile) else { return composite };
    let parts: Values =
        (0..count).map(|at| changed.get(&at).copied().unwrap_or_else(|| extract(ir, base, at))).collect();
    ir.construct(ty, &parts)
}

/// Counts the parts of a type that are neither structures nor arrays.
#[derive(Default)]
pub(super) struct LeafCounts(HashMap<Value, u32>);

impl LeafCounts {
    const MAX_DATA: u32 = 256;
    const MAX_RESOURCES: u32 = 1 << 14;

    /// Whether a type is a structure or an array that is small enough to be handled part by part.
    pub fn is_divisible(&mut self, module: &Module, ty: Value) -> bool {
        let limit = if module.has(ty, InstFlags::RESOURCE) { Self::MAX_RESOURCES } else { Self::MAX_DATA };
        is_aggregate(module, ty) && self.count(module, ty) <= limit
    }

    fn count(&mut self, module: &Module, ty: Value) -> u32 {
        if !is_aggregate(module, ty) {
            return 1;
        }
        if let Some(&known) = self.0.get(&ty) {
            return known;
        }
        let count = match (module.op_of(ty), module.part_count(ty)) {
            (_, None) => u32::MAX,
            (Op::TypeArray, Some(length)) => self.count(module, module.part_type(ty, 0)).saturating_mul(length),
            _ => module.id_operands(ty).map(|member| self.count(module, member)).fold(0, u32::saturating_add),
        };
        *self.0.entry(ty).or_insert(count)
    }
}

pub(super) fn is_aggregate(module: &Module, ty: Value) -> bool {
    matches!(module.op_of(ty), Op::TypeStruct | Op::TypeArray) && !module.operands(ty).is_empty()
}

/// Makes one instruction of a run of extractions. Other passes expect single indices, so this comes after them.
pub(super) fn join_extractions(module: &mut Module) {
    let functions = std::mem::take(&mut module.functions);
    for body in functions.values().filter_map(|function| function.body.as_ref()) {
        body.each_inst(&mut |inst| {
            let is_plain =
                |value| module.op_of(value) == Op::CompositeExtract && !module.has(value, InstFlags::DECORATED);
            let inner = is_plain(inst).then(|| module.id_at(inst, 0)).flatten();
            let Some(inner) = inner.filter(|&inner| is_plain(inner)) else { return };
            if !module.id_operands(inner).any(|whole| module.holds_resource(whole)) {
                let operands = [module.operands(inner), &module.operands(inst)[1..]].concat();
                module.set_operands(inst, &operands);
            }
        });
    }
    module.functions = functions;
}
