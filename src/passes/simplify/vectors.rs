//! Gives a vector that is put together from parts of others its simplest form.
//!
//! Swizzles, constructors and changes of one component all only move components. Each component is traced back to where
//! it was computed, and the vector is made from there in one instruction if it can be.

use smallvec::SmallVec;
use spirv::Op;

use super::{Folded, change};
use crate::ir::{Builder, InstFlags, Operand, Operands, Value, Values, ids};
use crate::passes::composites::{self, Part};

/// The ways to get a component. An undefined one has neither.
#[derive(Clone, Copy)]
struct Source {
    scalar: Option<Value>,
    /// A vector, and an index in it.
    lane: Option<(Value, u32)>,
}

impl Source {
    fn is_undefined(self) -> bool {
        self.scalar.is_none() && self.lane.is_none()
    }
}

pub(super) fn regroup(ir: &mut Builder, vector: Value) -> Option<Folded> {
    let ty = ir.type_of(vector);
    let mut sources = SmallVec::<[Source; 4]>::new();
    for at in 0..ir.part_count(ty)? {
        sources.push(source(ir, vector, at)?);
    }
    if sources.iter().all(|source| source.is_undefined()) {
        return Some(Folded::To(ir.undefined(ty)));
    }
    let is_constant = |ir: &Builder, source: &Source| source.scalar.is_some_and(|scalar| ir.is_constant(scalar));
    if sources.iter().all(|source| source.is_undefined() || is_constant(ir, source)) {
        return Some(Folded::To(constant_part(ir, ty, &sources)));
    }
    match mostly_in_place(ir, ty, &sources) {
        Some((whole, None)) => Some(Folded::To(whole)),
        // A constant is an operand as good as any vector.
        _ if let Some(operands) = shuffle(ir, ty, &sources) => change(ir, vector, Op::VectorShuffle, &operands),
        _ if let Some(operands) = construction(ir, ty, &sources, true) => {
            change(ir, vector, Op::CompositeConstruct, &operands)
        }
        Some((whole, Some(at))) if let Some(scalar) = sources[at as usize].scalar => {
            change(ir, vector, Op::CompositeInsert, &[scalar.into(), whole.into(), at.into()])
        }
        _ => construction(ir, ty, &sources, false)
            .and_then(|operands| change(ir, vector, Op::CompositeConstruct, &operands)),
    }
}

fn source(ir: &mut Builder, vector: Value, index: u32) -> Option<Source> {
    let is_vector = |ir: &Builder, value| ir.op_of(ir.type_of(value)) == Op::TypeVector;
    Some(match composites::trace(ir, vector, index) {
        Part::Of(whole, at) => (whole != vector).then_some(Source { scalar: None, lane: Some((whole, at)) })?,
        Part::Known(scalar) => match (ir.op_of(scalar), ir.operands(scalar)) {
            (Op::Undef, _) => Source { scalar: None, lane: None },
            (Op::CompositeExtract, &[Operand::Id(whole), Operand::Literal(at)])
                if is_vector(ir, whole) && !ir.has(scalar, InstFlags::DECORATED) =>
            {
                Source { scalar: Some(scalar), lane: Some((whole, at)) }
            }
            _ => Source { scalar: Some(scalar), lane: None },
        },
    })
}

/// A constant with those components that are constant, of which there is at least one. The others repeat it.
fn constant_part(ir: &mut Builder, ty: Value, sources: &[Source]) -> Value {
    let constant = |source: &Source| source.scalar.filter(|&scalar| ir.is_constant(scalar));
    let filler = sources.iter().find_map(constant);
    let parts: Values = sources.iter().filter_map(|source| constant(source).or(filler)).collect();
    ir.construct(ty, &parts)
}

/// A vector of the same type that has all components in their places, or all but the one at the index given.
fn mostly_in_place(ir: &Builder, ty: Value, sources: &[Source]) -> Option<(Value, Option<u32>)> {
    let candidates = sources.iter().filter_map(|source| source.lane).take(2);
    candidates.filter(|&(whole, _)| ir[whole].ty == Some(ty)).find_map(|(whole, _)| {
        let mut others =
            (0..).zip(sources).filter(|&(at, source)| !source.is_undefined() && source.lane != Some((whole, at)));
        let first = others.next().map(|(at, _)| at);
        others.next().is_none().then_some((whole, first))
    })
}

/// The operands of a shuffle, if the components come from two vectors, or from one and from constants.
fn shuffle(ir: &mut Builder, ty: Value, sources: &[Source]) -> Option<Operands> {
    let (mut vectors, mut lanes) = (Values::new(), SmallVec::<[_; 4]>::new());
    for (at, source) in (0..).zip(sources) {
        let lane = match (source.lane, source.scalar) {
            (None, Some(scalar)) if ir.is_constant(scalar) => Some((constant_part(ir, ty, sources), at)),
            (None, Some(_)) => return None,
            (lane, _) => lane,
        };
        if let Some((vector, _)) = lane.filter(|lane| !vectors.contains(&lane.0)) {
            vectors.push(vector);
        }
        lanes.push(lane);
    }
    let (first, second) = (*vectors.first().filter(|_| vectors.len() <= 2)?, *vectors.last()?);
    let offset = composites::component_count(ir, first)?;
    // An undefined component repeats another, so that it keeps no further one alive.
    let filler = lanes.iter().find_map(|&lane| lane)?;
    let index = |lane: Option<(Value, u32)>| {
        let (vector, at) = lane.unwrap_or(filler);
        Operand::Literal(if vector == first { at } else { offset + at })
    };
    let mut operands = ids(&[first, second]);
    lanes.iter().for_each(|&lane| operands.push(index(lane)));
    Some(operands)
}

/// The operands of a constructor, which takes whole vectors where it can. With `only_whole`, no scalar may be one that
/// was extracted.
fn construction(ir: &mut Builder, ty: Value, mut sources: &[Source], only_whole: bool) -> Option<Operands> {
    let mut operands = Operands::new();
    while let Some(first) = sources.first() {
        let whole = first.lane.and_then(|(vector, _)| {
            let run = sources.get(..composites::component_count(ir, vector)? as usize)?;
            (0..).zip(run).all(|(at, source)| source.lane == Some((vector, at))).then_some((vector, run.len()))
        });
        let (operand, count) = match whole {
            Some(whole) => whole,
            None if first.is_undefined() => {
                let component = ir.part_type(ty, 0);
                (ir.undefined(component), 1)
            }
            None => (first.scalar.filter(|_| !only_whole || first.lane.is_none())?, 1),
        };
        operands.push(operand.into());
        sources = &sources[count..];
    }
    Some(operands)
}
