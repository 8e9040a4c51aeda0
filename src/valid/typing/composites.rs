//! Composite types, and the operations that make their values and take them apart.

use spirv::Op;

use super::{Class, Numeric, OPERAND, OPERAND_LIST, Operation, RESULT, Typed, numeric, require};
use crate::base::HashSet;
use crate::ir::{Module, Operand, Value};
use crate::spv::opcodes::Shape;

/// Does nothing for an instruction that declares no composite type.
pub fn declared_type(it: &Operation) -> Typed {
    let module = it.module;
    let is_data = |ty: Value| ty != Value::VOID && module[ty].ty.is_none();
    let is_scalar = |ty| Numeric::of(module, ty).is_some_and(Numeric::is_scalar);
    let holds = match (it.op, it.operands) {
        (Op::TypeVector, &[Operand::Id(component), Operand::Literal(count)]) => is_scalar(component) && count > 0,
        (Op::TypeMatrix, &[Operand::Id(column), Operand::Literal(columns)]) => {
            it.numeric(column)?.is_float() && module.op_of(column) == Op::TypeVector && (2..=4).contains(&columns)
        }
        (Op::TypeArray, &[Operand::Id(element), Operand::Id(length)]) => {
            is_data(element) && it.fits(it.type_at(1)?, Shape::Int) && module.constant_bits(length) != Some(0)
        }
        (Op::TypeStruct | Op::TypeRuntimeArray, parts) => parts.iter().all(|part| part.id().is_some_and(is_data)),
        _ => true,
    };
    require(holds, OPERAND)
}

/// The type of a composite's part. `index` is `None` where it is computed at run time.
pub fn part(module: &Module, ty: Value, index: Option<u32>) -> Result<Value, &'static str> {
    use Op::*;
    match module.op_of(ty) {
        TypeStruct => index.and_then(|index| module.id_at(ty, index as usize)).ok_or("names no member"),
        TypeVector
        | TypeMatrix
        | TypeArray
        | TypeRuntimeArray
        | TypeVectorIdEXT
        | TypeCooperativeMatrixKHR
        | TypeCooperativeMatrixNV => Ok(module.part_type(ty, 0)),
        _ => Err("indexes what has no parts"),
    }
}

pub fn extract_or_insert(it: &Operation) -> Typed {
    let (whole, leaf, indices) = match it.op {
        Op::CompositeExtract => (it.type_at(0)?, it.result()?, &it.operands[1..]),
        _ => (it.type_at(1)?, it.type_at(0)?, &it.operands[2..]),
    };
    require(!indices.is_empty(), OPERAND_LIST)?;
    let reached = indices.iter().try_fold(whole, |ty, index| {
        let index = index.literal().ok_or(OPERAND_LIST)?;
        require(it.module.part_count(ty).is_none_or(|count| index < count), "has an index that is out of bounds")?;
        part(it.module, ty, Some(index))
    })?;
    require(reached == leaf && (it.op == Op::CompositeExtract || it.result == Some(whole)), RESULT)
}

pub fn construct(it: &Operation) -> Typed {
    let (module, result) = (it.module, it.result()?);
    let joins_vectors =
        it.op == Op::CompositeConstruct && matches!(module.op_of(result), Op::TypeVector | Op::TypeVectorIdEXT);
    let element = (module.op_of(result) != Op::TypeStruct).then(|| part(module, result, None)).transpose()?;
    let mut total = Some(0u32);
    for index in 0..it.operands.len() {
        let given = it.type_at(index)?;
        let expected = element.map_or_else(|| part(module, result, Some(index as u32)), Ok)?;
        let count = if given == expected {
            Some(1)
        } else {
            require(joins_vectors && numeric::component(module, given) == expected, OPERAND)?;
            it.numeric(given)?.components()
        };
        total = total.zip(count).map(|(total, count)| total.saturating_add(count));
    }
    require(module.op_of(result) != Op::TypeRuntimeArray, RESULT)?;
    require(module.part_count(result).zip(total).is_none_or(|(expected, total)| expected == total), OPERAND_LIST)
}

pub fn shuffle(it: &Operation) -> Typed {
    /// A component that is left undefined.
    const UNDEFINED: u32 = u32::MAX;
    let (module, result) = (it.module, it.result()?);
    let (mut available, component) = (0u32, numeric::component(module, result));
    for source in [it.type_at(0)?, it.type_at(1)?] {
        let is_vector = matches!(module.op_of(source), Op::TypeVector | Op::TypeVectorIdEXT);
        require(is_vector && module.id_at(source, 0) == Some(component), OPERAND)?;
        available = available.saturating_add(module.part_count(source).unwrap_or(u32::MAX));
    }
    let components = &it.operands[2..];
    require(module.part_count(result) == Some(components.len() as u32), RESULT)?;
    require(components.iter().all(|it| it.literal().is_some_and(|at| at < available || at == UNDEFINED)), OPERAND_LIST)
}

/// Before SPIR-V 1.4 it is narrower, which the rules for instructions check.
pub fn select(it: &Operation) -> Typed {
    let ([condition, accept, reject], result) = (it.types()?, it.result()?);
    let condition = it.numeric(condition)?;
    let chooses = condition.is_scalar() || it.numeric(result)?.count == condition.count;
    require(condition.class == Class::Bool && chooses && accept == result && reject == result, OPERAND)
}

pub fn copy_logical(it: &Operation) -> Typed {
    let (module, [source], result) = (it.module, it.types()?, it.result()?);
    let (mut pending, mut seen) = (vec![(source, result)], HashSet::default());
    while let Some((from, to)) = pending.pop() {
        if from == to || !seen.insert((from, to)) {
            continue;
        }
        require(module.op_of(from) == module.op_of(to) && module.part_count(from) == module.part_count(to), OPERAND)?;
        match module.op_of(from) {
            Op::TypeStruct => pending.extend(module.id_operands(from).zip(module.id_operands(to))),
            Op::TypeArray => pending.push((module.part_type(from, 0), module.part_type(to, 0))),
            _ => return Err(OPERAND),
        }
    }
    require(source != result, RESULT)
}
