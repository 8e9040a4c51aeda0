//! The text of `--dump-builtin-symbols`.

use std::fmt::Write;

use crate::builtins::{self, Entry, Gate, Overload};
use crate::glsl::check::Checker;
use crate::types::Storage;

impl Checker<'_> {
    /// One line for each variable, constant and signature that the shader can see.
    pub fn list_builtins(&mut self) -> String {
        let (environment, mut text) = (self.environment(), String::new());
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
            let ty = self.builtin_variable_type(entry);
            let _ =
                writeln!(text, "{}: {storage} {}{}", entry.name(), self.type_name(ty), self.needs_text(entry.gate()));
        }
        for name in builtins::function_names(&environment) {
            let overloads = builtins::overloads(name, &environment, &mut self.cx.types);
            if overloads.is_empty() {
                let _ = writeln!(text, "{name}: a function whose types come from its arguments");
            }
            for overload in overloads {
                let _ = writeln!(
                    text,
                    "{name}: {}{}",
                    self.signature_text(&overload),
                    self.needs_text(overload.function.gate())
                );
            }
        }
        text
    }

    fn signature_text(&self, overload: &Overload) -> String {
        let parameters = overload.parameters.iter().map(|parameter| match parameter.storage {
            Storage::ParamOut => format!("out {}", self.type_name(parameter.ty)),
            Storage::ParamInOut => format!("inout {}", self.type_name(parameter.ty)),
            _ => self.type_name(parameter.ty),
        });
        format!(
            "{} {}({})",
            self.type_name(overload.result),
            overload.function.name(),
            parameters.collect::<Vec<_>>().join(", ")
        )
    }

    fn needs_text(&self, gate: &Gate) -> String {
        let (desktop, es) = gate.core_versions();
        if gate.extensions().is_empty() || self.version.at_least(desktop, es) {
            return String::new();
        }
        format!(" <{}>", gate.extensions().iter().map(|extension| extension.name()).collect::<Vec<_>>().join(", "))
    }
}
