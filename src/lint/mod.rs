//! Warnings that follow a function's control flow, for both languages.
//!
//! They must be quiet on correct code, so each doubt goes the shader's way: a loop runs at least once, a `switch` has a
//! case for its selector, and a condition may be what makes a read safe.

mod assignments;
mod flow;

use crate::diag::Code;
use crate::hir::{Context, Item, Unit};
use crate::target::FlowWarnings;
use crate::types::TypeId;

pub fn run(cx: &mut Context, unit: &Unit, wanted: FlowWarnings) {
    if wanted.is_empty() || cx.diagnostics.error_count() > 0 {
        return;
    }
    for &item in &unit.items {
        let Item::Function(id) = item else { continue };
        let findings = flow::analyze(cx, id);
        let function = &cx.functions[id];
        if findings.reaches_end && function.result != TypeId::VOID && wanted.contains(FlowWarnings::MISSING_RETURN) {
            let message = format!("`{}` may end without returning a value", &cx.names[function.name]);
            cx.diagnostics.warning(function.span, Code::MissingReturn, message).help("add a `return` at its end");
        }
        for read in findings.unset_reads.into_iter().filter(|_| wanted.contains(FlowWarnings::UNINITIALIZED)) {
            let variable = &cx.variables[read.variable];
            let verb = if read.is_certain { "is" } else { "may be" };
            let message = format!("`{}` {verb} read before it is set", &cx.names[variable.name]);
            cx.diagnostics
                .warning(read.span, Code::Uninitialized, message)
                .label(variable.span, "declared without a value");
        }
    }
}
