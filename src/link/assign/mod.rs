//! Fills in the sets, bindings and locations that the source leaves to the compiler.

mod bindings;
mod locations;
mod slots;

use crate::hir::{Context, Unit};
use crate::target::Settings;

/// Afterwards every Vulkan resource has a set and a binding.
pub fn assign(cx: &mut Context, stages: &mut [Unit], settings: &Settings) {
    for unit in stages.iter().filter(|_| settings.client.is_spirv()) {
        bindings::assign(cx, unit, settings);
        if settings.bindings.auto_locations {
            locations::assign(cx, unit, settings);
        }
    }
}
