//! What only HLSL has.

mod bytes;
mod casts;
pub mod intrinsics;
mod named_types;
pub mod wrappers;

pub use bytes::ByteBuffer;
pub use casts::Cells;
pub use named_types::{BitFields, Enumeration};

use super::{Data, Expr, Operation, Printer, Type, Undefined};

type Outcome = Result<Data, Undefined>;
type Model = dyn Fn(&[Data]) -> Outcome;

/// An operation whose spelling and model are put together as the program is built.
struct Feature {
    /// If it is `Void`, the model gives the new value of the last operand.
    result: Type,
    /// Adds any definition that the pattern needs.
    define: Box<dyn Fn(&mut Printer)>,
    pattern: String,
    model: Box<Model>,
}

impl Feature {
    fn new(result: &Type, pattern: impl Into<String>, model: impl Fn(&[Data]) -> Outcome + 'static) -> Feature {
        Feature { result: result.clone(), define: Box::new(|_| {}), pattern: pattern.into(), model: Box::new(model) }
    }

    fn defined_by(self, define: impl Fn(&mut Printer) + 'static) -> Feature {
        Feature { define: Box::new(define), ..self }
    }

    fn of<const N: usize>(self, operands: [&Expr; N]) -> Expr {
        Expr::apply(self, operands)
    }
}

impl Operation for Feature {
    fn result(&self, _: &[Expr]) -> Type {
        self.result.clone()
    }

    fn print(&self, call: &Expr, printer: &mut Printer) -> String {
        assert!(!printer.is_glsl(), "GLSL lacks {}", self.pattern);
        (self.define)(printer);
        printer.expand(&self.pattern, call)
    }

    fn evaluate(&self, _: &Expr, operands: &[Data]) -> Outcome {
        if self.result == Type::Void { Ok(Data::Unset) } else { (self.model)(operands) }
    }

    fn outputs(&self, _: &Expr, operands: &[Data]) -> Result<Vec<Data>, Undefined> {
        Ok(if self.result == Type::Void { vec![(self.model)(operands)?] } else { Vec::new() })
    }
}
