//! GLSL's syntax: keywords, the parser and its tree.

mod tree;

pub use tree::*;
