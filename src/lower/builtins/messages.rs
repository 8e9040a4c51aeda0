//! Formatted messages: `debugPrintfEXT` and `abortEXT`.

use spirv::{DebugPrintfOp, Decoration, Op};

use super::{Call, Lowerer};
use crate::hir::ExprKind;
use crate::ir::{Exit, InstFlags, Operands, Value, ids, string_words};
use crate::types::Scalar;

impl Lowerer<'_> {
    pub(super) fn debug_printf(&mut self, call: &Call) -> Value {
        let operands = self.listed_operands(call);
        self.ir.extended(DebugPrintfOp::SET, DebugPrintfOp::DebugPrintf as u32, Value::VOID, &operands)
    }

    /// The message is a structure of the text and the values, which the driver copies out in scalar layout.
    pub(super) fn abort(&mut self, call: &Call) -> Value {
        let text = match call.sources.first().map(|&text| self.cx.exprs[text].kind) {
            Some(ExprKind::String(text)) => &self.cx.names[text],
            _ => "",
        };
        let words: Operands = string_words(text).map(Into::into).collect();
        let mut end = words.len() as u32 * 4;
        let [plain_text, laid_out_text] = [(); 2].map(|()| self.text_type(end));
        self.ir.decorate(laid_out_text, Decoration::ArrayStride, &[1]);
        let mut values = vec![self.ir.intern(Op::ConstantDataKHR.into(), Some(plain_text), &words, InstFlags::GLOBAL)];
        let mut offsets = vec![0];
        for at in 1..call.sources.len() {
            let (value, bytes) = self.message_part(call.value(at));
            offsets.push(end.next_multiple_of(bytes));
            end = offsets[at] + bytes * self.ir.part_count(self.ir.type_of(value)).unwrap_or(1);
            values.push(value);
        }
        let mut members: Vec<_> = values.iter().map(|&value| self.ir.type_of(value)).collect();
        let plain = self.ir.struct_type(&members);
        members[0] = laid_out_text;
        let laid_out = self.ir.declare_type(Op::TypeStruct, &ids(&members));
        for (member, offset) in (0..).zip(offsets) {
            self.ir.decorate_member(laid_out, Some(member), Decoration::Offset, &[offset]);
        }
        let message = self.ir.op(Op::CompositeConstruct, plain, &ids(&values));
        let abort = self.ir.create(Op::AbortKHR.into(), None, &ids(&[laid_out, message]), InstFlags::empty());
        self.ir.exit(Exit::End(abort));
        abort
    }

    fn text_type(&mut self, bytes: u32) -> Value {
        let operands = ids(&[self.ir.scalar_type(Scalar::I8), self.ir.uint(bytes)]);
        let ty = self.ir.declare_type(Op::TypeArray, &operands);
        self.ir.decorate(ty, Decoration::UTFEncodedKHR, &[]);
        ty
    }

    /// A value as a message holds it, and the bytes of each of its components.
    fn message_part(&mut self, value: Value) -> (Value, u32) {
        let ty = self.ir.type_of(value);
        let is_plain = matches!(self.ir.op_of(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector);
        match self.ir.scalar_of(ty).filter(|_| is_plain) {
            Some(Scalar::Bool) => (self.with_scalar(value, Scalar::U32), 4),
            Some(scalar) => (value, scalar.bits().div_ceil(8)),
            None => {
                self.unsupported("a message can hold only scalars and vectors");
                (self.ir.uint(0), 4)
            }
        }
    }
}
