//! From a linked stage to the words of a valid module.

use crate::diag::Code;
use crate::hir::{Context, Unit};
use crate::reflect::Uses;
use crate::target::{Optimization, Settings};
use crate::valid::{self, Faults, Valid};
use crate::{emit, lower, passes};

/// `None` once an error has been reported. `uses` is given where reflection is wanted.
pub fn generate(cx: &mut Context, unit: &Unit, settings: &Settings, uses: Option<&mut Uses>) -> Option<Vec<u32>> {
    let valid = match build(cx, unit, settings)? {
        // HLSL shares functions between stages, and holds only live code to a stage's rules, at every level.
        Err(faults)
            if faults.may_be_dead_code()
                && unit.requirements.legalize
                && settings.output.optimization != Optimization::Performance =>
        {
            let mut optimizing = settings.clone();
            optimizing.output.optimization = Optimization::Performance;
            build(cx, unit, &optimizing)?
        }
        valid => valid,
    };
    let valid = valid.map_err(|faults| faults.report(&mut cx.diagnostics)).ok()?;
    if let Some(uses) = uses {
        super::resource_uses::record(valid.module(), unit, uses);
    }
    emit::emit(valid, settings, &cx.names, &cx.sources)
        .map_err(|it| {
            _ = cx.diagnostics.error(it.span, Code::Limit, format!("this passes SPIR-V's limit of {}", it.limit))
        })
        .ok()
}

/// `None` if lowering or a pass has reported an error.
fn build(cx: &mut Context, unit: &Unit, settings: &Settings) -> Option<Result<Valid, Faults>> {
    let mut module = lower::lower(cx, unit, settings);
    if cx.diagnostics.error_count() > 0 {
        return None;
    }
    // GLSL holds all code to the rules, so optimization must not hide a fault.
    let is_final_without_passes = !unit.requirements.legalize && !module.needs_legalizing;
    if is_final_without_passes
        && matches!(settings.output.optimization, Optimization::Performance | Optimization::Size)
        && let Err(faults) = valid::check_environment(&module, settings)
    {
        return Some(Err(faults));
    }
    passes::run(&mut module, settings, &mut cx.diagnostics);
    (cx.diagnostics.error_count() == 0).then(|| valid::validate(module, settings))
}
