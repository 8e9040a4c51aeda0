//! Intrinsic functions.

use super::*;

impl Checker<'_> {
    pub fn call_intrinsic(&mut self, _: &Call) -> Option<Checked<Value>> {
        None
    }
    pub fn call_declared_instruction(&mut self, _: FunctionRef, _: &[Value], _: Span) -> Option<Checked<Value>> {
        None
    }
}
