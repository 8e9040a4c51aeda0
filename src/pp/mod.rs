//! The lexer and preprocessor, with a dialect for each language.

mod number;
mod token;

pub use number::{Number, NumberValue, Suffix, number};
pub use token::*;
