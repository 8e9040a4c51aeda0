//! Constant values and arithmetic on them, for the checkers and the passes.
//!
//! Nothing here panics. Where a language leaves a result undefined, some value of the right type is given.

mod arithmetic;
mod encoding;
mod functions;
mod instructions;
mod integers;
mod operators;
mod value;

pub use arithmetic::{binary, matrix_product, unary};
pub use encoding::{convert, from_bits, round, to_bits};
pub use functions::glsl_function;
pub use instructions::core_operation;
pub use integers::integer_dot;
pub use operators::{BinaryOp, UnaryOp};
pub use value::Value;

use crate::base::{List, Lists};
use crate::types::Scalar;

/// The scalars of a value of any type, flattened in order; a matrix goes column by column.
pub type Constant = List<Value>;
pub type Constants = Lists<Value>;

/// A constant scalar, vector or matrix that an instruction takes.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub scalar: Scalar,
    pub values: &'a [Value],
}

/// Applies `operation` to the first components of all the arguments, then to the second, and so on.
/// An argument with one component stands for all.
fn each_component<const N: usize>(
    arguments: &[Argument],
    operation: impl Fn([Value; N]) -> Option<Value>,
) -> Option<Vec<Value>> {
    let arguments: &[Argument; N] = arguments.try_into().ok()?;
    let count = arguments.iter().map(|argument| argument.values.len()).max()?;
    if arguments.iter().any(|argument| argument.values.len() != 1 && argument.values.len() != count) {
        return None;
    }
    (0..count).map(|at| operation(arguments.map(|argument| argument.values[at % argument.values.len()]))).collect()
}
