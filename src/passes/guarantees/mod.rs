//! What the source promises about values and memory: `precise`, non-uniformity and coherence.
//!
//! Lowering only records where the source states a promise. The analyses here carry each one along the flow of values,
//! and derive the decorations and memory operands from the result.

mod coherence;
mod flow;
mod nonuniform;
mod precise;

use crate::ir::Module;
use crate::target::SpirvVersion;

/// Runs before any other pass, while the variables and functions that carry qualifiers still exist.
pub(super) fn propagate(module: &mut Module) {
    precise::mark(module);
    coherence::qualify_resources(module);
}

/// Runs after all other passes, when each access leads back to its resource.
pub(super) fn derive(module: &mut Module, version: SpirvVersion) {
    nonuniform::mark(module);
    coherence::qualify_accesses(module, version);
}
