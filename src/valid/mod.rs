//! Decides whether a module is valid SPIR-V for its target, and derives what it must declare.
//!
//! A fault of structure or of types is the compiler's own, and is reported as an internal error. A fault against the
//! environment is reported at the user's source. `docs/validation.md` lists the rules.

mod builtins;
mod decorations;
mod fault;
mod feedback;
mod instructions;
mod interface;
mod mesh;
mod modes;
mod needs;
mod scopes;
mod stages;
mod survey;
mod types;
mod typing;
mod variables;

use fault::{Env, Fault};
use needs::Declarations;
use survey::Survey;

use crate::diag::Diagnostics;
use crate::ir::{EntryPoint, Module};
use crate::target::Settings;

/// A module that has passed every check. Only [`validate`] makes one.
pub struct Valid {
    module: Module,
    declarations: Declarations,
}

impl Valid {
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module, whose entry points now have all their modes and list their whole interfaces, and then the
    /// capabilities and the extensions to declare.
    pub fn into_parts(self) -> (Module, Vec<u32>, Vec<String>) {
        (self.module, self.declarations.capabilities, self.declarations.extensions)
    }
}

/// Why a module is not valid.
pub struct Faults(Vec<Fault>);

impl Faults {
    pub fn report(self, diagnostics: &mut Diagnostics) {
        self.0.into_iter().for_each(|fault| fault.report(diagnostics));
    }

    /// Whether the module might be valid without the code that never runs or whose results are never used.
    pub fn may_be_dead_code(&self) -> bool {
        self.0.iter().all(Fault::is_of_stage)
    }
}

pub fn validate(mut module: Module, settings: &Settings) -> Result<Valid, Faults> {
    let (entry_points, declarations) = examine(Env { module: &module, settings }, Checks::All)?;
    module.entry_points = entry_points;
    Ok(Valid { module, declarations })
}

/// Finds the user's faults in a module that the passes will still change, and that [`validate`] will then see.
pub fn check_environment(module: &Module, settings: &Settings) -> Result<(), Faults> {
    examine(Env { module, settings }, Checks::Environment).map(drop)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Checks {
    Environment,
    /// Structure and types too.
    All,
}

fn examine(env: Env, checks: Checks) -> Result<(Vec<EntryPoint>, Declarations), Faults> {
    let mut survey = Survey::of(env, checks);
    let entry_points: Vec<_> =
        env.module.entry_points.iter().map(|entry| interface::complete(&mut survey, entry)).collect();
    let Survey { mut faults, needs, globals, types, .. } = survey;
    for &(global, span) in &globals {
        let checked = types::check(env, &types, &needs, global)
            .and_then(|()| variables::check(env, &types, global))
            .and_then(|()| decorations::check(env, &types, global));
        faults.extend(checked.err().map(|fault| fault.or_at(span)));
    }
    // An entry point that uses a faulty declaration would only repeat its fault.
    if faults.is_empty() {
        for (entry, used) in &entry_points {
            let span = env.module.functions[&entry.function].span;
            let checked = [
                modes::check(env, entry),
                interface::check(env, &types, &needs, entry, used),
                mesh::check(env, entry, used),
            ];
            faults.extend(checked.into_iter().filter_map(Result::err).map(|fault| fault.or_at(span)));
        }
        faults.extend(modes::check_entry_points(env).err());
    }
    let declarations = needs.resolve(&mut faults);
    // What the user wrote wrongly may well have upset the types too.
    if !faults.iter().all(Fault::is_internal) {
        faults.retain(|fault| !fault.is_internal());
    }
    if faults.is_empty() {
        Ok((entry_points.into_iter().map(|(entry, _)| entry).collect(), declarations))
    } else {
        Err(Faults(faults))
    }
}

#[cfg(test)]
mod tests;
