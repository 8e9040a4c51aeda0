//! Identities that hold for every value. Floats have few: `x + 0` is not `x` for -0, and `x * 0` is not 0 for infinity.

use spirv::Op;

use super::{Folded, change};
use crate::ir::{Builder, InstFlags, Module, Operand, Value, ids};

pub(super) fn simplify(ir: &mut Builder, inst: Value, flushes_denormals: bool) -> Option<Folded> {
    use Operand::Id;
    let (op, ty) = (ir.op_of(inst), ir.type_of(inst));
    let folded = match *ir.operands(inst) {
        [Id(operand)] => unary(ir, inst, operand),
        [Id(left), Id(right)] if ir.scalar_of(ty)?.is_float() => {
            let is_free = !flushes_denormals && !ir.has(inst, InstFlags::PRECISE);
            float_identity(ir, op, left, right)
                .filter(|_| is_free)
                .map(Folded::To)
                .or_else(|| scaling(ir, inst, left, right))
        }
        [Id(left), Id(right)] => identity(ir, inst, left, right)
            .map(Folded::To)
            .or_else(|| test_of_choice(ir, inst, left, right))
            .or_else(|| joined_constants(ir, inst, left, right))
            .or_else(|| without_sign_casts(ir, inst, left, right)),
        [Id(condition), Id(accept), Id(reject)] if op == Op::Select => choice(ir, inst, condition, accept, reject),
        _ => None,
    };
    // An integer operand may differ from the result in its sign.
    folded.filter(|folded| !matches!(*folded, Folded::To(value) if ir.type_of(value) != ty))
}

/// The bits of a scalar constant, or of each component of a constant vector if they are the same.
#[inline]
fn uniform_bits(module: &Module, value: Value) -> Option<u64> {
    let ty = module[value].ty.filter(|_| module.has(value, InstFlags::GLOBAL))?;
    let bits = match module.op_of(value) {
        Op::ConstantNull if module.op_of(ty) == Op::TypeVector => 0,
        Op::ConstantComposite if module.op_of(ty) == Op::TypeVector => {
            module.constant_bits(splatted(module, value)?)?
        }
        _ => module.constant_bits(value)?,
    };
    Some(bits & all_ones(module, ty)?)
}

fn all_ones(module: &Module, ty: Value) -> Option<u64> {
    let scalar = module.scalar_of(ty)?;
    Some(if scalar == crate::types::Scalar::Bool { 1 } else { u64::MAX >> (64 - scalar.bits()) })
}

/// The scalar that is each operand of a composite.
fn splatted(module: &Module, vector: Value) -> Option<Value> {
    let first = module.id_at(vector, 0)?;
    let is_scalar = module.type_of(first) == module.part_type(module.type_of(vector), 0);
    (is_scalar && module.id_operands(vector).all(|part| part == first)).then_some(first)
}

/// The only operand of `value`, if it is an `op`.
fn operand_of(module: &Module, value: Value, op: Op) -> Option<Value> {
    module.id_at(value, 0).filter(|_| module.op_of(value) == op && !module.has(value, InstFlags::DECORATED))
}

fn unary(ir: &mut Builder, inst: Value, operand: Value) -> Option<Folded> {
    let op = ir.op_of(inst);
    match (op, operand_of(ir, operand, op)) {
        (Op::LogicalNot | Op::Not | Op::SNegate | Op::Transpose, Some(original)) => Some(Folded::To(original)),
        (Op::Bitcast, Some(original)) if ir[original].ty == ir[inst].ty => Some(Folded::To(original)),
        (Op::LogicalNot, _) => {
            let (opposite, operands) = (opposite(ir.op_of(operand))?, ir.operands(operand).to_vec());
            change(ir, inst, opposite, &operands)
        }
        _ => None,
    }
}

/// The comparison of integers that holds where `op` does not.
fn opposite(op: Op) -> Option<Op> {
    use Op::*;
    let pairs = [
        (IEqual, INotEqual),
        (SLessThan, SGreaterThanEqual),
        (SGreaterThan, SLessThanEqual),
        (ULessThan, UGreaterThanEqual),
        (UGreaterThan, ULessThanEqual),
    ];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == op).map(|pair| pair.1)
}

fn float_identity(module: &Module, op: Op, left: Value, right: Value) -> Option<Value> {
    let number = |value| {
        let (bits, scalar) = (uniform_bits(module, value)?, module.scalar_of(module.type_of(value))?);
        Some(crate::consts::from_bits(bits, scalar).as_f64().to_bits())
    };
    let is = |value, wanted: f64| number(value) == Some(wanted.to_bits());
    match op {
        Op::FMul | Op::FDiv | Op::VectorTimesScalar if is(right, 1.0) => Some(left),
        Op::FMul if is(left, 1.0) => Some(right),
        Op::FSub if is(right, 0.0) => Some(left),
        _ => None,
    }
}

