//! Variables, and where they live.

use std::rc::Rc;

use super::{Expr, Printer, Type};

/// No two variables that are in scope together share a name.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub storage: Storage,
    /// GLSL's `nonuniformEXT`, on a local or a parameter. HLSL has no such qualifier, since its mark follows the value.
    pub is_nonuniform: bool,
    pub is_precise: bool,
}

#[derive(Clone)]
pub enum Storage {
    Local,
    /// A `const` local.
    Constant,
    Parameter(Direction),
    /// A global of one invocation, with its constant first value.
    Private(Expr),
    Declared(Rc<dyn Declaration>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// A kind of variable that the pipeline provides: a resource, an input, an output or shared memory.
pub trait Declaration {
    /// Called at the variable's first use. See [`Printer::global`] and [`Printer::parameter`].
    fn declare(&self, variable: &Variable, printer: &mut Printer);

    /// The text of each use. It is empty for a block whose members are globals.
    fn spell(&self, variable: &Variable, _printer: &mut Printer) -> String {
        variable.name.clone()
    }
}

impl Variable {
    pub fn new(name: &str, ty: Type, storage: Storage) -> Variable {
        Variable { name: name.to_owned(), ty, storage, is_nonuniform: false, is_precise: false }
    }

    pub fn parameter(name: &str, ty: Type, direction: Direction) -> Variable {
        Variable::new(name, ty, Storage::Parameter(direction))
    }

    /// Of a parameter.
    pub fn direction(&self) -> Direction {
        if let Storage::Parameter(direction) = self.storage { direction } else { Direction::In }
    }

    pub fn is_global(&self) -> bool {
        matches!(self.storage, Storage::Private(_) | Storage::Declared(_))
    }
}
