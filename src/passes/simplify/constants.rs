//! Computes what an instruction gives for constant operands.

use spirv::Op;

use crate::consts::{self, Argument};
use crate::ir::{Builder, InstFlags, Operand, Value, Values};
use crate::passes::composites::constant_index;
use crate::spv::opcodes::{self, Traits};
use crate::types::Scalar;

fn values(operands: &[Operand]) -> Values {
    operands.iter().filter_map(|operand| operand.id()).collect()
}

/// An element of a constant table, once its index is known.
pub(super) fn table_entry(ir: &mut Builder, pointer: Value) -> Option<Value> {
    if !ir.has(ir.root(pointer), InstFlags::READ_ONLY)
        || ir.storage_class(pointer) != Some(spirv::StorageClass::Private)
    {
        return None;
    }
    if ir.op_of(pointer) == Op::Variable {
        return ir.id_at(pointer, 1);
    }
    let chain = values(ir.operands(pointer));
    let table = table_entry(ir, *chain.first()?)?;
    chain[1..].iter().try_fold(table, |whole, &index| {
        let index = constant_index(ir, whole, index)?;
        Some(ir.extract(whole, index))
    })
}

/// What an instruction gives for these operands, if they are constants.
pub fn evaluate(ir: &mut Builder, old: Value, operands: &[Operand]) -> Option<Value> {
    let (op, ty) = (ir.op_of(old), ir[old].ty?);
    let inputs = if op == Op::ExtInst { operands.get(2..)? } else { operands };
    if inputs.is_empty() || !inputs.iter().all(|input| input.id().is_some_and(|input| ir.is_constant(input))) {
        return None;
    }
    // Only single roundings are sure to give here what the device would.
    let rounds_often = op == Op::ExtInst || opcodes::has(op, Traits::SUMS);
    if rounds_often && ir.has(old, InstFlags::PRECISE) {
        return None;
    }
    // A shader may store 8 and 16-bit values on a device that cannot compute with them, or hold them as constants.
    let small = |ty: Value| ir[ty].flags & InstFlags::HOLDS_SMALL;
    if !values(inputs).iter().any(|&input| small(ir.type_of(input)).contains(small(ty))) {
        return None;
    }
    let inputs = values(inputs).into_iter().map(|input| components(ir, input)).collect::<Option<Vec<_>>>()?;
    let arguments: Vec<Argument> = inputs.iter().map(|(scalar, values)| Argument { scalar: *scalar, values }).collect();
    if is_left_to_device(op, &arguments) {
        return None;
    }
    let scalar = ir.scalar_of(ty)?;
    let results = match op {
        Op::ExtInst => consts::glsl_function(ir.glsl_op(old)?, &arguments, scalar)?,
        _ => consts::core_operation(op, &arguments, scalar)?,
    };
    if !results.iter().all(|result| result.as_f64().is_finite()) {
        return None;
    }
    let mut results = results.into_iter();
    assemble(ir, ty, scalar, &mut results).filter(|_| results.next().is_none())
}

/// Where SPIR-V leaves a result open, an optimized shader should still give the device's answer.
fn is_left_to_device(op: Op, arguments: &[Argument]) -> bool {
    let any = |index: usize, test: &dyn Fn(f64) -> bool| {
        arguments.get(index).is_some_and(|argument| argument.values.iter().any(|value| test(value.as_f64())))
    };
    match op {
        Op::SDiv | Op::UDiv | Op::UMod => any(1, &|divisor| divisor == 0.0),
        Op::SRem | Op::SMod => any(1, &|divisor| divisor <= 0.0) || any(0, &|dividend| dividend < 0.0),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            any(1, &|count| !(0.0..arguments[0].scalar.bits().into()).contains(&count))
        }
        Op::ConvertFToU => any(0, &|x| !(0.0..=u32::MAX.into()).contains(&x)),
        Op::ConvertFToS => any(0, &|x| !(i32::MIN.into()..=i32::MAX.into()).contains(&x)),
        _ => any(0, &f64::is_nan),
    }
}

fn is_numeric(ir: &Builder, ty: Value) -> bool {
    matches!(ir.op_of(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix)
}

fn components(ir: &mut Builder, constant: Value) -> Option<(Scalar, Vec<consts::Value>)> {
    let ty = ir.type_of(constant);
    let scalar = ir.scalar_of(ty).filter(|_| is_numeric(ir, ty))?;
    let Some(count) = ir.part_count(ty) else {
        return Some((
            scalar,
            vec![consts::from_bits(
                ir.constant_bits(constant)? << (64 - scalar.bits()) >> (64 - scalar.bits()),
                scalar,
            )],
        ));
    };
    let mut all = Vec::new();
    for index in 0..count {
        let part = ir.extract(constant, index);
        all.extend(components(ir, part)?.1);
    }
    Some((scalar, all))
}

fn assemble(
    ir: &mut Builder,
    ty: Value,
    scalar: Scalar,
    results: &mut dyn Iterator<Item = consts::Value>,
) -> Option<Value> {
    match ir.part_count(ty) {
        _ if !is_numeric(ir, ty) => None,
        None => Some(ir.scalar_constant(scalar, consts::to_bits(results.next()?, scalar))),
        Some(count) => {
            let part = ir.part_type(ty, 0);
            let parts = (0..count).map(|_| assemble(ir, part, scalar, results)).collect::<Option<Values>>()?;
            Some(ir.construct(ty, &parts))
        }
    }
}
