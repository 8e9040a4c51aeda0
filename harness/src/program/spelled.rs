//! An operation whose spellings are put together as the program is built.

use super::{Expr, Operation, Printer, Type};

/// Unlike a [`Builtin`](super::Builtin) it has no model, and may have any number of operands.
pub struct Spelled {
    result: Type,
    operands: Vec<Expr>,
    patterns: [String; 2],
    /// GLSL's.
    pub extensions: Vec<&'static str>,
}

impl Spelled {
    pub fn new(result: Type) -> Spelled {
        Spelled { result, operands: Vec::new(), patterns: Default::default(), extensions: Vec::new() }
    }

    /// Adds an operand, and gives what stands for it in a pattern.
    pub fn operand(&mut self, expr: &Expr) -> String {
        self.operands.push(expr.clone());
        format!("${}", self.operands.len() - 1)
    }

    /// With the patterns for [`Printer::expand`]. An empty one means that the language lacks the operation.
    pub fn finish(mut self, glsl: String, hlsl: String) -> Expr {
        let operands = std::mem::take(&mut self.operands);
        Expr::apply(Spelled { patterns: [glsl, hlsl], ..self }, operands)
    }
}

impl Operation for Spelled {
    fn result(&self, _: &[Expr]) -> Type {
        self.result.clone()
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        let pattern = &self.patterns[printer.pick(0, 1)];
        assert!(!pattern.is_empty(), "this language lacks {}", self.patterns.concat());
        self.extensions.iter().for_each(|extension| printer.extension(extension));
        printer.expand(pattern, call)
    }
}
