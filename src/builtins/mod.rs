//! Tables of GLSL's built-in functions and variables.
//!
//! The build script packs the text in `tables/` into arrays without pointers, so nothing happens at start-up. A call
//! expands only the rows of its own name, with sizes and sampler shapes taken from its arguments.

mod function;
mod gate;
mod overloads;
mod pattern;
mod table;
mod variables;

pub use function::{Check, Formal, FunctionId, Operand, Recipe, Role, Traits};
pub use gate::{Environment, Gate};
pub use overloads::{Overload, candidates, function_names, is_function, overloads};
pub use pattern::Words;
pub use variables::{Entry, variable_names, variable_text};
