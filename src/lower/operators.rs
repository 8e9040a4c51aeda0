//! Operators on values.

use spirv::{GlslStd450Op, Op};

use super::Lowerer;
use crate::hir::{BinaryOp, UnaryOp};
use crate::ir::{Operand, Value, Values};
use crate::types::Scalar;

impl Lowerer<'_> {
    fn scalar_of_value(&self, value: Value) -> Scalar {
        self.ir.scalar_of(self.ir.type_of(value)).unwrap_or(Scalar::U64)
    }

    fn is_scalar(&self, value: Value) -> bool {
        matches!(self.ir.op_of(self.ir.type_of(value)), Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    /// Whether a type is a matrix, or the array that stands for one, which most instructions do not take.
    pub(super) fn has_columns(&self, ty: Value) -> bool {
        matches!(self.ir.op_of(ty), Op::TypeMatrix | Op::TypeArray)
    }

    /// Builds a `ty` column by column from the operands' columns. A scalar operand serves every column.
    pub(super) fn by_columns(
        &mut self,
        ty: Value,
        operands: &[Value],
        operation: impl Fn(&mut Self, Value, &[Value]) -> Value,
    ) -> Value {
        let (column_type, count) = (self.ir.part_type(ty, 0), self.ir.part_count(ty).unwrap_or(0));
        if !self.may_expand(count as usize) {
            return self.ir.undefined(ty);
        }
        let column = |index| {
            let part =
                |&operand: &Value| if self.is_scalar(operand) { operand } else { self.ir.extract(operand, index) };
            let parts: Values = operands.iter().map(part).collect();
            operation(self, column_type, &parts)
        };
        let columns: Values = (0..count).map(column).collect();
        self.ir.construct(ty, &columns)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Value {
        let ty = self.ir.type_of(operand);
        if self.has_columns(ty) {
            return self.by_columns(ty, &[operand], |this, _, parts| this.unary(op, parts[0]));
        }
        let opcode = match (op, self.scalar_of_value(operand)) {
            (UnaryOp::Negate, scalar) if scalar.is_float() => Op::FNegate,
            (UnaryOp::Negate, _) => Op::SNegate,
            (_, Scalar::Bool) => Op::LogicalNot,
            _ => Op::Not,
        };
        self.ir.unary(opcode, ty, operand)
    }

    /// `left op right` with a result of type `ty`. `&&` and `||` evaluate both sides here.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value, ty: Value) -> Value {
        let scalar = self.scalar_of_value(left);
        if op.compares_whole_values() {
            return self.compare_whole(op == BinaryOp::AllEqual, left, right);
        }
        if op == BinaryOp::MatrixProduct {
            let opcode = match [left, right].map(|operand| self.has_columns(self.ir.type_of(operand))) {
                [true, true] => Op::MatrixTimesMatrix,
                [true, false] => Op::MatrixTimesVector,
                _ => Op::VectorTimesMatrix,
            };
            return self.ir.binary(opcode, ty, left, right);
        }
        if op == BinaryOp::Multiply
            && let Some(scaled) = self.scale(left, right, ty).or_else(|| self.scale(right, left, ty))
        {
            return scaled;
        }
        if self.has_columns(ty) {
            return self.by_columns(ty, &[left, right], |this, ty, parts| this.binary(op, parts[0], parts[1], ty));
        }
        let [left, right] = [left, right].map(|operand| self.widen(operand, ty));
        if op == BinaryOp::Remainder && scalar.is_signed_integer() {
            // Vulkan leaves `OpSRem` undefined for a negative operand, and NVIDIA takes the operands as unsigned.
            let quotient = self.ir.binary(Op::SDiv, ty, left, right);
            let multiple = self.ir.binary(Op::IMul, ty, quotient, right);
            return self.ir.binary(Op::ISub, ty, left, multiple);
        }
        self.ir.binary(binary_opcode(op, scalar), ty, left, right)
    }

    /// `NMin`, `NMax` or `NClamp`, with its rule for NaN spelled out: Vulkan lets a driver assume that those
    /// instructions never see one, whatever the execution mode. `None` for any other instruction.
    pub(super) fn ignoring_nan(&mut self, number: u32, operands: &[Operand]) -> Option<Value> {
        use GlslStd450Op::{NClamp, NMax, NMin};
        match (GlslStd450Op::from_u32(number)?, operands) {
            (op @ (NMin | NMax), &[Operand::Id(left), Operand::Id(right)]) => Some(self.extreme(op, left, right)),
            (NClamp, &[Operand::Id(value), Operand::Id(low), Operand::Id(high)]) => {
                let raised = self.extreme(NMax, value, low);
                Some(self.extreme(NMin, raised, high))
            }
            _ => None,
        }
    }

    fn extreme(&mut self, op: GlslStd450Op, left: Value, right: Value) -> Value {
        let ty = self.ir.type_of(left);
        let booleans = self.ir.with_component(ty, Value::BOOL);
        let compare = if op == GlslStd450Op::NMin { Op::FOrdLessThan } else { Op::FOrdGreaterThan };
        let (is_beyond, is_nan) =
            (self.ir.binary(compare, booleans, right, left), self.ir.unary(Op::IsNan, booleans, left));
        let takes_right = self.ir.binary(Op::LogicalOr, booleans, is_beyond, is_nan);
        self.select(takes_right, right, left)
    }

    /// A scalar operand with as many components as `ty` has.
    fn widen(&mut self, operand: Value, ty: Value) -> Value {
        let is_composite = !matches!(self.ir.op_of(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat);
        if is_composite && self.is_scalar(operand) { self.ir.splat(ty, operand) } else { operand }
    }

    fn scale(&mut self, composite: Value, factor: Value, ty: Value) -> Option<Value> {
        let opcode = match self.ir.op_of(self.ir.type_of(composite)) {
            _ if !self.is_scalar(factor) => return None,
            Op::TypeVector | Op::TypeVectorIdEXT if self.scalar_of_value(factor).is_float() => Op::VectorTimesScalar,
            Op::TypeMatrix | Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => Op::MatrixTimesScalar,
            _ => return None,
        };
        Some(self.ir.binary(opcode, ty, composite, factor))
    }

    fn compare_whole(&mut self, equal: bool, left: Value, right: Value) -> Value {
        let ty = self.ir.type_of(left);
        let (compare, join) = match equal {
            true => (BinaryOp::Equal, Op::LogicalAnd),
            false => (BinaryOp::NotEqual, Op::LogicalOr),
        };
        match self.ir.op_of(ty) {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => return self.binary(compare, left, right, Value::BOOL),
            Op::TypePointer => {
                let address = self.ir.scalar_type(Scalar::U64);
                let [left, right] = [left, right].map(|pointer| self.convert_value(pointer, address));
                return self.binary(compare, left, right, Value::BOOL);
            }
            // `OpAll` and `OpAny` are no specialization operations.
            Op::TypeVector | Op::TypeVectorIdEXT if !self.ir.specializing => {
                let booleans = self.ir.with_component(ty, Value::BOOL);
                let each = self.binary(compare, left, right, booleans);
                return self.ir.unary(if equal { Op::All } else { Op::Any }, Value::BOOL, each);
            }
            _ => {}
        }
        let Some(count) = self.ir.part_count(ty) else {
            self.unsupported("values of this type cannot be compared as a whole");
            return self.ir.bool(equal);
        };
        let mut result = None;
        for index in 0..count {
            if !self.may_expand(4) {
                break;
            }
            let [left, right] = [left, right].map(|operand| self.ir.extract(operand, index));
            let part = self.compare_whole(equal, left, right);
            result = Some(result.map_or(part, |so_far| self.ir.binary(join, Value::BOOL, so_far, part)));
        }
        result.unwrap_or_else(|| self.ir.bool(equal))
    }
}

fn binary_opcode(op: BinaryOp, scalar: Scalar) -> Op {
    match (op, scalar) {
        (BinaryOp::BitAnd | BinaryOp::Multiply, Scalar::Bool) | (BinaryOp::LogicalAnd, _) => Op::LogicalAnd,
        (BinaryOp::BitOr, Scalar::Bool) | (BinaryOp::LogicalOr, _) => Op::LogicalOr,
        (BinaryOp::BitXor | BinaryOp::NotEqual, Scalar::Bool) | (BinaryOp::LogicalXor, _) => Op::LogicalNotEqual,
        (BinaryOp::Equal, Scalar::Bool) => Op::LogicalEqual,
        (BinaryOp::Add, _) => scalar.select(Op::FAdd, Op::IAdd, Op::IAdd),
        (BinaryOp::Subtract, _) => scalar.select(Op::FSub, Op::ISub, Op::ISub),
        (BinaryOp::Multiply | BinaryOp::MatrixProduct, _) => scalar.select(Op::FMul, Op::IMul, Op::IMul),
        (BinaryOp::Divide, _) => scalar.select(Op::FDiv, Op::SDiv, Op::UDiv),
        (BinaryOp::Modulo, _) => scalar.select(Op::FMod, Op::SMod, Op::UMod),
        (BinaryOp::Remainder, _) => {
            if scalar.is_float() {
                Op::FRem
            } else {
                Op::UMod
            }
        }
        (BinaryOp::ShiftLeft, _) => Op::ShiftLeftLogical,
        (BinaryOp::ShiftRight, _) if scalar.is_signed_integer() => Op::ShiftRightArithmetic,
        (BinaryOp::ShiftRight, _) => Op::ShiftRightLogical,
        (BinaryOp::BitAnd, _) => Op::BitwiseAnd,
        (BinaryOp::BitOr, _) => Op::BitwiseOr,
        (BinaryOp::BitXor, _) => Op::BitwiseXor,
        (BinaryOp::Less, _) => scalar.select(Op::FOrdLessThan, Op::SLessThan, Op::ULessThan),
        (BinaryOp::LessEqual, _) => scalar.select(Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual),
        (BinaryOp::Greater, _) => scalar.select(Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan),
        (BinaryOp::GreaterEqual, _) => {
            scalar.select(Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual)
        }
        (BinaryOp::Equal | BinaryOp::AllEqual, _) => scalar.select(Op::FOrdEqual, Op::IEqual, Op::IEqual),
        (BinaryOp::NotEqual | BinaryOp::AnyNotEqual, _) => {
            scalar.select(Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual)
        }
    }
}
