//! Pointers, calls and atomic operations.

use spirv::{Kind, Op, StorageClass};

use super::{OPERAND, OPERAND_LIST, Operation, RESULT, Typed, composites, require};
use crate::ir::{Operand, Value};
use crate::spv::opcodes::Shape;

/// The storage class of a pointer type, and its pointee unless it is untyped.
pub fn pointer(it: &Operation, ty: Value) -> Result<(u32, Option<Value>), &'static str> {
    match (it.module.op_of(ty), it.module.operands(ty)) {
        (Op::TypePointer, &[Operand::Literal(class), Operand::Id(pointee)]) => Ok((class, Some(pointee))),
        (Op::TypeUntypedPointerKHR, &[Operand::Literal(class)]) => Ok((class, None)),
        _ => Err("lacks a pointer"),
    }
}

pub fn load_or_store(it: &Operation) -> Typed {
    let (_, pointee) = pointer(it, it.type_at(0)?)?;
    let (object, required) = if it.op == Op::Load { (it.result()?, 1) } else { (it.type_at(1)?, 2) };
    require(object != Value::VOID && pointee.is_none_or(|pointee| pointee == object), OPERAND)?;
    if it.operands.len() > required { it.grammar() } else { Ok(()) }
}

pub fn access_chain(it: &Operation) -> Typed {
    let (class, pointee) = pointer(it, it.type_at(0)?)?;
    let mut reached = pointee.ok_or(OPERAND)?;
    for at in 1..it.operands.len() {
        require(it.fits(it.type_at(at)?, Shape::Int), OPERAND)?;
        reached = composites::part(it.module, reached, it.module.constant_u32(it.id_at(at)?))?;
    }
    require(pointer(it, it.result()?)? == (class, Some(reached)), RESULT)
}

pub fn array_length(it: &Operation) -> Typed {
    let (module, structure) = (it.module, pointer(it, it.type_at(0)?)?.1.ok_or(OPERAND)?);
    let &[_, Operand::Literal(member)] = it.operands else { return Err(OPERAND_LIST) };
    let is_last = module.op_of(structure) == Op::TypeStruct && module.part_count(structure) == member.checked_add(1);
    require(is_last && module.op_of(module.part_type(structure, member)) == Op::TypeRuntimeArray, OPERAND)?;
    require(it.fits(it.result()?, Shape::Unsigneds), RESULT)
}

pub fn variable(it: &Operation) -> Typed {
    let (class, pointee) = pointer(it, it.result()?)?;
    require(it.operands.first() == Some(&class.into()) && pointee.is_some_and(|ty| ty != Value::VOID), RESULT)?;
    require(it.operands.len() == 1 || it.type_at(1).ok() == pointee, OPERAND)
}

pub fn call(it: &Operation) -> Typed {
    use StorageClass::{Input, Output, PushConstant, Uniform};
    let module = it.module;
    let callee = module.functions.get(&it.id_at(0)?).ok_or("calls what is no function")?;
    require(it.result == Some(callee.result), RESULT)?;
    require(it.operands.len() == callee.parameters.len() + 1, OPERAND_LIST)?;
    for (at, &parameter) in (1..).zip(&callee.parameters) {
        let argument = it.id_at(at)?;
        require(module[argument].ty == module[parameter].ty, OPERAND)?;
        let has_class = !matches!(module.storage_class(argument), Some(Input | Output | PushConstant | Uniform));
        let is_passable = has_class && module.can_pass(argument, parameter);
        require(is_passable || module.has_pointer_values, "takes a pointer that cannot be passed")?;
    }
    Ok(())
}

pub fn atomic(it: &Operation) -> Typed {
    let (_, pointee) = pointer(it, it.type_at(0)?)?;
    let ty = it.result.map_or_else(|| it.type_at(it.operands.len() - 1), Ok)?;
    let fits = match it.op {
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => it.fits(ty, Shape::Floats),
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange => it.fits(ty, Shape::Floats) || it.fits(ty, Shape::Int),
        _ => it.fits(ty, Shape::Int),
    };
    require(fits && pointee.is_none_or(|pointee| pointee == ty), RESULT)?;
    for (at, operand) in it.op.entry().operands().iter().enumerate().skip(1) {
        let given = it.type_at(at)?;
        require(if operand.kind == Kind::IdRef { given == ty } else { it.fits(given, Shape::I32(1)) }, OPERAND)?;
    }
    Ok(())
}
