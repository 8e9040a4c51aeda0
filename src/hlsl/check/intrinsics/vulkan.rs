//! The `vk` namespace, `printf`, and functions that stand for one SPIR-V instruction.

use spirv::Op;

use super::Intrinsics;
use crate::diag::Code;
use crate::hir::{ExprKind, Opcode, Operand};
use crate::hlsl::check::resources::ObjectKind;
use crate::hlsl::check::{Call, Checked, TemplateArgument, Ty, TyKind, Value};
use crate::hlsl::numeric::Base;

/// The alignment that a raw buffer access assumes unless it is told another.
const RAW_ALIGNMENT: u32 = 4;

impl Intrinsics<'_, '_> {
    /// The constant of this name in the `vk` namespace.
    pub(super) fn vulkan_constant(name: &str) -> Option<u32> {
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
                let [scope] = self.tree.typed_arguments(call, [Ty::UINT])?;
                if !matches!(self.tree.integer_of(scope), Some(1 | 3)) {
                    return self.tree.fail(
                        call.span,
                        Code::BadArgument,
                        "a clock's scope is `vk::DeviceScope` or `vk::SubgroupScope`",
                    );
                }
                let ty = self.tree.scalar(Base::U64);
                self.tree.code(call.span).instruction(Op::ReadClockKHR, vec![Operand::Value(scope.expr)], ty)
            }
            "vk::RawBufferLoad" => {
                self.tree.expect_arguments(call, 1..=2)?;
                let ty = self.tree.type_argument(call).unwrap_or(Ty::UINT);
                let place = self.raw_buffer_place(call, ty, call.arguments.get(1).copied())?;
                Value::computed(place.expr, place.ty)
            }
            "vk::RawBufferStore" => {
                self.tree.expect_arguments(call, 2..=3)?;
                let ty = self.tree.type_argument(call).unwrap_or(self.tree.concrete(call.arguments[1]).ty);
                let place = self.raw_buffer_place(call, ty, call.arguments.get(2).copied())?;
                let store = self.tree.assign(place, call.arguments[1], call.span)?;
                let nothing = self.tree.sequence(&[], call.span);
                self.tree.sequence(&[store, nothing], call.span)
            }
            "vk::static_pointer_cast" | "vk::reinterpret_pointer_cast" => {
                let [pointer] = self.tree.arguments(call)?;
                let ty = self.tree.object_types().object_with_arguments(
                    ObjectKind::BufferPointer,
                    call.template_arguments,
                    call.span,
                )?;
                let address = self.tree.scalar(Base::U64);
                let address = self.tree.cast(pointer, address, call.span)?;
                self.tree.node(ExprKind::Convert(address.expr), ty, call.span)
            }
            "vk::ext_execution_mode" | "vk::ext_execution_mode_id" => {
                self.stage_io().request_mode(call, name.ends_with("_id"))?
            }
            _ => return Ok(None),
        }))
    }

    fn raw_buffer_place(&mut self, call: &Call, ty: Ty, alignment: Option<Value>) -> Checked<Value> {
        let alignment = match alignment {
            Some(value) => self.tree.literal_operand(value)?,
            None => RAW_ALIGNMENT,
        };
        let address = self.tree.convert_to_vector(call.arguments[0], Base::U64, 1)?;
        let arguments = [TemplateArgument::Type(ty), TemplateArgument::Integer(alignment.into())];
        let pointer =
            self.tree.object_types().object_with_arguments(ObjectKind::BufferPointer, &arguments, call.span)?;
        let pointer = self.tree.node(ExprKind::Convert(address.expr), pointer, call.span);
        Ok(self.tree.views().pointee(pointer, ty, call.span))
    }

    fn printf(&mut self, call: &Call) -> Checked<Value> {
        self.tree.expect_arguments(call, 1..=usize::MAX)?;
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
