//! Bit operations at every width, and integer dot products.

use spirv::{GlslStd450Op, Op, PackedVectorFormat};

use super::{Call, Lowerer};
use crate::builtins::Recipe;
use crate::ir::{Operand, Value, ids};
use crate::types::Scalar;

impl Lowerer<'_> {
    pub(super) fn bitcast_extract(&mut self, call: &Call) -> Value {
        self.ir.op(Op::BitcastExtractEXT, call.ty, &ids(&[call.value(0), call.value(1)]))
    }

    /// Vulkan has these only for 32 bits, so narrower operands are widened and wider ones split.
    pub(super) fn bit_operation(&mut self, call: &Call) -> Value {
        let scalar = call.scalar.unwrap_or(Scalar::I32);
        let (op, bits) =
            (Op::from_u32(call.opcode()).filter(|_| call.function.recipe() == Recipe::Bits), scalar.bits());
        let mut operands: Vec<Value> = (0..call.arguments.len()).map(|index| call.value(index)).collect();
        if bits == 32 {
            return self.on_words(call, call.ty, &operands);
        }
        if bits == 64 {
            let result = self.on_halves(call, operands[0], scalar);
            return self.convert_value(result, call.ty);
        }
        if op == Some(Op::BitCount) {
            operands[0] = self.with_scalar(operands[0], scalar.to_integer(false));
        }
        let word = Scalar::I32.to_integer(scalar.is_signed_integer());
        operands.iter_mut().for_each(|operand| *operand = self.with_scalar(*operand, word));
        let ty = self.ir.type_of(operands[0]);
        let mut result = self.on_words(call, ty, &operands);
        if op == Some(Op::BitReverse) {
            let unused = self.number(ty, (32 - bits).into());
            result = self.ir.binary(Op::ShiftRightLogical, ty, result, unused);
        }
        self.convert_value(result, call.ty)
    }

    fn on_words(&mut self, call: &Call, ty: Value, operands: &[Value]) -> Value {
        match GlslStd450Op::from_u32(call.opcode()).filter(|_| call.function.recipe() == Recipe::GlslBits) {
            Some(op) => self.ir.glsl(op, ty, operands),
            None => self.ir.op(call.opcode(), ty, &ids(operands)),
        }
    }

    /// `bitCount`, `findLSB` or `findMSB` of 64 bits, as 32-bit signed integers.
    fn on_halves(&mut self, call: &Call, value: Value, scalar: Scalar) -> Value {
        let wide = self.ir.type_of(value);
        let ty = self.ir.with_component(wide, Value::I32);
        let [shift, half] = [wide, ty].map(|ty| self.number(ty, 32));
        let high = self.ir.binary(Op::ShiftRightLogical, wide, value, shift);
        let [mut low, high] = [value, high].map(|part| self.convert_value(part, ty));
        let of_high = self.on_words(call, ty, &[high]);
        if call.function.recipe() == Recipe::Bits {
            let of_low = self.on_words(call, ty, &[low]);
            return self.ir.binary(Op::IAdd, ty, of_low, of_high);
        }
        // A search that finds nothing gives -1, which stays -1 here and loses the choice below.
        let of_high = self.ir.binary(Op::BitwiseOr, ty, of_high, half);
        if call.opcode() == GlslStd450Op::FindILsb as u32 {
            let of_low = self.on_words(call, ty, &[low]);
            return self.ir.glsl(GlslStd450Op::UMin, ty, &[of_low, of_high]);
        }
        if scalar.is_signed_integer() {
            let last_bit = self.number(ty, 31);
            let sign = self.ir.binary(Op::ShiftRightArithmetic, ty, high, last_bit);
            low = self.ir.binary(Op::BitwiseXor, ty, low, sign);
        }
        let of_low = self.ir.glsl(GlslStd450Op::FindUMsb, ty, &[low]);
        self.ir.glsl(GlslStd450Op::SMax, ty, &[of_low, of_high])
    }

    pub(super) fn integer_dot(&mut self, call: &Call) -> Value {
        let mut operands = self.listed_operands(call);
        // The table has the opcodes for signed, mixed and unsigned factors in the places of these scalars.
        let key = match [0, 1].map(|at| self.cx.scalar_of(call.sources[at]).is_some_and(Scalar::is_signed_integer)) {
            [true, true] => Scalar::F32,
            [false, false] => Scalar::U32,
            [true, false] => Scalar::I32,
            [false, true] => {
                operands.swap(0, 1);
                Scalar::I32
            }
        };
        if self.ir.op_of(self.ir.type_of(call.value(0))) == Op::TypeInt {
            operands.push(Operand::Literal(PackedVectorFormat::PackedVectorFormat4x8Bit as u32));
        }
        self.ir.op(call.function.opcode(Some(key)), call.ty, &operands)
    }
}
