//! The text formats of glslang.
