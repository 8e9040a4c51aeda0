//! GLSL's built-in functions.

use super::Lowerer;
use crate::builtins::FunctionId;
use crate::hir::ExprId;
use crate::ir::Value;

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, function: FunctionId, _arguments: &[ExprId], call: ExprId) -> Value {
        self.unsupported(format!("`{}` cannot be compiled to SPIR-V yet", function.name()));
        self.undefined(self.cx.ty(call))
    }
}
