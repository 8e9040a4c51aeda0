//! The execution modes that say how floats behave.

use spirv::{Capability, ExecutionMode};

use super::{Expr, Operation, Printer, Type};
use crate::test::Scalar;

#[derive(Clone, Copy)]
pub struct FloatControl(ExecutionMode, Capability);

impl FloatControl {
    pub const KEEP_SPECIALS: FloatControl =
        FloatControl(ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve);
    pub const KEEP_DENORMALS: FloatControl = FloatControl(ExecutionMode::DenormPreserve, Capability::DenormPreserve);
    pub const ROUND_TO_NEAREST: FloatControl =
        FloatControl(ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE);

    /// A statement of `main` that sets it for one type. Both languages say so only in inline SPIR-V.
    pub fn set(self, scalar: Scalar) -> Expr {
        Expr::apply(self, [8 * scalar.size() as u32])
    }
}

impl Operation for FloatControl {
    fn result(&self, _: &[Expr]) -> Type {
        Type::Void
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        let (mode, capability, extension) = (self.0 as u32, self.1 as u32, "\"SPV_KHR_float_controls\"");
        let width = printer.expr(&call.operands[0]);
        if printer.is_glsl() {
            printer.extension("GL_EXT_spirv_intrinsics");
            let needs = format!("extensions = [{extension}], capabilities = [{capability}]");
            printer.global(format!("spirv_execution_mode({needs}, {mode}, {width});"));
            return String::new();
        }
        printer.attribute(format!("[[vk::ext_extension({extension})]] [[vk::ext_capability({capability})]]"));
        format!("vk::ext_execution_mode({mode}, {width})")
    }
}
