//! Built-in functions and variables, as the checker meets them.

pub mod arguments;
pub mod atomics;
pub mod calls;
pub mod cooperative;
pub mod folding;
pub mod listing;
pub mod tensors;
pub mod variables;

use super::env::Env;
use crate::builtins::{FunctionId, Gate, Role};
use crate::diag::Code;
use crate::hir::ExprId;
use crate::source::Span;

/// A call whose overload is chosen and whose arguments are converted.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    function: FunctionId,
    arguments: &'a [ExprId],
    span: Span,
}

impl Call<'_> {
    fn argument(self, role: Role) -> Option<ExprId> {
        self.function.position(role, self.arguments.len()).map(|at| self.arguments[at])
    }
}

pub fn require_gate(env: &mut Env, gate: &Gate, name: &str, span: Span) {
    if !gate.extensions().is_empty() {
        let (desktop, es) = gate.core_versions();
        env.require(span, format_args!("`{name}`"), desktop, es, gate.extensions());
    }
}

/// Reports that `call` breaks a rule. `rule` follows the function's name.
pub fn bad_call(env: &mut Env, call: Call, code: Code, rule: impl std::fmt::Display) {
    let follows = call.arguments.iter().any(|&argument| env.cx.is_poisoned(argument));
    env.error(call.span, code, format!("`{}` {rule}", call.function.name())).follow_on(follows);
}

pub fn require_argument(env: &mut Env, call: Call, holds: bool, rule: impl std::fmt::Display) {
    if !holds {
        bad_call(env, call, Code::BadArgument, rule);
    }
}
