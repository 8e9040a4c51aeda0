//! Replaces an instruction with a constant, or with a value that exists already.

use spirv::Op;

use crate::consts::{self, Argument};
use crate::ir::{Builder, InstFlags, Operand, Value, Values};
use crate::spv::opcodes::{self, Traits};
use crate::types::Scalar;

/// How far to look back through a composite's history for one of its parts.
const LOOK_BACK: usize = 64;

/// What `old` gives with these operands, if that takes no such instruction.
pub(super) fn fold(ir: &mut Builder, old: Value, operands: &[Operand]) -> Option<Value> {
    use Operand::{Id, Literal};
    let ty = ir[old].ty?;
    match (ir.op_of(old), operands) {
        (Op::CompositeExtract, &[Id(composite), Literal(index)]) => Some(extract(ir, composite, index)),
        (Op::VectorExtractDynamic, &[Id(composite), Id(index)]) => {
            let index = constant_index(ir, composite, index)?;
            Some(extract(ir, composite, index))
        }
        (Op::CompositeConstruct, _) => construct(ir, ty, &values(operands)),
        (Op::VectorShuffle, &[Id(vector), Id(other), ref components @ ..])
            if vector == other && ir.is_constant(vector) =>
        {
            let parts: Values =
                components.iter().filter_map(|at| at.literal()).map(|at| ir.extract(vector, at)).collect();
            Some(ir.construct(ty, &parts))
        }
        (Op::Select, &[Id(condition), Id(accept), Id(reject)])
            if accept == reject || ir.constant_bits(condition).is_some() =>
        {
            Some(if ir.constant_bits(condition) == Some(0) { reject } else { accept })
        }
        (Op::CopyObject, &[Id(original)]) if ir.is_constant(original) => Some(original),
        (Op::Load, &[Id(pointer)]) => table_entry(ir, pointer),
        (op, &[Id(left), Id(right)]) => evaluate(ir, old, operands).or_else(|| identity(ir, op, ty, left, right)),
        _ => evaluate(ir, old, operands),
    }
}

fn values(operands: &[Operand]) -> Values {
    operands.iter().filter_map(|operand| operand.id()).collect()
}

pub(super) fn constant_index(ir: &Builder, composite: Value, index: Value) -> Option<u32> {
    ir.constant_u32(index).filter(|&index| ir.part_count(ir.type_of(composite)).is_none_or(|count| index < count))
}

/// A part of a composite, taken from where it was put in.
pub(super) fn extract(ir: &mut Builder, mut composite: Value, mut index: u32) -> Value {
    for _ in 0..LOOK_BACK {
        match (ir.op_of(composite), ir.operands(composite)) {
            (Op::CompositeInsert, &[Operand::Id(part), _, Operand::Literal(at)]) if at == index => return part,
            (Op::CompositeInsert, &[_, Operand::Id(rest), _]) => composite = rest,
            (Op::VectorShuffle, &[Operand::Id(source), other, ref components @ ..]) if other == source.into() => {
                let Some(&Operand::Literal(from)) = components.get(index as usize) else { break };
                (composite, index) = (source, from);
            }
            _ => break,
        }
    }
    ir.extract(composite, index)
}

/// A composite with one part replaced; made of its parts if they are all at hand.
pub(super) fn insert(ir: &mut Builder, composite: Value, index: u32, part: Value) -> Value {
    let ty = ir.type_of(composite);
    let count = ir.part_count(ty).filter(|&count| count as usize <= LOOK_BACK);
    let has_parts = match ir.op_of(composite) {
        Op::Undef | Op::ConstantNull | Op::ConstantComposite => true,
        Op::CompositeConstruct => Some(ir.operands(composite).len() as u32) == count,
        _ => false,
    };
    let Some(count) = count.filter(|_| has_parts) else { return ir.insert(composite, index, part) };
    let parts: Values = (0..count).map(|at| if at == index { part } else { ir.extract(composite, at) }).collect();
    ir.construct(ty, &parts)
}

fn construct(ir: &mut Builder, ty: Value, parts: &[Value]) -> Option<Value> {
    if parts.iter().all(|&part| ir.is_constant(part)) {
        if ir.op_of(ty) != Op::TypeVector {
            return Some(ir.construct(ty, parts));
        }
        let mut scalars = Values::new();
        for &part in parts {
            match ir.part_count(ir.type_of(part)) {
                Some(count) => scalars.extend((0..count).map(|index| ir.extract(part, index))),
                None => scalars.push(part),
            }
        }
        return Some(ir.construct(ty, &scalars));
    }
    // Taken apart and put together again.
    let whole = ir.id_at(*parts.first()?, 0).filter(|&whole| ir[whole].ty == Some(ty))?;
    let is_part = |(index, &part): (usize, &Value)| {
        ir.op_of(part) == Op::CompositeExtract && ir.operands(part) == [whole.into(), (index as u32).into()]
    };
    parts.iter().enumerate().all(is_part).then_some(whole)
}

/// An element of a constant table, once its index is known.
fn table_entry(ir: &mut Builder, pointer: Value) -> Option<Value> {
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

/// Integer and boolean operations that give back an operand. Floats have none that hold for every value.
fn identity(ir: &Builder, op: Op, ty: Value, left: Value, right: Value) -> Option<Value> {
    let kept = match (op, ir.constant_bits(left), ir.constant_bits(right)) {
        (Op::IAdd | Op::BitwiseOr | Op::BitwiseXor | Op::LogicalOr, Some(0), _)
        | (Op::IMul | Op::LogicalAnd, Some(1), _) => right,
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor | Op::LogicalOr, _, Some(0))
        | (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, _, Some(0))
        | (Op::IMul | Op::SDiv | Op::UDiv | Op::LogicalAnd, _, Some(1))
        | (Op::IMul | Op::BitwiseAnd | Op::LogicalAnd, Some(0), _)
        | (Op::LogicalOr, Some(1), _) => left,
        (Op::IMul | Op::BitwiseAnd | Op::LogicalAnd, _, Some(0)) | (Op::LogicalOr, _, Some(1)) => right,
        _ => return None,
    };
    (ir.type_of(kept) == ty).then_some(kept)
}

fn evaluate(ir: &mut Builder, old: Value, operands: &[Operand]) -> Option<Value> {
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
