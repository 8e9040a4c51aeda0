//! The text formats of glslang.

pub mod listing;
pub mod messages;
pub mod reflection;
pub mod tree;
