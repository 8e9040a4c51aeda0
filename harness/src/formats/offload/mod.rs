//! The files of LLVM's offload test suite, read as its runner does for Vulkan with DXC.

mod buffers;
mod conditions;
mod descriptors;
mod golden;
mod graphics;
mod listing;
mod lit;
mod pipeline;
mod rays;
mod results;
mod steps;
#[cfg(test)]
mod tests;
mod yaml;

use super::{Refusal, Result, Script, ScriptError, Surroundings};
use conditions::Features;
use lit::Directive;

pub fn read(text: &str, surroundings: Surroundings) -> Result<Script> {
    let (features, directives) = (Features(surroundings), lit::directives(text));
    let script = apply_conditions(&directives, &features)?;
    if script.unsupported.is_some() {
        return Ok(script);
    }
    match steps::follow(text, &lit::commands(&directives, &features)?, surroundings) {
        Ok(test) => Ok(Script { test, ..script }),
        Err(Refusal::Unsupported(reason)) => Ok(Script { unsupported: Some(reason), ..script }),
        Err(Refusal::Mistake(error)) => Err(error),
    }
}

/// An empty script with what `REQUIRES`, `UNSUPPORTED` and `XFAIL` say of it.
fn apply_conditions(directives: &[Directive], features: &Features) -> Result<Script> {
    let mut script = Script::default();
    for &Directive { line, keyword, ref text } in directives {
        let here = |message| ScriptError { line, message };
        for one in text.split(',').map(str::trim).filter(|one| !one.is_empty()) {
            match keyword {
                "REQUIRES" if !features.meet(one).map_err(here)? => {
                    script.unsupported = Some(format!("the test requires {}", conditions::explain(one)));
                }
                "UNSUPPORTED" if features.hold(one).map_err(here)? => {
                    script.unsupported = Some(format!("the test says UNSUPPORTED: {one}"));
                }
                "XFAIL" if features.hold(one).map_err(here)? => {
                    script.expected_failure = Some(format!("the test says XFAIL: {one}"));
                }
                _ => {}
            }
        }
    }
    Ok(script)
}
