//! The `vk` namespace, `printf`, and functions that stand for one SPIR-V instruction.

use spirv::Op;

use super::Intrinsics;
use super::table::Operation::Check;
use super::table::Slot::{Fixed, Optional, Rest};
use super::table::{Intrinsic, OTHER, UINT, VOID, row};
use crate::diag::Code;
use crate::hir::{ExprKind, Opcode, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Call, Checked, TemplateArgument, Ty, TyKind, Value};
use crate::hlsl::numeric::Base;
use crate::source::Span;

/// The alignment that a raw buffer access assumes unless it is told another.
const RAW_ALIGNMENT: u32 = 4;
/// The one instruction of `NonSemantic.DebugBreak`.
const DEBUG_BREAK: u32 = 1;

#[rustfmt::skip]
pub const ROWS: &[Intrinsic] = &[
    row("printf", &[OTHER, Rest], VOID, Check(|it, call| it.printf(call))),
    row("DebugBreak", &[], VOID, Check(|it, call| Ok(it.debug_break(call)))).since(10),
    row("vk::ReadClock", &[UINT], Fixed(Base::U64, 1), Check(|it, call| it.read_clock(call))),
    row("vk::RawBufferLoad", &[OTHER, Optional(&UINT)], OTHER, Check(|it, call| it.raw_load(call))).templated(),
    row("vk::RawBufferStore", &[OTHER, OTHER, Optional(&UINT)], VOID, Check(|it, call| it.raw_store(call))).templated(),
    row("vk::static_pointer_cast", &[OTHER], OTHER, Check(|it, call| it.pointer_cast(call))).templated(),
    row("vk::reinterpret_pointer_cast", &[OTHER], OTHER, Check(|it, call| it.pointer_cast(call))).templated(),
    row("vk::ext_execution_mode", &[OTHER, Rest], VOID, Check(|it, call| it.stage_io().request_mode(call, false))),
    row("vk::ext_execution_mode_id", &[OTHER, Rest], VOID, Check(|it, call| it.stage_io().request_mode(call, true))),
];

impl Intrinsics<'_, '_> {
    fn debug_break(&mut self, call: &Call) -> Value {
        let (set, number) = (self.tree.cx.names.intern("NonSemantic.DebugBreak"), DEBUG_BREAK);
        self.tree.instruction(Opcode::Extended { set, number }, Vec::new(), Ty::VOID, call.span)
    }

    fn read_clock(&mut self, call: &Call) -> Checked<Value> {
        let scope = call.arguments[0];
        if !matches!(self.tree.integer_of(scope), Some(1 | 3)) {
            return self.tree.fail(
                call.span,
                Code::BadArgument,
                "a clock's scope is `vk::DeviceScope` or `vk::SubgroupScope`",
            );
        }
        let ty = self.tree.scalar(Base::U64);
        Ok(self.tree.code(call.span).instruction(Op::ReadClockKHR, vec![Operand::Value(scope.expr)], ty))
    }

    fn raw_load(&mut self, call: &Call) -> Checked<Value> {
        let ty = self.tree.type_argument(call).unwrap_or(Ty::UINT);
        let place = self.raw_buffer_place(call.arguments[0], ty, call.arguments.get(1).copied(), call.span)?;
        Ok(Value::computed(place.expr, place.ty))
    }

    fn raw_store(&mut self, call: &Call) -> Checked<Value> {
        let ty = self.tree.type_argument(call).unwrap_or(self.tree.concrete(call.arguments[1]).ty);
        let place = self.raw_buffer_place(call.arguments[0], ty, call.arguments.get(2).copied(), call.span)?;
        self.tree.assign(place, call.arguments[1], call.span)
    }

    fn pointer_cast(&mut self, call: &Call) -> Checked<Value> {
        let ty = self.tree.object_types().object_with_arguments(
            ObjectKind::BufferPointer,
            call.template_arguments,
            call.span,
        )?;
        let address = self.tree.scalar(Base::U64);
        let address = self.tree.cast(call.arguments[0], address, call.span)?;
        Ok(self.tree.node(ExprKind::Convert(address.expr), ty, call.span))
    }

    pub(super) fn raw_buffer_place(
        &mut self,
        address: Value,
        ty: Ty,
        alignment: Option<Value>,
        span: Span,
    ) -> Checked<Value> {
        let alignment = match alignment {
            Some(value) => self.tree.literal_operand(value)?,
            None => RAW_ALIGNMENT,
        };
        let address = self.tree.convert_to_vector(address, Base::U64, 1)?;
        let arguments = [TemplateArgument::Type(ty), TemplateArgument::Integer(alignment.into())];
        let pointer = self.tree.object_types().object_with_arguments(ObjectKind::BufferPointer, &arguments, span)?;
        let pointer = self.tree.node(ExprKind::Convert(address.expr), pointer, span);
        Ok(self.tree.views().pointee(pointer, ty, span))
    }

    fn printf(&mut self, call: &Call) -> Checked<Value> {
        if self.tree.kind(call.arguments[0].ty) != TyKind::String {
            return self.tree.fail(call.span, Code::BadArgument, "the first argument of `printf` is a string");
        }
        let mut operands = vec![Operand::Value(call.arguments[0].expr)];
        for &argument in &call.arguments[1..] {
            self.tree.numeric_argument(call, argument)?;
            operands.push(Operand::Value(self.tree.concrete(argument).expr));
        }
        let set = self.tree.cx.names.intern("NonSemantic.DebugPrintf");
        Ok(self.tree.instruction(
            Opcode::Extended { set, number: spirv::DebugPrintfOp::DebugPrintf as u32 },
            operands,
            Ty::VOID,
            call.span,
        ))
    }
}
