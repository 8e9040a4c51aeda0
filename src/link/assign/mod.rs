//! Fills in the sets, bindings and locations that the source leaves to the compiler.

mod bindings;
mod locations;
mod samplers;
mod slots;

pub use slots::Slots;

use crate::hir::{Context, Unit};
use crate::target::Settings;

/// Afterwards every Vulkan resource has a set and a binding.
pub fn assign(cx: &mut Context, stages: &mut [Unit], settings: &Settings) {
    let together = if settings.bindings.per_program { stages.len().max(1) } else { 1 };
    for units in stages.chunks_mut(together).filter(|_| settings.client.is_spirv()) {
        bindings::assign(cx, units, settings);
        units.iter_mut().for_each(|unit| locations::place_builtin_colors(cx, unit));
        if settings.bindings.auto_locations {
            locations::assign(cx, units, settings);
        }
    }
    if let Some(placement) = settings.bindings.split_samplers {
        samplers::split(cx, stages, placement, settings);
    }
}
