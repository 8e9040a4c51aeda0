//! GLSL's syntax: keywords, the parser and its tree.

mod declarations;
mod expressions;
mod keywords;
mod parser;
mod statements;
mod tokens;
mod tree;
mod type_words;

pub use keywords::how_to_enable;
pub use parser::parse;
pub use tree::*;
pub use type_words::{spell_image, spell_numeric};
