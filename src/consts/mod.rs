//! Constant values and arithmetic on them, for the checkers and the passes.

mod operators;

pub use operators::{BinaryOp, UnaryOp};

use crate::base::{List, Lists};

/// One scalar. Its width is in the type that goes with it; integers are kept wrapped to that width.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
}

/// The scalars of a value of any type, flattened in order; a matrix goes column by column.
pub type Constant = List<Value>;
pub type Constants = Lists<Value>;
