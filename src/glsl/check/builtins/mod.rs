//! Built-in functions and variables, as the checker meets them.

mod arguments;
mod atomics;
mod calls;
mod cooperative;
mod folding;
mod listing;
mod tensors;
mod variables;

pub use folding::fold_calls_in;
pub use variables::Builtins;

use super::Checker;
use crate::builtins::{Environment, FunctionId, Gate, Role};
use crate::diag::Code;
use crate::hir::ExprId;
use crate::source::Span;

/// A call whose overload is chosen and whose arguments are converted.
#[derive(Clone, Copy)]
struct Call<'a> {
    function: FunctionId,
    arguments: &'a [ExprId],
    span: Span,
}

impl Call<'_> {
    fn argument(self, role: Role) -> Option<ExprId> {
        self.function.position(role, self.arguments.len()).map(|at| self.arguments[at])
    }
}

impl Checker<'_> {
    fn environment(&self) -> Environment {
        Environment::new(self.version, self.stage, self.settings)
    }

    fn require_gate(&mut self, gate: &Gate, name: &str, span: Span) {
        if !gate.extensions().is_empty() {
            let (desktop, es) = gate.core_versions();
            self.require(span, format_args!("`{name}`"), desktop, es, gate.extensions());
        }
    }

    /// Reports that `call` breaks a rule. `rule` follows the function's name.
    fn bad_call(&mut self, call: Call, code: Code, rule: impl std::fmt::Display) {
        let follows = call.arguments.iter().any(|&argument| self.cx.is_poisoned(argument));
        self.error(call.span, code, format!("`{}` {rule}", call.function.name())).follow_on(follows);
    }

    fn require_argument(&mut self, call: Call, holds: bool, rule: impl std::fmt::Display) {
        if !holds {
            self.bad_call(call, Code::BadArgument, rule);
        }
    }
}
