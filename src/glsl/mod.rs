//! GLSL and ESSL: tokens to a syntax tree, and that to the typed tree.

mod check;
mod syntax;

pub use check::{check, list_builtins};
pub use syntax::{spell_image, spell_numeric};
