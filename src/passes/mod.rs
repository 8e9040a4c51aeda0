//! Legalization and optimization of the IR.

use crate::diag::Diagnostics;
use crate::ir::Module;
use crate::source::Span;
use crate::target::Settings;

pub fn run(module: &mut Module, _settings: &Settings, diagnostics: &mut Diagnostics) {
    if module.needs_legalizing {
        diagnostics.error(Span::NONE, "not-expressible", "resources in variables and calls cannot be resolved yet");
    }
}
