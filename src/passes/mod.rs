//! Legalization and optimization of the IR.
//!
//! Each pass does one job, and takes and gives valid SSA. Legalization uses the same passes as optimization: first only
//! on what holds resources, and then on everything, for as long as the module is not valid.

mod branches;
mod composites;
mod copy;
mod dead_code;
mod evaluate;
mod forward;
mod guarantees;
mod handles;
mod indices;
mod inline;
mod invariants;
mod legal;
mod notes;
mod promote;
mod returns;
mod samplers;
mod simplify;
mod split;
mod substitution;
#[cfg(test)]
mod tests;
mod unroll;

use inline::Inlining;
use legal::Fault;
use promote::variables::Variables;
use unroll::Unrolling;

use crate::diag::Diagnostics;
use crate::ir::{self, Builder, InstFlags, Module, Value};
use crate::target::{Optimization, Settings};

/// Each round unrolls one level of nested loops.
const ROUNDS: usize = 16;

/// The values and variables that a pass may touch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Those that hold resources, so that every operation of the source stays.
    Resources,
    All,
}

impl Scope {
    fn has_type(self, module: &Module, ty: Value) -> bool {
        self == Scope::All || module.has(ty, InstFlags::RESOURCE)
    }
}

pub fn run(module: &mut Module, settings: &Settings, diagnostics: &mut Diagnostics) {
    check(module, "lowering");
    guarantees::propagate(module);
    let mut pipeline = Pipeline { ir: Builder::new(std::mem::take(module)), settings, has_variables: true };
    let mut faults = pipeline.run().unwrap_or_else(|fault| vec![fault]);
    if faults.is_empty() && settings.bindings.split_samplers.is_some() {
        faults.extend(pipeline.pass("splitting samplers", samplers::run).err());
    }
    *module = pipeline.ir.finish();
    faults.into_iter().for_each(|fault| fault.report(diagnostics));
    guarantees::derive(module, settings.spirv);
}

struct Pipeline<'a> {
    ir: Builder,
    settings: &'a Settings,
    /// The last promotion left some variable in memory.
    has_variables: bool,
}

impl Pipeline<'_> {
    /// Gives what Vulkan cannot express. An error says that the work was given up.
    fn run(&mut self) -> Result<Vec<Fault>, Fault> {
        let optimization = self.settings.output.optimization;
        match optimization {
            Optimization::Performance => self.optimize(Inlining::Profitable, Unrolling::Profitable)?,
            Optimization::Size => self.optimize(Inlining::Shrinking, Unrolling::Shrinking)?,
            _ if self.faults().is_empty() => return Ok(Vec::new()),
            _ => self.resolve_resources()?,
        }
        let mut faults = self.faults();
        for unrolling in [Unrolling::Legalizing, Unrolling::All] {
            if !faults.is_empty() {
                self.optimize(Inlining::All, unrolling)?;
                faults = self.faults();
            }
        }
        indices::run(&mut self.ir);
        Ok(faults)
    }

    fn faults(&mut self) -> Vec<Fault> {
        if self.ir.needs_legalizing { legal::finish(&mut self.ir) } else { Vec::new() }
    }

    fn pass<T>(&mut self, name: &str, pass: impl FnOnce(&mut Builder) -> T) -> T {
        let outcome = pass(&mut self.ir);
        check(&self.ir, name);
        outcome
    }

    fn resolve_resources(&mut self) -> Result<(), Fault> {
        self.inline(Inlining::Required, Scope::Resources)?;
        self.promote(Scope::Resources);
        self.pass("merging handles", handles::run);
        self.pass("removing dead code", |ir| dead_code::run(ir, Scope::Resources));
        Ok(())
    }

    fn optimize(&mut self, inlining: Inlining, unrolling: Unrolling) -> Result<(), Fault> {
        self.inline(inlining, Scope::All)?;
        self.promote(Scope::All);
        self.simplify();
        let mut budget = unrolling.budget(&self.ir);
        for _ in 0..ROUNDS {
            self.remove_dead_code();
            let has_changed = invariants::run(&mut self.ir) | unroll::run(&mut self.ir, unrolling, &mut budget);
            check(&self.ir, "unrolling");
            if has_changed {
                self.simplify();
            }
            // Indices that have become constant let more variables be promoted.
            if self.has_variables && self.promote(Scope::All) {
                self.simplify();
            } else if !has_changed {
                break;
            }
        }
        let version = self.settings.spirv;
        self.pass("reshaping branches", |ir| branches::run(ir, version));
        self.simplify();
        if self.ir.needs_legalizing {
            self.pass("merging handles", handles::run);
        }
        self.pass("joining extractions", |ir| composites::join_extractions(ir));
        self.remove_dead_code();
        Ok(())
    }

    fn inline(&mut self, inlining: Inlining, next: Scope) -> Result<(), Fault> {
        self.pass("inlining", |ir| inline::run(ir, inlining))?;
        // Legalization may yet need to inline the functions that are about to get phis.
        if self.ir.needs_legalizing && inlining != Inlining::All {
            self.pass("unifying returns", |ir| returns::run(ir, next));
        }
        Ok(())
    }

    /// Says whether it took any variable out of memory.
    fn promote(&mut self, scope: Scope) -> bool {
        let mut variables = Variables::of(&self.ir);
        let has_forwarded = scope == Scope::All && self.pass("forwarding", |ir| forward::run(ir, &variables));
        if has_forwarded {
            variables = Variables::of(&self.ir);
        }
        if self.pass("splitting", |ir| split::run(ir, &variables, scope)) {
            variables = Variables::of(&self.ir);
        }
        self.has_variables = !variables.all.iter().all(|(_, variable)| variable.can_promote());
        self.pass("promotion", |ir| promote::run(ir, &variables, scope)) || has_forwarded
    }

    fn simplify(&mut self) {
        self.pass("simplification", simplify::run);
    }

    fn remove_dead_code(&mut self) {
        // A pointer that has been put in a structure must go even if nothing reads it.
        let keeps_operations = self.settings.output.optimization == Optimization::None && !self.ir.has_pointer_values;
        self.pass("removing dead code", |ir| {
            dead_code::run(ir, if keeps_operations { Scope::Resources } else { Scope::All })
        });
    }
}

fn check(module: &Module, step: &str) {
    // The types of pointers that a shader spells out are its own claim, so a mismatch is no fault of a pass.
    if cfg!(debug_assertions)
        && !module.has_pointer_values
        && let Err(problem) = ir::verify(module)
    {
        panic!("after {step}: {problem}");
    }
}
