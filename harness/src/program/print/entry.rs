//! How each language writes the functions that the pipeline calls.

use std::mem::take;

use super::Printer;
use crate::program::ordering::barrier;
use crate::program::{Block, Expr, Program};

impl Printer {
    /// Makes HLSL's entry point declare a variable, and return it at its end.
    pub fn returns(&mut self, ty: &str, name: &str) {
        self.returned = Some((ty.to_owned(), name.to_owned()));
    }

    /// The text of `main`, and before it that of a hull shader's second function.
    pub(super) fn entry_points(&mut self, program: &Program) -> String {
        let mut main = program.main.clone();
        let mut text = String::new();
        if !program.per_patch.0.is_empty() && self.is_glsl() {
            main.run(barrier());
            main.when(Expr::invocation_index(self.stage).equals(0u32), |first| first.clone_from(&program.per_patch));
        } else if !program.per_patch.0.is_empty() {
            text = self.entry_point("per_patch", &program.per_patch);
            self.attribute("[patchconstantfunc(\"per_patch\")]");
            // `main` needs parameters of its own.
            self.declared.clear();
            // DXC demands this one, even if nothing reads it.
            self.expr(&Expr::invocation_index(self.stage));
        }
        let main = self.entry_point("main", &main);
        // DXC takes no attribute in double brackets after one in single brackets.
        self.attributes.sort_by_key(|line| !line.starts_with("[["));
        text + &self.attributes.iter().map(|line| format!("{line}\n")).collect::<String>() + &main
    }

    fn entry_point(&mut self, name: &str, body: &Block) -> String {
        self.indented(body);
        let (parameters, body) = (take(&mut self.parameters).join(", "), take(&mut self.functions));
        match self.returned.take() {
            Some((ty, result)) => {
                format!("{ty} {name}({parameters}) {{\n    {ty} {result};\n{body}    return {result};\n}}\n")
            }
            None => format!("void {name}({parameters}) {{\n{body}}}\n"),
        }
    }
}
