//! Legalization and optimization of the IR.
//!
//! Legalization does as little as makes the module valid: it first resolves only the variables and calls that carry
//! resources, and goes on to fold and unroll everything only if that was not enough.

mod copy;
mod dead_code;
mod fold;
mod guarantees;
mod indices;
mod inline;
mod legal;
mod simplify;
mod split;
mod variables;

use inline::Inlining;
use simplify::{Promotion, Unrolling};

use crate::diag::Diagnostics;
use crate::ir::{self, Builder, Module};
use crate::target::{Optimization, Settings};

#[derive(Clone, Copy)]
struct Plan {
    inlining: Inlining,
    promotion: Promotion,
    unrolling: Unrolling,
}

const RESOURCES_ONLY: Plan =
    Plan { inlining: Inlining::Required, promotion: Promotion::Resources, unrolling: Unrolling::Never };
const FOR_SPEED: Plan = Plan { inlining: Inlining::All, promotion: Promotion::All, unrolling: Unrolling::Requested };
const FOR_SIZE: Plan = Plan { inlining: Inlining::Shrinking, promotion: Promotion::All, unrolling: Unrolling::Never };
const LAST_RESORT: Plan = Plan { unrolling: Unrolling::All, ..FOR_SPEED };

pub fn run(module: &mut Module, settings: &Settings, diagnostics: &mut Diagnostics) {
    check(module, "lowering");
    guarantees::propagate(module);
    transform(module, settings, diagnostics);
    guarantees::derive(module, settings.spirv);
}

fn transform(module: &mut Module, settings: &Settings, diagnostics: &mut Diagnostics) {
    let optimization = settings.output.optimization;
    let plans: &[Plan] = match optimization {
        Optimization::Performance => &[FOR_SPEED, LAST_RESORT],
        Optimization::Size => &[FOR_SIZE, FOR_SPEED, LAST_RESORT],
        _ if !module.needs_legalizing || legal::finish(module).is_empty() => return,
        _ => &[RESOURCES_ONLY, FOR_SPEED, LAST_RESORT],
    };
    // Passes make new instructions, so the functions are all that an attempt replaces.
    let original = module.needs_legalizing.then(|| module.functions.clone());
    let mut faults = Vec::new();
    for (attempt, &plan) in plans.iter().enumerate() {
        if let Some(original) = original.as_ref().filter(|_| attempt > 0) {
            module.functions = original.clone();
        }
        let mut ir = Builder::new(std::mem::take(module));
        let outcome = apply(&mut ir, plan, optimization != Optimization::None);
        *module = ir.finish();
        if let Err(fault) = outcome {
            return fault.report(diagnostics);
        }
        if original.is_some() {
            faults = legal::finish(module);
        }
        if faults.is_empty() {
            return;
        }
    }
    faults.into_iter().for_each(|fault| fault.report(diagnostics));
}

fn apply(ir: &mut Builder, plan: Plan, may_drop_code: bool) -> Result<(), legal::Fault> {
    inline::run(ir, plan.inlining)?;
    check(ir, "inlining");
    if ir.needs_legalizing {
        split::run(ir);
        check(ir, "splitting");
    }
    // Unrolling comes first, since it makes indices constant and so more variables promotable.
    if plan.unrolling != Unrolling::Never {
        simplify::run(ir, Promotion::Constants, plan.unrolling);
        check(ir, "unrolling");
    }
    simplify::run(ir, plan.promotion, Unrolling::Never);
    check(ir, "promotion");
    // A pointer that has been put in a structure must go even if nothing reads it.
    if plan.promotion == Promotion::All && (may_drop_code || ir.has_pointer_values) {
        dead_code::run(ir);
        check(ir, "removing dead code");
    }
    indices::run(ir);
    Ok(())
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