/// A product with a vector that repeats one scalar needs no such vector.
fn scaling(ir: &mut Builder, inst: Value, left: Value, right: Value) -> Option<Folded> {
    (ir.op_of(inst) == Op::FMul && ir.op_of(ir.type_of(inst)) == Op::TypeVector).then_some(())?;
    let repeated = |vector| splatted(ir, vector).filter(|_| ir.op_of(vector) == Op::CompositeConstruct);
    let operands = repeated(right).map(|scalar| [left, scalar]).or_else(|| Some([right, repeated(left)?]))?;
    change(ir, inst, Op::VectorTimesScalar, &ids(&operands))
}

fn identity(ir: &mut Builder, inst: Value, left: Value, right: Value) -> Option<Value> {
    use Op::*;
    let (op, ty) = (ir.op_of(inst), ir.type_of(inst));
    let (a, b, ones) = (uniform_bits(ir, left), uniform_bits(ir, right), all_ones(ir, ty));
    Some(match (op, a, b) {
        (IAdd | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, Some(0), _) | (IMul, Some(1), _) => right,
        (IAdd | ISub | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, _, Some(0))
        | (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, _, Some(0))
        | (IMul | SDiv | UDiv, _, Some(1))
        | (IMul | BitwiseAnd | LogicalAnd, Some(0), _) => left,
        (IMul | BitwiseAnd | LogicalAnd, _, Some(0)) => right,
        (BitwiseAnd | LogicalAnd | LogicalEqual, Some(_), _) if a == ones => right,
        (BitwiseAnd | LogicalAnd | LogicalEqual, _, Some(_)) if b == ones => left,
        (BitwiseOr | LogicalOr, Some(_), _) if a == ones => left,
        (BitwiseOr | LogicalOr, _, Some(_)) if b == ones => right,
        (BitwiseAnd | BitwiseOr | LogicalAnd | LogicalOr, ..) if left == right => left,
        _ => return None,
    })
}

/// `(c ? 1 : 0) != 0` is `c`. A `bool` that passes through an integer looks like that.
fn test_of_choice(ir: &mut Builder, inst: Value, left: Value, right: Value) -> Option<Folded> {
    let wants_equal = match ir.op_of(inst) {
        Op::IEqual => true,
        Op::INotEqual => false,
        _ => return None,
    };
    let (condition, tested) = (operand_of(ir, left, Op::Select)?, uniform_bits(ir, right)?);
    let holds = |side| Some((uniform_bits(ir, ir.id_at(left, side)?)? == tested) == wants_equal);
    match (holds(1)?, holds(2)?) {
        _ if ir[condition].ty != ir[inst].ty => None,
        (true, false) => Some(Folded::To(condition)),
        (false, true) => change(ir, inst, Op::LogicalNot, &[condition.into()]),
        _ => None,
    }
}

/// `(x + a) + b` is `x + (a + b)`, and likewise for products and masks.
fn joined_constants(ir: &mut Builder, inst: Value, left: Value, right: Value) -> Option<Folded> {
    let (op, ty) = (ir.op_of(inst), ir.type_of(inst));
    let join: fn(u64, u64) -> u64 = match op {
        Op::IAdd => u64::wrapping_add,
        Op::IMul => u64::wrapping_mul,
        Op::BitwiseAnd => |a, b| a & b,
        _ => return None,
    };
    let (operand, scalar) = (operand_of(ir, left, op)?, ir.scalar_of(ty)?);
    let bits = join(ir.constant_bits(ir.id_at(left, 1)?)?, ir.constant_bits(right)?);
    let constant = ir.scalar_constant(scalar, bits);
    change(ir, inst, op, &ids(&[operand, constant]))
}

/// These operations take integers of either sign, so an operand needs no cast that changes only that.
fn without_sign_casts(ir: &mut Builder, inst: Value, left: Value, right: Value) -> Option<Folded> {
    use Op::*;
    let op = ir.op_of(inst);
    matches!(op, IAdd | ISub | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | ShiftLeftLogical).then_some(())?;
    crate::passes::composites::component_count(ir, inst)?;
    let width =
        |value| ir.scalar_of(ir.type_of(value)).filter(|scalar| scalar.is_integer()).map(|scalar| scalar.bits());
    let uncast =
        |value| operand_of(ir, value, Bitcast).filter(|&original| width(original) == width(value)).unwrap_or(value);
    let operands = ids(&[uncast(left), uncast(right)]);
    change(ir, inst, op, &operands)
}

fn choice(ir: &mut Builder, inst: Value, condition: Value, accept: Value, reject: Value) -> Option<Folded> {
    let is_boolean = ir[condition].ty == ir[inst].ty;
    Some(Folded::To(match uniform_bits(ir, condition) {
        Some(0) => reject,
        Some(_) => accept,
        None if accept == reject || ir.op_of(reject) == Op::Undef => accept,
        None if ir.op_of(accept) == Op::Undef => reject,
        None if let Some(opposite) = operand_of(ir, condition, Op::LogicalNot) => {
            return change(ir, inst, Op::Select, &ids(&[opposite, reject, accept]));
        }
        None => match (uniform_bits(ir, accept), uniform_bits(ir, reject)) {
            (Some(1), Some(0)) if is_boolean => condition,
            (Some(0), Some(1)) if is_boolean => return change(ir, inst, Op::LogicalNot, &[condition.into()]),
            _ => return None,
        },
    }))
}
