//! The text formats of glslang.

pub mod reflection;
pub mod messages;
pub mod listing;
