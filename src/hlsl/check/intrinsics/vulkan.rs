//! The `vk` namespace, `printf`, and functions that stand for one SPIR-V instruction.

use spirv::Op;

use crate::consts;
use crate::diag::Code;
use crate::hir::{ExprKind, Opcode, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Call, Checked, Checker, TemplateArgument, Ty, TyKind, Value};
use crate::hlsl::numeric::Base;

/// The alignment that a raw buffer access assumes unless it is told another.
const RAW_ALIGNMENT: u32 = 4;

impl<'a> Checker<'a> {
    /// The constant of this name in the `vk` namespace.
    pub fn vulkan_constant(name: &str) -> Option<u32> {
        use spirv::Scope;
        let scope = match name.strip_prefix("vk::")? {
            "CrossDeviceScope" => Scope::CrossDevice,
            "DeviceScope" => Scope::Device,
            "WorkgroupScope" => Scope::Workgroup,
            "SubgroupScope" => Scope::Subgroup,
            "InvocationScope" => Scope::Invocation,
            "QueueFamilyScope" => Scope::QueueFamily,
            _ => return None,
        };
        Some(scope as u32)
    }

    pub(super) fn vulkan_intrinsic(&mut self, name: &str, call: &Call) -> Checked<Option<Value>> {
        Ok(Some(match name {
            "printf" => self.printf(call)?,
            "vk::ReadClock" => {
                let [scope] = self.typed_arguments(call, [Ty::UINT])?;
                if !matches!(self.integer_of(scope), Some(1 | 3)) {
                    return self.fail(
                        call.span,
                        Code::BadArgument,
                        "a clock's scope is `vk::DeviceScope` or `vk::SubgroupScope`",
                    );
                }
                let ty = self.scalar(Base::U64);
                self.code(call.span).instruction(Op::ReadClockKHR, vec![Operand::Value(scope.expr)], ty)
            }
            "vk::RawBufferLoad" => {
                self.expect_arguments(call, 1..=2)?;
                let ty = self.type_argument(call).unwrap_or(Ty::UINT);
                let place = self.raw_buffer_place(call, ty, call.arguments.get(1).copied())?;
                Value::computed(place.expr, place.ty)
            }
            "vk::RawBufferStore" => {
                self.expect_arguments(call, 2..=3)?;
                let ty = self.type_argument(call).unwrap_or(self.concrete(call.arguments[1]).ty);
                let place = self.raw_buffer_place(call, ty, call.arguments.get(2).copied())?;
                let store = self.assign(place, call.arguments[1], call.span)?;
                let nothing = self.sequence(&[], call.span);
                self.sequence(&[store, nothing], call.span)
            }
            "vk::static_pointer_cast" | "vk::reinterpret_pointer_cast" => {
                let [pointer] = self.arguments(call)?;
                let ty = self.object_with_arguments(ObjectKind::BufferPointer, call.template_arguments, call.span)?;
                let address = self.scalar(Base::U64);
                let address = self.cast(pointer, address, call.span)?;
                self.node(ExprKind::Convert(address.expr), ty, call.span)
            }
            "vk::ext_execution_mode" | "vk::ext_execution_mode_id" => self.request_mode(call, name.ends_with("_id"))?,
            _ => return Ok(None),
        }))
    }

    /// The `T` of `f<T>(...)`.
    pub fn type_argument(&self, call: &Call) -> Option<Ty> {
        if let Some(&TemplateArgument::Type(ty)) = call.template_arguments.first() { Some(ty) } else { None }
    }

    fn raw_buffer_place(&mut self, call: &Call, ty: Ty, alignment: Option<Value>) -> Checked<Value> {
        let alignment = match alignment {
            Some(value) => self.literal_operand(value)?,
            None => RAW_ALIGNMENT,
        };
        let address = self.convert_to_vector(call.arguments[0], Base::U64, 1)?;
        let arguments = [TemplateArgument::Type(ty), TemplateArgument::Integer(alignment.into())];
        let pointer = self.object_with_arguments(ObjectKind::BufferPointer, &arguments, call.span)?;
        let pointer = self.node(ExprKind::Convert(address.expr), pointer, call.span);
        Ok(self.pointee(pointer, ty, call.span))
    }

    fn printf(&mut self, call: &Call) -> Checked<Value> {
        self.expect_arguments(call, 1..=usize::MAX)?;
        if self.kind(call.arguments[0].ty) != TyKind::String {
            return self.fail(call.span, Code::BadArgument, "the first argument of `printf` is a string");
        }
        let mut operands = vec![Operand::Value(call.arguments[0].expr)];
        for &argument in &call.arguments[1..] {
            self.numeric_argument(call, argument)?;
            operands.push(Operand::Value(self.concrete(argument).expr));
        }
        let set = self.cx.names.intern("NonSemantic.DebugPrintf");
        Ok(self.instruction(
            Opcode::Extended { set, number: spirv::DebugPrintfOp::DebugPrintf as u32 },
            operands,
            Ty::VOID,
            call.span,
        ))
    }

    /// The 32 bits of a constant scalar.
    pub fn literal_operand(&mut self, value: Value) -> Checked<u32> {
        let value = self.concrete(value);
        match (self.constant_of(value), self.numeric(value.ty)) {
            (Some(&[only]), Some(numeric)) => Ok(consts::to_bits(only, numeric.base.scalar()) as u32),
            _ => self.fail(self.span_of(value), Code::NotConstant, "this must be a constant scalar"),
        }
    }
}
