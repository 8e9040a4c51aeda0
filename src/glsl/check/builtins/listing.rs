//! The text of `--dump-builtin-symbols`.

use std::fmt::Write;

use crate::builtins::{self, Entry, Gate, Overload};
use crate::glsl::check::env::Env;
use crate::glsl::check::spelling::type_name;
use crate::glsl::check::state::builtins::Builtins;
use crate::hir::Context;
use crate::types::Storage;

/// One line for each variable, constant and signature that the shader can see.
pub fn builtin_listing(env: &mut Env, builtins: &mut Builtins) -> String {
    let (environment, mut text) = (env.environment(), String::new());
    for entry in
        builtins::variable_names(&environment).into_iter().filter_map(|name| Entry::identifier(name, &environment))
    {
        let storage = match entry.qualifiers(&environment).storage {
            Storage::Input => "in",
            Storage::Output => "out",
            Storage::Uniform => "uniform",
            Storage::Const => "const",
            _ => "global",
        };
        let ty = builtins.builtin_variable_type(env, entry);
        let _ =
            writeln!(text, "{}: {storage} {}{}", entry.name(), type_name(env.cx, ty), needs_text(env, entry.gate()));
    }
    for name in builtins::function_names(&environment) {
        let overloads = builtins::overloads(name, &environment, &mut env.cx.types);
        if overloads.is_empty() {
            let _ = writeln!(text, "{name}: a function whose types come from its arguments");
        }
        for overload in overloads {
            let _ = writeln!(
                text,
                "{name}: {}{}",
                signature_text(env.cx, &overload),
                needs_text(env, overload.function.gate())
            );
        }
    }
    text
}

fn signature_text(cx: &Context, overload: &Overload) -> String {
    let parameters = overload.parameters.iter().map(|parameter| match parameter.storage {
        Storage::ParamOut => format!("out {}", type_name(cx, parameter.ty)),
        Storage::ParamInOut => format!("inout {}", type_name(cx, parameter.ty)),
        _ => type_name(cx, parameter.ty),
    });
    format!(
        "{} {}({})",
        type_name(cx, overload.result),
        overload.function.name(),
        parameters.collect::<Vec<_>>().join(", ")
    )
}

fn needs_text(env: &Env, gate: &Gate) -> String {
    let (desktop, es) = gate.core_versions();
    if gate.extensions().is_empty() || env.version.at_least(desktop, es) {
        return String::new();
    }
    format!(" <{}>", gate.extensions().iter().map(|extension| extension.name()).collect::<Vec<_>>().join(", "))
}
