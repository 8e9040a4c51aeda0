//! The lexer and preprocessor, with a dialect for each language.

mod token;

pub use token::*;
