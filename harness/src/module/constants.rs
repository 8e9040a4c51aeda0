//! The values of a module's constants, after specialization.

use std::collections::HashMap;

use spirv::{Decoration, Op};

use super::{Id, Instruction, Module, Type};

#[derive(Clone)]
enum Constant {
    /// Without bits above the type's width.
    Scalar {
        bits: u64,
        width: u32,
    },
    Composite(Vec<Id>),
}

/// A constant is missing if it is computed from floats or whole vectors, or by an operation without a defined result.
pub struct Constants(HashMap<Id, Constant>);

impl Constants {
    /// `specialization` has the bytes of constants by their `SpecId`.
    pub fn new(module: &Module, specialization: &[(u32, Vec<u8>)]) -> Constants {
        let given: HashMap<_, _> = specialization.iter().map(|(id, bytes)| (*id, &bytes[..])).collect();
        let mut constants = Constants(HashMap::new());
        for instruction in module.declarations() {
            let Some(id) = instruction.result else { continue };
            let bytes = module.decoration((id, None), Decoration::SpecId).and_then(|id| given.get(&id).copied());
            constants.0.extend(constants.evaluate(module, instruction, bytes).map(|value| (id, value)));
        }
        constants
    }

    /// A scalar's bits. A Boolean is 0 or 1.
    pub fn unsigned(&self, id: Id) -> Option<u64> {
        if let Constant::Scalar { bits, .. } = self.0.get(&id)? { Some(*bits) } else { None }
    }

    pub fn signed(&self, id: Id) -> Option<i64> {
        let &Constant::Scalar { bits, width } = self.0.get(&id)? else { return None };
        Some((bits << (64 - width)).cast_signed() >> (64 - width))
    }

    /// The parts of a composite; none for anything else.
    pub fn parts(&self, id: Id) -> &[Id] {
        if let Some(Constant::Composite(parts)) = self.0.get(&id) { parts } else { &[] }
    }

    fn evaluate(&self, module: &Module, instruction: &Instruction, given: Option<&[u8]>) -> Option<Constant> {
        let ty = module.ty(instruction.result_type?);
        let bits = match (instruction.parts(), given) {
            ((Op::ConstantComposite | Op::SpecConstantComposite, parts), _) => {
                return Some(Constant::Composite(parts.to_vec()));
            }
            ((Op::SpecConstantOp, &[op, whole, ref path @ ..]), _) if op == Op::CompositeExtract as u32 => {
                let part = path.iter().try_fold(whole, |id, &index| self.parts(id).get(index as usize).copied());
                return self.0.get(&part?).cloned();
            }
            ((Op::SpecConstantOp, &[op, ref operands @ ..]), _) => self.operate(Op::from_u32(op)?, operands)?,
            (_, Some(bytes)) => bytes.iter().take(8).rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
            ((Op::Constant | Op::SpecConstant, words), _) => {
                words.iter().take(2).rev().fold(0, |high, &word| high << 32 | u64::from(word))
            }
            ((Op::ConstantTrue | Op::SpecConstantTrue, _), _) => 1,
            ((Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, _), _) => 0,
            _ => return None,
        };
        match ty {
            Type::Bool => Some(Constant::Scalar { bits: u64::from(bits != 0), width: 1 }),
            Type::Int { bits: width @ 1..=64, .. } | Type::Float { bits: width @ 1..=64, .. } => {
                Some(Constant::Scalar { bits: bits & u64::MAX >> (64 - width), width })
            }
            _ => None,
        }
    }

    fn operate(&self, op: Op, operands: &[Id]) -> Option<u64> {
        let unsigned = |at: usize| self.unsigned(*operands.get(at)?);
        let signed = |at: usize| self.signed(*operands.get(at)?);
        let (a, signed_a) = (unsigned(0)?, signed(0)?);
        Some(match op {
            Op::UConvert => a,
            Op::SConvert => signed_a.cast_unsigned(),
            Op::SNegate => a.wrapping_neg(),
            Op::Not => !a,
            Op::LogicalNot => a ^ 1,
            Op::Select => unsigned(if a != 0 { 1 } else { 2 })?,
            Op::IAdd => a.wrapping_add(unsigned(1)?),
            Op::ISub => a.wrapping_sub(unsigned(1)?),
            Op::IMul => a.wrapping_mul(unsigned(1)?),
            Op::UDiv => a.checked_div(unsigned(1)?)?,
            Op::UMod => a.checked_rem(unsigned(1)?)?,
            Op::SDiv => signed_a.checked_div(signed(1)?)?.cast_unsigned(),
            Op::SRem => signed_a.checked_rem(signed(1)?)?.cast_unsigned(),
            Op::SMod => {
                let (divisor, rest) = (signed(1)?, signed_a.checked_rem(signed(1)?)?);
                (if rest != 0 && (rest < 0) != (divisor < 0) { rest + divisor } else { rest }).cast_unsigned()
            }
            Op::ShiftLeftLogical => a.checked_shl(unsigned(1)?.try_into().ok()?)?,
            Op::ShiftRightLogical => a.checked_shr(unsigned(1)?.try_into().ok()?)?,
            Op::ShiftRightArithmetic => signed_a.checked_shr(unsigned(1)?.try_into().ok()?)?.cast_unsigned(),
            Op::BitwiseAnd | Op::LogicalAnd => a & unsigned(1)?,
            Op::BitwiseOr | Op::LogicalOr => a | unsigned(1)?,
            Op::BitwiseXor => a ^ unsigned(1)?,
            Op::IEqual | Op::LogicalEqual => (a == unsigned(1)?).into(),
            Op::INotEqual | Op::LogicalNotEqual => (a != unsigned(1)?).into(),
            Op::ULessThan => (a < unsigned(1)?).into(),
            Op::ULessThanEqual => (a <= unsigned(1)?).into(),
            Op::UGreaterThan => (a > unsigned(1)?).into(),
            Op::UGreaterThanEqual => (a >= unsigned(1)?).into(),
            Op::SLessThan => (signed_a < signed(1)?).into(),
            Op::SLessThanEqual => (signed_a <= signed(1)?).into(),
            Op::SGreaterThan => (signed_a > signed(1)?).into(),
            Op::SGreaterThanEqual => (signed_a >= signed(1)?).into(),
            _ => return None,
        })
    }
}
